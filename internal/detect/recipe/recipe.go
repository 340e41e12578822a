// Package recipe works out how a project's HIP code is built when the configuration has no build:
// in which folder, with which build system, and with which options.
package recipe

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/cmake"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/makefile"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
)

const (
	// maxDepth and maxFolders bound the search for a build below the project's folder.
	maxDepth   = 4
	maxFolders = 100
	// maxTrials bounds the options that are tried in one folder.
	maxTrials = 60
)

// Targets that no project has as its default show where a value ends up: cellTarget stands for the
// cell's, and trialTarget is given to an option that may take it.
const (
	cellTarget  = "gfx1036"
	trialTarget = "gfx1035"
)

var (
	// foreignFolders hold no build of the project's own.
	foreignFolders = []string{"doc", "docs", "third", "thirdparty", "3rdparty", "extern", "external", "externals", "vendor", "deps", "tpl", "tpls", "submodules", "subprojects", "node"}
	// otherModels name a folder that is for another way to program a GPU, even if it can use ROCm.
	otherModels = []string{"cuda", "opencl", "ocl", "openmp", "omp", "openacc", "sycl", "cpu", "fortran"}
	// sideFolders are built only where the project has nothing else.
	sideFolders = []string{"example", "examples", "sample", "samples", "test", "tests", "testing", "tutorial", "tutorials", "benchmark", "benchmarks", "tools", "contrib", "scripts", "old", "legacy"}
)

// Request is what the configuration says.
type Request struct {
	// Workdir is empty where the folder is to be found.
	Workdir   string
	CMakeArgs []Argument
	// Env holds the user's variables. One whose value differs between cells is Varies.
	Env map[string]string
	// MayLackDeviceCode says that a build without HIP passes, so that HIP is not turned on unasked.
	MayLackDeviceCode bool
}

// Varies is the value of a variable that is not the same in all cells.
const Varies = cmake.Unknown

// Recipe is one way to build the project.
type Recipe struct {
	Workdir string
	// Build is shell code.
	Build string
	// Reasons says what was chosen and why, a sentence each. It is empty where there was no choice.
	Reasons []string
	// OneTarget says that Build cannot be given several targets at once.
	OneTarget bool

	// isCMake recipes are written down as cmakeArgs, which are those that were added to the user's.
	isCMake   bool
	cmakeArgs []Argument
	hip       evidence
	// opaque says that the build runs code that could not be followed, and so may compile HIP.
	opaque bool
	// fails says that the build would stop with an error, as one that needs CUDA does.
	fails bool
}

// evidence is how sure it is that a build compiles HIP.
type evidence int

const (
	none evidence = iota
	// mentioned is a build that only looks for HIP, or that names a GPU target in another way, as OpenMP does.
	mentioned
	likely
	certain
)

// Reader reads one project.
type Reader struct {
	files *tree.Tree
	cmake *cmake.Project
	make  *makefile.Project
}

// NewReader reads nothing yet.
func NewReader(files *tree.Tree) *Reader {
	return &Reader{files, cmake.Open(files), makefile.Open(files)}
}

// Choose returns the recipe for a request. Its errors are *Ambiguous, *NotFound and ErrNotCMake.
func (r *Reader) Choose(request Request) (Recipe, error) {
	// Each request gets the whole of the work that these allow.
	r.cmake, r.make = cmake.Open(r.files), makefile.Open(r.files)
	dir := cmp.Or(request.Workdir, ".")
	recipes := r.inFolder(dir, request)
	settled := len(recipes) > 0 && (recipes[0].hip > none || request.MayLackDeviceCode || len(request.CMakeArgs) > 0)
	var below []Recipe
	if !settled && (len(recipes) == 0 || request.Workdir == "" && !recipes[0].opaque) {
		below = r.below(dir, request)
	}
	if len(recipes) > 0 && !recipes[0].fails {
		// The top folder's build may well reach a folder that it names.
		below = slices.DeleteFunc(below, func(other Recipe) bool { return r.refersTo(other.Workdir) })
	}
	switch {
	case len(below) == 1 && request.Workdir == "":
		below[0].Reasons = slices.Insert(below[0].Reasons, 0, fmt.Sprintf("The build starts in %s, the folder with the project's HIP build.", below[0].Workdir))
		return below[0], nil
	case len(below) > 0 && request.Workdir == "":
		return Recipe{}, &Ambiguous{below, request.CMakeArgs}
	case len(recipes) == 1:
		recipes[0].Reasons = append(recipes[0].Reasons, r.leftOff(recipes[0], request)...)
		return recipes[0], nil
	case len(recipes) > 1:
		return Recipe{}, &Ambiguous{recipes, request.CMakeArgs}
	case len(request.CMakeArgs) > 0:
		return Recipe{}, ErrNotCMake
	case len(below) == 0:
		below = r.withoutHIP(dir, request)
	}
	return Recipe{}, &NotFound{dir, below, r.compileSources(dir)}
}

