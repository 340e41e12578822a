package results

import (
	"slices"
	"strings"
)

// migrate fills in what the files of earlier releases lack, so that no other code needs to know of
// them. It only adds: every value that the file holds stays as it is.
func (r *Run) migrate() {
	for i := range r.Cells {
		r.Cells[i].addFailures()
		r.Cells[i].addShell()
	}
	r.addReproducers()
}

// addFailures makes the list of failures for a cell of the first release, which gave only the first
// failure in full, and the signatures of the others.
func (c *Cell) addFailures() {
	if len(c.Failures) > 0 || !c.Status.Failed() && c.Status != Error {
		return
	}
	known, old := c.Status == Known, c.Change == StillFailing
	first := Failure{
		Cause: c.Cause, Signature: c.Signature, Evidence: c.Evidence, Location: c.Location, Hint: c.Hint, Excerpt: c.Excerpt,
		Known: known, Reason: c.Reason, InBaseline: old,
	}
	if last := len(c.Attempts) - 1; last >= 0 && c.Cause != WrongTarget {
		first.Step = c.Attempts[last].Step
	}
	c.Failures = []Failure{first}
	for _, signature := range c.OtherSignatures {
		c.Failures = append(c.Failures, Failure{Step: first.Step, Signature: signature, Known: known, InBaseline: old})
	}
}

// addShell makes the command that opens a shell from the one that builds the cell, which takes the same flags.
func (c *Cell) addShell() {
	if flags, found := strings.CutPrefix(c.Rerun, "gfxmatrix run "); found && c.Shell == "" {
		c.Shell = "gfxmatrix shell " + flags
	}
}

// addReproducers keeps the links of a file that names its reproducers only in its findings.
func (r *Run) addReproducers() {
	if len(r.Reproducers) > 0 {
		return
	}
	for _, f := range r.Findings {
		isListed := func(other Reproducer) bool { return other.Signature == f.Signature }
		if f.Reproducer != "" && len(f.Cells) > 0 && !slices.ContainsFunc(r.Reproducers, isListed) {
			r.Reproducers = append(r.Reproducers, Reproducer{
				Signature: f.Signature,
				Cell:      f.Cells[0],
				Folder:    f.Reproducer,
				Files:     []string{ReproScript},
				Note:      "the results do not say whether it was tried",
			})
		}
	}
}
