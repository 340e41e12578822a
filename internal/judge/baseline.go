package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/judge/pattern"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Compare marks how each cell differs from the baseline, and concludes the run anew. A failure is
// old only if the same cell had it there. The baseline may hold more cells than the run.
func Compare(r, baseline *results.Run, policy plan.Policy) {
	byID := make(map[string]*results.Cell, len(baseline.Cells))
	byPlace := make(map[string]*results.Cell, len(baseline.Cells))
	for i := range baseline.Cells {
		cell := &baseline.Cells[i]
		byID[cell.ID], byPlace[place(cell)] = cell, cell
	}

	others, versions := newOtherRows(r, baseline), map[string]string{}
	for _, row := range r.Rows {
		versions[row.Name] = row.Version
	}
	policy.Known = policy.KnownWith(versions)

	r.Compared = true
	for i := range r.Cells {
		now := &r.Cells[i]
		before := byID[now.ID]
		if before == nil {
			before = byPlace[place(now)]
		}
		dropRegressions(now)
		if now.NotInBaseline = before == nil; now.NotInBaseline {
			compareKernels(now, others.nearest(now), true)
			before = &results.Cell{}
		} else {
			compareKernels(now, before, false)
		}
		addRegressions(now, policy)
		compareFailures(now, before)
		compareWarnings(now, before)
		noteBaselineKernels(now, before)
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

// ForgetBaseline takes back what Compare has said about a cell, apart from its failures.
func ForgetBaseline(c *results.Cell) {
	c.Change, c.NotInBaseline = "", false
	compareKernels(c, nil, false)
	dropRegressions(c)
	compareWarnings(c, &results.Cell{})
	noteBaselineKernels(c, &results.Cell{})
}

// compareFailures marks the failures that the cell had before, and sets its Change.
func compareFailures(c, before *results.Cell) {
	if len(c.Failures) > 0 {
		c.SetFailures(markOld(c.Failures, before))
	}
	allOld := !slices.ContainsFunc(c.Failures, func(f results.Failure) bool { return !f.InBaseline })
	switch {
	case c.Status.Passed() && before.Status.Failed():
		c.Change = results.Fixed
	case c.Status == results.Known && allOld, c.Status.Red() && c.Excused():
		c.Change = results.StillFailing
	case c.Status.Red(), c.Status == results.Unsupported && before.Status.Passed():
		c.Change = results.NewFailure
	default:
		c.Change = ""
	}
}

func compareWarnings(c, before *results.Cell) {
	type key struct {
		check     results.Check
		signature string
	}
	had := map[key]bool{}
	for _, w := range before.Warnings {
		had[key{w.Check, w.Signature}] = true
	}
	for _, f := range before.Failures { // The check may have been set to fail there.
		had[key{f.Check, f.Signature}] = true
	}
	c.Warnings = slices.Clone(c.Warnings)
	for i, w := range c.Warnings {
		c.Warnings[i].InBaseline = had[key{w.Check, w.Signature}] && w.Check != results.KernelRegression
	}
}

// oldFailure is a failure of the baseline. Each excuses one failure of the run, so that a second
// error with the same words in the same file is new.
type oldFailure struct {
	results.Failure
	used bool
}

// baselineKey finds the baseline's failures by signature and file, and first by line too.
type baselineKey struct {
	signature, file string
	line            int
}

// markOld returns the failures with InBaseline set. A failure is old if the baseline's cell had one
// with the same cause, signature and step in the same file. Its line may have moved.
func markOld(failures []results.Failure, before *results.Cell) []results.Failure {
	had := map[baselineKey][]*oldFailure{}
	for _, f := range before.Failures {
		// Where the infrastructure failed, the other failures may be its doing.
		// And a kernel that got worse there too has got worse again.
		if (before.Status.Failed() || f.Excused()) && !isRegression(f) {
			old := &oldFailure{Failure: f}
			for _, key := range slices.Concat(exactKeys(f), fileKeys(f)) {
				had[key] = append(had[key], old)
			}
		}
	}
	failures = slices.Clone(failures)
	for i := range failures {
		failures[i].InBaseline = false
	}
	// Failures that have not moved are paired first, so that of two equal ones the right one is new.
	for _, keysOf := range []func(results.Failure) []baselineKey{exactKeys, fileKeys, noFileKeys} {
		for i := range failures {
			for _, key := range keysOf(failures[i]) {
				if f := &failures[i]; !f.InBaseline && f.Cause.Status().Red() {
					had[key], f.InBaseline = takeMatch(had[key], *f)
				}
			}
		}
	}
	return failures
}

// takeMatch uses up the first of the candidates that is the same as f, and returns those that are left.
// What the baseline does not record agrees with anything, since earlier releases recorded less.
func takeMatch(candidates []*oldFailure, f results.Failure) (left []*oldFailure, found bool) {
	for len(candidates) > 0 && candidates[0].used {
		candidates = candidates[1:]
	}
	for _, old := range candidates {
		if !old.used && sameCause(old.Cause, f.Cause) && cmp.Or(old.Step, f.Step) == f.Step {
			// One failure with no file stood for all that have its signature.
			old.used = old.File() != "" || f.File() == ""
			return candidates, true
		}
	}
	return candidates, false
}

// sameCause also holds where an earlier release gave the same signature another cause: it took a .cu
// file that was compiled as CUDA for an unsupported target, and bad assembly in a link for a link error.
func sameCause(old, now results.Cause) bool {
	return old == "" || old == now ||
		old == results.UnsupportedTarget && now == results.ConfigureError || old == results.LinkError && now == results.CompileError
}

func exactKeys(f results.Failure) []baselineKey {
	if f.Location == nil || f.Location.Line == 0 {
		return nil
	}
	return []baselineKey{{cmp.Or(f.Signature, f.Evidence), f.Location.File, f.Location.Line}}
}

// fileKeys has a key for the file that the failure is in, and one for the file that was being compiled.
func fileKeys(f results.Failure) []baselineKey {
	keys := []baselineKey{{signature: cmp.Or(f.Signature, f.Evidence), file: f.File()}}
	if f.Source != "" && f.Source != f.File() {
		keys = append(keys, baselineKey{signature: keys[0].signature, file: f.Source})
	}
	return keys
}

func noFileKeys(f results.Failure) []baselineKey {
	return []baselineKey{{signature: cmp.Or(f.Signature, f.Evidence)}}
}
