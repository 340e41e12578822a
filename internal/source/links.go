package source

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// settleLinks makes each link lead, in the copy, to what it leads to in the checkout. One to
// another part of the repository gives way to the files there, which may hold further links.
func (t *tree) settleLinks(ctx context.Context) error {
	for i := 0; i < len(t.entries); i++ {
		e := t.entries[i]
		if e.kind != link || t.staysInside(e) {
			continue
		}
		target := destination(e.origin, e.target)
		// An absolute link into the project must not stay so, or a build could write through it.
		if name, copied := t.nameOf(target); copied {
			e.target, _ = filepath.Rel(path.Dir(e.name), name) // Both start from the top of the copy.
			t.changedLinks = append(t.changedLinks, e.name)
			continue
		}
		if err := t.follow(ctx, e, target); err != nil {
			return err
		}
	}
	t.entries = slices.DeleteFunc(t.entries, func(e *entry) bool { return e.kind == special })
	return nil
}

// staysInside reports whether a link's own text leads to the same file in the copy.
func (t *tree) staysInside(e *entry) bool {
	if filepath.IsAbs(e.target) {
		return false
	}
	name, copied := t.nameOf(filepath.Join(filepath.Dir(e.origin), e.target))
	return copied && name == path.Join(path.Dir(e.name), e.target)
}

// nameOf is where the copy has a path on disk.
func (t *tree) nameOf(onDisk string) (string, bool) {
	for _, p := range t.places {
		if name, inside := within(p.origin, onDisk); inside {
			return path.Join(p.name, name), true
		}
	}
	return "", false
}

// follow replaces a link by its target's files. Where that cannot be, the link stays, with a note.
func (t *tree) follow(ctx context.Context, e *entry, target string) error {
	found, _, err := lstat(target)
	if err != nil || !t.mayReach(e, target) {
		// An absolute link to nothing may be meant for the row's own files, such as /opt/rocm.
		if err == nil || !filepath.IsAbs(e.target) {
			t.strayLinks = append(t.strayLinks, e.name+" -> "+e.target)
		}
		return nil
	}
	p := place{target, e.name}
	q := query{dir: filepath.Dir(target), only: filepath.Base(target)}
	if isRepository(target) {
		q = query{dir: target, only: "."}
	}
	if found == folder && t.ignored.MatchPath(e.name, true) {
		return nil
	}
	delete(t.wanted, e.name) // It was refused if git tracks files under the link's name.
	files, err := t.list(ctx, p, q)
	if err != nil {
		return err
	}
	if len(files) == 0 {
		t.strayLinks = append(t.strayLinks, e.name+" -> "+e.target)
		return nil
	}
	e.kind = special
	t.places, t.changedLinks = append(t.places, p), append(t.changedLinks, e.name)
	return t.addFiles(ctx, p, files)
}

// mayReach keeps a link in someone's pull request from bringing this machine's files into a
// container. A link may reach into the project's repository, and the repositories around that. Where
// there is none, a relative one may reach what shares a folder with the project, unless that folder
// is the user's home or above it.
func (t *tree) mayReach(e *entry, target string) bool {
	if slices.Contains(strings.Split(target, "/"), ".git") {
		return false
	}
	shared := t.dir
	for _, inside := within(shared, target); !inside; _, inside = within(shared, target) {
		shared = filepath.Dir(shared)
	}
	own, _ := Repository(t.dir)
	if _, inside := within(own, target); inside {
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
	_, holds := within(dir, resolveExisting(home))
	return holds || dir == filepath.Dir(dir)
}

// destination is the path, without links, to which a link leads.
func destination(link, target string) string {
	if resolved, err := filepath.EvalSymlinks(link); err == nil {
		return resolved
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(link), target)
	}
	return resolveExisting(target)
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

// LinkTargets names, from root, what the relative links under root lead to, if that is in root. It
// is for a caller that fetches a checkout piece by piece, and asks again after each piece.
func LinkTargets(root string) ([]string, error) {
	root, err := resolve(root)
	if err != nil {
		return nil, err
	}
	var names []string
	err = filepath.WalkDir(root, func(name string, entry os.DirEntry, err error) error {
		if err != nil || entry.Type() != os.ModeSymlink {
			return err
		}
		target, err := os.Readlink(name)
		if inRoot, inside := within(root, destination(name, target)); inside && !filepath.IsAbs(target) {
			names = append(names, inRoot)
		}
		return err
	})
	slices.Sort(names)
	return slices.Compact(names), err
}
