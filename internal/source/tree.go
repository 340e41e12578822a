package source

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/git-pkgs/gitignore"

	"github.com/gfxmatrix/gfxmatrix/internal/output"
)

// tree gathers the entries of the copy.
type tree struct {
	dir     string
	ignored *gitignore.Matcher
	// ours holds the paths on disk of what gfxmatrix itself has written.
	ours map[string]bool
	// wanted remembers, for a folder of the copy, whether what it holds may be added.
	wanted map[string]bool

	entries []*entry
	largest *entry
	bytes   int64
	// tracked says that git tracks some of the source.
	tracked bool
	// places are the project, and what links out of it lead to.
	places []place
	// changedLinks are those that the copy has with another target, or as files.
	changedLinks []string
	// repositories are the submodules, and other repositories inside the source.
	repositories []place
	gaps
}

// place is a path on disk, and its name in the copy.
type place struct{ origin, name string }

func newTree(dir string, ignore, except []string) *tree {
	t := &tree{dir: dir, ours: map[string]bool{}, wanted: map[string]bool{}, places: []place{{dir, "."}}}
	t.ignored = newRules(append([]string{output.DefaultFolder + "/"}, ignore...)...)
	for _, folder := range except {
		folder, _ = resolve(folder) // One that does not exist holds nothing.
		t.ours[folder] = true
	}
	return t
}

func (t *tree) addProject(ctx context.Context) error {
	project := t.places[0]
	files, err := t.list(ctx, project, query{dir: t.dir, only: "."})
	if err == nil && len(files) == 0 {
		files, err = t.list(ctx, project, query{dir: t.dir, only: ".", alone: true})
	}
	if err != nil {
		return err
	}
	if err := t.addFiles(ctx, project, files); err != nil {
		return err
	}
	return t.settleLinks(ctx)
}

// list answers a query for a place, in sorted names that start from there.
func (t *tree) list(ctx context.Context, p place, q query) ([]listed, error) {
	fromPlace := func(name string) string {
		if q.only == "." {
			return name
		}
		return path.Clean("." + strings.TrimPrefix(name, q.only))
	}
	q.skip = func(name string, isFolder bool) bool { return t.leavesOut(p, fromPlace(name), isFolder) }
	files, err := q.list(ctx)
	for i := range files {
		files[i].name = fromPlace(files[i].name)
	}
	// A stable sort keeps a name's tracked entry first.
	slices.SortStableFunc(files, func(a, b listed) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(files, func(a, b listed) bool { return a.name == b.name }), err
}

// leavesOut tells the files that the user ignores, and those that a run of gfxmatrix wrote.
func (t *tree) leavesOut(p place, name string, isFolder bool) bool {
	return name != "." && (!t.wants(p, path.Dir(name)) ||
		t.ours[filepath.Join(p.origin, name)] || t.ignored.MatchPath(path.Join(p.name, name), isFolder))
}

func (t *tree) wants(p place, dir string) bool {
	inCopy := path.Join(p.name, dir)
	wanted, known := t.wanted[inCopy]
	if known {
		return wanted
	}
	if wanted = !t.leavesOut(p, dir, true); wanted {
		onDisk := filepath.Join(p.origin, dir)
		// Git may still track files in a folder that has become a link or a file.
		found, _, err := lstat(onDisk)
		wanted = err != nil || found == folder
		for _, written := range output.Written(onDisk) {
			t.ours[filepath.Join(onDisk, written)] = true
		}
	}
	t.wanted[inCopy] = wanted
	return wanted
}

func (t *tree) addFiles(ctx context.Context, p place, files []listed) error {
	files = slices.DeleteFunc(files, func(file listed) bool { return t.leavesOut(p, file.name, file.submodule) })
	present := len(t.entries)
	for _, file := range files {
		if !file.sparse {
			present++
		}
	}
	if present > limits.files {
		return tooManyFiles(path.Join(p.name, files[len(files)/2].name))
	}
	for _, file := range files {
		if err := cmp.Or(ctx.Err(), t.addFile(ctx, p, file)); err != nil {
			return err
		}
	}
	return nil
}

func (t *tree) addFile(ctx context.Context, p place, file listed) (err error) {
	e := &entry{name: path.Join(p.name, file.name), origin: filepath.Join(p.origin, file.name)}
	t.tracked = t.tracked || file.tracked
	e.kind, e.stamp, err = lstat(e.origin)
	absent := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
	switch {
	case err != nil && !absent:
		return err
	case absent && file.sparse:
		t.sparse = append(t.sparse, e.name)
	case absent && file.submodule:
		t.emptySubmodules = append(t.emptySubmodules, e.name)
	case absent, e.kind == special, e.name == ".":
		// Deleted since git last saw it, or nothing to copy.
	case e.kind == folder:
		return t.addRepository(ctx, e, file)
	case e.kind == link:
		if e.target, err = os.Readlink(e.origin); err != nil {
			return err
		}
		return t.add(e)
	default:
		return t.add(e)
	}
	return nil
}

// addRepository adds a folder that a listing names in place of its files.
func (t *tree) addRepository(ctx context.Context, e *entry, file listed) error {
	if t.ignored.MatchPath(e.name, true) {
		return nil
	}
	if err := t.add(e); err != nil {
		return err
	}
	inner := place{e.origin, e.name}
	switch {
	case isRepository(e.origin):
		t.repositories = append(t.repositories, inner)
	case !file.submodule:
		return nil
	}
	files, err := t.list(ctx, inner, query{dir: e.origin, only: ".", alone: !isRepository(e.origin)})
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(file listed) bool { return file.name == "." })
	if len(files) == 0 && file.submodule {
		t.emptySubmodules = append(t.emptySubmodules, e.name)
	}
	return t.addFiles(ctx, inner, files)
}

func (t *tree) add(e *entry) error {
	t.entries = append(t.entries, e)
	t.bytes += e.stamp.Size
	if t.largest == nil || e.stamp.Size > t.largest.stamp.Size {
		t.largest = e
	}
	switch {
	case len(t.entries) > limits.files:
		return tooManyFiles(t.entries[len(t.entries)/2].name)
	case t.bytes > limits.bytes:
		return tooLarge(t.largest)
	case depth(e.name) > limits.depth:
		return tooDeep(e.name)
	}
	return nil
}

// sorted puts the entries in order. Of those with one name it keeps the first.
func (t *tree) sorted() []*entry {
	slices.SortStableFunc(t.entries, func(a, b *entry) int { return strings.Compare(a.name, b.name) })
	t.entries = slices.CompactFunc(t.entries, func(a, b *entry) bool { return a.name == b.name })
	return t.entries
}
