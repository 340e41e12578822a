package results

import (
	"cmp"
	"slices"
)

// Excused reports whether the failure leaves a run green: a known entry describes it, or the baseline
// had it too. A failure of the infrastructure is never excused, since it may hide others. Statuses,
// verdicts, reruns and reports all go by this function.
func (f Failure) Excused() bool { return f.Cause.Status().Red() && (f.Known || f.InBaseline) }

// Excused reports whether the cell has failures, and each of them is excused.
func (c *Cell) Excused() bool {
	return c.Status.Failed() && !slices.ContainsFunc(c.AllFailures(), func(f Failure) bool { return !f.Excused() })
}

// SetFailures gives the cell its failures, of which there is at least one. It puts those first that
// are not excused, and those last that are known, and otherwise keeps their order. The first then
// gives the cell its status, cause, evidence and location.
func (c *Cell) SetFailures(failures []Failure) {
	c.Failures = slices.SortedStableFunc(slices.Values(failures), func(a, b Failure) int {
		return cmp.Compare(a.precedence(), b.precedence())
	})
	first := c.Failures[0]
	c.Status, c.Reason = first.Cause.Status(), ""
	if first.Excused() && first.Known {
		c.Status, c.Reason = Known, first.Reason
	}
	c.Cause, c.Signature, c.Evidence = first.Cause, first.Signature, first.Evidence
	c.Hint, c.Location, c.Excerpt = first.Hint, first.Location, first.Excerpt
	c.OtherSignatures = nil
	seen := map[string]bool{first.Signature: true}
	for _, f := range c.Failures {
		if !seen[f.Signature] {
			seen[f.Signature] = true
			c.OtherSignatures = append(c.OtherSignatures, f.Signature)
		}
	}
}

func (f Failure) precedence() int {
	switch {
	case !f.Excused():
		return 0
	case !f.Known:
		return 1
	default:
		return 2
	}
}

// AllFailures returns Failures, which the caller must not change. For a cell that failed and has no
// such list, as in the files of release 1, it makes one, in which all but the first have only a
// signature. Either way the cell's own evidence, location, hint and excerpt are those of the first.
func (c *Cell) AllFailures() []Failure {
	if !c.Status.Failed() && c.Status != Error {
		return nil
	}
	failures := c.Failures
	if !c.ListsFailures() {
		known, old := c.Status == Known, c.Change == StillFailing
		failures = []Failure{{Cause: c.Cause, Signature: c.Signature, Known: known, Reason: c.Reason, InBaseline: old}}
		for _, signature := range c.OtherSignatures {
			failures = append(failures, Failure{Signature: signature, Known: known, InBaseline: old})
		}
	}
	first := failures[0]
	first.Evidence, first.Hint, first.Excerpt = c.Evidence, c.Hint, c.Excerpt
	if first.Location == nil || c.Location == nil || *first.Location != *c.Location {
		first.Location = c.Location
	}
	if first == failures[0] {
		return failures
	}
	return append([]Failure{first}, failures[1:]...)
}

// ListsFailures is also false where a program that does not know of Failures has changed the cell.
func (c *Cell) ListsFailures() bool {
	return len(c.Failures) > 0 && c.Failures[0].Cause == c.Cause && c.Failures[0].Signature == c.Signature &&
		(c.Status == c.Cause.Status() || c.Status == Known && c.Failures[0].Known)
}