// leftOff warns of a build that passes without HIP only because the configuration lets it.
func (r *Reader) leftOff(chosen Recipe, request Request) []string {
	if !request.MayLackDeviceCode || chosen.hip > mentioned {
		return nil
	}
	request.MayLackDeviceCode = false
	for _, other := range r.inFolder(chosen.Workdir, request) {
		if i := slices.IndexFunc(other.Reasons, func(reason string) bool { return strings.Contains(reason, turnsHIPOn) }); i >= 0 {
			return []string{"HIP is off, and is left so since verify is not always. " + other.Reasons[i]}
		}
	}
	return nil
}

// inFolder returns the ways to build dir with the first of its build systems that compiles HIP, or
// else with its first.
func (r *Reader) inFolder(dir string, request Request) []Recipe {
	systems := []func(string, Request) []Recipe{r.readCMake, r.readMake, r.readMeson, r.readAutotools, r.readTorch, r.readScript}
	if len(request.CMakeArgs) > 0 {
		systems = systems[:1]
	}
	var first []Recipe
	for _, read := range systems {
		recipes := read(dir, request)
		for i := range recipes {
			recipes[i].Workdir = dir
		}
		switch {
		case len(recipes) == 0:
		case recipes[0].hip > none:
			return recipes
		case first == nil && (recipes[0].opaque || request.MayLackDeviceCode):
			return recipes
		case first == nil:
			first = recipes
		}
	}
	return first
}

// below returns the HIP builds in the folders under dir, less those that are part of another.
func (r *Reader) below(dir string, request Request) []Recipe {
	var found []Recipe
	level, read := []string{dir}, 0
	for range maxDepth {
		var next []string
		for _, parent := range level {
			for _, folder := range r.ownFolders(parent) {
				var recipes []Recipe
				if read < maxFolders && r.standsAlone(folder) {
					read++
					recipes = r.inFolder(folder, request)
				}
				if len(recipes) > 0 && recipes[0].hip > none {
					found = append(found, recipes...)
				} else {
					next = append(next, folder)
				}
			}
		}
		level = next
	}
	found = prefer(found, func(r Recipe) bool { return !tree.HasWord(r.Workdir, sideFolders...) })
	return prefer(found, func(r Recipe) bool { return tree.NamesHIP(r.Workdir) || !tree.HasWord(r.Workdir, otherModels...) })
}

// OtherFolders returns the folders besides dir that have a HIP build.
func (r *Reader) OtherFolders(dir string) []string {
	var folders []string
	for _, recipe := range append(r.inFolder(".", Request{}), r.below(".", Request{})...) {
		if recipe.hip > none && recipe.Workdir != dir && !slices.Contains(folders, recipe.Workdir) {
			folders = append(folders, recipe.Workdir)
		}
	}
	return folders
}

func (r *Reader) ownFolders(dir string) []string {
	return slices.DeleteFunc(r.files.Folders(dir), func(folder string) bool {
		words := tree.Words(path.Base(folder))
		return len(words) > 0 && slices.Contains(foreignFolders, words[0])
	})
}

// standsAlone reports whether dir has a build file that is more than a part of its parent's.
func (r *Reader) standsAlone(dir string) bool {
	for _, name := range []string{cmake.ListsFile, mesonFile} {
		if declaresProject.MatchString(r.files.Read(path.Join(dir, name))) {
			return true
		}
	}
	return r.files.First(dir, slices.Concat(makefile.Names, configureFiles, []string{setupFile})...) != "" || len(r.hipMakefiles(dir)) > 0
}

// refersTo reports whether a build file at the top names the folder that leads to dir.
func (r *Reader) refersTo(dir string) bool {
	top, _, _ := strings.Cut(dir, "/")
	name := r.files.First(".", append([]string{cmake.ListsFile}, makefile.Names...)...)
	return slices.Contains(strings.FieldsFunc(r.files.Read(name), func(c rune) bool { return strings.ContainsRune(" \t\n/\"'();=", c) }), top)
}

// withoutHIP returns the builds in the folders of dir, for a project in which none compiles HIP.
func (r *Reader) withoutHIP(dir string, request Request) []Recipe {
	var found []Recipe
	for _, folder := range r.ownFolders(dir) {
		if len(found) < maxFolders {
			found = append(found, r.inFolder(folder, request)...)
		}
	}
	return found
}

// prefer keeps the items that are good, unless none is.
func prefer[T any](all []T, good func(T) bool) []T {
	if !slices.ContainsFunc(all, good) {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !good(item) })
}

// environment is what a build sees of the cell and of the user's env.
func (request Request) environment() map[string]string {
	env := map[string]string{"JOBS": "1", "WAVEFRONT_SIZE": Varies, "ROCM_VERSION": Varies}
	for _, name := range []string{"GFX", "HCC_AMDGPU_TARGET", "GPU_TARGETS", "AMDGPU_TARGETS", "PYTORCH_ROCM_ARCH"} {
		env[name] = cellTarget
	}
	for name, value := range request.Env {
		env[name] = value
	}
	return env
}
