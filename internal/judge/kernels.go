package judge

import (
	"cmp"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

func newSpills(before, now *results.Cell) []string {
	// A baseline that saw no kernels cannot show that one did not spill.
	if len(before.Kernels) == 0 && before.KernelCount == 0 {
		return nil
	}
	spilled := map[string]bool{}
	for _, kernel := range before.Kernels {
		if kernel.Spills() {
			spilled[kernel.Name] = true
		}
	}
	var names []string
	for _, kernel := range now.Kernels {
		if kernel.Spills() && !spilled[kernel.Name] {
			names = append(names, kernel.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func worseKernels(before, now *results.Cell) []results.KernelChange {
	if len(now.Kernels) == 0 || len(before.Kernels) == 0 {
		return nil
	}
	// A cell that records its inputs lists every kernel that spills or uses scratch. So if its list is
	// cut short, a kernel that is not in it did neither. If the list is whole, that kernel is new.
	unlistedAreLean := before.KernelCount > len(before.Kernels) && before.Inputs != ""
	earlier := kernelCosts(before)
	var changes []results.KernelChange
	for name, cost := range kernelCosts(now) {
		old, listed := earlier[name]
		change := results.KernelChange{Name: name, Before: old, After: cost}
		if (listed || unlistedAreLean) && (cost.Scratch > old.Scratch || cost.Spills > old.Spills || change.LostWaves() > 0) {
			changes = append(changes, change)
		}
	}
	slices.SortFunc(changes, func(a, b results.KernelChange) int { return cmp.Or(a.Compare(b), cmp.Compare(a.Name, b.Name)) })
	return changes
}

// kernelCosts takes the worst figures of kernels that share a name, as static ones in two files do.
func kernelCosts(cell *results.Cell) map[string]results.KernelCost {
	target, _ := gfx.Parse(cell.GFX) // A target that cannot be read has no known occupancy.
	occupancy := target.Occupancy()
	costs := make(map[string]results.KernelCost, len(cell.Kernels))
	for _, k := range cell.Kernels {
		cost := results.KernelCost{Scratch: k.Scratch, Spills: k.VGPRSpills + k.SGPRSpills, Occupancy: occupancy(k.WavefrontSize, k.VGPRs, k.SGPRs)}
		if twin, found := costs[k.Name]; found {
			cost = results.KernelCost{Scratch: max(cost.Scratch, twin.Scratch), Spills: max(cost.Spills, twin.Spills), Occupancy: min(cost.Occupancy, twin.Occupancy)}
		}
		costs[k.Name] = cost
	}
	return costs
}
