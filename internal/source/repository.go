package source

import (
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
)

var objectName = regexp.MustCompile(`^[0-9a-f]{40}([0-9a-f]{24})?$`)

// Repository returns the root of the repository around dir, and dir's path within it. Both are empty
// where there is none, and the path is empty at the root.
func Repository(dir string) (root, prefix string) {
	dir, err := fsutil.Resolve(dir)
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

// gitFolder returns a checkout's .git folder. In a worktree or submodule, .git is a file that names it.
func gitFolder(checkout string) string {
	return pathIn(checkout, ".git", filepath.Join(checkout, ".git"))
}

// commonFolder returns the folder with the files that a worktree shares with its repository.
func commonFolder(gitFolder string) string { return pathIn(gitFolder, "commondir", gitFolder) }

// pathIn reads a file in dir that holds a path. Without that file it returns fallback.
func pathIn(dir, file, fallback string) string {
	content, err := os.ReadFile(filepath.Join(dir, file))
	if err != nil {
		return fallback
	}
	return absolute(dir, strings.TrimSpace(strings.TrimPrefix(string(content), "gitdir:")))
}

func absolute(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// git runs git in dir, with extra environment variables, and returns its output.
func git(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", append([]string{"--literal-pathspecs"}, args...)...)
	command.Dir = dir
	// A git hook sets these variables. They would make git list the outer repository for a submodule.
	command.Env = append(slices.DeleteFunc(command.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	}), env...)
	printed, err := command.Output()
	return string(printed), err
}

// headCommit is empty before a repository's first commit.
func headCommit(ctx context.Context, dir string) string {
	commit, err := git(ctx, dir, nil, "rev-parse", "--verify", "--quiet", "HEAD")
	if root, _ := Repository(dir); err != nil && root != "" {
		commit = readHead(gitFolder(root))
	}
	return objectName.FindString(strings.TrimSpace(commit))
}

// readHead resolves HEAD without the git command. It returns "" if a file is missing.
func readHead(own string) string {
	head, _ := os.ReadFile(filepath.Join(own, "HEAD"))
	branch, attached := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: ")
	if !attached {
		return branch
	}
	if commit, err := os.ReadFile(filepath.Join(commonFolder(own), branch)); err == nil {
		return string(commit)
	}
	packed, _ := os.ReadFile(filepath.Join(commonFolder(own), "packed-refs"))
	for line := range strings.Lines(string(packed)) {
		if commit, found := strings.CutSuffix(strings.TrimSpace(line), " "+branch); found {
			return commit
		}
	}
	return ""
}
