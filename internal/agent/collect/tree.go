// Package collect picks out of a build tree the few files that leave it: device code and artifacts.
package collect

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

// textEndings are the extensions of files that are never binaries. Skipping them saves opening most of a large source.
var textEndings = []string{
	".c", ".cc", ".cpp", ".cxx", ".cu", ".hip", ".h", ".hh", ".hpp", ".cuh", ".inc", ".inl", ".d",
	".py", ".sh", ".cmake", ".make", ".txt", ".md", ".rst", ".json", ".yaml", ".yml", ".js", ".ts", ".java", ".cs",
}

// Tree is a source folder as it was before a build.
type Tree struct {
	root    string
	entries map[string]bool
	// binaries holds the files that were there and may be binaries, to tell later whether they changed.
	binaries map[string]fs.FileInfo
}

// Survey records what a folder holds before the build.
func Survey(root string) (*Tree, error) {
	t := &Tree{root: root, entries: map[string]bool{}, binaries: map[string]fs.FileInfo{}}
	err := t.walk(func(name string, entry fs.DirEntry) (err error) {
		t.entries[name] = true
		if mayBeBinary(entry) {
			t.binaries[name], err = entry.Info()
		}
		return err
	})
	return t, err
}

// walk visits the tree. It skips .git, and whatever cannot be read or was deleted meanwhile.
func (t *Tree) walk(visit func(name string, entry fs.DirEntry) error) error {
	return filepath.WalkDir(t.root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil {
			err = visit(name, entry)
		}
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

func mayBeBinary(entry fs.DirEntry) bool {
	return entry.Type().IsRegular() && !slices.Contains(textEndings, filepath.Ext(entry.Name()))
}

// DeviceFiles lists the files with device code that were written since the survey, and the shared
// libraries in the tree that the commands' links depend on. It saves their device code in a folder.
// unrecorded holds the base names of the files that clang wrote with no shim in front of it.
func (t *Tree) DeviceFiles(to string, commands []job.Command, unrecorded map[string]bool) ([]job.DeviceFile, error) {
	needed := map[string]bool{}
	for _, command := range commands {
		if command.Counts() && command.Linked != "" {
			for _, library := range neededLibraries(command.Linked) {
				needed[unversioned(filepath.Base(library))] = true
			}
		}
	}
	var files []job.DeviceFile
	err := t.walk(func(name string, entry fs.DirEntry) error {
		file := job.DeviceFile{Name: strings.TrimPrefix(name, t.root+"/"), Needed: needed[unversioned(entry.Name())]}
		if !mayBeBinary(entry) || IsCompilerTest(file.Name) {
			return nil
		}
		written := !t.unchanged(name, entry)
		if !written && !file.Needed {
			return nil
		}
		var err error
		if file.Code, err = SaveDeviceCode(name, to); file.Code != "" {
			file.Final, file.Unrecorded = isFinal(name), written && unrecorded[entry.Name()]
			files = append(files, file)
		}
		return err
	})
	return files, err
}

// unversioned turns libfoo.so.1.2 into libfoo.so.
func unversioned(library string) string {
	if name, _, found := strings.Cut(library, ".so."); found {
		return name + ".so"
	}
	return library
}

func (t *Tree) unchanged(name string, entry fs.DirEntry) bool {
	before := t.binaries[name]
	if before == nil {
		return false
	}
	now, err := entry.Info()
	return err == nil && now.Size() == before.Size() && now.ModTime().Equal(before.ModTime())
}

// HasUnreachedTarget reports whether one of the targets in CMake's Makefiles has sources, but neither
// an object nor a command that failed.
func (t *Tree) HasUnreachedTarget(commands []job.Command) bool {
	targets, reached := map[string]bool{}, map[string]bool{}
	reach := func(object string) {
		if end := strings.Index(object, ".dir/"); end >= 0 && strings.HasSuffix(object, ".o") {
			reached[object[:end+len(".dir")]] = true
		}
	}
	for _, command := range commands {
		for _, arg := range command.Args {
			reach(filepath.Join(command.Dir, arg))
		}
	}
	_ = t.walk(func(name string, entry fs.DirEntry) error { // A folder that cannot be read is skipped.
		if entry.Name() == "flags.make" && !t.entries[name] && !IsCompilerTest(name) {
			targets[filepath.Dir(name)] = true
		}
		reach(name)
		return nil
	})
	for target := range targets {
		if !reached[target] {
			return true
		}
	}
	return false
}

// RemoveNew deletes what it can of the files and folders that were made since the survey.
func (t *Tree) RemoveNew() {
	_ = t.walk(func(name string, entry fs.DirEntry) error {
		if !t.entries[name] && os.RemoveAll(name) == nil && entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

// IsCompilerTest reports whether a path belongs to a test of the compiler by CMake, Meson or Autoconf.
// Such files are not part of the project's build.
func IsCompilerTest(name string) bool {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		// CMake identifies a compiler in a folder that is named for its own version.
		cmakeVersion := i > 0 && parts[i-1] == "CMakeFiles" && strings.Count(part, ".") >= 2 && part[0] >= '0' && part[0] <= '9' && !strings.HasSuffix(part, ".dir")
		if cmakeVersion || part == "CMakeTmp" || part == "CMakeScratch" || part == "meson-private" || strings.HasPrefix(part, "conftest.") {
			return true
		}
	}
	return false
}
