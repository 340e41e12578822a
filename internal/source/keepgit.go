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
)

// addRepositories gives the copy of the project, and that of each submodule, a .git that stands
// alone. It may write temporary files in scratch.
func (t *tree) addRepositories(ctx context.Context, scratch string) error {
	root, prefix := Repository(t.dir)
	checkouts := t.repositories
	if root != "" {
		checkouts = append(checkouts, place{root, "."})
	}
	if prefix != "" && t.tracked {
		if err := t.showSubfolderAsRoot(ctx, root, prefix, scratch); err != nil {
			return err
		}
	}
	for _, checkout := range checkouts {
		if err := t.addGitFolder(gitFolder(checkout.origin), path.Join(checkout.name, ".git")); err != nil {
			return fmt.Errorf("the repository of %s: %w", path.Join("the project", checkout.name), err)
		}
	}
	return nil
}

// addGitFolder joins what a worktree shares with its repository and what is its own.
func (t *tree) addGitFolder(own, as string) error {
	common := commonFolder(own)
	config, err := os.ReadFile(filepath.Join(common, "config"))
	if errors.Is(err, fs.ErrNotExist) {
		return outOfReach(common)
	} else if err != nil {
		return err
	}
	if config, err = withoutCredentials(config); err != nil {
		return err
	}
	err = t.addMade(path.Join(as, "config"), config)
	sharedIndexes, _ := fs.Glob(os.DirFS(own), "sharedindex.*") // The pattern is valid.
	for _, name := range append(sharedIndexes, "HEAD", "index") {
		err = errors.Join(err, t.addOfGit(filepath.Join(own, name), path.Join(as, name)))
	}
	for _, name := range []string{"refs", "reftable", "packed-refs", "shallow", "info"} {
		err = errors.Join(err, t.addOfGit(filepath.Join(common, name), path.Join(as, name)))
	}
	if err != nil {
		return err
	}
	return t.addObjects(filepath.Join(common, "objects"), path.Join(as, "objects"))
}

// addObjects takes in the objects that `git clone --reference` or `--shared` only borrowed.
func (t *tree) addObjects(own, as string) error {
	stores := []string{resolveExisting(own)}
	for i := 0; i < len(stores); i++ {
		if _, err := os.Stat(stores[i]); err != nil {
			return outOfReach(stores[i])
		}
		// These describe one store, and would be wrong of the joined ones.
		if err := t.addOfGit(stores[i], as, "info", "pack/multi-pack-index*"); err != nil {
			return err
		}
		borrowed, _ := os.ReadFile(filepath.Join(stores[i], "info", "alternates")) // Few have one.
		for line := range strings.Lines(string(borrowed)) {
			line = strings.TrimSpace(line)
			if store := resolveExisting(absolute(stores[i], line)); !strings.HasPrefix(line, "#") && !slices.Contains(stores, store) {
				stores = append(stores, store)
			}
		}
	}
	return nil
}

func outOfReach(folder string) error {
	return Refusal(fmt.Sprintf("it is kept in %s, which is not here. That of a worktree, a submodule or a `git clone --reference` "+
		"lies outside the checkout, where a Dagger module cannot read: use `gfxmatrix run`, or a plain clone", folder))
}

// addOfGit adds a file or folder, if it exists, but for what matches a pattern.
func (t *tree) addOfGit(origin, as string, except ...string) error {
	origin = resolveExisting(origin)
	return filepath.WalkDir(origin, func(onDisk string, found fs.DirEntry, err error) error {
		name, _ := within(origin, onDisk)
		e := &entry{name: path.Join(as, name), origin: onDisk, ofGit: true}
		if err == nil {
			e.kind, e.stamp, err = lstat(onDisk)
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case e.kind == link || e.kind == special || slices.ContainsFunc(except, func(pattern string) bool { return covers(pattern, name) }):
			return passOver(found)
		}
		return t.add(e)
	})
}

func (t *tree) addMade(name string, content []byte) error {
	return t.add(&entry{name: name, content: content, stamp: stamp{Size: int64(len(content)), Permissions: 0o644}, ofGit: true})
}

// showSubfolderAsRoot makes git, in the copy, take the project's folder for all that HEAD holds. The
// commit and its history keep their names, and `git status` tells what changed in that folder.
func (t *tree) showSubfolderAsRoot(ctx context.Context, root, prefix, scratch string) error {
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
		t.gitSeesRoot = true
		return ctx.Err()
	}
	for _, name := range t.changedLinks {
		_, _ = inIndex("update-index", "--skip-worktree", "--", name) // It fails for a link that is not tracked.
	}
	content, err := os.ReadFile(index)
	if err != nil {
		return err
	}
	return errors.Join(t.addMade(".git/index", content), t.addMade(".git/refs/replace/"+trees[0], []byte(trees[1]+"\n")))
}
