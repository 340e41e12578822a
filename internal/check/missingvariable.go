package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/codeobject"
)

// missingVariables is the part of missing-kernel that looks at __device__ and __constant__ variables.
//
// The optimizer may drop a static variable, or an instance of a template, that the host registers and
// never passes to the runtime. That does no harm. So such a variable counts as missing only if the GPU's
// code has another instance in its place.
func missingVariables(unit Unit, object codeobject.Object) []results.Warning {
	if object.Variables == nil {
		return nil
	}
	var warnings []results.Warning
	var spare map[string]string
	for _, mangled := range unit.Host.Variables {
		if _, found := slices.BinarySearch(object.Variables, mangled); found {
			continue
		}
		if spare == nil {
			spare = unregisteredInstances(unit, object)
		}
		name, has, hint := codeobject.Demangle(mangled), "lacks it", "The GPU's compile leaves it out. Define it for the host and for every target."
		if other := spare[codeobject.FunctionName(mangled)]; other != "" {
			has, hint = "has "+shortName(other)+" instead", otherInstanceHint
		} else if mayBeDropped(mangled, name) {
			continue
		}
		warnings = append(warnings, results.Warning{
			Check: results.MissingKernel, Signature: "the GPU's code lacks the variable " + name, Hint: hint,
			Message: fmt.Sprintf("the host registers the variable %s, but the %s code in %s %s: the host cannot read or write it",
				shortName(name), object.Target, unit.File, has),
		})
	}
	return warnings
}

// unregisteredInstances names, for each variable template, an instance that the host does not register.
func unregisteredInstances(unit Unit, object codeobject.Object) map[string]string {
	registered := slices.Sorted(slices.Values(unit.Host.Variables))
	instances := map[string]string{}
	for _, mangled := range object.Variables {
		if _, found := slices.BinarySearch(registered, mangled); found {
			continue
		}
		if name := codeobject.Demangle(mangled); strings.Contains(name, "<") {
			instances[codeobject.FunctionName(mangled)] = name
		}
	}
	return instances
}

// mayBeDropped reports whether a variable is an instance of a template, or private to its source file.
// A mangled name has an L before the name of a static variable.
func mayBeDropped(mangled, name string) bool {
	unqualified := name[strings.LastIndex(name, ":")+1:]
	return strings.Contains(name, "<") || strings.Contains(name, "(anonymous namespace)") ||
		strings.Contains(mangled, fmt.Sprintf("L%d%s", len(unqualified), unqualified))
}
