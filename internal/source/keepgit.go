package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
)

// addRepositories adds a self-contained .git folder for the project and for each submodule.
// It may write temporary files in scratch.
func (l *Listing) addRepositories(ctx context.Context, scratch string) error {
	root, prefix := Repository(l.dir)
	checkouts := l.repositories
	if root != "" {
		checkouts = append(checkouts, place{root, "."})
	}
	if prefix != "" && l.tracked {
		if err := l.showSubfolderAsRoot(ctx, root, prefix, scratch); err != nil {
			return err
		}
	}
	for _, checkout := range checkouts {
		if err := l.addGitFolder(gitFolder(checkout.origin), path.Join(checkout.name, ".git")); err != nil {
			return fmt.Errorf("the repository of %s: %w", path.Join("the project", checkout.name), err)
		}
	}
	return nil
}

// addGitFolder adds a .git folder under the name as. For a worktree, it merges the worktree's own
// files with those that it shares with its repository.
func (l *Listing) addGitFolder(own, as string) error {
	common := commonFolder(own)
	config, err := os.ReadFile(filepath.Join(common, "config"))
	if errors.Is(err, fs.ErrNotExist) {
		return unreachableRepository(common)
	} else if err != nil {
		return err
	}
	if config, err = withoutCredentials(config); err != nil {
		return err
	}
	err = l.addGenerated(path.Join(as, "config"), config)
	sharedIndexes, _ := fs.Glob(os.DirFS(own), "sharedindex.*") // The pattern is valid.
	for _, name := range append(sharedIndexes, "HEAD", "index") {
		err = errors.Join(err, l.addGitFiles(filepath.Join(own, name), path.Join(as, name)))
	}
	for _, name := range []string{"refs", "reftable", "packed-refs", "shallow", "info"} {
		err = errors.Join(err, l.addGitFiles(filepath.Join(common, name), path.Join(as, name)))
	}
	if err != nil {
		return err
	}
	return l.addObjects(filepath.Join(common, "objects"), path.Join(as, "objects"))
}

// addObjects adds the object store, and the stores from which `git clone --reference` or `--shared`
// borrows objects.
func (l *Listing) addObjects(own, as string) error {
	stores := []string{fsutil.ResolveExisting(own)}
	for i := 0; i < len(stores); i++ {
		if _, err := os.Stat(stores[i]); err != nil {
			return unreachableRepository(stores[i])
		}
		// These files describe a single store, and would be wrong for the merged one.
		if err := l.addGitFiles(stores[i], as, "info", "pack/multi-pack-index*"); err != nil {
			return err
		}
		borrowed, _ := os.ReadFile(filepath.Join(stores[i], "info", "alternates")) // Few have one.
		for line := range strings.Lines(string(borrowed)) {
			line = strings.TrimSpace(line)
			if store := fsutil.ResolveExisting(absolute(stores[i], line)); !strings.HasPrefix(line, "#") && !slices.Contains(stores, store) {
				stores = append(stores, store)
			}
		}
	}
	return nil
}

func unreachableRepository(folder string) error {
	return InputError(fmt.Sprintf("it is kept in %s, which is not here. The repository of a worktree, a submodule or a `git clone --reference` "+
		"is outside the checkout, where a Dagger module cannot read: use `gfxmatrix run`, or a plain clone", folder))
}

// addGitFiles adds a file or folder of .git if it exists, except for the names that match a pattern.
func (l *Listing) addGitFiles(origin, as string, except ...string) error {
	origin = fsutil.ResolveExisting(origin)
	return filepath.WalkDir(origin, func(onDisk string, found fs.DirEntry, err error) error {
		name, _ := fsutil.Within(origin, onDisk)
		e := &entry{name: path.Join(as, name), origin: onDisk, inGitFolder: true}
		if err == nil {
			e.kind, e.stamp, err = lstat(onDisk)
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case e.kind == link || e.kind == special || slices.ContainsFunc(except, func(pattern string) bool { return fsutil.Covers(pattern, name) }):
			return skipEntry(found)
		}
		return l.add(e)
	})
}

func (l *Listing) addGenerated(name string, content []byte) error {
	return l.add(&entry{name: name, content: content, stamp: stamp{Size: int64(len(content)), Permissions: 0o644}, inGitFolder: true})
}

// showSubfolderAsRoot makes git in the copy treat the project's folder as the whole repository. It
// replaces HEAD's tree with that folder's tree, so the commit hashes stay the same and `git status`
// shows only the changes in that folder.
func (l *Listing) showSubfolderAsRoot(ctx context.Context, root, prefix, scratch string) error {
	index := filepath.Join(scratch, "git-index")
	defer os.Remove(index)
	inIndex := func(args ...string) (string, error) {
		plain := []string{"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.fsmonitor=false"}
		return git(ctx, root, []string{"GIT_INDEX_FILE=" + index}, append(plain, args...)...)
	}
	printed, err := git(ctx, root, nil, "rev-parse", "HEAD^{tree}", "HEAD:"+prefix)
	trees := strings.Fields(printed)
	if err == nil {
		_, err = inIndex("read-tree", trees[1])
	}
	if err != nil {
		l.gitSeesRoot = true
		return ctx.Err()
	}
	for _, name := range l.changedLinks {
		_, _ = inIndex("update-index", "--skip-worktree", "--", name) // It fails for a link that is not tracked.
	}
	content, err := os.ReadFile(index)
	if err != nil {
		return err
	}
	return errors.Join(l.addGenerated(".git/index", content), l.addGenerated(".git/refs/replace/"+trees[0], []byte(trees[1]+"\n")))
}
