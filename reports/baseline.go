package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// changes says how a compared run differs from its baseline. The kernels that changed are counted in the
// headline, and each report lists them in its own way.
func changes(run *results.Run) (headline string, list facts, kernels []kernelList) {
	ids := map[results.Change][]string{}
	var spills remarks
	var uncompared []string
	for i := range run.Cells {
		cell := &run.Cells[i]
		ids[cell.Change] = append(ids[cell.Change], cell.ID)
		if cell.NotInBaseline {
			uncompared = append(uncompared, cell.ID)
		}
		for _, kernel := range unlistedSpills(cell) {
			spills.add("new spill", "`"+kernelName(kernel)+"` began to spill registers", cell.ID)
		}
	}
	kernels, otherRows := kernelChanges(run), otherRowNotes(run)
	var counts []string
	if n := len(ids[results.NewFailure]); n > 0 {
		counts = append(counts, words.Count(n, "new failure"))
	}
	if n := len(ids[results.Fixed]); n > 0 {
		counts = append(counts, fmt.Sprintf("%d fixed", n))
	}
	if n := len(ids[results.StillFailing]); n > 0 {
		counts = append(counts, fmt.Sprintf("%d still failing", n))
	}
	if n := newWarnings(run); n > 0 {
		counts = append(counts, words.Count(n, "new warning"))
	}
	for _, changed := range kernels {
		counts = append(counts, changed.headline())
	}
	if n := len(spills.order); n > 0 {
		counts = append(counts, words.Count(n, "new spill"))
	}
	switch n := len(uncompared); {
	case n == 0:
	case n == len(run.Cells) && len(otherRows) > 0:
		if len(kernels) == 0 {
			counts = append(counts, "no kernel changed")
		}
		counts[0] = "it has none of these cells, so only kernels were compared; " + counts[0]
	case n == len(run.Cells):
		counts = slices.Insert(counts, 0, "nothing was compared, since it has none of these cells")
	default:
		counts = append(counts, words.Count(n, "cell")+" not in it")
		list.add("not compared", sentence, words.List(uncompared, 3*maxIDs))
	}
	list.add("new failure", sentence, words.List(ids[results.NewFailure], 3*maxIDs))
	list.add("fixed", sentence, words.List(ids[results.Fixed], 3*maxIDs))
	list.addSome("kernels", otherRows)
	addFirst(&list, "new spill", sentence, spills.facts(), maxListed, func(f fact) string { return f.Text })
	if warnsOfRegressions(run) {
		list.add("check", sentence, regressionNote)
	}
	return "Against the baseline: " + cmp.Or(strings.Join(counts, ", "), "no change"), list, kernels
}

// unlistedSpills returns the kernels that began to spill and are not among those that got worse. They are
// new kernels, with nothing to compare them to.
func unlistedSpills(cell *results.Cell) []string {
	worse := map[string]bool{}
	for _, change := range cell.WorseKernels {
		worse[change.Name] = true
	}
	return slices.DeleteFunc(slices.Clone(cell.NewSpills), func(kernel string) bool { return worse[kernel] })
}
