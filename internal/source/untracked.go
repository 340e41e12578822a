package source

import (
	"bytes"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
)

// role is what an untracked file is to the build. A tracked file is always a projectFile.
type role int

const (
	projectFile role = iota
	// buildOutput was left by the user's own build. It stays out of the source, or make would find it up
	// to date and compile nothing.
	buildOutput
	// prebuilt is a binary that may be a vendored library or may be build output. It is copied with
	// prebuiltTime, so that a build with a rule for it makes it again, and any other build uses it.
	prebuilt
	// credentials stay out of the source.
	credentials
)

// prebuiltTime is older than any source file, and still fits in a zip archive.
var prebuiltTime = time.Date(1980, time.January, 2, 0, 0, 0, 0, time.UTC)

var (
	credentialsName = regexp.MustCompile(`^(\.env(\..+|rc)?|\.(netrc|npmrc|pypirc|git-credentials)|gha-creds-.*\.json)$`)
	templateName    = regexp.MustCompile(`\.(example|sample|template|dist|defaults|in)$`)

	sourceExtension = regexp.MustCompile(`(?i)^\.(c|cc|cpp|cxx|c\+\+|hip|cu|cl|s|asm|ll|f|f90)$`)
	vendorFolder    = regexp.MustCompile(`(?i)^(third[-_]?party|3rd[-_]?party|vendor(ed)?|extern(als?)?|deps|contrib|prebuilt|precompiled)$`)
	buildFolderName = regexp.MustCompile(`(?i)^(_?build|objs?|out)([-_.].*)?$`)

	// cmakeState holds absolute paths of the user's checkout, so it is of no use in any copy.
	cmakeState = regexp.MustCompile(`^(CMakeCache\.txt|cmake_install\.cmake|CTestTestfile\.cmake|\.ninja_(log|deps))$`)
	// toolFolder and toolState are what autotools, setuptools and other build tools leave.
	toolFolder = regexp.MustCompile(`(^|/)(autom4te\.cache|__pycache__|[^/]+\.egg-info|build/(temp|lib|bdist)\.[^/]+)$`)
	toolState  = regexp.MustCompile(`^(config\.(status|log|cache)|compile_commands\.json|stamp-h\d+|.+\.(lo|la|Po|Plo|gch|pch))$`)
	// stampName matches the empty files with which a Makefile marks a step as done.
	stampName = regexp.MustCompile(`(?i)(^|[._-])(stamp|done|built|configured|compiled|installed)$|^\.?stamp-`)

	dependencyExtension = regexp.MustCompile(`^\.(d|dep|deps|depend)$`)
	// dependencyRule tells what `cc -MD` writes from a program in the language D.
	dependencyRule = regexp.MustCompile(`\A[^\s:]+( [^\s:]+)* ?:[ \\\r\n]+\S+\.\w+(\s|\z)`)
	cmakeFolders   = regexp.MustCompile(`(?m)^CMAKE_(CACHEFILE_DIR|HOME_DIRECTORY):INTERNAL=(.*?)\r?$`)
)

// classifier finds the roles of the untracked files in one repository, or in a folder without git.
type classifier struct {
	dir   string
	files map[string]listed
	// hasGit says that git tracks some of the files. Without git, every file is untracked.
	hasGit bool
	// stems holds the names of the source files, without folder and extension.
	stems map[string]bool
	// buildFolders and configured are the folders that a file in them marks as such. See folderFacts.
	buildFolders, configured map[string]bool
	folders                  map[string]folderFacts
}

// folderFacts hold for a folder and all the folders below it.
type folderFacts struct {
	// vendored is set in third_party and the like. Such a dependency may have been built by hand, so
	// less of its folder counts as build output.
	vendored bool
	// cmakeFiles is set in CMakeFiles, and built in any other folder that only a build writes to.
	cmakeFiles, built bool
	// configured is set in a source folder in which ./configure or CMake has run.
	configured bool
}

func newClassifier(dir string, files []listed) *classifier {
	c := &classifier{
		dir: dir, files: make(map[string]listed, len(files)), stems: map[string]bool{},
		buildFolders: map[string]bool{}, configured: map[string]bool{}, folders: map[string]folderFacts{},
	}
	for _, file := range files {
		c.files[file.name], c.hasGit = file, c.hasGit || file.tracked
		if sourceExtension.MatchString(path.Ext(file.name)) {
			c.stems[stem(file.name)] = true
		}
	}
	for _, file := range files {
		switch folder, base := path.Dir(file.name), path.Base(file.name); {
		case file.tracked:
		case base == "CMakeCache.txt":
			c.buildFolders[folder] = !c.has(folder, "CMakeLists.txt") && !c.holdsItsSource(file.name)
			c.configured[folder] = true
		case base == "coredata.dat" && path.Base(folder) == "meson-private":
			c.buildFolders[path.Dir(folder)] = true
		case base == "config.status" && c.has(folder, "configure"):
			c.configured[folder] = true
		case base == "config.status":
			c.buildFolders[folder] = true
		}
	}
	c.folders["."] = folderFacts{configured: c.configured["."]}
	return c
}

