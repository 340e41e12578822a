package check

import (
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/codeobject"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

// Kernels lists the kernels of a target, each once, and marks those that are empty or that the host
// never registers. Neither is a problem by itself. EmptyKernels and UnusedKernels decide that, by
// comparing the lists of several targets.
func Kernels(units []Unit, target gfx.Target, options Options) []results.Kernel {
	// A kernel can be in several units, as an instance of a template is. One use of it is enough.
	used := map[string]bool{}
	type kernelInFile struct {
		codeobject.Kernel
		file string
	}
	var found []kernelInFile
	for _, unit := range units {
		for _, object := range unit.CodeFor(target) {
			unused := unusedIn(unit, object)
			for _, kernel := range object.Kernels {
				found = append(found, kernelInFile{kernel, unit.File})
				used[kernel.Name] = used[kernel.Name] || !unused[kernel.Name]
			}
		}
	}
	var kernels []results.Kernel
	seen := map[results.Kernel]bool{}
	for _, k := range found {
		kernel := results.Kernel{
			Name: k.Name, WavefrontSize: k.WavefrontSize, VGPRs: k.VGPRs, SGPRs: k.SGPRs, AGPRs: k.AGPRs,
			VGPRSpills: k.VGPRSpills, SGPRSpills: k.SGPRSpills, LDS: k.LDS, Scratch: k.Scratch,
			Empty: k.Empty, Unregistered: !used[k.Name],
		}
		if seen[kernel] {
			continue
		}
		seen[kernel] = true
		if IsSuspect(kernel) {
			if location := options.locate(k.file, k.MangledName); location != nil {
				kernel.Location = *location
			}
		}
		kernels = append(kernels, kernel)
	}
	return kernels
}

// unregisteredIn lists the kernels of an object that the unit's host code is known not to register.
func unregisteredIn(unit Unit, object codeobject.Object) []codeobject.Kernel {
	if unit.Host == nil || unit.Host.Incomplete {
		return nil
	}
	// The runtime itself runs these two, which construct and destroy the global variables.
	registered := map[string]bool{"amdgcn.device.init": true, "amdgcn.device.fini": true}
	for _, name := range unit.Host.Kernels {
		registered[name] = true
	}
	return slices.DeleteFunc(slices.Clone(object.Kernels), func(kernel codeobject.Kernel) bool { return registered[kernel.MangledName] })
}

// unusedIn holds the names of the unregistered kernels, except for those that stand in for a missing
// kernel. The check missing-kernel already names those.
func unusedIn(unit Unit, object codeobject.Object) map[string]bool {
	unregistered := unregisteredIn(unit, object)
	if len(unregistered) == 0 {
		return nil
	}
	missing := map[string]bool{}
	for _, mangled := range absentKernels(unit, object) {
		missing[codeobject.FunctionName(mangled)] = true
	}
	unused := map[string]bool{}
	for _, kernel := range unregistered {
		unused[kernel.Name] = len(missing) == 0 || !missing[codeobject.FunctionName(kernel.MangledName)]
	}
	return unused
}
