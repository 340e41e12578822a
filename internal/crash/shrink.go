package crash

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/capture"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
)

// Folder is a reproducer's folder that has a source to shrink.
type Folder struct {
	Origin Origin
	// Shrunk is the path of the smallest source so far. It need not exist yet.
	Shrunk string

	dir, source string
}

// OpenFolder reads the folder that holds a repro.sh.
func OpenFolder(dir string) (*Folder, error) {
	script, err := os.ReadFile(filepath.Join(dir, Script))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has no %s; give one of the folders under crashes/ in a run's output", dir, Script)
	} else if err != nil {
		return nil, err
	}
	// C-Vise tells a file's language by its ending.
	for language, shrunk := range map[string]string{"hip": "shrunk.cpp", "c++": "shrunk.cpp", "c": "shrunk.c"} {
		source := filepath.Join(dir, "source"+ending(language))
		if _, err := os.Stat(source); err == nil {
			return &Folder{Origin: readOrigin(string(script)), Shrunk: filepath.Join(dir, shrunk), dir: dir, source: source}, nil
		}
	}
	return nil, fmt.Errorf("%s has no source to shrink, as after a crash in a link of objects", dir)
}

// Size is that of a source.
type Size struct{ Lines, Bytes int }

func sizeOf(text []byte) Size {
	return Size{Lines: bytes.Count(bytes.TrimSuffix(text, []byte("\n")), []byte("\n")) + 1, Bytes: len(text)}
}

// FollowedRow is a row that also gives what a script prints, while it runs.
type FollowedRow interface {
	Row
	Follow(ctx context.Context, script, source string, log io.Writer) error
}

// ShrinkOptions are what Shrink needs besides a row.
type ShrinkOptions struct {
	// Scratch is a folder for temporary files.
	Scratch string
	// Jobs bounds the compilers that run at once; 0 leaves that to C-Vise.
	Jobs int
	// Started is told of the crash and of the source that Shrink starts with, and Saved of each smaller one.
	Started func(signature string, size Size)
	Saved   func(Size)
}

//go:embed scripts/cvise.sh
var cviseScript string

// Shrink runs C-Vise, and writes to f.Shrunk each smaller source that crashes with the same signature
// as the folder's own. It goes on from an earlier one.
func (f *Folder) Shrink(ctx context.Context, row FollowedRow, o ShrinkOptions) error {
	c := &Crash{dir: o.Scratch, failed: job.Command{Args: []string{"clang++"}}}
	start, inputs, err := f.start(ctx, row, c)
	if err != nil {
		return err
	}
	o.Started(c.signature, sizeOf(start))
	script := c.testWriter() + "name=" + filepath.Base(f.Shrunk) + "\njobs=\n"
	if o.Jobs > 0 {
		script += fmt.Sprintf("jobs=%d\n", o.Jobs)
	}
	source, err := c.assemble(inputs)
	if err != nil {
		return err
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	reader, log := io.Pipe()
	go func() { log.CloseWithError(row.Follow(ctx, preamble+script+cviseScript, source, log)) }()
	defer reader.Close()
	var printed strings.Builder
	for lines := bufio.NewReader(reader); ; {
		line, err := lines.ReadString('\n')
		switch {
		case err == io.EOF:
			return nil
		case ctx.Err() != nil && err != nil:
			return ctx.Err()
		case err != nil:
			return fmt.Errorf("C-Vise did not finish: %w\n%s", err, strings.TrimSpace(printed.String()))
		}
		report, isReport := strings.CutPrefix(line, "shrunk: ")
		if !isReport {
			printed.WriteString(line)
		} else if text, t, err := readReport(report); err != nil {
			return err
		} else if c.same(t) {
			if err := fsutil.ReplaceWith(f.Shrunk, 0o644, text); err != nil {
				return err
			}
			o.Saved(sizeOf(text))
		}
	}
}

// start checks that the folder's script crashes, and stores that signature in c. It returns the source to
// start from, and all the files that C-Vise needs.
func (f *Folder) start(ctx context.Context, row Row, c *Crash) ([]byte, files, error) {
	name := filepath.Base(f.Shrunk)
	paths := map[string]string{Script: filepath.Join(f.dir, Script), filepath.Base(f.source): f.source, name: f.source}
	if _, err := os.Stat(f.Shrunk); err == nil {
		paths[name] = f.Shrunk
	}
	entries, _ := os.ReadDir(filepath.Join(f.dir, capture.InputsFolder)) // Most folders have none.
	for _, entry := range entries {
		paths[capture.InputsFolder+"/"+entry.Name()] = filepath.Join(f.dir, capture.InputsFolder, entry.Name())
	}
	var start []byte
	inputs := files{}
	for input, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, nil, err
		}
		switch input {
		case Script:
			content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
		case name:
			start = content
		}
		if inputs[input], err = c.write(string(content)); err != nil {
			return nil, nil, err
		}
	}

	trials, err := c.try(ctx, row, inputs, "command -v cvise", runScript, "COMPILER= SOURCE="+name+" sh ./"+Script)
	if err != nil {
		return nil, nil, err
	}
	switch c.signature = Signature(c.asBuild(trials[1])); {
	case trials[0].status != 0:
		return nil, nil, errors.New("cvise is not installed in the row: install C-Vise")
	case trials[1].status == 0:
		return nil, nil, fmt.Errorf("%s does not crash in this row: it compiles", Script)
	case c.signature == "":
		return nil, nil, fmt.Errorf("%s does not crash in this row: it fails with %s", Script, diagnoseCommand(c.asBuild(trials[1])).Evidence)
	case !c.same(trials[2]):
		return nil, nil, fmt.Errorf("%s does not crash as %s does; move it away to start anew", f.Shrunk, filepath.Base(f.source))
	}
	return start, inputs, nil
}

// readReport reads what cvise.sh prints of a smaller source.
func readReport(report string) (source []byte, t trial, err error) {
	fields := strings.Fields(report)
	if len(fields) != 3 {
		return nil, t, errors.New("the row's report of a smaller source is damaged")
	}
	unpack := func(field string) ([]byte, error) {
		unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(field)))
		if err != nil {
			return nil, err
		}
		return io.ReadAll(unzipped)
	}
	status, statusErr := strconv.Atoi(fields[0])
	output, outputErr := unpack(fields[1])
	source, err = unpack(fields[2])
	return source, trial{status, string(output)}, errors.Join(statusErr, outputErr, err)
}
