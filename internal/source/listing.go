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

	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
)

// Listing is the files that make up a project's source.
type Listing struct {
	dir     string
	options Options
	// ignored holds all of Options.Ignore, and kept only its patterns that start with !.
	ignored, kept *gitignore.Matcher
	// excluded holds Options.Except and the files of earlier runs, as paths on disk.
	excluded map[string]bool
	// wanted caches, for each folder of the copy, whether its files may be added.
	wanted map[string]bool

	entries []*entry
	largest *entry
	bytes   int64
	// tracked says that git tracks some of the source.
	tracked bool
	// places are the project itself, and the targets of the links that lead out of it.
	places []place
	// changedLinks are the links that got another target in the copy, or were replaced by files.
	changedLinks []string
	// repositories are the submodules, and other repositories inside the source.
	repositories []place
	omissions
}

// place is a path on disk, and its name in the copy.
type place struct{ origin, name string }

func newListing(dir string, o Options) *Listing {
	l := &Listing{dir: dir, options: o, excluded: map[string]bool{}, wanted: map[string]bool{}, places: []place{{dir, "."}}}
	var kept []string
	for _, pattern := range o.Ignore {
		if pattern, negated := strings.CutPrefix(pattern, "!"); negated {
			kept = append(kept, pattern)
		}
	}
	l.ignored, l.kept = newRules(o.Ignore...), newRules(kept...)
	except := slices.Clone(o.Except)
	// The project may be the home folder, which holds our cache.
	if cache, err := os.UserCacheDir(); err == nil {
		except = append(except, filepath.Join(cache, "gfxmatrix"))
	}
	for _, name := range except {
		name, _ = fsutil.Resolve(name) // A path that does not exist has nothing to exclude.
		l.excluded[name] = true
	}
	return l
}

// addProject lists the project. A folder that its repository ignores is listed as if it had none.
func (l *Listing) addProject(ctx context.Context) error {
	project := l.places[0]
	files, err := l.list(ctx, project, query{dir: l.dir, only: "."})
	if err == nil && len(files) == 0 {
		files, err = l.list(ctx, project, query{dir: l.dir, only: ".", standalone: true})
	}
	if err != nil {
		return err
	}
	if err := l.addFiles(ctx, project, files); err != nil {
		return err
	}
	return l.resolveLinks(ctx)
}

