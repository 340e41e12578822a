package matrix

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// indexFiles lists the files under a folder by their base names.
func indexFiles(dir string) map[string][]string {
	files := map[string][]string{}
	// A file that cannot be listed only goes without a location.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[entry.Name()] = append(files[entry.Name()], name)
		}
		return nil
	})
	return files
}

// withoutRoot makes the paths under root relative. It leaves alone a path that only has the same
// folder names further on, as core/src/k.hip does for the root /src.
func withoutRoot(text, root string) string {
	if !strings.Contains(text, root+"/") {
		return text
	}
	return regexp.MustCompile(`(^|[\s\x60'"‘“(\[<=:,;]|(?:^|\s)-[A-Za-z]+)`+regexp.QuoteMeta(root+"/")).ReplaceAllString(text, "$1")
}

// locateFailure finds a failure's place in the project. It also tries the start of the evidence as part of
// the file's name: only the source can tell whether the name has a space in it.
func (r *runState) locateFailure(failure diagnose.Failure, root, workdir string) *results.Location {
	if failure.Location == nil {
		return nil
	}
	names := []string{failure.Location.File}
	if start, _, found := strings.Cut(failure.Evidence, names[0]+":"); found && start != "" {
		names = slices.Insert(names, 0, start+names[0])
	}
	for _, name := range names {
		printed := *failure.Location
		if printed.File = name; failure.Command != nil && !path.IsAbs(name) {
			printed.File = path.Join(failure.Command.Dir, name)
		}
		if location := r.locate(printed, root, workdir); location != nil {
			return location
		}
	}
	// The error is in a file that the build fetched or generated, so the line that led there stands for it.
	for _, printed := range failure.Trail {
		if printed.Function = failure.Location.Function; failure.Command != nil && !path.IsAbs(printed.File) {
			printed.File = path.Join(failure.Command.Dir, printed.File)
		}
		if location := r.locate(printed, root, workdir); location != nil {
			return location
		}
	}
	return nil
}

// blameMissingHeader settles whose fault a header is that no known package provides.
func (r *runState) blameMissingHeader(failure *diagnose.Failure) {
	header := failure.Missing.Header
	switch {
	case header == "" || failure.Blame != results.BlameUnclear || strings.HasPrefix(header, "hip/"):
	case slices.ContainsFunc(r.files()[path.Base(header)], func(file string) bool { return strings.HasSuffix("/"+file, "/"+path.Clean(header)) }):
		failure.Blame, failure.Hint = "", "The project has `"+header+"`, but the compiler does not look in its folder. Add that with -I."
	case failure.Hint != "": // It was included as a library's header is, in angle brackets.
		failure.Blame, failure.Hint = results.BlameRow, "Neither the project nor the row has `"+header+"`. Add its package to `packages`, install it in `setup`, or check out the submodule that holds it."
	}
}

// locate finds the project's file that a compiler meant. The compiler may have run in any folder
// under root, so a relative path counts when it fits the workdir, or just one file.
func (r *runState) locate(printed results.Location, root, workdir string) *results.Location {
	name := path.Clean(printed.File)
	candidates := r.files()[path.Base(name)]
	found := printed
	if path.IsAbs(name) {
		found.File = strings.TrimPrefix(name, root+"/")
	} else {
		found.File = path.Join(workdir, name)
	}
	if slices.Contains(candidates, found.File) {
		return &found
	}
	if path.IsAbs(name) {
		return nil
	}
	for strings.HasPrefix(name, "../") {
		name = name[len("../"):]
	}
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(file string) bool {
		return !strings.HasSuffix("/"+file, "/"+name)
	})
	if len(candidates) != 1 {
		return nil
	}
	found.File = candidates[0]
	return &found
}
