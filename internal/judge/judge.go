// Package judge decides what a cell's failures come to.
package judge

import (
	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/judge/known"
	"github.com/gfxmatrix/gfxmatrix/matrix/plan"
	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// Fail gives a cell its failures, of which there is at least one, and the status that follows from
// them. The cell is known only if an entry describes each of them.
func Fail(cell *results.Cell, failures []results.Failure, entries []plan.Known) {
	deciding, status := failures[0], results.Known
	for _, f := range failures {
		entry, tolerated := known.Find(entries, cell.ID, diagnose.Failure{Cause: f.Cause, Evidence: f.Evidence, Signature: f.Signature})
		if !tolerated {
			deciding, status, cell.Reason = f, f.Cause.Status(), ""
			break
		}
		cell.Reason = entry.Reason
	}
	cell.Failures, cell.Status, cell.Cause = failures, status, deciding.Cause
	cell.Evidence, cell.Signature, cell.Hint = deciding.Evidence, deciding.Signature, deciding.Hint
	cell.Location, cell.Excerpt = deciding.Location, deciding.Excerpt
	for _, f := range failures {
		if f.Signature != cell.Signature {
			cell.OtherSignatures = append(cell.OtherSignatures, f.Signature)
		}
	}
}
