package check

import (
	"fmt"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// Build is the kernels that one build made for one target, ready to be compared with another's.
type Build struct {
	Target gfx.Target
	// suspects are the kernels that are empty or unregistered.
	suspects []results.Kernel
	// works has a key for each kernel, and says whether some kernel of that name is not empty.
	works map[string]bool
}

// NewBuild takes the list that Kernels made.
func NewBuild(target gfx.Target, kernels []results.Kernel) Build {
	build := Build{Target: target, works: make(map[string]bool, len(kernels))}
	for _, kernel := range kernels {
		build.works[kernel.Name] = build.works[kernel.Name] || !kernel.Empty
	}
	seen := map[string]bool{}
	for _, kernel := range kernels {
		if (!build.works[kernel.Name] || kernel.Unregistered) && !seen[kernel.Name] {
			seen[kernel.Name], build.suspects = true, append(build.suspects, kernel)
		}
	}
	return build
}

// IsSuspect reports whether a kernel can get a warning from a comparison.
func IsSuspect(kernel results.Kernel) bool { return kernel.Empty || kernel.Unregistered }

func listTargets(targets []string) string {
	return words.List(slices.Compact(slices.Sorted(slices.Values(targets))), maxNamedFiles)
}

func warningAbout(kernel results.Kernel, check results.Check, problem, details, hint string) results.Warning {
	warning := results.Warning{
		Check: check, Kernel: kernel.Name, Hint: hint,
		Signature: fmt.Sprintf("the kernel %s %s", kernel.Name, problem),
		Message:   shortName(kernel.Name) + " " + details,
	}
	if kernel.Location.File != "" {
		warning.Location = &kernel.Location
	}
	return warning
}
