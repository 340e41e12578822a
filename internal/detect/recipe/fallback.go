package recipe

import (
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/cmake"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
)

// maxFallbacks bounds the extra builds that one failure can cause.
const maxFallbacks = 3

// Fallback is another reading of the project, to try where the chosen build fails. It always keeps HIP
// on and builds the same parts, so that it cannot hide a failure by building less.
type Fallback struct {
	// Build is shell code.
	Build string
	// Change says how it differs from the chosen build, as in "with hipcc as the C++ compiler".
	Change string
	// Setting is the line of gfxmatrix.yaml that asks for this reading, if there is one.
	Setting string
	// AfterCompiling says that it may also cure errors of compiling and linking. Any other fallback is
	// only for a build that fails to configure.
	AfterCompiling bool
}

// fallbacks undoes or reverses each guess of the trial that the real CMake may prove wrong.
func (r *Reader) fallbacks(t cmakeTrial, request Request) []Fallback {
	var all []Fallback
	add := func(other choices, f Fallback) {
		f.Build = t.script(other, request)
		all = append(all, f)
	}
	switch noLanguage := t.Find(cmake.Language) == nil; {
	case t.choices.has(setsCompiler) && !t.needsHipcc():
		add(t.choices.without(setsCompiler), Fallback{
			Change: "without hipcc as the C++ compiler", Setting: "cmake-args: [-D" + cxxCompiler + "=c++]", AfterCompiling: true,
		})
	case !t.hasCompiler() && (t.evidence() > none || noLanguage && r.mentionsHIP(t.dir)):
		add(t.choices.plus(hipccChoice("")), Fallback{
			Change: "with hipcc as the C++ compiler", Setting: "cmake-args: [-D" + cxxCompiler + "=hipcc]", AfterCompiling: noLanguage,
		})
	}
	var cudaOff choices
	for _, v := range t.Variables {
		if t.turnsCUDAOn(v) && t.evidence() > none {
			cudaOff = cudaOff.plus(choose(definition(v.Name, "OFF"), turnsCUDAOff, v.At))
		}
	}
	if words := cudaOff.words(); len(words) > 0 {
		add(t.choices.plus(cudaOff...), Fallback{Change: "with " + strings.Join(words, " "), Setting: "cmake-args: [" + strings.Join(words, ", ") + "]"})
	}
	for why, change := range [...]string{takesTarget: "without the project's own option for the target", findsROCm: "with ROCm where the project expects it"} {
		if change != "" && t.choices.has(purpose(why)) {
			add(t.choices.without(purpose(why)), Fallback{Change: change})
		}
	}
	return all[:min(len(all), maxFallbacks)]
}

// turnsCUDAOn reports whether v is an option for CUDA that is on by default.
func (t cmakeTrial) turnsCUDAOn(v *cmake.Variable) bool {
	return v.Type == "BOOL" && !cmake.IsOff(v.Default) && !t.given(v.Name) && tree.HasWord(v.Name, "cuda")
}
