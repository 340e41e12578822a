package results

import (
	"cmp"
	"slices"
	"strings"
)

// Kernel is a GPU kernel and the resources that it uses. LDS and scratch are in bytes.
type Kernel struct {
	Name          string `json:"name"`
	WavefrontSize int    `json:"wavefront_size"`
	VGPRs         int    `json:"vgprs"`
	SGPRs         int    `json:"sgprs"`
	AGPRs         int    `json:"agprs"`
	VGPRSpills    int    `json:"vgpr_spills"`
	SGPRSpills    int    `json:"sgpr_spills"`
	LDS           int    `json:"lds_bytes"`
	Scratch       int    `json:"scratch_bytes"`
	// Empty says that the kernel reads none of its arguments, or only traps.
	Empty bool `json:"empty,omitempty"`
	// Unregistered says that the host code never registers the kernel, and so cannot launch it.
	Unregistered bool `json:"unregistered,omitempty"`
	// Location is the kernel's place in the source. Only an empty or unregistered kernel has one.
	Location Location `json:"location,omitzero"`
}

// Spills reports whether the kernel ran out of registers of either kind.
func (k Kernel) Spills() bool { return k.VGPRSpills+k.SGPRSpills > 0 }

// maxLeanKernels limits how many kernels Cell.Kernels lists besides those that spill or use scratch.
const maxLeanKernels = 100

// SetKernels gives the cell all of its kernels. Those that spill or use scratch go into Kernels, with
// those that use the most registers. The rest are compressed, since a library can have thousands.
func (c *Cell) SetKernels(all []Kernel) {
	var listed, lean []Kernel
	for _, kernel := range all {
		if kernel.Spills() || kernel.Scratch > 0 {
			listed = append(listed, kernel)
		} else {
			lean = append(lean, kernel)
		}
	}
	byName := func(a, b Kernel) int { return strings.Compare(a.Name, b.Name) }
	slices.SortStableFunc(lean, func(a, b Kernel) int { return cmp.Or(b.VGPRs+b.AGPRs-a.VGPRs-a.AGPRs, byName(a, b)) })
	kept := min(len(lean), maxLeanKernels)
	c.Kernels, c.OtherKernels, c.KernelCount = slices.Concat(listed, lean[:kept]), nil, len(all)
	slices.SortStableFunc(c.Kernels, byName)
	if rest := lean[kept:]; len(rest) > 0 {
		slices.SortStableFunc(rest, byName) // Similar names compress best side by side.
		c.OtherKernels = pack(rest)
	}
}

// AllKernels returns Kernels and OtherKernels together. The caller must not change the list. It is
// shorter than KernelCount in the results of releases that kept only some of the kernels.
func (c *Cell) AllKernels() []Kernel {
	if c.OtherKernels == nil {
		return c.Kernels
	}
	return slices.Concat(c.Kernels, c.OtherKernels.kernels)
}