// list runs a query. The names that it returns are sorted, and relative to the place.
func (l *Listing) list(ctx context.Context, p place, q query) ([]listed, error) {
	fromPlace := func(name string) string {
		if q.only == "." {
			return name
		}
		return path.Clean("." + strings.TrimPrefix(name, q.only))
	}
	q.skip = func(name string, isFolder bool) bool { return l.leavesOut(p, fromPlace(name), isFolder) }
	files, err := q.list(ctx)
	for i := range files {
		files[i].name = fromPlace(files[i].name)
	}
	// A stable sort keeps a name's tracked entry first.
	slices.SortStableFunc(files, func(a, b listed) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(files, func(a, b listed) bool { return a.name == b.name }), err
}

// leavesOut reports whether the options exclude a file or folder.
func (l *Listing) leavesOut(p place, name string, isFolder bool) bool {
	return name != "." && (!l.wants(p, path.Dir(name)) ||
		l.excluded[filepath.Join(p.origin, name)] || l.ignored.MatchPath(path.Join(p.name, name), isFolder))
}

// wants reports whether the files in a folder may be added.
func (l *Listing) wants(p place, dir string) bool {
	inCopy := path.Join(p.name, dir)
	wanted, known := l.wanted[inCopy]
	if known {
		return wanted
	}
	if wanted = !l.leavesOut(p, dir, true); wanted {
		onDisk := filepath.Join(p.origin, dir)
		// Git may still track files in a folder that has become a link or a file.
		found, _, err := lstat(onDisk)
		wanted = err != nil || found == folder
		if l.options.Written != nil {
			for _, written := range l.options.Written(onDisk) {
				l.excluded[filepath.Join(onDisk, written)] = true
			}
		}
	}
	l.wanted[inCopy] = wanted
	return wanted
}

func (l *Listing) addFiles(ctx context.Context, p place, files []listed) error {
	files = slices.DeleteFunc(files, func(file listed) bool { return l.leavesOut(p, file.name, file.submodule) })
	files = l.withoutLeftovers(p, files)
	present := len(l.entries)
	for _, file := range files {
		if !file.sparse {
			present++
		}
	}
	if present > limits.files {
		return tooManyFiles(path.Join(p.name, files[len(files)/2].name))
	}
	for _, file := range files {
		if err := cmp.Or(ctx.Err(), l.addFile(ctx, p, file)); err != nil {
			return err
		}
	}
	return nil
}

// withoutLeftovers drops the untracked files that are build output or credentials, and marks those that
// are prebuilt.
func (l *Listing) withoutLeftovers(p place, files []listed) []listed {
	if !slices.ContainsFunc(files, func(file listed) bool { return !file.tracked }) {
		return files
	}
	roles, remaining := newClassifier(p.origin, files), files[:0]
	for _, file := range files {
		name := path.Join(p.name, file.name)
		switch role := roles.roleOf(file); {
		case role == projectFile || l.kept.MatchPath(name, false):
			remaining = append(remaining, file)
		case role == prebuilt:
			file.prebuilt = true
			remaining = append(remaining, file)
		case role == buildOutput:
			l.buildOutput = append(l.buildOutput, name)
		case role == credentials:
			l.credentials = append(l.credentials, name)
		}
	}
	return remaining
}

func (l *Listing) addFile(ctx context.Context, p place, file listed) (err error) {
	e := &entry{name: path.Join(p.name, file.name), origin: filepath.Join(p.origin, file.name)}
	l.tracked = l.tracked || file.tracked
	e.kind, e.stamp, err = lstat(e.origin)
	if file.prebuilt {
		e.stamp.Modified = prebuiltTime.UnixNano()
	}
	absent := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
	switch {
	case err != nil && !absent:
		return err
	case absent && file.sparse:
		l.sparse = append(l.sparse, e.name)
	case absent && file.submodule:
		l.emptySubmodules = append(l.emptySubmodules, e.name)
	case absent, e.kind == special, e.name == ".":
		// Deleted since git last saw it, or nothing to copy.
	case e.kind == folder:
		return l.addRepository(ctx, e, file)
	case e.kind == link:
		if e.target, err = os.Readlink(e.origin); err != nil {
			return err
		}
		return l.add(e)
	default:
		return l.add(e)
	}
	return nil
}

// addRepository adds a submodule or a nested repository. Git lists only its folder, not its files.
func (l *Listing) addRepository(ctx context.Context, e *entry, file listed) error {
	if l.ignored.MatchPath(e.name, true) {
		return nil
	}
	if err := l.add(e); err != nil {
		return err
	}
	inner := place{e.origin, e.name}
	switch {
	case isRepository(e.origin):
		l.repositories = append(l.repositories, inner)
	case !file.submodule:
		return nil
	}
	files, err := l.list(ctx, inner, query{dir: e.origin, only: ".", standalone: !isRepository(e.origin)})
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(file listed) bool { return file.name == "." })
	if len(files) == 0 && file.submodule {
		l.emptySubmodules = append(l.emptySubmodules, e.name)
	}
	return l.addFiles(ctx, inner, files)
}

func (l *Listing) add(e *entry) error {
	l.entries = append(l.entries, e)
	l.bytes += e.stamp.Size
	if l.largest == nil || e.stamp.Size > l.largest.stamp.Size {
		l.largest = e
	}
	switch {
	case len(l.entries) > limits.files:
		return tooManyFiles(l.entries[len(l.entries)/2].name)
	case l.bytes > limits.bytes:
		return tooLarge(l.largest)
	case depth(e.name) > limits.depth:
		return tooDeep(e.name)
	}
	return nil
}

// sort orders the entries by name. Of several with the same name it keeps the first.
func (l *Listing) sort() {
	slices.SortStableFunc(l.entries, func(a, b *entry) int { return strings.Compare(a.name, b.name) })
	l.entries = slices.CompactFunc(l.entries, func(a, b *entry) bool { return a.name == b.name })
}
