package source

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// placeSettings tie a git folder to where its checkout was.
var placeSettings = regexp.MustCompile(`(?m)^\s*(worktree|bare)\s*=.*$`)

// Repository returns the root of the repository around dir, and dir's path within it. Both are empty
// where there is none, and the path is empty at the root.
func Repository(dir string) (root, prefix string) {
	dir, err := resolve(dir)
	if err != nil {
		return "", ""
	}
	for !isRepository(dir) {
		if dir == filepath.Dir(dir) {
			return "", ""
		}
		dir, prefix = filepath.Dir(dir), path.Join(filepath.Base(dir), prefix)
	}
	return dir, prefix
}

func isRepository(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil
}

// gitFolder is a checkout's .git, or the folder to which that of a worktree or submodule points.
func gitFolder(checkout string) string {
	return follow(checkout, ".git", filepath.Join(checkout, ".git"))
}

// follow reads a file in dir that holds a path. Where there is no such file, it returns otherwise.
func follow(dir, file, otherwise string) string {
	content, err := os.ReadFile(filepath.Join(dir, file))
	if err != nil {
		return otherwise
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(content), "gitdir:"))
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(dir, target)
}

// copyRepositories gives the copy of the project, and that of each submodule, a .git of its own.
func copyRepositories(ctx context.Context, dir string, names []string, to string) error {
	checkouts := map[string]string{}
	if root, _ := Repository(dir); root != "" {
		checkouts["."] = root
	}
	asked := map[string]bool{".": true}
	for _, name := range names {
		for folder := path.Dir(name); !asked[folder]; folder = path.Dir(folder) {
			asked[folder] = true
			if isRepository(filepath.Join(dir, folder)) {
				checkouts[folder] = filepath.Join(dir, folder)
			}
		}
	}
	for folder, checkout := range checkouts {
		if err := copyGitFolder(ctx, gitFolder(checkout), filepath.Join(to, folder, ".git")); err != nil {
			return fmt.Errorf("keep-git: copy the repository of %s: %w", path.Join("the project", folder), err)
		}
	}
	return nil
}

// copyGitFolder joins what a worktree shares with its repository and what is its own.
func copyGitFolder(ctx context.Context, own, to string) error {
	shared := []string{"objects", "refs", "reftable", "packed-refs", "shallow", "info", "config"}
	if err := CopyMatching(ctx, follow(own, "commondir", own), shared, to); err != nil {
		return err
	}
	if err := CopyMatching(ctx, own, []string{"HEAD", "index", "sharedindex.*"}, to); err != nil {
		return err
	}
	config, err := os.ReadFile(filepath.Join(to, "config"))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(to, "config"), placeSettings.ReplaceAll(config, nil), 0o644)
}
