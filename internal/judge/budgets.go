package judge

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

const (
	// maxKernelName limits a kernel's name in a message, in columns. The field Kernel has the whole name.
	maxKernelName = 160
	// maxBudgetFailures limits a cell's failures, since a mistyped budget can fail every kernel.
	maxBudgetFailures = 5000
)

// checkBudgets adds a failure for each figure of each kernel that is past its budget. It also records how
// many kernels each entry matches, and notes a budget that it cannot check.
func (f *Facts) checkBudgets(all []plan.Budget, o *Outcome) {
	cell := &results.Cell{GFX: f.Target.String(), Kernels: f.Kernels}
	budgets := budgetsFor(cell, all)
	if len(budgets) == 0 {
		return
	}
	for _, b := range budgets {
		o.Budgets = append(o.Budgets, results.BudgetUse{Entry: b.Entry})
	}
	costs := cell.KernelCosts()
	patternFor := patternsOf(costs)
	var failures []results.Failure
	unchecked := false
	for _, name := range slices.Sorted(maps.Keys(costs)) {
		holding := holdingBudgets(name, budgets, func(i int) { o.Budgets[i].Kernels++ })
		unchecked = unchecked || holding[results.FigureOccupancy] != nil && costs[name].Occupancy == 0
		for _, figure := range results.Figures() {
			b, value := holding[figure], costs[name].Of(figure)
			if b == nil || !figure.Exceeds(value, b.Limits[figure]) {
				continue
			}
			failure := allowable(cell, name, results.Allowance{Kernel: patternFor(name), Limits: map[results.Figure]int{figure: value}})
			failure.Signature = fmt.Sprintf("%s over budget in %s", figure, results.StableName(name))
			failure.Evidence = fmt.Sprintf("%s: %s %d, against a budget of %d (%s)", words.CutName(name, maxKernelName), figure, value, b.Limits[figure], b.Place)
			failures = append(failures, failure)
		}
	}
	if unchecked {
		o.Notes = append(o.Notes, "the budget for occupancy was not checked, because gfxmatrix does not know this target's registers")
	}
	if more := len(failures) - maxBudgetFailures; more > 0 {
		// The count is in the signature, so that a baseline does not excuse a longer list.
		rest := fmt.Sprintf("%d more figures of kernels are over budget", more)
		failures = append(failures[:maxBudgetFailures], results.Failure{Step: job.StepBuild, Cause: results.OverBudget, Signature: rest, Evidence: rest})
	}
	for _, failure := range failures {
		o.Failures = append(o.Failures, diagnose.Failure{Failure: failure})
	}
}

func budgetsFor(cell *results.Cell, all []plan.Budget) []plan.Budget {
	return slices.DeleteFunc(slices.Clone(all), func(b plan.Budget) bool { return !b.AppliesTo(cell.GFX) })
}

// holdingBudgets returns, for each figure, the last entry that matches the kernel and limits that figure.
// It calls matched with the index of every entry that matches.
func holdingBudgets(kernel string, budgets []plan.Budget, matched func(int)) map[results.Figure]*plan.Budget {
	holding := map[results.Figure]*plan.Budget{}
	names := spellings(kernel)
	for i := range budgets {
		if b := &budgets[i]; b.Kernel == "" || slices.ContainsFunc(names, func(name string) bool { return globMatches(b.Kernel, name) }) {
			matched(i)
			for figure := range b.Limits {
				holding[figure] = b
			}
		}
	}
	return holding
}

// allowable starts the failure of a kernel that an entry of budgets would allow.
func allowable(cell *results.Cell, kernel string, a results.Allowance) results.Failure {
	return results.Failure{
		Step: job.StepBuild, Cause: results.OverBudget, Kernel: kernel, Allowance: &a,
		Hint: "To allow it, add this at the end of `budgets`: " + a.Entry([]string{cell.GFX}),
	}
}
