// Package output writes a run's folder. It never writes outside that folder, and never replaces or
// removes a file that gfxmatrix did not write or that has been edited since.
package output

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// DefaultFolder is where a run writes unless told otherwise.
const DefaultFolder = "gfxmatrix-out"

// unfinished is the subfolder that holds files while they are written, so that no reader sees half a file.
const unfinished = ".gfxmatrix-unfinished"

// Folder is an output folder that no other run is using. Its methods are safe for concurrent use.
type Folder struct {
	// Previous is what an earlier run left; nil if there was none.
	Previous *results.Run

	root    *os.Root
	lock    *fsutil.Lock
	reserve reserve

	mu       sync.Mutex
	manifest *manifest
	serial   int
	setAside map[string]*setAsideFile
	// unsaved marks the logs that Grow started and Save has not replaced.
	unsaved map[string]bool
}

// Open creates a folder if needed, and locks it. It changes nothing that an earlier run left.
func Open(dir string) (*Folder, error) {
	f := &Folder{setAside: map[string]*setAsideFile{}, unsaved: map[string]bool{}}
	if err := f.open(dir); err != nil {
		f.Close()
		return nil, fmt.Errorf("the output folder %s: %w", dir, err)
	}
	return f, nil
}

func (f *Folder) open(dir string) (err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if f.root, err = os.OpenRoot(dir); err != nil {
		return err
	}
	// Some network file systems cannot lock at all, which is no reason to refuse them.
	if f.lock, err = fsutil.TryLock(dir); errors.Is(err, fsutil.ErrLocked) {
		return errors.New("another run is writing to it; wait for that one, or give another --out")
	}
	if f.Previous, err = readResults(f.root.FS()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; move that file, or give another --out", err)
	}
	if f.manifest, err = openManifest(f.root); err != nil {
		return err
	}
	return errors.Join(f.root.RemoveAll(unfinished), f.root.Mkdir(unfinished, 0o755))
}

// Close releases the folder.
func (f *Folder) Close() {
	if f.manifest != nil {
		_ = f.root.RemoveAll(unfinished) // The next run tries again.
		f.manifest.file.Close()
	}
	f.reserve.file.Close()
	f.lock.Release()
	if f.root != nil {
		f.root.Close()
	}
}

// Clear removes the files of earlier runs, except for those to keep. Restore can bring back the
// recoverable ones until the folder is closed. Call it before anything is saved.
func (f *Folder) Clear(keep []string, recoverable ...string) error {
	if err := f.removeEarlierFiles(keep, recoverable); err != nil {
		return err
	}
	return f.hideFromGit()
}

func (f *Folder) removeEarlierFiles(keep, recoverable []string) error {
	f.SetAside(slices.DeleteFunc(slices.Clone(recoverable), memberOf(keep)))
	f.mu.Lock()
	defer f.mu.Unlock()
	isKept, kept := memberOf(keep), map[string]checksum{}
	for name, sum := range f.manifest.checksums {
		if isKept(name) {
			kept[name] = sum
		} else if f.ours(name) {
			if err := f.root.Remove(name); err != nil {
				return err
			}
			f.removeEmptyFolders(name)
		}
	}
	return f.manifest.reset(kept)
}

func memberOf(names []string) func(string) bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return func(name string) bool { return set[name] }
}

// SetAside removes files of an earlier run, but lets Restore bring them back until the folder is closed.
// A file that cannot be moved stays.
func (f *Folder) SetAside(names []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, name := range names {
		f.serial++
		file := &setAsideFile{path: fmt.Sprintf("%s/%d", unfinished, f.serial), sum: f.manifest.checksums[name]}
		if f.ours(name) && f.root.Rename(name, file.path) == nil {
			f.setAside[name] = file
			f.removeEmptyFolders(name)
		}
	}
}

// hideFromGit writes a .gitignore that covers the whole folder, unless the user has files there too.
func (f *Folder) hideFromGit() error {
	const rules = "# gfxmatrix wrote everything in this folder.\n*\n"
	onlyOurs := true
	err := fs.WalkDir(f.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		_, listed := f.manifest.checksums[name]
		switch {
		case err == nil && (listed || name == "." || name == manifestName || name == ResultsName):
			return nil
		case err == nil && entry.IsDir():
			// bisect has an output folder of its own inside this one.
			if _, err := f.root.Lstat(path.Join(name, manifestName)); err == nil || name == unfinished {
				return fs.SkipDir
			}
			if entry.Name() != ".git" {
				return nil
			}
		}
		onlyOurs = false
		return fs.SkipAll
	})
	if err == nil && onlyOurs {
		_, err = f.Save(".gitignore", strings.NewReader(rules), 0o644)
	}
	return err
}

