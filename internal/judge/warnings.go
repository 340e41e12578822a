package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/judge/pattern"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// warningsOf groups the cells' warnings over the grid. Those that are new since the baseline come
// first, and then they are in the order of the checks.
func warningsOf(r *results.Run) []results.GridWarning {
	type key struct {
		check    results.Check
		identity string
	}
	var warnings []results.GridWarning
	var hits [][]int
	index := map[key]int{}
	for cell := range r.Cells {
		for _, w := range r.Cells[cell].Warnings {
			k := key{w.Check, cmp.Or(w.Signature, w.Message)}
			i, seen := index[k]
			if !seen {
				i, index[k] = len(warnings), len(warnings)
				warnings, hits = append(warnings, results.GridWarning{Warning: w}), append(hits, nil)
			}
			// A warning that is new in any cell is new, and is shown as that cell has it.
			if warnings[i].InBaseline && !w.InBaseline {
				warnings[i].Warning = w
			}
			if !seen || hits[i][len(hits[i])-1] != cell {
				hits[i], warnings[i].Cells = append(hits[i], cell), append(warnings[i].Cells, r.Cells[cell].ID)
			}
		}
	}

	spaces := map[results.Check]*pattern.Space{}
	for i := range warnings {
		w := &warnings[i]
		if spaces[w.Check] == nil {
			spaces[w.Check] = spaceOf(r, func(c *results.Cell) pattern.Outcome { return checkOutcome(c, w.Check) })
		}
		w.Summary = fmt.Sprintf("Warning from %s in %s", w.Check, words.Count(len(w.Cells), "cell"))
		if shape := spaces[w.Check].Describe(hits[i], false); shape != "" {
			w.Summary += ": " + shape
		}
	}

	checks := results.Checks()
	order := func(w results.GridWarning) int {
		position := slices.Index(checks, w.Check)
		if w.InBaseline {
			position += len(checks) + 1
		}
		return position
	}
	slices.SortStableFunc(warnings, func(a, b results.GridWarning) int { return cmp.Compare(order(a), order(b)) })
	return warnings
}

// checkOutcome is what a cell without a warning says about it. A pass shows that the warning is absent
// only if the check ran there.
func checkOutcome(c *results.Cell, check results.Check) pattern.Outcome {
	skipped := slices.ContainsFunc(c.SkippedChecks, func(s results.SkippedCheck) bool { return s.Check == check })
	uncompared := check == results.KernelRegression && c.KernelComparison == nil
	if outcome := outcomeOf(c); outcome != pattern.Passed || !skipped && !uncompared {
		return outcome
	}
	return pattern.Undecided
}
