package check

import (
	"fmt"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// EmptyKernels finds the kernels that are empty in a build, and real on a sibling target or in the
// baseline. Projects leave kernels empty on purpose where a GPU lacks an instruction, so other targets
// are not compared. Emptied is what EmptiedSince returned, if there is a baseline.
func EmptyKernels(build Build, others []Build, emptied []string) []results.Warning {
	var warnings []results.Warning
	for _, kernel := range build.suspects {
		if build.works[kernel.Name] {
			continue
		}
		var elsewhere string
		_, wasReal := slices.BinarySearch(emptied, kernel.Name)
		switch siblings := targetsOf(others, func(other Build) bool {
			return other.works[kernel.Name] && build.Target.HasInstructionsOf(other.Target)
		}); {
		case siblings != "":
			elsewhere = "is real on " + siblings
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

// EmptiedSince lists, sorted, the kernels that are empty in this build and were real in an earlier one.
func (b Build) EmptiedSince(earlier Build) []string {
	var names []string
	for _, kernel := range b.suspects {
		if !b.works[kernel.Name] && earlier.works[kernel.Name] {
			names = append(names, kernel.Name)
		}
	}
	slices.Sort(names)
	return names
}
