// Package source decides which files are the project, and copies them. Builds only ever see copies.
package source

import (
	"context"
	"fmt"
	"path/filepath"
)

// Options narrow or widen the source.
type Options struct {
	// Ignore holds patterns that read like those of .gitignore, but apply to tracked files too.
	Ignore []string
	// Except holds folders of ours that may lie in the project, as paths on disk.
	Except  []string
	KeepGit bool
}

// Info describes a copy of the source.
type Info struct {
	// Dir holds the copy until Release. Nothing may write there.
	Dir string
	// Parts are folders that, laid over each other, hold the same as Dir. Only a large source has them.
	Parts []string
	// Commit is the checkout's HEAD. It is empty where git tracks none of the source.
	Commit string
	// Digest sums the names, contents and executable bits of the files, and the targets of links.
	Digest string
	// Notes say what the checkout lacks that a build may need, each with its remedy.
	Notes []string

	release func()
}

// Release leaves the copy to the next run. It does nothing on the zero Info.
func (i Info) Release() {
	if i.release != nil {
		i.release()
	}
}

// Refusal is an error that lies in the project or its configuration, and not in the machine.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Take copies the source of the project in dir, so that an edit during a run reaches none of its
// cells. The copy outlives the run, and the next one only brings it up to date: the engine knows
// the files that it has by their path.
func Take(ctx context.Context, dir string, o Options) (Info, error) {
	dir, err := resolve(dir)
	if err != nil {
		return Info{}, err
	}
	copied, err := openStore(dir)
	if err != nil {
		return Info{}, err
	}
	info, err := take(ctx, dir, o, copied)
	if err != nil {
		copied.release()
		return Info{}, err
	}
	info.release = copied.release
	return info, nil
}

func take(ctx context.Context, dir string, o Options, copied *store) (Info, error) {
	t := newTree(dir, o.Ignore, append(copied.own(), o.Except...))
	if err := t.addProject(ctx); err != nil {
		return Info{}, fmt.Errorf("list the source: %w", err)
	}
	if o.KeepGit {
		if err := t.addRepositories(ctx, copied.dir); err != nil {
			return Info{}, fmt.Errorf("keep-git: %w", err)
		}
	}
	parts := divide(t.sorted())
	folder, err := copied.update(ctx, t.entries, parts)
	if err != nil {
		return Info{}, fmt.Errorf("copy the source: %w", err)
	}
	info := Info{Dir: filepath.Join(folder, wholeFolder), Digest: digest(t.entries), Notes: t.notes()}
	for _, part := range parts {
		info.Parts = append(info.Parts, filepath.Join(folder, part))
	}
	if t.tracked {
		info.Commit = headCommit(ctx, dir)
	}
	return info, nil
}

func resolve(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// within returns the path of name from dir, if it is dir or lies under it.
func within(dir, name string) (string, bool) {
	relative, err := filepath.Rel(dir, name)
	return relative, err == nil && filepath.IsLocal(relative)
}
