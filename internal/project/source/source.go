// Package source decides which files are the project, and copies them. Builds only ever see copies.
package source

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gfxmatrix/gfxmatrix/internal/output"
)

// Options narrow or widen the source.
type Options struct {
	// Ignore holds patterns that read like those of .gitignore, but apply to tracked files too.
	Ignore []string
	// Except holds folders of ours that may lie in the project, as paths on disk.
	Except  []string
	KeepGit bool
}

// Snapshot copies the source of the project in dir to a new folder, so that an edit during a run
// reaches none of its cells.
func Snapshot(ctx context.Context, dir, to string, o Options) error {
	dir, err := resolve(dir)
	if err != nil {
		return err
	}
	names, err := list(ctx, dir)
	if err != nil {
		return fmt.Errorf("list the source: %w", err)
	}
	except := append([]string{to}, o.Except...)
	names = slices.DeleteFunc(names, leftOut(dir, o.Ignore, except))
	if err := copyFiles(ctx, dir, names, to); err != nil {
		return fmt.Errorf("copy the source: %w", err)
	}
	if o.KeepGit {
		return copyRepositories(ctx, dir, names, to)
	}
	return nil
}

// Copy copies all that a folder holds.
func Copy(ctx context.Context, from, to string) error {
	return CopyMatching(ctx, from, []string{"**"}, to)
}

// CopyMatching copies the files and folders that the patterns name.
func CopyMatching(ctx context.Context, from string, patterns []string, to string) error {
	var names []string
	err := fs.WalkDir(os.DirFS(from), ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && slices.ContainsFunc(patterns, func(pattern string) bool { return covers(pattern, name) }) {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		return err
	}
	return copyFiles(ctx, from, names, to)
}

// covers reports whether a pattern, or a plain name, stands for a file or a folder above it.
func covers(pattern, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if pattern == name || doublestar.MatchUnvalidated(pattern, name) {
			return true
		}
	}
	return pattern == "."
}

func ignored(pattern, name string) bool {
	pattern, onlyFolders := strings.CutSuffix(pattern, "/")
	if onlyFolders {
		name = path.Dir(name)
	}
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	return covers(strings.TrimPrefix(pattern, "/"), name)
}

// leftOut tells the files that the user ignores, and those that a run of gfxmatrix wrote.
func leftOut(dir string, ignore, except []string) func(name string) bool {
	ignore = append([]string{output.DefaultFolder + "/"}, ignore...)
	ours, asked := map[string]bool{}, map[string]bool{}
	for _, folder := range except {
		folder, _ = resolve(folder) // One that does not exist holds nothing.
		if name, err := filepath.Rel(dir, folder); err == nil {
			ours[name] = true
		}
	}
	return func(name string) bool {
		for folder := path.Dir(name); !asked[folder]; folder = path.Dir(folder) {
			asked[folder] = true
			for _, written := range output.Written(filepath.Join(dir, folder)) {
				ours[path.Join(folder, written)] = true
			}
		}
		for above := name; above != "."; above = path.Dir(above) {
			if ours[above] {
				return true
			}
		}
		return slices.ContainsFunc(ignore, func(pattern string) bool { return ignored(pattern, name) })
	}
}

func resolve(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}
