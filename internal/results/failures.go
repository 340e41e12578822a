package results

import (
	"cmp"
	"slices"
)

// Excused reports whether the failure leaves a run green: a known entry describes it, or the baseline had it
// too. A failure of the infrastructure is never excused, because it may hide others.
func (f Failure) Excused() bool { return f.Cause.Status().Red() && (f.Known || f.InBaseline) }

// Excused reports whether the cell has failures, and each of them is excused.
func (c *Cell) Excused() bool {
	return c.Status.Failed() && !slices.ContainsFunc(c.Failures, func(f Failure) bool { return !f.Excused() })
}

// SetFailures stores the cell's failures, of which there must be at least one. It sorts the unexcused ones
// first and the known ones last, and otherwise keeps their order. The first failure then gives the cell its
// status, cause, evidence and location.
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

// ClearFailures takes out all that SetFailures has set, except for the status.
func (c *Cell) ClearFailures() {
	c.Failures, c.OtherSignatures, c.Location = nil, nil, nil
	c.Cause, c.Signature, c.Evidence, c.Hint, c.Excerpt, c.Reason = "", "", "", "", "", ""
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

// File is the project's file that the failure is in, or else the one that was being compiled.
func (f Failure) File() string {
	if f.Location != nil && f.Location.File != "" {
		return f.Location.File
	}
	return f.Source
}
