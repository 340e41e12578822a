package matrix

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/codeobject"
)

// mostKernels bounds the kernels that a cell lists besides those that spill or use scratch memory.
const mostKernels = 100

// describeKernels lists each kernel once, though it is in an object and in what was linked from it. Past
// the bound it keeps those with the most registers, which are the likeliest to get worse.
func (r *run) describeKernels(objects []codeobject.Object, result *results.Cell) {
	var strained, others []results.Kernel
	seen := map[results.Kernel]bool{}
	for _, object := range objects {
		for _, k := range object.Kernels {
			kernel := results.Kernel{
				Name: k.Name, WavefrontSize: k.WavefrontSize, VGPRs: k.VGPRs, SGPRs: k.SGPRs, AGPRs: k.AGPRs,
				VGPRSpills: k.VGPRSpills, SGPRSpills: k.SGPRSpills, LDS: k.LDS, Scratch: k.Scratch,
			}
			if seen[kernel] {
				continue
			}
			seen[kernel] = true
			if kernel.Name = r.masker.Mask(kernel.Name); kernel.Spills() || kernel.Scratch > 0 {
				strained = append(strained, kernel)
			} else {
				others = append(others, kernel)
			}
		}
	}
	byName := func(a, b results.Kernel) int { return strings.Compare(a.Name, b.Name) }
	slices.SortStableFunc(others, func(a, b results.Kernel) int { return cmp.Or(b.VGPRs+b.AGPRs-a.VGPRs-a.AGPRs, byName(a, b)) })
	result.CodeObjectVersions, result.KernelCount = versionsIn(objects), len(seen)
	result.Kernels = slices.Concat(strained, others[:min(len(others), mostKernels)])
	slices.SortStableFunc(result.Kernels, byName)
}
