package results

import (
	"fmt"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/judge/pattern"
)

// Compare marks how each cell differs from the baseline, and concludes the run anew. A failure is
// old only if the same cell had it there. The baseline may hold more cells than the run.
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
		now.compareFailures(before)
		now.NewSpills, now.WorseKernels = newSpills(before, now), worseKernels(before, now)
	}
	r.Conclude()
}

// place is the same for a cell whether its release was typed as 6.2 or as 6.2.0.
func place(cell *Cell) string {
	row := cell.ROCm
	if version := pattern.Release(row); version != nil {
		row = version.String()
	}
	return fmt.Sprintf("%q %q %q", row, cell.GFX, cell.Axes)
}

// compareFailures marks the failures that the cell had before, and sets its Change.
func (c *Cell) compareFailures(before *Cell) {
	had := faultsOf(before)
	failures := slices.Clone(c.AllFailures())
	allOld, allExcused := true, true
	for i := range failures {
		f := &failures[i]
		f.InBaseline = f.Cause.Status().Red() && slices.ContainsFunc(had[faultOf(*f).mark], f.Cause.agrees)
		allOld, allExcused = allOld && f.InBaseline, allExcused && f.Excused()
	}
	if c.listsFailures() {
		c.SetFailures(failures)
	}
	switch {
	case c.Status.Passed() && before.Status.failed():
		c.Change = Fixed
	case c.Status == Known && allOld, c.Status.Red() && allExcused:
		c.Change = StillFailing
	case c.Status.Red():
		c.Change = NewFailure
	default:
		c.Change = ""
	}
}

// faultsOf maps the marks of a baseline cell's faults to their causes. Where the infrastructure failed,
// the other failures may be its doing, so only those count that were excused already.
func faultsOf(cell *Cell) map[string][]Cause {
	causes := map[string][]Cause{}
	for _, f := range cell.AllFailures() {
		if cell.Status.failed() || f.Excused() {
			mark := faultOf(f).mark
			causes[mark] = append(causes[mark], f.Cause)
		}
	}
	return causes
}

// agrees lets the empty cause of one of OtherSignatures stand for any.
func (c Cause) agrees(other Cause) bool { return c == other || c == "" || other == "" }
