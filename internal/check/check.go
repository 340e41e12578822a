// Package check finds code that builds cleanly and then fails on a GPU. It needs no GPU: it reads the
// built files, and what the compiler said of each source file. Each check has a file of its own.
//
// A check only reports problems. The judge makes each one a failure, a warning or nothing, by the
// check's severity.
package check

import (
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

// Options are what the checks of built files need besides the files.
type Options struct {
	// OldestRuntime is the oldest ROCm release on which the files must load. It is empty if none is set.
	OldestRuntime string
	// Locate finds the source line of a kernel by its unit's file and its mangled name. It may be nil, or return nil.
	Locate func(file, mangledName string) *results.Location
}

func (o Options) locate(file, mangledName string) *results.Location {
	if o.Locate == nil {
		return nil
	}
	return o.Locate(file, mangledName)
}

// Files runs the checks that need only the built files and one target. A problem that several files
// share, such as an object and the program that was linked from it, is listed once.
func Files(units []Unit, target gfx.Target, options Options) ([]results.Warning, []results.SkippedCheck) {
	missing, skipped := missingKernels(units, target, options)
	return slices.Concat(missing, tooNewForRuntime(units, target, options.OldestRuntime), xnackOnly(units, target)), skipped
}
