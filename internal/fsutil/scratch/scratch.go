// Package scratch makes and removes the temporary folders that builds write in.
package scratch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"
)

const prefix = "gfxmatrix-"

// held maps each folder that New made to its *Lock.
var held sync.Map

// New makes a folder, and removes those that killed runs have left. Its path is absolute and has no
// link in it, so it is the one that tools print. If it can, it chooses a place where programs may run.
func New() (string, error) {
	places := places()
	for _, place := range places {
		sweep(place)
	}
	for i, place := range places {
		dir, err := newIn(place)
		if err != nil && i == 0 && place == os.TempDir() {
			return "", err // A TMPDIR that is wrong is the user's to know of.
		}
		if err == nil && CheckExecutable(dir) == nil {
			return dir, nil
		}
		Remove(dir)
	}
	return newIn(os.TempDir())
}

// places lists where a folder may go, the best first. That is not /tmp, which builds like to empty.
func places() []string {
	cache, err := os.UserCacheDir()
	runs := filepath.Join(cache, "gfxmatrix", "runs")
	switch {
	case err != nil || os.MkdirAll(runs, 0o755) != nil:
		return []string{os.TempDir()}
	case filepath.Clean(os.TempDir()) == "/tmp":
		return []string{runs, os.TempDir()}
	default:
		return []string{os.TempDir(), runs}
	}
}

func newIn(place string) (string, error) {
	dir, err := os.MkdirTemp(place, prefix)
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", err
	}
	// Without a lock, as on some network file systems, the folder serves but is never swept.
	if lock, err := lockNew(dir); err == nil {
		held.Store(dir, lock)
	}
	return dir, nil
}

// sweep removes the folders whose run has ended without doing so.
func sweep(place string) {
	entries, _ := os.ReadDir(place) // A place that cannot be read holds nothing of ours.
	for _, entry := range entries {
		if matches, _ := filepath.Match(prefix+"[0-9]*", entry.Name()); !matches || !entry.IsDir() {
			continue
		}
		dir := filepath.Join(place, entry.Name())
		if lock, err := lockExisting(dir); err == nil {
			lock.RemoveFolder()
		}
	}
}

// CheckExecutable returns an error with the remedy if dir is on a file system that is mounted noexec.
func CheckExecutable(dir string) error {
	trial, err := os.CreateTemp(dir, "trial-")
	if err != nil {
		return nil // Whatever is wrong here, the next write will name it.
	}
	defer os.Remove(trial.Name())
	if errors.Join(trial.Chmod(0o700), trial.Close()) == nil && errors.Is(unix.Access(trial.Name(), unix.X_OK), unix.EACCES) {
		return fmt.Errorf("programs cannot run in %s, which is mounted noexec: set TMPDIR and XDG_CACHE_HOME to folders where they can", filepath.Dir(dir))
	}
	return nil
}

// Remove deletes what it can, also folders that a build made read-only, as Go's and Bazel's do.
func Remove(dir string) {
	if lock, ours := held.LoadAndDelete(dir); ours {
		lock.(*Lock).RemoveFolder()
		return
	}
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
