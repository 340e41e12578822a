// Package judge decides what a cell's failures come to.
package judge

import (
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Fail gives a cell its failures, of which there is at least one, and the status that follows from
// them. The cell is known only if an entry describes each of them. Otherwise the first that no entry
// describes decides. What the cell had before is replaced, and no baseline counts yet.
func Fail(cell *results.Cell, failures []results.Failure, entries []plan.Known) {
	entries = slices.DeleteFunc(slices.Clone(entries), func(entry plan.Known) bool { return !slices.Contains(entry.Cells, cell.ID) })
	failures = slices.Clone(failures)
	for i := range failures {
		f := &failures[i]
		f.Known, f.Reason, f.InBaseline = false, "", false
		if at := slices.IndexFunc(entries, func(entry plan.Known) bool { return describes(entry, *f) }); at >= 0 {
			f.Known, f.Reason = true, entries[at].Reason
		}
	}
	cell.SetFailures(failures)
}

func describes(entry plan.Known, f results.Failure) bool {
	return f.Cause.Status().Red() && (entry.Cause == "" || entry.Cause == f.Cause) &&
		strings.Contains(strings.ToLower(f.Evidence+"\n"+f.Signature), strings.ToLower(entry.Match))
}