func (c *classifier) has(folder, name string) bool {
	_, found := c.files[path.Join(folder, name)]
	return found
}

// holdsItsSource reports whether a CMake build folder contains the source folder, as after `cmake src`.
func (c *classifier) holdsItsSource(cache string) bool {
	folders := map[string]string{}
	for _, match := range cmakeFolders.FindAllSubmatch(c.head(cache, 1<<20), -1) {
		folders[string(match[1])] = string(match[2])
	}
	_, holds := fsutil.Within(folders["CACHEFILE_DIR"], folders["HOME_DIRECTORY"])
	return holds && len(folders) == 2
}

func (c *classifier) factsOf(folder string) folderFacts {
	facts, known := c.folders[folder]
	if !known {
		facts = c.factsOf(path.Dir(folder))
		// What CMake fetches into a build folder is not vendored, whatever its name.
		facts.vendored = facts.vendored || !facts.built && vendorFolder.MatchString(path.Base(folder))
		facts.cmakeFiles = facts.cmakeFiles || path.Base(folder) == "CMakeFiles"
		facts.built = facts.built || c.buildFolders[folder] || toolFolder.MatchString(folder)
		facts.configured = facts.configured || c.configured[folder]
		c.folders[folder] = facts
	}
	return facts
}

func (c *classifier) roleOf(file listed) role {
	if file.tracked {
		return projectFile
	}
	// Where a link leads to a single file, that file is listed under the name ".".
	onDisk := filepath.Join(c.dir, file.name)
	base := filepath.Base(onDisk)
	info, err := os.Lstat(onDisk)
	switch {
	case err != nil:
		return projectFile
	case !info.IsDir() && credentialsName.MatchString(base) && !templateName.MatchString(base):
		return credentials
	case file.name == ".":
		return projectFile
	case c.isBuildState(file.name, info):
		return buildOutput
	case info.Mode().Type() == os.ModeSymlink:
		return c.roleOfLink(file.name)
	case info.Mode().IsRegular():
		return c.roleOfBinary(file.name, info)
	default:
		return projectFile
	}
}

// isBuildState recognises the files in which build tools keep track of a build.
func (c *classifier) isBuildState(name string, info os.FileInfo) bool {
	folder, base, extension := c.factsOf(path.Dir(name)), path.Base(name), path.Ext(name)
	switch {
	case folder.cmakeFiles, cmakeState.MatchString(base),
		(base == "Makefile" || extension == ".ninja") && bytes.HasPrefix(c.head(name, 64), []byte("# CMAKE generated file")),
		dependencyExtension.MatchString(extension) && dependencyRule.Match(c.head(name, 4096)):
		return true
	case folder.vendored:
		return false
	default:
		return folder.built || toolState.MatchString(base) || info.Size() == 0 && stampName.MatchString(base) || c.isFilledTemplate(name)
	}
}

// isFilledTemplate reports whether ./configure or CMake wrote a file, such as Makefile from Makefile.in.
func (c *classifier) isFilledTemplate(name string) bool {
	template, found := c.files[name+".in"]
	if !found || path.Base(name) == "configure" {
		return false
	}
	// A hand-written configure script leaves no config.status.
	return c.factsOf(path.Dir(name)).configured || template.tracked && c.has(path.Dir(name), "configure")
}

// roleOfLink leaves out a link to build output, such as libfoo.so to libfoo.so.1. It also leaves out a link
// to a build folder on another disk, through which a cell on this machine would use and overwrite the
// user's own build.
func (c *classifier) roleOfLink(link string) role {
	resolved, err := filepath.EvalSymlinks(filepath.Join(c.dir, link))
	if err != nil {
		return projectFile
	}
	name, inProject := fsutil.Within(c.dir, resolved)
	if target, listed := c.files[name]; listed && c.roleOf(target) == buildOutput {
		return buildOutput
	}
	holds := func(name string) bool {
		_, err := os.Stat(resolved + "/" + name)
		return err == nil
	}
	isBuildFolder := holds(".") && buildFolderName.MatchString(path.Base(link)) || holds("CMakeCache.txt") && !holds("CMakeLists.txt")
	if isBuildFolder && !inProject && !c.factsOf(path.Dir(link)).vendored {
		return buildOutput
	}
	return projectFile
}

// head returns up to limit bytes from the start of a regular file, or nothing.
func (c *classifier) head(name string, limit int64) []byte {
	onDisk := filepath.Join(c.dir, name)
	if info, err := os.Lstat(onDisk); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(onDisk)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, limit))
	return content
}

// stem is a file's name without its folder and all its extensions. a.hip, a.o and a.hip.o share it.
func stem(name string) string {
	base, _, _ := strings.Cut(path.Base(name), ".")
	return base
}
