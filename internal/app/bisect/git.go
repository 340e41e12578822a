package bisect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Repository is the root folder of a user's checkout. Its methods only read from it.
type Repository string

// Resolve finds the commit that a revision, such as a tag or HEAD~3, names.
func (r Repository) Resolve(ctx context.Context, revision string) (Commit, error) {
	hash, err := git(ctx, string(r), "rev-parse", "--verify", "--quiet", "--end-of-options", revision)
	if err == nil {
		hash, err = git(ctx, string(r), "rev-parse", "--verify", "--quiet", hash+"^{commit}")
	}
	if errors.Is(err, errSilent) {
		return Commit{}, fmt.Errorf("%q is no commit of this repository; a shallow clone needs `git fetch --unshallow` first", revision)
	} else if err != nil {
		return Commit{}, err
	}
	subject, err := git(ctx, string(r), "rev-list", "--max-count=1", "--format=%s", hash, "--")
	_, subject, _ = strings.Cut(subject, "\n")
	return Commit{hash, subject}, err
}

// mergeBase returns the newest commit that leads to both a and b.
func (r Repository) mergeBase(ctx context.Context, a, b Commit) (Commit, error) {
	hash, err := git(ctx, string(r), "merge-base", a.Hash, b.Hash)
	if errors.Is(err, errSilent) {
		return Commit{}, fmt.Errorf("%s and %s have no history in common", a.Short(), b.Short())
	} else if err != nil {
		return Commit{}, err
	}
	return r.Resolve(ctx, hash)
}

// History returns the repository's history.
func (r Repository) History(ctx context.Context) History {
	return func(bad Commit, good []Commit) ([]Commit, error) {
		args := []string{"rev-list", "--bisect-all", "--format=%s", bad.Hash}
		for _, commit := range good {
			args = append(args, "^"+commit.Hash)
		}
		listed, err := git(ctx, string(r), append(args, "--")...)
		// Each commit has a line "commit HASH (dist=N)", and then one with its subject, if it has one.
		var commits []Commit
		for line := range strings.SplitSeq(listed, "\n") {
			if header := commitHeader.FindStringSubmatch(line); header != nil {
				commits = append(commits, Commit{Hash: header[1]})
			} else if len(commits) > 0 {
				commits[len(commits)-1].Subject = line
			}
		}
		return commits, err
	}
}

var commitHeader = regexp.MustCompile(`^commit ([0-9a-f]{40,}) \(.*dist=\d+\)$`)

// Checkout makes a clone in the new folder to, at the commit with this hash. The submodules that the
// user has initialised are cloned from the user's copies, so that nothing is fetched.
func (r Repository) Checkout(ctx context.Context, hash, to string) error {
	if _, err := git(ctx, string(r), "clone", "--quiet", "--no-checkout", "--shared", "--", string(r), to); err != nil {
		return err
	}
	if _, err := git(ctx, to, "checkout", "--quiet", "--detach", hash); err != nil {
		return err
	}
	entries, err := git(ctx, to, "ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	for entry := range strings.SplitSeq(entries, "\x00") {
		// An entry is "MODE HASH STAGE\tPATH", and this mode is a submodule's.
		details, name, _ := strings.Cut(entry, "\t")
		if !strings.HasPrefix(details, "160000 ") {
			continue
		}
		submodule := filepath.Join(string(r), name)
		if _, err := os.Stat(filepath.Join(submodule, ".git")); err != nil {
			continue
		}
		if err := Repository(submodule).Checkout(ctx, strings.Fields(details)[1], filepath.Join(to, name)); err != nil {
			return fmt.Errorf("the submodule %s: %w", name, err)
		}
	}
	return nil
}

// errSilent is a failure of git without a message, which is how some of its commands say "none".
var errSilent = errors.New("git failed without a message")

// placeVariables would point git at the user's own index or files, as they do inside a hook.
var placeVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}

// git runs none of the user's hooks, and returns the output without its last line break.
func git(ctx context.Context, dir string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", append([]string{"-c", "core.hooksPath=" + os.DevNull}, args...)...)
	command.Dir = dir
	command.Env = slices.DeleteFunc(command.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(placeVariables, name)
	})
	printed, err := command.Output()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case exited && len(exit.Stderr) == 0:
		return "", errSilent
	case exited:
		return "", fmt.Errorf("git %s: %s", args[0], strings.TrimSpace(string(exit.Stderr)))
	default:
		return strings.TrimSuffix(string(printed), "\n"), err
	}
}

// Ends finds the commits to search between. If good has moved on since bad branched off, as a main branch
// does, the search starts at their merge base, and progress is told so.
func (r Repository) Ends(ctx context.Context, good, bad string, progress io.Writer) (first, last Commit, err error) {
	named, err := r.Resolve(ctx, good)
	if err != nil {
		return first, last, fmt.Errorf("--good: %w", err)
	}
	if last, err = r.Resolve(ctx, bad); err != nil {
		return first, last, fmt.Errorf("--bad: %w", err)
	}
	switch first, err = r.mergeBase(ctx, named, last); {
	case err != nil:
	case first == last:
		err = fmt.Errorf("--good %s must be an earlier commit than --bad %s", good, bad)
	case first != named:
		fmt.Fprintf(progress, "The good commit does not lead to the bad one, so the search starts where they parted, at %s.\n", first.Short())
	}
	return first, last, err
}
