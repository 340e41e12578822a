package source

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
)

// Outer is the repository around a project that is only a folder of it.
type Outer struct {
	// Root is the repository's folder, and Prefix the project's path within it.
	Root, Prefix string
}

// Enclosing returns nil if dir is the root of its repository or lies in none. A repository that holds the
// user's home folder does not count.
func Enclosing(dir string) *Outer {
	root, prefix := Repository(dir)
	if prefix == "" || holdsHome(root) {
		return nil
	}
	return &Outer{root, prefix}
}

// Reaches reports whether a relative path in a file of the project leads to something in the rest of the
// repository. A file that git does not track is no part of that repository, and so reaches nothing.
func (o *Outer) Reaches(file, relative string) bool {
	file = path.Join(o.Prefix, file)
	target := path.Join(path.Dir(file), relative)
	if _, inProject := fsutil.Within(o.Prefix, target); inProject || !filepath.IsLocal(target) {
		return false
	}
	if _, err := os.Stat(filepath.Join(o.Root, target)); err != nil {
		return false
	}
	listed, _ := git(context.Background(), o.Root, nil, "ls-files", "--", file) // Without git, nothing is tracked.
	return strings.TrimSpace(listed) != ""
}
