// Package tree gives read access to a project's files, for detecting its build. It never leaves the
// project, and a file that cannot be read counts as absent: that is for the build to report.
package tree

import (
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/text"
)

const (
	// maxFileSize is how much of a file is read.
	maxFileSize = 1 << 20
	// maxWalk bounds the entries that one Walk visits.
	maxWalk = 50_000
)

// Tree is a project's folder. Names are relative to it, with slashes. It is not safe for concurrent use.
type Tree struct {
	files   fs.FS
	entries map[string][]fs.DirEntry
	kinds   map[string]fs.FileMode
	hip     map[string]bool
}

// New reads from files, which must not follow links that lead out of the project.
func New(files fs.FS) *Tree {
	return &Tree{files: files, entries: map[string][]fs.DirEntry{}, kinds: map[string]fs.FileMode{}, hip: map[string]bool{}}
}

var (
	hashComment   = regexp.MustCompile(`(?m)(^|\s)#.*`)
	buildFile     = regexp.MustCompile(`(?i)^(.*makefile.*|make\..*|CMakeLists\.txt|CMakePresets\.json|meson[._].*|configure.*|.*\.(mk|mak|make|inc|cmake|am|m4|sh|py))$`)
	testOrMessage = regexp.MustCompile(`(?i)^\s*@?(else\s*)?(if|elif|elseif|ifn?eq|message|echo|print|\$\((info|warning|error))\b`)
)

// IsBuildFile reports whether a file with that name may take part in a build, as a Makefile or a script does.
func IsBuildFile(name string) bool { return buildFile.MatchString(path.Base(name)) }

// OnlyMentions reports whether a line of a build file is a condition or a message, and so sets nothing.
func OnlyMentions(line string) bool { return testOrMessage.MatchString(line) }

// WithoutComments takes the comments out of a build file's text, and keeps its line numbers.
func WithoutComments(text string) string { return hashComment.ReplaceAllString(text, "$1") }

// Place is a line of a file.
type Place struct {
	File string
	Line int
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// PlaceOf is the line that holds the byte at offset in a file's text.
func PlaceOf(file, text string, offset int) Place {
	return Place{file, 1 + strings.Count(text[:offset], "\n")}
}

func (t *Tree) kind(name string) fs.FileMode {
	kind, known := t.kinds[name]
	if !known {
		kind = fs.ModeIrregular
		if info, err := fs.Stat(t.files, path.Clean(name)); err == nil {
			kind = info.Mode().Type()
		}
		t.kinds[name] = kind
	}
	return kind
}

// HasFile reports whether name is a regular file.
func (t *Tree) HasFile(name string) bool { return t.kind(name).IsRegular() }

// HasFolder reports whether name is a folder.
func (t *Tree) HasFolder(name string) bool { return t.kind(name).IsDir() }

// First returns the first of names that is a file in dir, or nothing.
func (t *Tree) First(dir string, names ...string) string {
	for _, name := range names {
		if t.HasFile(path.Join(dir, name)) {
			return name
		}
	}
	return ""
}

// Read returns the start of a file as UTF-8, with Unix line ends.
func (t *Tree) Read(name string) string {
	if !t.HasFile(name) {
		return ""
	}
	f, err := t.files.Open(path.Clean(name))
	if err != nil {
		return ""
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(text.Decode(f), maxFileSize))
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// List returns a folder's entries, sorted by name.
func (t *Tree) List(dir string) []fs.DirEntry {
	entries, known := t.entries[dir]
	if !known && t.HasFolder(dir) {
		entries, _ = fs.ReadDir(t.files, path.Clean(dir))
		t.entries[dir] = entries
	}
	return entries
}

// Glob returns the names that match a pattern of path.Match.
func (t *Tree) Glob(pattern string) []string {
	if pattern = path.Clean(pattern); !strings.ContainsAny(pattern, "*?[") {
		if t.HasFile(pattern) || t.HasFolder(pattern) {
			return []string{pattern}
		}
		return nil
	}
	var names []string
	for _, dir := range t.Glob(path.Dir(pattern)) {
		for _, e := range t.List(dir) {
			if matches, _ := path.Match(path.Base(pattern), e.Name()); matches && len(names) < maxWalk {
				names = append(names, path.Join(dir, e.Name()))
			}
		}
	}
	return names
}

// Folders returns the folders in dir, except links, hidden folders and build folders.
func (t *Tree) Folders(dir string) []string {
	var folders []string
	for _, e := range t.List(dir) {
		name := path.Join(dir, e.Name())
		if e.IsDir() && !strings.HasPrefix(e.Name(), ".") && e.Name() != "gfxmatrix-out" &&
			t.First(name, "CMakeCache.txt", "build.ninja", "pyvenv.cfg") == "" {
			folders = append(folders, name)
		}
	}
	return folders
}

// Walk returns the files in dir and in its Folders, the nearest first.
func (t *Tree) Walk(dir string) []string {
	var files []string
	visited := 0
	for queue := []string{dir}; len(queue) > 0 && visited < maxWalk; queue = queue[1:] {
		for _, e := range t.List(queue[0]) {
			if visited++; !e.IsDir() {
				files = append(files, path.Join(queue[0], e.Name()))
			}
		}
		queue = append(queue, t.Folders(queue[0])...)
	}
	return files
}
