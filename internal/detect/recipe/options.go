package recipe

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
)

// maxSearched bounds the build files that are searched for a project whose code is not followed.
const maxSearched = 500

// option is an argument that a build system offers, as the project declares it.
type option struct {
	name string
	arg  Argument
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

// recipes returns one for each switch that may be the one. build makes the command.
func (o options) recipes(hip evidence, request Request, build func(args []Argument) string) []Recipe {
	switches := prefer(o.switches, func(s option) bool { return isPlainSwitch(s.name) || !isSwitchName(s.name) })
	if len(switches) == 0 && hip > none {
		switches = o.gpuSwitches[:min(len(o.gpuSwitches), 1)]
	}
	if len(switches) == 0 || o.on || request.MayLackDeviceCode {
		switches = []option{{}}
	}
	var recipes []Recipe
	for _, s := range switches {
		recipe := Recipe{hip: hip}
		var args []Argument
		if s.name != "" || o.on {
			recipe.hip = likely
		}
		if s.name != "" {
			args, recipe.Reasons = append(args, s.arg), append(recipe.Reasons, because(s.arg, turnsHIPOn, s.at))
		}
		for _, place := range o.places {
			args, recipe.Reasons = append(args, place.arg), append(recipe.Reasons, because(place.arg, findsROCm, place.at))
		}
		if targets := prefer(o.targets, func(t option) bool { return tree.NamesHIP(t.name) }); len(targets) > 0 {
			args, recipe.Reasons = append(args, targets[0].arg), append(recipe.Reasons, because(targets[0].arg, takesTarget, targets[0].at))
		}
		recipe.Build = build(args)
		recipes = append(recipes, recipe)
	}
	return recipes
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

// speaksOfHIP reports whether it is worth trying every option in dir.
func (r *Reader) speaksOfHIP(dir string) bool {
	return len(r.filesNamed(dir, "*.hip")) > 0 ||
		r.mentions(r.filesNamed(dir, "CMakeLists.txt", "*.cmake", "*akefile*", "*.mk"), "hipcc", "HIP", "(hip")
}

func compilerReason(source string) string {
	return fmt.Sprintf("hipcc is the C++ compiler, since %s is HIP code and the build does not call hipcc itself.", source)
}

// OtherSwitches returns the Meson and configure options in dir that look as if they turned HIP on.
func (r *Reader) OtherSwitches(dir string) []string {
	var switches []string
	for _, s := range slices.Concat(r.mesonOptions(dir).switches, r.configureOptions(dir).switches) {
		switches = append(switches, fmt.Sprintf("%s (%s)", s.arg.shell(), s.at))
	}
	return switches
}
