// Package scratch makes and removes the temporary folders that builds write in.
package scratch

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Remove deletes what it can, also folders that a build made read-only, as Go's and Bazel's do.
func Remove(dir string) {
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

// New makes a folder. Its path is absolute and has no link in it, so it is the one that tools print.
func New() (string, error) {
	dir, err := os.MkdirTemp("", "gfxmatrix-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}
