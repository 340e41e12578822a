package judge

import (
	"fmt"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/judge/pattern"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Compare marks how each cell differs from the baseline, and concludes the run anew. A failure is
// old only if the same cell had it there. The baseline may hold more cells than the run.
func Compare(r, baseline *results.Run) {
	byID := make(map[string]*results.Cell, len(baseline.Cells))
	byPlace := make(map[string]*results.Cell, len(baseline.Cells))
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
			before = &results.Cell{}
		}
		compareFailures(now, before)
		now.NewSpills, now.WorseKernels = newSpills(before, now), worseKernels(before, now)
	}
	Conclude(r)
}

// place is the same for a cell whether its release was typed as 6.2 or as 6.2.0.
func place(cell *results.Cell) string {
	row := cell.ROCm
	if version := pattern.Release(row); version != nil {
		row = version.String()
	}
	return fmt.Sprintf("%q %q %q", row, cell.GFX, cell.Axes)
}

// compareFailures marks the failures that the cell had before, and sets its Change.
func compareFailures(c, before *results.Cell) {
	had := faultsOf(before)
	failures := slices.Clone(c.AllFailures())
	allOld, allExcused := true, true
	for i := range failures {
		f := &failures[i]
		f.InBaseline = f.Cause.Status().Red() && slices.ContainsFunc(had[faultOf(*f).mark], func(c results.Cause) bool { return agrees(f.Cause, c) })
		allOld, allExcused = allOld && f.InBaseline, allExcused && f.Excused()
	}
	if c.ListsFailures() {
		c.SetFailures(failures)
	}
	switch {
	case c.Status.Passed() && before.Status.Failed():
		c.Change = results.Fixed
	case c.Status == results.Known && allOld, c.Status.Red() && allExcused:
		c.Change = results.StillFailing
	case c.Status.Red():
		c.Change = results.NewFailure
	default:
		c.Change = ""
	}
}

// faultsOf maps the marks of a baseline cell's faults to their causes. Where the infrastructure failed,
// the other failures may be its doing, so only those count that were excused already.
func faultsOf(cell *results.Cell) map[string][]results.Cause {
	causes := map[string][]results.Cause{}
	for _, f := range cell.AllFailures() {
		if cell.Status.Failed() || f.Excused() {
			mark := faultOf(f).mark
			causes[mark] = append(causes[mark], f.Cause)
		}
	}
	return causes
}

// agrees lets the empty cause of one of OtherSignatures stand for any.
func agrees(c, other results.Cause) bool { return c == other || c == "" || other == "" }
