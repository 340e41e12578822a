package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// changedKernel is a kernel that changed in the same direction in one or more cells.
type changedKernel struct {
	// KernelChange holds the figures of the first cell, which is the one with the largest change.
	results.KernelChange
	cells []string
}

// kernelList holds the kernels that changed in one direction.
type kernelList struct {
	// label names the direction, and phrase completes a headline such as "3 kernels ...".
	label, phrase string
	// worse is set for the list that the check kernel-regression is about.
	worse bool
	// limit is the number of kernels that a short report names.
	limit   int
	kernels []changedKernel
	// count is larger than the list where the results name only some of the kernels.
	count int
}

// kernelChanges lists the kernels that differ from the baseline, with the worse ones first.
func kernelChanges(run *results.Run) []kernelList {
	var worse, neutral, better []changedKernel
	var neutralCount, betterCount int
	add := func(list *[]changedKernel, changes []results.KernelChange, cell string) {
		for _, change := range changes {
			*list = append(*list, changedKernel{change, []string{cell}})
		}
	}
	for i := range run.Cells {
		cell := &run.Cells[i]
		add(&worse, cell.WorseKernels, cell.ID)
		if c := cell.KernelComparison; c != nil {
			add(&neutral, c.Neutral, cell.ID)
			add(&better, c.Better, cell.ID)
			neutralCount, betterCount = max(neutralCount, c.NeutralCount), max(betterCount, c.BetterCount)
		}
	}
	worstFirst := func(a, b changedKernel) int { return a.Compare(b.KernelChange) }
	bestFirst := func(a, b changedKernel) int { return b.Compare(a.KernelChange) }
	worse, neutral, better = oncePerKernel(worse, worstFirst), oncePerKernel(neutral, worstFirst), oncePerKernel(better, bestFirst)
	return slices.DeleteFunc([]kernelList{
		{"worse", "got worse", true, maxListed, worse, len(worse)},
		{"changed", "changed only in registers or LDS", false, 5, neutral, max(len(neutral), neutralCount)},
		{"better", "got better", false, 10, better, max(len(better), betterCount)},
	}, func(list kernelList) bool { return list.count == 0 })
}

// oncePerKernel sorts the changes, and joins those of one kernel with the first.
func oncePerKernel(changes []changedKernel, order func(a, b changedKernel) int) []changedKernel {
	slices.SortStableFunc(changes, order)
	var joined []changedKernel
	position := map[string]int{}
	for _, change := range changes {
		name := results.StableName(change.Name)
		if i, seen := position[name]; seen {
			joined[i].cells = append(joined[i].cells, change.cells...)
		} else {
			position[name], joined = len(joined), append(joined, change)
		}
	}
	return joined
}

func (l kernelList) headline() string { return words.Count(l.count, "kernel") + " " + l.phrase }

// shown returns the kernels that a short report names, and a sentence that counts the rest.
func (l kernelList) shown() (kernels []changedKernel, rest string) {
	kernels = l.kernels[:min(len(l.kernels), l.limit)]
	if more := l.count - len(kernels); more > 0 {
		rest = fmt.Sprintf("and %d more; report.html has a table of all kernels", more)
	}
	return kernels, rest
}

// where names the cell whose figures are shown, and counts the others.
func (k changedKernel) where() string {
	if len(k.cells) == 1 {
		return k.cells[0]
	}
	return k.cells[0] + ", and " + words.Count(len(k.cells)-1, "other cell")
}

// kernelFacts has a line for each kernel that a short report names.
func kernelFacts(lists ...kernelList) facts {
	var list facts
	for _, l := range lists {
		kernels, rest := l.shown()
		for _, k := range kernels {
			list.add(l.label, sentence, fmt.Sprintf("%s (%s)", kernelChange(k.KernelChange), k.where()))
		}
		list.add(l.label, sentence, rest)
	}
	return list
}

// kernelTable is kernelFacts as a table in Markdown.
func kernelTable(lists []kernelList) string {
	var table strings.Builder
	table.WriteString(mdHeader([]string{"Kernel", "Change", "Figures", "Cell"}))
	for _, l := range lists {
		kernels, rest := l.shown()
		for _, k := range kernels {
			table.WriteString(mdRow([]string{mdCode(kernelName(k.Name)), l.label, k.Describe(), mdText(prose(k.where()))}))
		}
		if rest != "" {
			table.WriteString(mdRow([]string{rest, l.label, "", ""}))
		}
	}
	return table.String() + "\n"
}

// kernelChange names a kernel with the figures that changed, as in "`reduce`: scratch 0 to 4816 bytes".
func kernelChange(c results.KernelChange) string {
	return "`" + kernelName(c.Name) + "`: " + c.Describe()
}

// isRegression tells the warnings of kernel-regression from the others. Reports leave them out of their
// lists of warnings, since the kernels that got worse have a list of their own.
func isRegression(w results.Warning) bool { return w.Check == results.KernelRegression }

const regressionNote = "kernel-regression warns of each kernel that got worse"

func warnsOfRegressions(run *results.Run) bool {
	return slices.ContainsFunc(run.Cells, func(c results.Cell) bool { return slices.ContainsFunc(c.Warnings, isRegression) })
}

// otherRowNotes says which rows had their kernels compared with those of another row of the baseline.
func otherRowNotes(run *results.Run) []string {
	var notes []string
	for i := range run.Cells {
		if cell := &run.Cells[i]; cell.KernelComparison != nil && cell.KernelComparison.OtherRow != "" {
			notes = appendNew(notes, fmt.Sprintf("those of %s are compared with those of %s in the baseline, target by target; that excuses no failure",
				cell.ROCm, cell.KernelComparison.OtherRow))
		}
	}
	return notes
}
