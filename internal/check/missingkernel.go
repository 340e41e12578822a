package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/codeobject"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

const (
	otherInstanceHint = "A template argument or a type differs between the host's compile and the GPU's, often because it depends on " +
		"the wavefront size. Use it only inside the kernel, or instantiate the kernel for each value and choose one at run time."
	guardedHint = "The GPU's compile leaves it out, probably because of an #if on a macro such as __gfx90a__. " +
		"Define it for every target, and put the #if inside the kernel's body."
)

// missingKernels finds the kernels and variables that the host registers and the target's code lacks.
func missingKernels(units []Unit, target gfx.Target, options Options) ([]results.Warning, []results.SkippedCheck) {
	var warnings []results.Warning
	unread := map[string][]Unit{}
	seen := map[string]bool{}
	for _, unit := range units {
		code := unit.CodeFor(target)
		if unit.HostError != "" && len(code) > 0 {
			unread[unit.HostError] = append(unread[unit.HostError], unit)
		}
		for _, object := range code {
			for _, warning := range missingIn(unit, object, options) {
				if !seen[warning.Signature] {
					seen[warning.Signature], warnings = true, append(warnings, warning)
				}
			}
		}
	}
	var skipped []results.SkippedCheck
	for _, reason := range slices.Sorted(maps.Keys(unread)) {
		for _, check := range []results.Check{results.MissingKernel, results.UnusedKernel} {
			skipped = append(skipped, results.SkippedCheck{
				Check: check, Reason: fmt.Sprintf("cannot read %s: %s", words.List(fileNames(unread[reason]), maxNamedFiles), reason),
			})
		}
	}
	return warnings, skipped
}

func missingIn(unit Unit, object codeobject.Object, options Options) []results.Warning {
	const firstVersionWithKernelList = 3
	if unit.Host == nil || object.CodeObjectVersion < firstVersionWithKernelList {
		return nil
	}
	var warnings []results.Warning
	var spare map[string][]codeobject.Kernel
	for _, mangled := range absentKernels(unit, object) {
		if spare == nil {
			spare = byFunction(unregisteredIn(unit, object))
		}
		warnings = append(warnings, missingKernel(unit, object, mangled, spare[codeobject.FunctionName(mangled)], options))
	}
	return append(warnings, missingVariables(unit, object)...)
}

// absentKernels lists the mangled names that the host registers and the object lacks.
func absentKernels(unit Unit, object codeobject.Object) []string {
	present := make(map[string]bool, len(object.Kernels))
	for _, kernel := range object.Kernels {
		present[kernel.MangledName] = true
	}
	return slices.DeleteFunc(slices.Clone(unit.Host.Kernels), func(name string) bool { return present[name] })
}

// missingKernel describes one kernel. The others are instances of the same template, or overloads,
// that the GPU's code has and the host does not register.
func missingKernel(unit Unit, object codeobject.Object, mangled string, others []codeobject.Kernel, options Options) results.Warning {
	name := codeobject.Demangle(mangled)
	warning := results.Warning{
		Check: results.MissingKernel, Kernel: name, Location: options.locate(unit.File, mangled), Hint: guardedHint,
		Signature: "the GPU's code lacks the kernel " + name,
	}
	has := "lacks it"
	if len(others) > 0 {
		has, warning.Hint = "has "+shortName(others[0].Name)+" instead", otherInstanceHint
	}
	warning.Message = fmt.Sprintf(`the host registers %s, but the %s code in %s %s: launching it aborts with "Cannot find Symbol"`,
		shortName(name), object.Target, unit.File, has)
	return warning
}

func byFunction(kernels []codeobject.Kernel) map[string][]codeobject.Kernel {
	groups := map[string][]codeobject.Kernel{}
	for _, kernel := range kernels {
		function := codeobject.FunctionName(kernel.MangledName)
		groups[function] = append(groups[function], kernel)
	}
	return groups
}
