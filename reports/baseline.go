package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// changes says how a compared run differs from its baseline.
func changes(run *results.Run) (headline string, list facts) {
	ids := map[results.Change][]string{}
	var spills remarks
	var uncompared []string
	for i := range run.Cells {
		cell := &run.Cells[i]
		ids[cell.Change] = append(ids[cell.Change], cell.ID)
		if cell.NotInBaseline {
			uncompared = append(uncompared, cell.ID)
		}
		for _, kernel := range cell.NewSpills {
			if !slices.ContainsFunc(cell.WorseKernels, func(c results.KernelChange) bool { return c.Name == kernel }) {
				spills.add("new spill", "`"+kernel+"` began to spill registers", cell.ID)
			}
		}
	}
	worse, worseCount := worseKernels(run)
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
	if worseCount > 0 {
		counts = append(counts, words.Count(worseCount, "kernel")+" got worse")
	}
	if n := len(spills.order); n > 0 {
		counts = append(counts, words.Count(n, "new spill"))
	}
	if n := len(uncompared); n > 0 && n == len(run.Cells) {
		counts = slices.Insert(counts, 0, "nothing was compared, since it has none of these cells")
	} else if n > 0 {
		counts = append(counts, words.Count(n, "cell")+" not in it")
		list.add("not compared", sentence, words.List(uncompared, 3*maxIDs))
	}
	list.add("new failure", sentence, words.List(ids[results.NewFailure], 3*maxIDs))
	list.add("fixed", sentence, words.List(ids[results.Fixed], 3*maxIDs))
	return "Against the baseline: " + cmp.Or(strings.Join(counts, ", "), "no change"), slices.Concat(list, worse, spills.facts())
}

// worseKernels lists, target by target, the kernels that got worse, and counts their names. A kernel
// that got worse in several cells of a target is listed once, with the figures of the worst.
func worseKernels(run *results.Run) (list facts, count int) {
	type sighting struct {
		results.KernelChange
		cell string
	}
	var targets []string
	byTarget, names := map[string][]sighting{}, map[string]bool{}
	for i := range run.Cells {
		cell := &run.Cells[i]
		for _, change := range cell.WorseKernels {
			targets, names[change.Name] = appendNew(targets, cell.GFX), true
			byTarget[cell.GFX] = append(byTarget[cell.GFX], sighting{change, cell.ID})
		}
	}
	for _, target := range targets {
		sightings := byTarget[target]
		slices.SortStableFunc(sightings, func(a, b sighting) int { return a.Compare(b.KernelChange) })
		var lines []string
		listed := map[string]bool{}
		for _, s := range sightings {
			if !listed[s.Name] {
				listed[s.Name] = true
				lines = append(lines, fmt.Sprintf("%s: %s (%s)", target, kernelChange(s.KernelChange), s.cell))
			}
		}
		list.addSome("worse", lines)
	}
	return list, len(names)
}

// kernelChange gives the figures that changed, as in "`reduce`: scratch 0 to 4816 bytes".
func kernelChange(c results.KernelChange) string {
	var figures []string
	before, after := c.Before, c.After
	if after.Scratch != before.Scratch {
		figures = append(figures, fmt.Sprintf("scratch %d to %d bytes", before.Scratch, after.Scratch))
	}
	if after.Spills != before.Spills {
		figures = append(figures, fmt.Sprintf("spills %d to %d", before.Spills, after.Spills))
	}
	if after.Occupancy != before.Occupancy && before.Occupancy > 0 && after.Occupancy > 0 {
		figures = append(figures, fmt.Sprintf("occupancy %d to %d waves", before.Occupancy, after.Occupancy))
	}
	return "`" + kernelName(c.Name) + "`: " + strings.Join(figures, ", ")
}
