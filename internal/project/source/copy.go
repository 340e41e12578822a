package source

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// copyFiles keeps modes and times, by which make decides what to generate again. It passes over
// sockets and the like, and files that have just been deleted.
func copyFiles(ctx context.Context, from string, names []string, to string) error {
	if err := os.MkdirAll(to, 0o755); err != nil {
		return err
	}
	// A root, because git may still track files in a folder that has become a link.
	root, err := os.OpenRoot(to)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range names {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err := copyEntry(from, name, root); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func copyEntry(from, name string, to *os.Root) error {
	info, err := os.Lstat(filepath.Join(from, name))
	if err != nil {
		return err
	}
	if err := to.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	switch {
	case info.IsDir():
		return to.MkdirAll(name, 0o755)
	case info.Mode().Type() == fs.ModeSymlink:
		return copyLink(from, name, to)
	case info.Mode().IsRegular():
		return copyFile(from, name, info, to)
	default:
		return nil
	}
}

// copyLink makes an absolute link into the project relative, or a build could write through it.
func copyLink(from, name string, to *os.Root) error {
	target, err := os.Readlink(filepath.Join(from, name))
	if err != nil {
		return err
	}
	if inside, err := filepath.Rel(from, resolveExisting(target)); err == nil && filepath.IsLocal(inside) {
		if target, err = filepath.Rel(filepath.Dir(name), inside); err != nil {
			return err
		}
	}
	return to.Symlink(target, name)
}

// resolveExisting follows the links in as much of an absolute path as exists.
func resolveExisting(name string) string {
	if !filepath.IsAbs(name) {
		return name
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil || name == filepath.Dir(name) {
		return resolved
	}
	return filepath.Join(resolveExisting(filepath.Dir(name)), filepath.Base(name))
}

func copyFile(from, name string, info fs.FileInfo, to *os.Root) error {
	original, err := os.Open(filepath.Join(from, name))
	if err != nil {
		return err
	}
	defer original.Close()
	duplicate, err := to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(duplicate, original)
	return errors.Join(err, duplicate.Close(), to.Chtimes(name, info.ModTime(), info.ModTime()))
}
