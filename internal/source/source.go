// Package source decides which files belong to a project, and copies them. Builds only ever see copies.
package source

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
)

// Options change which files are listed.
type Options struct {
	// Ignore holds patterns with the syntax of .gitignore, which apply to tracked files too. One that
	// starts with ! also keeps a file that looks like build output or credentials.
	Ignore []string
	// Except holds files and folders to leave out, as paths on disk.
	Except []string
	// Written, if set, names the files in a folder that an earlier run wrote. They are left out.
	Written func(dir string) []string
	KeepGit bool
}

// InputError says that the project cannot be copied as it is, as when it is too large. The user must
// fix it, unlike a fault of the machine.
type InputError string

func (e InputError) Error() string { return string(e) }

// List finds the files of the project in dir. It copies nothing.
func List(ctx context.Context, dir string, o Options) (*Listing, error) {
	dir, err := fsutil.Resolve(dir)
	if err != nil {
		return nil, err
	}
	l := newListing(dir, o)
	if err := l.addProject(ctx); err != nil {
		return nil, fmt.Errorf("list the source: %w", err)
	}
	l.sort()
	return l, nil
}

// Dir is the project's folder, as an absolute path without symlinks.
func (l *Listing) Dir() string { return l.dir }

// Snapshot is a copy of the source.
type Snapshot struct {
	// Dir holds the copy until Release. Nothing may write there.
	Dir string
	// Parts are folders that together hold the same files as Dir. Only a large source has them.
	Parts []string
	// Commit is the checkout's HEAD. It is empty if git tracks none of the source.
	Commit string
	// Digest hashes the names, contents and executable bits of the files, and the targets of links.
	Digest string
	// Notes are for every run. FailureNotes say what the copy lacks that a build may need, and are for
	// the cells that fail.
	Notes, FailureNotes []string

	release func()
}

// Release leaves the copy to the next run. It does nothing on the zero Snapshot.
func (s Snapshot) Release() {
	if s.release != nil {
		s.release()
	}
}

// Snapshot copies the listed files, so that an edit during a run reaches none of its cells. Call it
// once. The copy outlives the run and the next run updates it in place, because the engine recognises
// the files that it already has by their path.
func (l *Listing) Snapshot(ctx context.Context) (Snapshot, error) {
	copied, err := openStore(l.dir)
	if err != nil {
		return Snapshot{}, err
	}
	snapshot, err := l.copyTo(ctx, copied)
	if err != nil {
		copied.release()
		return Snapshot{}, err
	}
	snapshot.release = copied.release
	return snapshot, nil
}

func (l *Listing) copyTo(ctx context.Context, copied *store) (Snapshot, error) {
	if l.options.KeepGit {
		if err := l.addRepositories(ctx, copied.dir); err != nil {
			return Snapshot{}, fmt.Errorf("keep-git: %w", err)
		}
		l.sort()
	}
	parts := divide(l.entries)
	folder, err := copied.update(ctx, l.entries, parts)
	if err != nil {
		return Snapshot{}, fmt.Errorf("copy the source: %w", err)
	}
	snapshot := Snapshot{Dir: filepath.Join(folder, fullCopyFolder), Digest: digest(l.entries), Notes: l.notes(), FailureNotes: l.failureNotes()}
	for _, part := range parts {
		snapshot.Parts = append(snapshot.Parts, filepath.Join(folder, part))
	}
	if l.tracked {
		snapshot.Commit = headCommit(ctx, l.dir)
	}
	return snapshot, nil
}
