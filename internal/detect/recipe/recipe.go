// Package recipe works out how a project's HIP code is built when the configuration has no build:
// in which folder, with which build system, and with which options.
package recipe

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/cmake"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/makefile"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/text/shell"
)

// maxTrials bounds the options that are tried in one folder.
const maxTrials = 60

// The simulation uses two rare targets to see where a value ends up. cellTarget stands for the cell's
// target, and trialTarget is given to an option that may take a target.
const (
	cellTarget  = "gfx1036"
	trialTarget = "gfx1035"
)

// Request is what the configuration says.
type Request struct {
	// Preset names a CMake preset, or is NoPreset. If it is empty, one may be chosen.
	Preset    string
	CMakeArgs []shell.Argument
	// Env holds the user's variables. One whose value differs between cells is Varies.
	Env map[string]string
	// MayLackDeviceCode says that a build without HIP passes, so that HIP is not turned on unasked.
	MayLackDeviceCode bool
}

func (request Request) needsCMake() bool {
	return len(request.CMakeArgs) > 0 || request.Preset != "" && request.Preset != NoPreset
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
	// Choices are the arguments that gfxmatrix added to the command.
	Choices   []string
	Fallbacks []Fallback
	// OneTarget says that Build cannot be given several targets at once.
	OneTarget bool

	choices choices
	// cmake is nil for any other build system.
	cmake *cmakeTrial
	hip   evidence
	// folders are those whose build files it runs. It is nil for a build system that is not simulated.
	folders []string
	// opaque says that the build runs code that could not be followed, and so may compile HIP.
	opaque bool
	// fails says that the build would stop with an error, as one that needs CUDA does.
	fails bool
}

func newRecipe(build string, added choices, hip evidence) Recipe {
	return Recipe{Build: build, Reasons: added.reasons(), Choices: added.words(), choices: added, hip: hip}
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
	// top holds the top folder's recipes by request, since both FindFolders and Choose need them.
	top map[string][]Recipe
}

// NewReader reads nothing yet.
func NewReader(files *tree.Tree) *Reader {
	return &Reader{files, cmake.Open(files), makefile.Open(files), map[string][]Recipe{}}
}

// reset gives the simulations their full budget of work again.
func (r *Reader) reset() { r.cmake, r.make = cmake.Open(r.files), makefile.Open(r.files) }

// Choose returns the recipe for the build in dir. Besides a mistake in a file of presets, its errors
// are *Ambiguous, *NotFound, *UnknownPreset and ErrNotCMake.
func (r *Reader) Choose(dir string, request Request) (Recipe, error) {
	r.reset()
	if request.needsCMake() && !r.files.HasFile(path.Join(dir, cmake.ListsFile)) {
		return Recipe{}, ErrNotCMake
	}
	if _, err := r.namedPreset(dir, request); err != nil {
		return Recipe{}, err
	}
	switch recipes := r.inFolder(dir, request); len(recipes) {
	case 0:
		return Recipe{}, &NotFound{dir, r.nearby(dir, request), r.compileSources(dir)}
	case 1:
		recipes[0].Reasons = slices.Concat(recipes[0].Reasons, r.leftOff(recipes[0], request))
		return recipes[0], nil
	default:
		return Recipe{}, &Ambiguous{recipes, request.CMakeArgs}
	}
}

// leftOff warns of a build that passes without HIP only because the configuration lets it.
func (r *Reader) leftOff(chosen Recipe, request Request) []string {
	if !request.MayLackDeviceCode || chosen.hip > mentioned {
		return nil
	}
	request.MayLackDeviceCode, request.Preset = false, cmp.Or(request.Preset, NoPreset)
	for _, other := range r.inFolder(chosen.Workdir, request) {
		if i := slices.IndexFunc(other.choices, func(c choice) bool { return c.purpose == turnsHIPOn }); i >= 0 {
			return []string{"HIP is off, and is left so since verify is not always. " + other.choices[i].reason}
		}
	}
	return nil
}

// NoHIP says that no HIP was found in a recipe's build. It is empty where the build compiles some, or may.
func (r *Reader) NoHIP(recipe Recipe) string {
	if recipe.hip > none {
		return ""
	}
	where := "the project"
	if recipe.Workdir != "." {
		where = recipe.Workdir
	}
	switch source := cmp.Or(r.files.DeviceSource(recipe.Workdir), r.hipSource(recipe.Workdir)); {
	case source == "":
		return "found no HIP in " + where + ": no source has a kernel, and the build calls no HIP compiler. A cell that builds no device code is wrong-target"
	case !recipe.opaque:
		return "found no HIP in the build of " + where + ", though " + source + " has GPU code. If its cells are wrong-target, set cmake-args or build"
	}
	return ""
}

// inFolder returns the ways to build dir. It uses the first build system that compiles HIP. If none
// does, it uses the first that is there.
func (r *Reader) inFolder(dir string, request Request) []Recipe {
	if dir != "." {
		return r.readFolder(dir, request)
	}
	key := fmt.Sprintf("%#v", request)
	if _, read := r.top[key]; !read {
		r.top[key] = r.readFolder(dir, request)
	}
	return slices.Clone(r.top[key])
}

func (r *Reader) readFolder(dir string, request Request) []Recipe {
	systems := []func(string, Request) []Recipe{r.readCMake, r.readMake, r.readMeson, r.readAutotools, r.readTorch, r.readScript}
	if request.needsCMake() {
		systems = systems[:1]
	} else if !declaresProject.MatchString(r.files.Read(path.Join(dir, cmake.ListsFile))) {
		// Such a file is meant for add_subdirectory in another project, so any other build comes first.
		systems = slices.Concat(systems[1:], systems[:1])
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

// prefer returns the good items, or all of them if none is good.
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
