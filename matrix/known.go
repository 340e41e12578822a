package matrix

import (
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/matrix/plan"
	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// fail gives a cell its failure. The cell is known only if every failure in its log is.
func (r *run) fail(cell *results.Cell, f failure) {
	entry, known := r.knownEntry(cell.ID, f.Failure)
	for _, other := range f.Others {
		if _, tolerated := r.knownEntry(cell.ID, other); known && !tolerated {
			cell.Notes = append(cell.Notes, "the log also holds a known failure: "+f.Evidence)
			f.Diagnosis, known = diagnose.Diagnosis{Failure: other, Excerpt: other.Evidence}, false
		}
	}
	cell.Status, cell.Cause = f.Cause.Status(), f.Cause
	cell.Evidence, cell.Signature, cell.Hint = f.Evidence, f.Signature, f.Hint
	cell.Location, cell.Excerpt = f.Location, f.Excerpt
	if known {
		cell.Status, cell.Reason = results.Known, entry.Reason
	}
	if f.step == "setup" && cell.Hint == "" {
		cell.Hint = "This is the row's setup, which sees only the files named in setup-files."
	}
}

func (r *run) knownEntry(id string, f diagnose.Failure) (plan.Known, bool) {
	if !f.Cause.Status().Red() {
		return plan.Known{}, false
	}
	text := strings.ToLower(f.Evidence + "\n" + f.Signature)
	for _, entry := range r.plan.Known {
		if (entry.Cause == "" || entry.Cause == f.Cause) &&
			strings.Contains(text, strings.ToLower(entry.Match)) && slices.Contains(entry.Cells, id) {
			return entry, true
		}
	}
	return plan.Known{}, false
}
