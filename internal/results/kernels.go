package results

import "cmp"

// Compare orders changes with the worst first: by the scratch that was added, then by the spills
// that were added, then by the occupancy that was lost.
func (c KernelChange) Compare(other KernelChange) int {
	return cmp.Or(
		cmp.Compare(other.After.Scratch-other.Before.Scratch, c.After.Scratch-c.Before.Scratch),
		cmp.Compare(other.After.Spills-other.Before.Spills, c.After.Spills-c.Before.Spills),
		cmp.Compare(other.LostWaves(), c.LostWaves()))
}

// LostWaves is how far the occupancy fell. It is 0 if either occupancy is unknown.
func (c KernelChange) LostWaves() int {
	if c.Before.Occupancy == 0 || c.After.Occupancy == 0 {
		return 0
	}
	return c.Before.Occupancy - c.After.Occupancy
}
