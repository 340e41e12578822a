package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
)

// listed is a file, a link or a repository that git tracks or does not ignore. It may be missing on disk.
type listed struct {
	name                                 string
	tracked, submodule, sparse, prebuilt bool
}

// query asks for the files of a folder.
type query struct {
	dir string
	// only is a name in dir, or "." for all of it.
	only string
	// skip reports whether a file or folder is unwanted, which saves walking through it.
	skip func(name string, isFolder bool) bool
	// standalone lists dir as if no repository were around it.
	standalone bool
}

// list asks git. Outside a repository, and where git is not installed, as in the Dagger module and in
// AMD's images, it reads the index and the ignore files itself.
func (q query) list(ctx context.Context) ([]listed, error) {
	if !q.standalone {
		if listing, err := git(ctx, q.dir, nil, "ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard", "--", q.only); err == nil {
			return parseListing(listing), nil
		}
	}
	tracked, err := q.tracked()
	if err != nil {
		return nil, err
	}
	others, err := q.walk(ctx)
	return append(tracked, others...), err
}

// parseListing reads "? name" for an untracked file, and "H mode object stage\tname" for a tracked one.
func parseListing(listing string) []listed {
	var files []listed
	for line := range strings.SplitSeq(listing, "\x00") {
		if name, untracked := strings.CutPrefix(line, "? "); untracked {
			files = append(files, listed{name: path.Clean(name)})
		} else if about, name, found := strings.Cut(line, "\t"); found {
			files = append(files, listed{name: path.Clean(name), tracked: true, submodule: strings.HasPrefix(about[1:], " 160000"), sparse: about[0] == 'S'})
		}
	}
	return files
}

// tracked reads the index of the repository that the folder belongs to, if there is one.
func (q query) tracked() ([]listed, error) {
	root, prefix := Repository(q.dir)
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
	var files []listed
	for _, entry := range decoded.Entries {
		if name, wanted := fsutil.Within(path.Join(".", prefix, q.only), entry.Name); wanted {
			files = append(files, listed{name: path.Join(q.only, name), tracked: true, submodule: entry.Mode == filemode.Submodule, sparse: entry.SkipWorktree})
		}
	}
	return files, nil
}

// walk lists the files that no .gitignore leaves out.
func (q query) walk(ctx context.Context) ([]listed, error) {
	ignored, prefix := ignoreFiles(q.dir, q.standalone)
	var files []listed
	err := filepath.WalkDir(filepath.Join(q.dir, q.only), func(onDisk string, entry fs.DirEntry, err error) error {
		name, _ := fsutil.Within(q.dir, onDisk)
		switch {
		case errors.Is(err, fs.ErrPermission) && name != ".":
			return nil // Git also skips a folder that it cannot read.
		case err != nil || name == ".":
			return err
		case len(files) > limits.files:
			return tooManyFiles(files[len(files)/2].name)
		case entry.Name() == ".git" || ignored.MatchPath(path.Join(prefix, name), entry.IsDir()) || q.skip(name, entry.IsDir()):
			return skipEntry(entry)
		case !entry.IsDir() || isRepository(onDisk) || depth(name) > limits.depth:
			files = append(files, listed{name: name})
			return skipEntry(entry)
		}
		ignored.AddFromFile(filepath.Join(onDisk, ".gitignore"), path.Join(prefix, name))
		return ctx.Err()
	})
	return files, err
}

func skipEntry(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

// Missing returns the tracked files that are not in dir, including those of submodules.
func Missing(dir string) ([]string, error) {
	tracked, err := query{dir: dir, only: "."}.tracked()
	if err != nil {
		return nil, err
	}
	var missing []string
	for _, file := range tracked {
		switch info, err := os.Lstat(filepath.Join(dir, file.name)); {
		case file.sparse && err != nil:
			// The checkout that dir was copied from lacks it too.
		case err != nil:
			missing = append(missing, file.name)
		case info.IsDir() && file.name != "." && isRepository(filepath.Join(dir, file.name)):
			inner, err := Missing(filepath.Join(dir, file.name))
			if err != nil {
				return nil, err
			}
			for _, name := range inner {
				missing = append(missing, path.Join(file.name, name))
			}
		}
	}
	return missing, nil
}
