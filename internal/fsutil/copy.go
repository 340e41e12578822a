package fsutil

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// Copy copies the contents of a folder, with their modes and times. It overwrites no file.
func Copy(ctx context.Context, from, to string) error {
	return CopyMatching(ctx, from, []string{"."}, to)
}

// CopyMatching is Copy for the files and folders that the patterns name.
func CopyMatching(ctx context.Context, from string, patterns []string, to string) error {
	from, err := Resolve(from)
	if err != nil {
		return err
	}
	made := ""
	return filepath.WalkDir(from, func(origin string, found fs.DirEntry, err error) error {
		name, _ := Within(from, origin)
		if err != nil || name != "." && !slices.ContainsFunc(patterns, func(pattern string) bool { return Covers(pattern, name) }) {
			return err
		}
		duplicate := filepath.Join(to, name)
		if parent := filepath.Dir(duplicate); parent != made {
			if err := os.MkdirAll(parent, 0o755); err != nil {
				return err
			}
			made = parent
		}
		if err := ignoreExists(copyEntry(from, name, found, duplicate)); err != nil {
			return err
		}
		return ctx.Err()
	})
}

// Covers reports whether a pattern or a plain path matches name, or a folder above name.
func Covers(pattern, name string) bool {
	for ; name != "." && pattern != "."; name = path.Dir(name) {
		if pattern == name || doublestar.MatchUnvalidated(pattern, name) {
			return true
		}
	}
	return pattern == "."
}

// copyEntry copies one file, link or folder. It skips sockets, pipes and devices.
func copyEntry(from, name string, found fs.DirEntry, to string) error {
	origin := filepath.Join(from, name)
	switch {
	case found.IsDir():
		return os.Mkdir(to, 0o755)
	case found.Type() == fs.ModeSymlink:
		target, err := os.Readlink(origin)
		if err != nil {
			return err
		}
		// An absolute link into the folder becomes relative, or a build could write through it.
		if inside, is := Within(from, ResolveExisting(target)); is {
			target, _ = filepath.Rel(filepath.Dir(name), inside)
		}
		return os.Symlink(target, to)
	case !found.Type().IsRegular():
		return nil
	}
	original, err := os.Open(origin)
	if err != nil {
		return err
	}
	defer original.Close()
	info, err := original.Stat()
	if err != nil {
		return err
	}
	return CreateFile(to, info.Mode().Perm(), info.ModTime(), func(file io.Writer) error {
		_, err := io.Copy(file, original)
		return err
	})
}

// CreateFile makes a new file that its owner can write.
func CreateFile(name string, permissions fs.FileMode, modified time.Time, fill func(io.Writer) error) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions|0o600)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Close(), os.Chtimes(name, modified, modified))
}

func ignoreExists(err error) error {
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}
