package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// list names the files that git tracks, and the untracked ones that it does not ignore. Git itself
// knows best. It cannot be asked outside a repository, nor in AMD's images, which lack it.
func list(ctx context.Context, dir string) ([]string, error) {
	entries := askGit(ctx, dir)
	if len(entries) == 0 {
		var err error
		if entries, err = listWithoutGit(dir); err != nil {
			return nil, err
		}
	}
	slices.Sort(entries)
	var names []string
	for _, entry := range slices.Compact(entries) {
		entry = path.Clean(entry)
		info, err := os.Lstat(filepath.Join(dir, entry))
		switch {
		case err != nil || entry == ".":
			// Tracked, but deleted or outside a sparse checkout.
		case info.IsDir() && isRepository(filepath.Join(dir, entry)):
			inner, err := list(ctx, filepath.Join(dir, entry))
			if err != nil {
				return nil, err
			}
			for _, name := range inner {
				names = append(names, path.Join(entry, name))
			}
		default:
			names = append(names, entry)
		}
	}
	return names, nil
}

func askGit(ctx context.Context, dir string) []string {
	git := exec.CommandContext(ctx, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	git.Dir = dir
	// In a git hook these would lead a submodule's listing to the outer repository.
	git.Env = slices.DeleteFunc(git.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	listing, err := git.Output()
	if err != nil {
		return nil
	}
	return strings.FieldsFunc(string(listing), func(r rune) bool { return r == 0 })
}

func listWithoutGit(dir string) ([]string, error) {
	names, err := trackedIn(dir)
	if err != nil {
		return nil, err
	}
	patterns := readIgnoreFile(filepath.Join(gitFolder(dir), "info", "exclude"), nil)
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		parts := strings.Split(name, "/")
		switch {
		case errors.Is(err, fs.ErrPermission) && name != ".":
			return nil // Git too passes over a folder that it cannot read.
		case err != nil:
			return err
		case name == ".":
			parts = nil
		case entry.Name() == ".git" || gitignore.NewMatcher(patterns).Match(parts, entry.IsDir()):
			return skip(entry)
		case !entry.IsDir() || isRepository(filepath.Join(dir, name)):
			names = append(names, name)
			return skip(entry)
		}
		patterns = append(patterns, readIgnoreFile(filepath.Join(dir, name, ".gitignore"), parts)...)
		return nil
	})
	return names, err
}

func skip(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

func readIgnoreFile(file string, folder []string) []gitignore.Pattern {
	content, _ := os.ReadFile(file) // Most folders have none.
	var patterns []gitignore.Pattern
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\uFEFF")) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, folder))
		}
	}
	return patterns
}

// trackedIn reads the index of the repository that dir belongs to, if there is one.
func trackedIn(dir string) ([]string, error) {
	root, prefix := Repository(dir)
	if root == "" {
		return nil, nil
	}
	content, err := os.ReadFile(filepath.Join(gitFolder(root), "index"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var decoded index.Index
	// The entries come first, so an extension that cannot be read does not matter.
	if err := index.NewDecoder(bytes.NewReader(content)).Decode(&decoded); err != nil && len(decoded.Entries) == 0 {
		return nil, fmt.Errorf("read git's index: %w", err)
	}
	var names []string
	for _, entry := range decoded.Entries {
		if name, err := filepath.Rel(path.Clean(prefix), entry.Name); err == nil && filepath.IsLocal(name) {
			names = append(names, name)
		}
	}
	return names, nil
}

// Missing names the tracked files that dir lacks, those of submodules too.
func Missing(dir string) ([]string, error) {
	tracked, err := trackedIn(dir)
	if err != nil {
		return nil, err
	}
	var missing []string
	for _, name := range tracked {
		switch info, err := os.Lstat(filepath.Join(dir, name)); {
		case err != nil:
			missing = append(missing, name)
		case info.IsDir() && name != "." && isRepository(filepath.Join(dir, name)):
			inner, err := Missing(filepath.Join(dir, name))
			if err != nil {
				return nil, err
			}
			for _, file := range inner {
				missing = append(missing, path.Join(name, file))
			}
		}
	}
	return missing, nil
}
