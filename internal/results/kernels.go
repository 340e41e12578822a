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
	c.Kernels, c.OtherKernels, c.KernelCount = append(listed, lean[:kept]...), nil, len(all)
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

// KernelCost holds the figures of a kernel that most affect its speed.
type KernelCost struct {
	Scratch int `json:"scratch_bytes"`
	// Spills counts the spilled registers of both kinds.
	Spills int `json:"spills"`
	// Occupancy is the number of waves that a SIMD has registers for; 0 if it is not known.
	Occupancy int `json:"occupancy,omitempty"`
	VGPRs     int `json:"vgprs,omitempty"`
	LDS       int `json:"lds_bytes,omitempty"`
}

// KernelChange compares a kernel with the one of the same name in the baseline.
type KernelChange struct {
	Name   string     `json:"name"`
	Before KernelCost `json:"before"`
	After  KernelCost `json:"after"`
}

// Compare orders changes with the worst first: by the scratch that was added, then by the spills
// that were added, then by the occupancy that was lost, then by the vector registers that were added.
func (c KernelChange) Compare(other KernelChange) int {
	return cmp.Or(
		cmp.Compare(other.After.Scratch-other.Before.Scratch, c.After.Scratch-c.Before.Scratch),
		cmp.Compare(other.After.Spills-other.Before.Spills, c.After.Spills-c.Before.Spills),
		cmp.Compare(other.LostWaves(), c.LostWaves()),
		cmp.Compare(other.After.VGPRs-other.Before.VGPRs, c.After.VGPRs-c.Before.VGPRs))
}

// LostWaves is how far the occupancy fell. It is 0 if either occupancy is unknown.
func (c KernelChange) LostWaves() int {
	if c.Before.Occupancy == 0 || c.After.Occupancy == 0 {
		return 0
	}
	return c.Before.Occupancy - c.After.Occupancy
}

// KernelComparison says what a cell's kernels were compared with, and lists those that changed without
// getting worse.
type KernelComparison struct {
	// Cell is the id of the baseline's cell.
	Cell string `json:"cell"`
	// OtherRow is that cell's row, if it is another one. That happens when the baseline lacks this cell.
	OtherRow string `json:"other_row,omitempty"`
	// Compared counts the kernels that both cells have.
	Compared int `json:"compared"`
	// Better lists up to 100 kernels whose scratch, spills or occupancy improved, the largest gain first.
	Better      []KernelChange `json:"better,omitempty"`
	BetterCount int            `json:"better_count,omitempty"`
	// Neutral lists up to 100 kernels that differ only in their vector registers or LDS.
	Neutral      []KernelChange `json:"neutral,omitempty"`
	NeutralCount int            `json:"neutral_count,omitempty"`
}

// BudgetUse says how many of a cell's kernels an entry of budgets matches.
type BudgetUse struct {
	// Entry is the entry in words, with its place in the configuration.
	Entry   string `json:"entry"`
	Kernels int    `json:"kernels"`
}
