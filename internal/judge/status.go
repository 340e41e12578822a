package judge

import (
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// SetStatus gives a cell the failures of its last attempt, and the status that follows from them. The
// cell is known only if a known entry describes each failure. No baseline counts yet.
func SetStatus(cell *results.Cell, failures []results.Failure, entries []plan.Known) {
	if len(failures) == 0 {
		if cell.Status = results.Pass; len(cell.Attempts) > 1 {
			cell.Status = results.Flaky
		}
		return
	}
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

// SetRefused gives a cell its status when the row's compiler refused an empty kernel for its target.
func SetRefused(cell *results.Cell, refusal results.Failure, entries []plan.Known) {
	if refusal.Cause == results.UnsupportedTarget {
		cell.Status, cell.Evidence = results.Unsupported, refusal.Evidence
		return
	}
	SetStatus(cell, []results.Failure{refusal}, entries)
}

// Deciding returns the failure that would give the cell with this id its status. With no failures,
// the result has no cause.
func Deciding(id string, failures []results.Failure, entries []plan.Known) results.Failure {
	if len(failures) == 0 {
		return results.Failure{}
	}
	cell := results.Cell{ID: id}
	SetStatus(&cell, failures, entries)
	return cell.Failures[0]
}

func describes(entry plan.Known, f results.Failure) bool {
	return f.Cause.Status().Red() && (entry.Cause == "" || entry.Cause == f.Cause) &&
		strings.Contains(strings.ToLower(f.Evidence+"\n"+f.Signature), strings.ToLower(entry.Match))
}
