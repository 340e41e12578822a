package judge

import (
	"fmt"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// This file holds the check kernel-regression. Unlike other checks it needs the baseline, so its failures
// and warnings are added to a cell that has already been judged, and are taken out before each comparison.

// maxRegressionWarnings limits a cell's warnings from the check. WorseKernels lists every kernel.
const maxRegressionWarnings = 100

// addRegressions gives a cell the failures or the warnings for its kernels that got worse.
func addRegressions(cell *results.Cell, policy plan.Policy) {
	failures, warnings := regressions(cell, policy)
	cell.Warnings = slices.Concat(cell.Warnings, warnings)
	if len(failures) > 0 {
		marked := results.Cell{ID: cell.ID}
		SetStatus(&marked, failures, policy.Known)
		cell.SetFailures(slices.Concat(cell.Failures, marked.Failures))
	}
}

// dropRegressions undoes addRegressions.
func dropRegressions(cell *results.Cell) {
	cell.Warnings = slices.DeleteFunc(slices.Clone(cell.Warnings), func(w results.Warning) bool { return w.Check == results.KernelRegression })
	if !slices.ContainsFunc(cell.Failures, isRegression) {
		return
	}
	if others := slices.DeleteFunc(slices.Clone(cell.Failures), isRegression); len(others) > 0 {
		cell.SetFailures(others)
		return
	}
	cell.ClearFailures()
	SetStatus(cell, nil, nil)
}

func isRegression(f results.Failure) bool { return f.Check == results.KernelRegression }

// regressions returns what the check kernel-regression makes of a cell's worse kernels. Where the check
// fails, a kernel is only a warning if it stays within an entry of budgets that has a pattern for it.
// That is how a project accepts a cost on purpose.
func regressions(cell *results.Cell, policy plan.Policy) (failures []results.Failure, warnings []results.Warning) {
	severity := policy.Checks.Of(results.KernelRegression)
	if severity == results.SeverityOff || len(cell.WorseKernels) == 0 {
		return nil, nil
	}
	named := slices.DeleteFunc(budgetsFor(cell, policy.Budgets), func(b plan.Budget) bool { return b.Kernel == "" })
	patternFor := patternsOf(cell.KernelCosts())
	for _, change := range cell.WorseKernels {
		signature := "worse than in the baseline: " + results.StableName(change.Name)
		message := fmt.Sprintf("%s got worse than in the baseline: %s", words.CutName(change.Name, maxKernelName), change.Describe())
		limits := unacceptedLosses(change, holdingBudgets(change.Name, named, func(int) {}))
		switch {
		case severity == results.SeverityFail && len(limits) > 0:
			f := allowable(cell, change.Name, results.Allowance{Kernel: patternFor(change.Name), Limits: limits})
			f.Check, f.Signature, f.Evidence = results.KernelRegression, signature, message
			failures = append(failures, f)
		case len(warnings) < maxRegressionWarnings:
			warnings = append(warnings, results.Warning{
				Check: results.KernelRegression, Kernel: change.Name, Signature: signature, Message: message,
				Hint: "Scratch usually comes from a large local array or from spills. Spills and a lower occupancy come from using more registers.",
			})
		}
	}
	return failures, warnings
}

// unacceptedLosses returns the new value of each figure that got worse and that no budget accepts.
func unacceptedLosses(change results.KernelChange, holding map[results.Figure]*plan.Budget) map[results.Figure]int {
	losses := map[results.Figure]int{}
	for _, figure := range gatedFigures {
		b, value := holding[figure], change.After.Of(figure)
		if change.Loss(figure) > 0 && (b == nil || figure.Exceeds(value, b.Limits[figure])) {
			losses[figure] = value
		}
	}
	return losses
}
