package judge

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// CompareUpgrade compares the two rows of an upgrade, and concludes the run. The row that the project
// comes from is the baseline of both. So only what fails on the new row alone is red.
//
// Known entries excuse nothing here: a failure that one tolerates on the new row is still work to do.
func CompareUpgrade(r *results.Run, policy plan.Policy) {
	policy.Known = nil
	for i := range r.Cells {
		if cell := &r.Cells[i]; slices.ContainsFunc(cell.Failures, func(f results.Failure) bool { return f.Known }) {
			SetStatus(cell, cell.Failures, nil)
		}
	}
	crossCheck(r) // The baseline needs these warnings too.

	baseline, origins := &results.Run{Rows: r.Rows}, originsOf(r)
	for i := range r.Cells {
		if origin := origins[r.Cells[i].ID]; origin != nil {
			hintFromDeprecations(&r.Cells[i], origin)
			before := *origin
			before.ID = r.Cells[i].ID
			baseline.Cells = append(baseline.Cells, before)
		}
	}
	Compare(r, baseline, policy)
	for i := range r.Cells {
		if cell := &r.Cells[i]; cell.KernelComparison != nil && origins[cell.ID] != nil {
			cell.KernelComparison.Cell = origins[cell.ID].ID
		}
	}
}

// hintFromDeprecations explains new errors by what the old row warned of. Once a macro is removed, an `#if`
// reads it as 0, and the error that follows does not name it. So an error with no hint gets that of a warning
// above it in its file, if the new row passed that line without the warning.
func hintFromDeprecations(cell, origin *results.Cell) {
	failures, hinted := slices.Clone(cell.Failures), false
	for _, w := range origin.Warnings {
		isSame := func(now results.Warning) bool { return now.Signature == w.Signature }
		if w.Check != results.Deprecated || w.Location == nil || slices.ContainsFunc(cell.Warnings, isSame) {
			continue
		}
		for i, f := range failures {
			if f.Hint == "" && f.Cause == results.CompileError && f.Location != nil &&
				f.Location.File == w.Location.File && f.Location.Line >= w.Location.Line {
				failures[i].Hint = fmt.Sprintf("The likely cause is line %d, which %s reports as deprecated. %s", w.Location.Line, origin.ROCm, w.Hint)
				hinted = true
			}
		}
	}
	if hinted {
		cell.SetFailures(failures)
	}
}

// originsOf returns the cell on the old row that each cell is compared with, by id. It has the same target
// and custom axes. Keys that `include` adds for one row may differ, but a cell that agrees on them is preferred.
func originsOf(r *results.Run) map[string]*results.Cell {
	declared := func(cell *results.Cell) string {
		values := []string{cell.GFX}
		for _, axis := range r.Axes {
			values = append(values, cell.Axes[axis])
		}
		return fmt.Sprintf("%q", values)
	}
	candidates := map[string][]*results.Cell{}
	for i := range r.Cells {
		if cell := &r.Cells[i]; cell.ROCm == r.Upgrade.From {
			candidates[declared(cell)] = append(candidates[declared(cell)], cell)
		}
	}
	origins := map[string]*results.Cell{}
	for i := range r.Cells {
		cell := &r.Cells[i]
		for n, origin := range candidates[declared(cell)] {
			if n == 0 || maps.Equal(origin.Axes, cell.Axes) {
				origins[cell.ID] = origin
			}
		}
	}
	return origins
}

// HidesBreaks reports whether a cell of an upgrade's new row stopped at a failure that the old row has too.
// What the upgrade breaks beyond that point is not known.
func HidesBreaks(r *results.Run, cell *results.Cell) bool {
	return r.Upgrade != nil && cell.ROCm == r.Upgrade.To && cell.Incomplete && cell.Excused()
}
