package matrix

import (
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/judge/known"
	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// fail gives a cell its failure. The cell is known only if every failure in its log is.
func (r *run) fail(cell *results.Cell, f failure) {
	all := append([]diagnose.Failure{f.Failure}, f.Others...)
	entry, tolerated := known.Find(r.plan.Known, cell.ID, f.Failure)
	for _, other := range f.Others {
		if _, too := known.Find(r.plan.Known, cell.ID, other); tolerated && !too {
			cell.Notes = append(cell.Notes, "the log also holds a known failure: "+f.Evidence)
			f.Diagnosis, tolerated = diagnose.Diagnosis{Failure: other, Excerpt: other.Evidence}, false
		}
	}
	cell.Status, cell.Cause = f.Cause.Status(), f.Cause
	cell.Evidence, cell.Signature, cell.Hint = f.Evidence, f.Signature, f.Hint
	cell.Location, cell.Excerpt = f.Location, f.Excerpt
	for _, other := range all {
		if other.Signature != cell.Signature && !slices.Contains(cell.OtherSignatures, other.Signature) {
			cell.OtherSignatures = append(cell.OtherSignatures, other.Signature)
		}
	}
	if tolerated {
		cell.Status, cell.Reason = results.Known, entry.Reason
	}
	if f.step == "setup" {
		cell.Hint = strings.TrimSpace("The row's setup failed; of the source it sees only setup-files. " + cell.Hint)
	}
}
