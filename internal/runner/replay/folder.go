package replay

import (
	"archive/zip"
	"cmp"
	"compress/flate"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/secrets"
	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

const (
	// Each commit adds a folder for each row, so only the most recently used folders are kept.
	maxFolders, maxSize = 32, 2 << 30

	cellPrefix = "cell-"
	clientFile = "client-cores"
)

var errHoldsSecret = errors.New("a file holds a secret")

// folder holds the passes of one source in one image, each as a zip archive of the job's files.
// Its errors are ignored, since the worst that they cause is that a job runs again.
type folder string

func openFolder(dir, agent, image, source string) folder {
	path := filepath.Join(dir, fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", agent, image, source))))
	_ = os.Chtimes(path, time.Now(), time.Now())
	return folder(path)
}

func (f folder) hasCells() bool {
	found, _ := fs.Glob(os.DirFS(string(f)), cellPrefix+"*")
	return len(found) > 0
}

// noteClient records the number of cores of the machine that stored the row's preparation.
func (f folder) noteClient(cores int) {
	_ = os.WriteFile(filepath.Join(string(f), clientFile), []byte(strconv.Itoa(cores)), 0o644)
}

func (f folder) isFromClient(cores int) bool {
	noted, _ := os.ReadFile(filepath.Join(string(f), clientFile))
	return string(noted) == strconv.Itoa(cores)
}

// cacheKey hashes the job, its secrets and the row's earlier jobs. The agent, image and source are
// already in the folder's name. input is a folder that the job gets instead of the project, or empty.
func cacheKey(history string, request runner.Request, input string) (string, error) {
	encoded, err := json.Marshal(request.Job)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q", history, secrets.NewMasker(request.Secrets).Mask(string(encoded)))
	if len(request.Secrets) > 0 {
		// Others may be able to read a saved cache. This hash is slow, and too short to confirm a guessed secret.
		secretsHash, err := pbkdf2.Key(sha256.New, fmt.Sprintf("%q %s", request.Secrets, encoded), hash.Sum(nil), 10_000, 4)
		if err != nil {
			return "", err
		}
		hash.Write(secretsHash)
	}
	if input != "" {
		err = fs.WalkDir(os.DirFS(input), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			return hashFile(hash, input, name)
		})
	}
	return fmt.Sprintf("%.16x", hash.Sum(nil)), err
}

func hashFile(to io.Writer, dir, name string) error {
	path := filepath.Join(dir, name)
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	target, _ := os.Readlink(path) // Other files have none.
	fmt.Fprintf(to, "%q %q %d %d\n", name, target, info.Mode()&0o100, info.Size())
	if !info.Mode().IsRegular() {
		return nil
	}
	return copyFile(to, path)
}

func copyFile(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}

// load unpacks a stored pass into the job's output folder.
func (f folder) load(name string, request runner.Request) (runner.Outcome, bool) {
	if request.Fresh {
		// If the job fails this time, its old pass must not serve a later run.
		_ = os.Remove(filepath.Join(string(f), name+".zip"))
		return runner.Outcome{}, false
	}
	archive, err := zip.OpenReader(filepath.Join(string(f), name+".zip"))
	if err != nil {
		return runner.Outcome{}, false
	}
	defer archive.Close()
	out := runner.OutputIn(request.Dir)
	outcome := runner.Outcome{Cached: true, Root: archive.Comment}
	if err = os.CopyFS(out, archive); err == nil {
		outcome.Report, err = runner.ReadReport(request.Dir)
	}
	if !passed(outcome, err) {
		_ = os.RemoveAll(out)
		return runner.Outcome{}, false
	}
	if request.Log != nil {
		_ = copyFile(request.Log, filepath.Join(out, job.LogFile))
	}
	return outcome, true
}

func (f folder) save(name string, request runner.Request, outcome runner.Outcome) {
	out := runner.OutputIn(request.Dir)
	if findSecret(out, secrets.NewMasker(request.Secrets)) != nil || os.MkdirAll(string(f), 0o755) != nil {
		return
	}
	_ = fsutil.Replace(filepath.Join(string(f), name+".zip"), 0o644, func(file io.Writer) error {
		archive := zip.NewWriter(file)
		archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
		return cmp.Or(archive.SetComment(outcome.Root), archive.AddFS(os.DirFS(out)), archive.Close())
	})
}

// findSecret keeps secrets out of the cache. The agent masks logs, but cannot mask device code.
func findSecret(dir string, masker *secrets.Masker) error {
	if masker.Empty() {
		return nil
	}
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if found, err := masker.InFile(path); !found {
			return err
		}
		return errHoldsSecret
	})
}

// trim removes the folders that were used longest ago, until both limits are met.
func trim(dir string, folders int, size int64) {
	for i, found := range newestFirst(dir) {
		path := filepath.Join(dir, found.Name())
		for _, file := range newestFirst(path) {
			size -= file.Size()
		}
		if i >= folders || size < 0 {
			_ = os.RemoveAll(path)
		}
	}
}

func newestFirst(dir string) []fs.FileInfo {
	entries, _ := os.ReadDir(dir)
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return infos
}
