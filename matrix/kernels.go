package matrix

import (
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/codeobject"
)

// kernelsOf lists each kernel once, though several compiles may have made it.
func (r *run) kernelsOf(objects []codeobject.Object) []results.Kernel {
	var kernels []results.Kernel
	seen := map[results.Kernel]bool{}
	for _, object := range objects {
		for _, k := range object.Kernels {
			kernel := results.Kernel{
				Name: r.masker.Mask(k.Name), WavefrontSize: k.WavefrontSize, VGPRs: k.VGPRs, SGPRs: k.SGPRs, AGPRs: k.AGPRs,
				VGPRSpills: k.VGPRSpills, SGPRSpills: k.SGPRSpills, LDS: k.LDS, Scratch: k.Scratch,
			}
			if !seen[kernel] {
				seen[kernel], kernels = true, append(kernels, kernel)
			}
		}
	}
	return kernels
}
