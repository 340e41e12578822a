package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// EmptyKernels finds the kernels that are empty in a build, and real on a sibling target or in the
// baseline. Projects leave kernels empty on purpose where a GPU lacks an instruction, so other targets
// are not compared. Emptied is what EmptiedSince returned, if there is a baseline.
func EmptyKernels(build Build, others []Build, emptied []string) []results.Warning {
	realOn := map[string][]string{}
	for _, other := range others {
		if !build.Target.HasInstructionsOf(other.Target) {
			continue
		}
		for _, name := range build.EmptiedSince(other) {
			// A kernel such as gemm_gfx1100 is meant for that GPU alone.
			if other.Target.Processor == build.Target.Processor || !strings.Contains(strings.ToLower(name), other.Target.Processor) {
				realOn[name] = append(realOn[name], other.Target.String())
			}
		}
	}
	var warnings []results.Warning
	for _, kernel := range build.suspects {
		var elsewhere string
		switch _, wasReal := slices.BinarySearch(emptied, kernel.Name); {
		case realOn[kernel.Name] != nil:
			elsewhere = "is real on " + listTargets(realOn[kernel.Name])
		case wasReal:
			elsewhere = "was real in the baseline"
		default:
			continue
		}
		warnings = append(warnings, warningAbout(kernel, results.EmptyKernel, "is empty or only traps",
			fmt.Sprintf("is empty or only traps on %s, and %s: a launch computes nothing, or aborts", build.Target, elsewhere),
			"An #if in the kernel probably lists targets one by one. Add this target, or test for the whole family, as with __GFX11__."))
	}
	return warnings
}

// EmptiedSince lists, sorted, the kernels that are empty in this build and real in another.
//
// It leaves out a template with another instance that is real here and empty there. From ROCm 7,
// rocPRIM and rocRAND make one instance for each GPU, and launch only the one for the GPU at hand.
func (b Build) EmptiedSince(other Build) []string {
	dispatched := map[string]bool{}
	for _, name := range other.emptyBeside(b) {
		dispatched[templateOf(name)] = true
	}
	names := slices.DeleteFunc(b.emptyBeside(other), func(name string) bool { return dispatched[templateOf(name)] })
	slices.Sort(names)
	return names
}

func (b Build) emptyBeside(other Build) []string {
	var names []string
	for _, kernel := range b.suspects {
		if !b.works[kernel.Name] && other.works[kernel.Name] {
			names = append(names, kernel.Name)
		}
	}
	return names
}

// templateOf cuts a demangled name before its template arguments.
func templateOf(name string) string {
	template, _, _ := strings.Cut(name, "<")
	return template
}
