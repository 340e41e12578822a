package results

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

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

// Of returns one of the figures.
func (c KernelCost) Of(f Figure) int {
	switch f {
	case FigureScratch:
		return c.Scratch
	case FigureSpills:
		return c.Spills
	case FigureOccupancy:
		return c.Occupancy
	case FigureVGPRs:
		return c.VGPRs
	default:
		return c.LDS
	}
}

// KernelCosts returns the cost of each of the cell's kernels, by name. Static kernels of two files can
// share a name, which then gets the worst of their figures.
func (c *Cell) KernelCosts() map[string]KernelCost {
	kernels := c.AllKernels()
	if len(kernels) == 0 {
		return nil
	}
	target, _ := gfx.Parse(c.GFX) // A target that cannot be read has no known occupancy.
	occupancy := target.Occupancy()
	costs := make(map[string]KernelCost, len(kernels))
	for _, k := range kernels {
		cost := KernelCost{k.Scratch, k.VGPRSpills + k.SGPRSpills, occupancy(k.WavefrontSize, k.VGPRs, k.SGPRs), k.VGPRs, k.LDS}
		if twin, found := costs[k.Name]; found {
			cost = KernelCost{
				max(cost.Scratch, twin.Scratch), max(cost.Spills, twin.Spills), min(cost.Occupancy, twin.Occupancy),
				max(cost.VGPRs, twin.VGPRs), max(cost.LDS, twin.LDS),
			}
		}
		costs[k.Name] = cost
	}
	return costs
}

// KernelChange compares a kernel with the one of the same name in the baseline.
type KernelChange struct {
	Name   string     `json:"name"`
	Before KernelCost `json:"before"`
	After  KernelCost `json:"after"`
}

// Compare orders changes with the worst first: by the scratch that was added, then by the spills, and
// so on through Figures.
func (c KernelChange) Compare(other KernelChange) int {
	for _, figure := range Figures() {
		if order := cmp.Compare(other.Loss(figure), c.Loss(figure)); order != 0 {
			return order
		}
	}
	return 0
}

// Loss is how much worse a figure got. It is negative for a gain, and 0 if either value is unknown.
func (c KernelChange) Loss(f Figure) int {
	before, after := c.Before.Of(f), c.After.Of(f)
	switch {
	case f == FigureOccupancy && (before == 0 || after == 0):
		return 0
	case f == FigureOccupancy:
		return before - after
	case (f == FigureVGPRs || f == FigureLDS) && c.Before.VGPRs == 0:
		return 0 // Older results do not record these two for every kernel.
	default:
		return after - before
	}
}

var changeFormats = map[Figure]string{
	FigureScratch: "scratch %d to %d bytes", FigureSpills: "spills %d to %d", FigureOccupancy: "occupancy %d to %d waves",
	FigureVGPRs: "VGPRs %d to %d", FigureLDS: "LDS %d to %d bytes",
}

// Describe gives the figures that changed, as in "scratch 0 to 4816 bytes, occupancy 8 to 4 waves".
func (c KernelChange) Describe() string {
	var parts []string
	for _, figure := range Figures() {
		if c.Loss(figure) != 0 {
			parts = append(parts, fmt.Sprintf(changeFormats[figure], c.Before.Of(figure), c.After.Of(figure)))
		}
	}
	return strings.Join(parts, ", ")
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
