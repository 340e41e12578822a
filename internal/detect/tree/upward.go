package tree

import (
	"iter"
	"path"
	"regexp"
)

var (
	// namesPaths matches the build files in which a relative path starts at the file's own folder.
	namesPaths = regexp.MustCompile(`^(CMakeLists\.txt|(GNU)?[mM]akefile.*|meson\.build|setup\.py|.*\.(cmake|mk))$`)
	// upwardPath leaves out a bare "..", as in "cmake ..", unless it is a folder of headers or follows a variable.
	upwardPath = regexp.MustCompile(`(?m)(?:^|[\s"'=(]|[})]/|-[IL])((?:\.\./)+[\w+-][\w.+-]*)|(?:\}/|-I)(\.\.(?:/\.\.)*)`)
)

// UpwardPath is a path in a build file that starts with "..".
type UpwardPath struct {
	// Path is as the build file has it.
	Path string
	At   Place
}

// UpwardPaths yields those of the project's build files, the nearest files first.
func (t *Tree) UpwardPaths() iter.Seq[UpwardPath] {
	return func(yield func(UpwardPath) bool) {
		for _, file := range t.Walk(".") {
			if !namesPaths.MatchString(path.Base(file)) {
				continue
			}
			text := WithoutComments(t.Read(file))
			for _, m := range upwardPath.FindAllStringSubmatchIndex(text, -1) {
				start, end := max(m[2], m[4]), max(m[3], m[5])
				if !yield(UpwardPath{text[start:end], PlaceOf(file, text, start)}) {
					return
				}
			}
		}
	}
}
