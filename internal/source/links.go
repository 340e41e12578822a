package source

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
)

// resolveLinks makes each link lead to the same content in the copy as in the checkout. A link to another
// part of the repository is replaced by the files there, whose own links are then resolved too.
func (l *Listing) resolveLinks(ctx context.Context) error {
	for i := 0; i < len(l.entries); i++ {
		e := l.entries[i]
		if e.kind != link || l.staysInside(e) {
			continue
		}
		target := destination(e.origin, e.target)
		// An absolute link into the project becomes relative, or a build could write to the checkout.
		if name, copied := l.nameOf(target); copied {
			e.target, _ = filepath.Rel(path.Dir(e.name), name) // Both start from the top of the copy.
			l.changedLinks = append(l.changedLinks, e.name)
			continue
		}
		if err := l.follow(ctx, e, target); err != nil {
			return err
		}
	}
	l.entries = slices.DeleteFunc(l.entries, func(e *entry) bool { return e.kind == special })
	return nil
}

// staysInside reports whether a link works in the copy as it is.
func (l *Listing) staysInside(e *entry) bool {
	if filepath.IsAbs(e.target) {
		return false
	}
	name, copied := l.nameOf(filepath.Join(filepath.Dir(e.origin), e.target))
	return copied && name == path.Join(path.Dir(e.name), e.target)
}

// nameOf translates a path on disk to its name in the copy, if it is copied.
func (l *Listing) nameOf(onDisk string) (string, bool) {
	for _, p := range l.places {
		if name, inside := fsutil.Within(p.origin, onDisk); inside {
			return path.Join(p.name, name), true
		}
	}
	return "", false
}

// follow replaces a link by its target's files. If it may not, the link stays and gets a note.
func (l *Listing) follow(ctx context.Context, e *entry, target string) error {
	found, _, err := lstat(target)
	if err != nil || !l.mayFollow(e, target) {
		// A dangling absolute link may be meant for the row's own files, such as /opt/rocm.
		if err == nil || !filepath.IsAbs(e.target) {
			l.strayLinks = append(l.strayLinks, e.name+" -> "+e.target)
		}
		return nil
	}
	p := place{target, e.name}
	q := query{dir: filepath.Dir(target), only: filepath.Base(target)}
	if isRepository(target) {
		q = query{dir: target, only: "."}
	}
	if found == folder && l.ignored.MatchPath(e.name, true) {
		return nil
	}
	delete(l.wanted, e.name) // If git tracks files under the link's name, wants has cached a no.
	files, err := l.list(ctx, p, q)
	if err != nil {
		return err
	}
	if len(files) == 0 {
		l.strayLinks = append(l.strayLinks, e.name+" -> "+e.target)
		return nil
	}
	e.kind = special
	l.places, l.changedLinks = append(l.places, p), append(l.changedLinks, e.name)
	return l.addFiles(ctx, p, files)
}

// mayFollow reports whether a link's target may be copied. It stops a link in a pull request from
// bringing this machine's files into a container. The target must be in the project's repository, or in
// a repository around that. Without a repository the link must be relative, and the nearest folder that
// holds both ends must not be the user's home or above it.
func (l *Listing) mayFollow(e *entry, target string) bool {
	if slices.Contains(strings.Split(target, "/"), ".git") {
		return false
	}
	shared := l.dir
	for _, inside := fsutil.Within(shared, target); !inside; _, inside = fsutil.Within(shared, target) {
		shared = filepath.Dir(shared)
	}
	own, _ := Repository(l.dir)
	if _, inside := fsutil.Within(own, target); inside {
		return true
	}
	if own == "" {
		return !filepath.IsAbs(e.target) && !holdsHome(shared)
	}
	outer, _ := Repository(shared)
	return outer != "" && !holdsHome(outer)
}

func holdsHome(dir string) bool {
	home, _ := os.UserHomeDir() // Without one, only the root is refused.
	_, holds := fsutil.Within(dir, fsutil.ResolveExisting(home))
	return holds || dir == filepath.Dir(dir)
}

// destination returns the real path of a link's target, which need not exist.
func destination(link, target string) string {
	if resolved, err := filepath.EvalSymlinks(link); err == nil {
		return resolved
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(link), target)
	}
	return fsutil.ResolveExisting(target)
}

// LinkTargets returns the targets of the relative links under root that lie inside root, relative to
// it. The Dagger module uses it to fetch only the parts of a repository that the project links to.
func LinkTargets(root string) ([]string, error) {
	root, err := fsutil.Resolve(root)
	if err != nil {
		return nil, err
	}
	var names []string
	err = filepath.WalkDir(root, func(name string, entry os.DirEntry, err error) error {
		if err != nil || entry.Type() != os.ModeSymlink {
			return err
		}
		target, err := os.Readlink(name)
		if inRoot, inside := fsutil.Within(root, destination(name, target)); inside && !filepath.IsAbs(target) {
			names = append(names, inRoot)
		}
		return err
	})
	slices.Sort(names)
	return slices.Compact(names), err
}