// removeEmptyFolders removes the folders above a name, as far as they are empty.
func (f *Folder) removeEmptyFolders(name string) {
	for folder := path.Dir(name); folder != "." && f.isFolder(folder) && f.root.Remove(folder) == nil; {
		folder = path.Dir(folder)
	}
}

// setAsideFile is a file that can still be restored.
type setAsideFile struct {
	path     string
	sum      checksum
	restored bool
}

// Restore brings back a recoverable file and returns its path, which is numbered if name has been taken
// since. For any other file it just returns name. Calls must not overlap with each other or with SetAside.
func (f *Folder) Restore(name string) string {
	file := f.setAside[name]
	if file == nil {
		return name
	}
	if !file.restored {
		placed, _ := f.place(file.path, f.Unused(name), file.sum) // The same error will come up when the results are saved.
		file.path, file.restored = cmp.Or(placed, name), true
	}
	return file.path
}

// Save writes a file and returns its path. The path is numbered if the user has a file under name.
func (f *Folder) Save(name string, content io.Reader, mode fs.FileMode) (string, error) {
	sum := crc32.NewIEEE()
	temporary, err := f.stage(mode, func(w io.Writer) error {
		_, err := io.Copy(io.MultiWriter(w, sum), content)
		return err
	})
	if err != nil {
		return "", fmt.Errorf("save %s: %w", name, err)
	}
	return f.place(temporary, name, checksum(sum.Sum32()))
}

// place moves a staged file to a free name, and adds it to the manifest.
func (f *Folder) place(temporary, name string, sum checksum) (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	name = f.freeName(name, f.ours)
	f.unsaved[name] = sum == growing
	err := f.manifest.add(name, sum)
	if err == nil {
		err = f.root.Rename(temporary, name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = cmp.Or(f.root.MkdirAll(path.Dir(name), 0o755), f.root.Rename(temporary, name))
	}
	if err != nil {
		_ = f.root.Remove(temporary) // Close tries again.
		return "", fmt.Errorf("save %s: %w", name, cause(err))
	}
	return name, nil
}

// Unused returns name, numbered if something already has that name.
func (f *Folder) Unused(name string) string {
	return f.freeName(name, func(string) bool { return false })
}

// stage writes a temporary file, for place to move.
func (f *Folder) stage(mode fs.FileMode, write func(io.Writer) error) (string, error) {
	f.mu.Lock()
	f.serial++
	name := fmt.Sprintf("%s/%d", unfinished, f.serial)
	f.mu.Unlock()
	file, err := f.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return "", cause(err)
	}
	if err := errors.Join(write(file), file.Close()); err != nil {
		_ = f.root.Remove(name) // Close tries again.
		return "", cause(err)
	}
	return name, nil
}

// cause drops the name of a temporary file from an error.
func cause(err error) error {
	if errno, is := errors.AsType[syscall.Errno](err); is {
		return errno
	}
	return err
}

// freeName numbers each part of a path that is already taken: logs/a.log may become logs-2/a.log.
func (f *Folder) freeName(name string, replaceable func(string) bool) string {
	var found string
	parts := strings.Split(name, "/")
	for i, part := range parts {
		inTheWay := func(candidate string) bool {
			info, err := f.root.Lstat(candidate)
			if i < len(parts)-1 {
				return err == nil && !info.IsDir()
			}
			return err == nil && !replaceable(candidate)
		}
		extension := path.Ext(part)
		candidate := path.Join(found, part)
		for number := 2; inTheWay(candidate); number++ {
			candidate = path.Join(found, fmt.Sprintf("%s-%d%s", strings.TrimSuffix(part, extension), number, extension))
		}
		found = candidate
	}
	return found
}

func (f *Folder) isFolder(name string) bool {
	info, err := f.root.Lstat(name)
	return err == nil && info.IsDir()
}

// ours reports whether a file is still as gfxmatrix wrote it.
func (f *Folder) ours(name string) bool {
	written, listed := f.manifest.checksums[name]
	if info, err := f.root.Lstat(name); !listed || err != nil || !info.Mode().IsRegular() {
		return false
	}
	if written == growing {
		return true
	}
	file, err := f.root.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, file)
	return err == nil && checksum(sum.Sum32()) == written
}
