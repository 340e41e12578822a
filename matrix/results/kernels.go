package results

import (
	"cmp"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

func newSpills(before, now *Cell) []string {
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

func worseKernels(before, now *Cell) []KernelChange {
	if len(now.Kernels) == 0 || len(before.Kernels) == 0 {
		return nil
	}
	// A cell that records its inputs lists every kernel that spills or uses scratch. So if its list is
	// cut short, a kernel that is not in it did neither. If the list is whole, that kernel is new.
	unlistedAreLean := before.KernelCount > len(before.Kernels) && before.Inputs != ""
	earlier := kernelCosts(before)
	var changes []KernelChange
	for name, cost := range kernelCosts(now) {
		old, listed := earlier[name]
		change := KernelChange{Name: name, Before: old, After: cost}
		if (listed || unlistedAreLean) && (cost.Scratch > old.Scratch || cost.Spills > old.Spills || change.lostWaves() > 0) {
			changes = append(changes, change)
		}
	}
	slices.SortFunc(changes, func(a, b KernelChange) int { return cmp.Or(a.Compare(b), cmp.Compare(a.Name, b.Name)) })
	return changes
}

// Compare orders changes with the worst first: by the scratch that was added, then by the spills
// that were added, then by the occupancy that was lost.
func (c KernelChange) Compare(other KernelChange) int {
	return cmp.Or(
		cmp.Compare(other.After.Scratch-other.Before.Scratch, c.After.Scratch-c.Before.Scratch),
		cmp.Compare(other.After.Spills-other.Before.Spills, c.After.Spills-c.Before.Spills),
		cmp.Compare(other.lostWaves(), c.lostWaves()))
}

func (c KernelChange) lostWaves() int {
	if c.Before.Occupancy == 0 || c.After.Occupancy == 0 {
		return 0
	}
	return c.Before.Occupancy - c.After.Occupancy
}

// kernelCosts takes the worst figures of kernels that share a name, as static ones in two files do.
func kernelCosts(cell *Cell) map[string]KernelCost {
	target, _ := gfx.Parse(cell.GFX) // A target that cannot be read has no known occupancy.
	occupancy := target.Occupancy()
	costs := make(map[string]KernelCost, len(cell.Kernels))
	for _, k := range cell.Kernels {
		cost := KernelCost{k.Scratch, k.VGPRSpills + k.SGPRSpills, occupancy(k.WavefrontSize, k.VGPRs, k.SGPRs)}
		if twin, found := costs[k.Name]; found {
			cost = KernelCost{max(cost.Scratch, twin.Scratch), max(cost.Spills, twin.Spills), min(cost.Occupancy, twin.Occupancy)}
		}
		costs[k.Name] = cost
	}
	return costs
}
