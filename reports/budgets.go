package reports

import (
	"fmt"
	"maps"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// allowances collects the entries of budgets that would allow a finding's kernels, one for each kernel. An
// entry has the worst figures of all the cells, so that it allows the kernel in each.
type allowances struct {
	kernels []string
	limits  map[string]map[results.Figure]int
	targets map[string][]string
}

func (a *allowances) add(kernel string, limits map[results.Figure]int, targets ...string) {
	if a.limits == nil {
		a.limits, a.targets = map[string]map[results.Figure]int{}, map[string][]string{}
	}
	if a.limits[kernel] == nil {
		a.kernels, a.limits[kernel] = append(a.kernels, kernel), maps.Clone(limits)
	}
	for figure, value := range limits {
		if limit, set := a.limits[kernel][figure]; !set || figure.Exceeds(value, limit) {
			a.limits[kernel][figure] = value
		}
	}
	for _, target := range targets {
		a.targets[kernel] = appendNew(a.targets[kernel], target)
	}
}

func (a *allowances) addAll(other allowances) {
	for _, kernel := range other.kernels {
		a.add(kernel, other.limits[kernel], other.targets[kernel]...)
	}
}

func (a *allowances) facts() facts {
	var list facts
	list.add("hint", sentence, "Make the kernel cheaper, or allow its cost by adding this at the end of `budgets`.")
	for _, kernel := range a.kernels[:min(len(a.kernels), maxListed)] {
		list.add("allow", literal, "- "+results.Allowance{Kernel: kernel, Limits: a.limits[kernel]}.Entry(a.targets[kernel]))
	}
	if more := len(a.kernels) - maxListed; more > 0 {
		list.add("allow", sentence, fmt.Sprintf("and %d more, which the hints in results.json give", more))
	}
	return list
}

// unusedBudgets names the entries of budgets that match no kernel in any cell. A cell whose build failed may
// lack kernels, so it can only show that an entry is in use.
func unusedBudgets(run *results.Run) facts {
	var entries []string
	used, seen := map[string]bool{}, map[string]bool{}
	for i := range run.Cells {
		cell := &run.Cells[i]
		for _, use := range cell.Budgets {
			used[use.Entry] = used[use.Entry] || use.Kernels > 0
			if built := cell.Status.Passed() || cell.Cause == results.OverBudget; built && !seen[use.Entry] {
				seen[use.Entry], entries = true, append(entries, use.Entry)
			}
		}
	}
	var list facts
	for _, entry := range entries {
		if !used[entry] {
			list.add("budget", sentence, "this entry matches no kernel that was built, so it checks nothing: "+entry)
		}
	}
	return list
}
