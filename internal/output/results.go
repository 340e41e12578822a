package output

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// ResultsName is the file from which every report can be drawn.
const ResultsName = "results.json"

// Read loads the results at a path: an output folder, or the file itself.
func Read(name string) (*results.Run, error) {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		name = filepath.Join(name, ResultsName)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	return decode(name, file)
}

func readResults(folder fs.FS) (*results.Run, error) {
	file, err := folder.Open(ResultsName)
	if err != nil {
		return nil, err
	}
	return decode(ResultsName, file)
}

func decode(name string, file io.ReadCloser) (*results.Run, error) {
	defer file.Close()
	run, err := results.Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return run, nil
}

// SaveResults replaces results.json atomically. Calls must not overlap.
func (f *Folder) SaveResults(run *results.Run) error {
	temporary, err := f.stage(0o644, run.Write)
	if errors.Is(err, syscall.ENOSPC) {
		f.reserve.release()
		temporary, err = f.stage(0o644, run.Write)
	}
	if err == nil {
		err = f.root.Rename(temporary, ResultsName)
	}
	if err != nil {
		return fmt.Errorf("save %s: %w", ResultsName, err)
	}
	f.reserve.hold(f.root, len(run.Cells))
	return nil
}

// reserve holds some disk space, so that results.json can still be saved after a build has filled the
// disk. Its file is unlinked, so the space is freed when the process ends.
type reserve struct {
	file *os.File
	held int64
}

// hold grows the reserve to suit the number of cells, as far as the disk allows.
func (r *reserve) hold(root *os.Root, cells int) {
	const name = unfinished + "/reserve"
	if r.file == nil {
		r.file, _ = root.Create(name)
		_ = root.Remove(name)
	}
	// Random bytes, which a file system cannot compress.
	taken, _ := io.CopyN(r.file, rand.Reader, min(64<<10+int64(cells)*8<<10, 32<<20)-r.held)
	r.held += taken
}

func (r *reserve) release() {
	r.file.Close()
	*r = reserve{}
}
