package results

import (
	"fmt"
	"slices"
)

// Compare marks how each cell differs from the baseline, and concludes the run anew. A failure is
// old only if the same cell failed there in the same way.
func (r *Run) Compare(baseline *Run) {
	byID := make(map[string]*Cell, len(baseline.Cells))
	byPlace := make(map[string]*Cell, len(baseline.Cells))
	for i := range baseline.Cells {
		cell := &baseline.Cells[i]
		byID[cell.ID], byPlace[place(cell)] = cell, cell
	}

	r.Compared = true
	for i := range r.Cells {
		now := &r.Cells[i]
		before := byID[now.ID]
		if before == nil {
			before = byPlace[place(now)]
		}
		if before == nil {
			before = &Cell{}
		}
		now.Change, now.NewSpills = change(before, now), newSpills(before, now)
	}
	r.Conclude()
}

// place is the same for a cell whether its release was typed as 6.2 or as 6.2.0.
func place(cell *Cell) string {
	row := cell.ROCm
	if version := release(row); version != nil {
		row = version.String()
	}
	return fmt.Sprintf("%q %q %q", row, cell.GFX, cell.Axes)
}

func change(before, now *Cell) Change {
	switch {
	case now.Status.Passed() && before.Status.failed():
		return Fixed
	case now.Status.failed() && before.Status.failed() && !failsAnew(before, now):
		return StillFailing
	case now.Status.Red():
		return NewFailure
	default:
		return ""
	}
}

// failsAnew reports whether the cell has a failure that it did not have. In a parallel build, chance
// decides which of several comes first.
func failsAnew(before, now *Cell) bool {
	if faultOf(now) != faultOf(before) && !slices.Contains(before.OtherSignatures, now.Signature) {
		return true
	}
	return slices.ContainsFunc(now.OtherSignatures, func(signature string) bool {
		return signature != before.Signature && !slices.Contains(before.OtherSignatures, signature)
	})
}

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
