package recipe

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/text/shell"
)

// maxSearched bounds the build files that are searched for a project whose code is not followed.
const maxSearched = 500

// option is an argument that a build system offers, as the project declares it.
type option struct {
	name string
	arg  shell.Argument
	at   tree.Place
}

// options are those of a Meson, Autotools or PyTorch project. They are known by their names alone.
type options struct {
	// switches turn HIP on, and targets take the cell's target.
	switches, targets []option
	// gpuSwitches turn the GPU code on without naming HIP, and places say where ROCm is.
	gpuSwitches, places []option
	// on says that a switch is on by default.
	on bool
}

// recipes returns one recipe for each switch that may turn HIP on. base holds the choices that all of
// them have, and script makes the shell code.
func (o options) recipes(hip evidence, base choices, request Request, script func(choices) string) []Recipe {
	switches := prefer(o.switches, func(s option) bool { return isPlainSwitch(s.name) || !isSwitchName(s.name) })
	if len(switches) == 0 && hip > none {
		switches = o.gpuSwitches[:min(len(o.gpuSwitches), 1)]
	}
	if len(switches) == 0 || o.on || request.MayLackDeviceCode {
		switches = []option{{}}
	}
	var recipes []Recipe
	for _, s := range switches {
		var added choices
		if s.name != "" {
			added = added.plus(choose(s.arg, turnsHIPOn, s.at))
		}
		if s.name != "" || o.on {
			hip = likely
		}
		for _, place := range o.places {
			added = added.plus(choose(place.arg, findsROCm, place.at))
		}
		if targets := prefer(o.targets, func(t option) bool { return tree.NamesHIP(t.name) }); len(targets) > 0 {
			added = added.plus(choose(targets[0].arg, takesTarget, targets[0].at))
		}
		recipe := newRecipe(script(added.plus(base...)), added.plus(base...), hip)
		if base.has(setsCompiler) {
			recipe.Fallbacks = []Fallback{{Build: script(added), Change: "without hipcc as the C++ compiler"}}
		}
		recipes = append(recipes, recipe)
	}
	return recipes
}

func cxxChoice(reason string) choice {
	return choice{purpose: setsCompiler, args: []shell.Argument{shell.Expanded("CXX=" + rocmCXX)}, reason: reason}
}

// compilerFor is for a build system that is not simulated. It makes hipcc the C++ compiler if dir has
// HIP sources and none of the build files calls a HIP compiler itself.
func (r *Reader) compilerFor(dir string, buildFiles []string, request Request) (evidence, choices) {
	if r.mentions(buildFiles, "hipcc", "--offload-arch", "amdclang") {
		return likely, nil
	}
	source := r.hipSource(dir)
	if source == "" {
		return none, nil
	}
	if _, chosen := request.Env["CXX"]; chosen {
		return likely, nil
	}
	reason := fmt.Sprintf("hipcc is the C++ compiler, since %s is HIP code and the build does not call hipcc itself.", source)
	return likely, choices{cxxChoice(reason).asVariable()}
}

// filesNamed returns the files under dir whose names match one of patterns.
func (r *Reader) filesNamed(dir string, patterns ...string) []string {
	names := slices.DeleteFunc(r.files.Walk(dir), func(name string) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool {
			matches, _ := path.Match(pattern, path.Base(name))
			return matches
		})
	})
	return names[:min(len(names), maxSearched)]
}

// mentions reports whether one of the files holds one of texts.
func (r *Reader) mentions(files []string, texts ...string) bool {
	return slices.ContainsFunc(files, func(name string) bool {
		code := r.files.Read(name)
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(code, text) })
	})
}

// hipSource returns a source under dir that needs HIP, or nothing.
func (r *Reader) hipSource(dir string) string {
	sources := r.filesNamed(dir, "*.hip", "*.cpp", "*.cc", "*.cxx", "*.cu")
	if i := slices.IndexFunc(sources, r.files.IsHIP); i >= 0 {
		return sources[i]
	}
	return ""
}

// mentionsHIP reports whether dir has a .hip file or a build file that mentions HIP. Only then is it
// worth trying every option.
func (r *Reader) mentionsHIP(dir string) bool {
	return len(r.filesNamed(dir, "*.hip")) > 0 ||
		r.mentions(r.filesNamed(dir, "CMakeLists.txt", "*.cmake", "*akefile*", "*.mk"), "hipcc", "HIP", "(hip")
}

// Switch is an argument that looks as if it turned HIP on.
type Switch struct {
	Argument shell.Argument
	// At is where the project declares it. A goal of make has no such place.
	At     tree.Place
	IsGoal bool
}

func (s Switch) String() string {
	if s.IsGoal {
		return "the goal " + s.Argument.String()
	}
	return fmt.Sprintf("%s (%s)", s.Argument, s.At)
}

// OtherSwitches returns the Meson and configure options in dir that look as if they turned HIP on.
func (r *Reader) OtherSwitches(dir string) []Switch {
	var switches []Switch
	for _, s := range slices.Concat(r.mesonOptions(dir).switches, r.configureOptions(dir).switches) {
		switches = append(switches, Switch{Argument: s.arg, At: s.at})
	}
	return switches
}
