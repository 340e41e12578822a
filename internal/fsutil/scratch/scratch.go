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

// New creates a temporary folder, preferably on a file system where programs can run. The path is
// absolute and free of symlinks, so it equals what compilers print. New also removes the folders that
// killed runs left behind.
func New() (string, error) {
	places := places()
	for _, place := range places {
		sweep(place)
	}
	for i, place := range places {
		dir, err := newIn(place)
		if err != nil && i == 0 && place == os.TempDir() {
			return "", err // Report a broken TMPDIR instead of working around it.
		}
		if err == nil && CheckExecutable(dir) == nil {
			return dir, nil
		}
		Remove(dir)
	}
	return newIn(os.TempDir())
}

// places lists the possible parent folders, best first. /tmp comes last, because some builds empty it.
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
	// Without a lock, as on some network file systems, the folder still works but is never swept.
	if lock, err := lockNew(dir); err == nil {
		held.Store(dir, lock)
	}
	return dir, nil
}

// sweep removes the folders that no running process has locked.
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
		return nil // The next real write reports this problem.
	}
	defer os.Remove(trial.Name())
	if errors.Join(trial.Chmod(0o700), trial.Close()) == nil && errors.Is(unix.Access(trial.Name(), unix.X_OK), unix.EACCES) {
		return fmt.Errorf("programs cannot run in %s, which is mounted noexec: set TMPDIR and XDG_CACHE_HOME to folders where they can", filepath.Dir(dir))
	}
	return nil
}

// Remove deletes as much of dir as it can, including folders that a build made read-only, as Go's and Bazel's do.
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
