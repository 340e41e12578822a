package judge

import (
	"fmt"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/check"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

// This file runs the checks that compare a cell's kernels with other cells': empty-kernel and
// unused-kernel. A cell's status may not depend on its neighbours, so what they find is always a warning.
// Where the configuration sets one of them to fail, that warning makes the run red instead.

func isCrossCheck(w results.Warning) bool {
	return w.Check == results.EmptyKernel || w.Check == results.UnusedKernel
}

// NewCrossChecks prepares a cell for those checks. It returns nil if the outcome shows that the build
// left kernels out, since a kernel's absence there would mean nothing.
func NewCrossChecks(o *Outcome, severities results.Severities) *results.CrossChecks {
	if len(o.Objects) == 0 || len(o.Mismatches) > 0 || o.brokenBuild() {
		return nil
	}
	return &results.CrossChecks{EmptyKernel: severities.Of(results.EmptyKernel), UnusedKernel: severities.Of(results.UnusedKernel)}
}

// brokenBuild reports whether the build itself failed, and not a check or a test after it.
func (o *Outcome) brokenBuild() bool {
	for _, failure := range o.Failures {
		if failure.Step == job.StepBuild && failure.Check == "" && failure.Cause != results.OverBudget {
			return true
		}
	}
	return false
}

// crossCheck gives each cell the warnings that come from the other cells of its row with the same axes.
func crossCheck(r *results.Run) {
	groups := map[string][]*results.Cell{}
	for i := range r.Cells {
		if cell := &r.Cells[i]; cell.CrossChecks != nil && !cell.Outdated {
			key := fmt.Sprintf("%q %q", cell.ROCm, cell.Axes)
			groups[key] = append(groups[key], cell)
		}
	}
	for _, cells := range groups {
		if !slices.ContainsFunc(cells, hasSuspects) {
			continue
		}
		builds := make([]check.Build, len(cells))
		for i, cell := range cells {
			builds[i] = buildOf(cell)
		}
		for i, cell := range cells {
			cell.Warnings = slices.DeleteFunc(slices.Clone(cell.Warnings), isCrossCheck)
			addCrossWarnings(cell, cell.CrossChecks.EmptyKernel, check.EmptyKernels(builds[i], builds, cell.CrossChecks.Emptied))
			addCrossWarnings(cell, cell.CrossChecks.UnusedKernel, check.UnusedKernels(builds[i], builds))
		}
	}
}

func hasSuspects(cell *results.Cell) bool {
	return slices.ContainsFunc(cell.AllKernels(), check.IsSuspect)
}

func buildOf(cell *results.Cell) check.Build {
	target, _ := gfx.Parse(cell.GFX) // A target that cannot be read has no siblings.
	return check.NewBuild(target, cell.AllKernels())
}

func addCrossWarnings(cell *results.Cell, severity results.Severity, warnings []results.Warning) {
	if severity == results.SeverityOff {
		return
	}
	for _, w := range warnings {
		_, w.InBaseline = slices.BinarySearch(cell.CrossChecks.BaselineWarnings, w.Signature)
		w.Blocking = severity == results.SeverityFail
		cell.Warnings = append(cell.Warnings, w)
	}
}

// noteBaselineKernels keeps in a cell what those checks need to know of the baseline's cell. A merge
// runs them again, and has no baseline.
func noteBaselineKernels(c, before *results.Cell) {
	if c.CrossChecks == nil {
		return
	}
	noted := results.CrossChecks{EmptyKernel: c.CrossChecks.EmptyKernel, UnusedKernel: c.CrossChecks.UnusedKernel}
	if before.CrossChecks != nil && hasSuspects(c) { // Earlier releases did not mark empty kernels.
		noted.Emptied = buildOf(c).EmptiedSince(buildOf(before))
	}
	for _, w := range before.Warnings {
		if isCrossCheck(w) {
			noted.BaselineWarnings = append(noted.BaselineWarnings, w.Signature)
		}
	}
	slices.Sort(noted.BaselineWarnings)
	c.CrossChecks = &noted
}

// BlockingWarning returns the first of a cell's warnings that makes the run red, or nil.
func BlockingWarning(cell *results.Cell) *results.Warning {
	for i, w := range cell.Warnings {
		if w.Blocking && !w.InBaseline {
			return &cell.Warnings[i]
		}
	}
	return nil
}
