package source

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	projectfiles "github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
)

var (
	buildFile = regexp.MustCompile(`^(CMakeLists\.txt|(GNU)?[mM]akefile.*|meson\.build|setup\.py|.*\.(cmake|mk))$`)
	// upwardPath leaves out a bare "..", as in "cmake ..", unless it is a folder of headers or follows a variable.
	upwardPath = regexp.MustCompile(`(?m)(?:^|[\s"'=(]|[})]/|-[IL])((?:\.\./)+[\w+-][\w.+-]*)|(?:\}/|-I)(\.\.(?:/\.\.)*)`)
)

// Outside is a path in a build file that leads out of the project, to another part of its repository.
type Outside struct {
	// Path is as the build file has it, and At is relative to the project.
	Path string
	At   projectfiles.Place
	// Root is the repository's folder, and Prefix the project's path within it.
	Root, Prefix string
}

// FindOutside returns the first such path, or nil. A project that git does not track is no part of
// the repository around it.
func FindOutside(dir string) *Outside {
	root, prefix := Repository(dir)
	if prefix == "" || holdsHome(root) {
		return nil
	}
	project, err := os.OpenRoot(dir)
	if err != nil {
		return nil
	}
	defer project.Close()
	files := projectfiles.New(project.FS())
	for _, file := range files.Walk(".") {
		if !buildFile.MatchString(path.Base(file)) {
			continue
		}
		text := projectfiles.WithoutComments(files.Read(file))
		for _, m := range upwardPath.FindAllStringSubmatchIndex(text, -1) {
			start, end := max(m[2], m[4]), max(m[3], m[5])
			target := path.Join(prefix, path.Dir(file), text[start:end])
			if _, inProject := within(prefix, target); inProject || !filepath.IsLocal(target) {
				continue
			}
			if _, err := os.Stat(filepath.Join(root, target)); err != nil {
				continue
			}
			if !isTracked(dir, file) {
				break
			}
			return &Outside{Path: text[start:end], At: projectfiles.PlaceOf(file, text, start), Root: root, Prefix: prefix}
		}
	}
	return nil
}

func isTracked(dir, file string) bool {
	listed, _ := git(context.Background(), dir, nil, "ls-files", "--", file) // Without git, nothing is.
	return strings.TrimSpace(listed) != ""
}
