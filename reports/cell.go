package reports

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
	"github.com/gfxmatrix/gfxmatrix/reports/grid"
)

// mainFailure returns the failure that gave a cell its status. For a cell without failures it holds
// only the cell's evidence, such as why it was skipped.
func mainFailure(cell *results.Cell) results.Failure {
	if failures := cell.Failures; len(failures) > 0 {
		return failures[0]
	}
	return results.Failure{Evidence: cell.Evidence, Excerpt: cell.Excerpt}
}

// cellFacts describes one cell, except for its attempts, kernels and log excerpt. crashes holds what
// the findings say about its compiler crashes.
func cellFacts(cell *results.Cell, crashes facts) facts {
	var list facts
	list.addFailure(mainFailure(cell))
	if failures := cell.Failures; len(failures) > 1 {
		addFirst(&list, "also", quotation, failures[1:], maxListed, failureLineWithExcuse)
	}
	list.add("cause", sentence, string(cell.Cause))
	list.add("fault", sentence, blame(results.Failure{Cause: cell.Cause, Blame: mainFailure(cell).Blame}))
	list.add("baseline", sentence, strings.ReplaceAll(string(cell.Change), "-", " "))
	list.add("new spills", sentence, words.List(cell.NewSpills, maxListed))
	addFirst(&list, "worse", sentence, cell.WorseKernels, maxListed, kernelChange)
	if slices.ContainsFunc(cell.Warnings, isRegression) {
		list.add("check", sentence, regressionNote)
	}
	if cell.Incomplete && cell.Excused() {
		list.add("incomplete", sentence, incompleteNote)
	}
	if cell.Outdated {
		list.add("out of date", sentence, outdatedNote)
	}
	list.add("known", sentence, cell.Reason)
	list.add("hint", sentence, cell.Hint)
	list.addCellWarnings(cell)
	addFirst(&list, notChecked, sentence, cell.SkippedChecks, maxListed, func(s results.SkippedCheck) string { return because(string(s.Check), s.Reason) })
	list.add("built for", sentence, words.List(cell.Targets, maxListed))
	var versions []string
	for _, version := range cell.CodeObjectVersions {
		versions = append(versions, "v"+strconv.Itoa(version))
	}
	list.add("code object", sentence, words.List(versions, maxListed))
	list.add("unverified", sentence, cell.Unverified)
	list.add("gpu-test", sentence, strings.ReplaceAll(string(cell.GPUTest), "-", " "))
	for _, note := range cellNotes(cell) {
		list.add("note", sentence, note)
	}
	for _, artifact := range cell.Artifacts[:min(len(cell.Artifacts), maxListed)] {
		list.add("artifact", outputPath, artifact)
	}
	if more := len(cell.Artifacts) - maxListed; more > 0 {
		list.add("artifact", sentence, "and "+strconv.Itoa(more)+" more")
	}
	list.add("log", outputPath, cell.Log)
	list = append(list, crashes...)
	list.addCommands(cell, cell.Status.Red())
	return list
}

// settings lists the cell's custom axes, as in "backend HIP, code-object 5".
func settings(cell *results.Cell) string {
	var pairs []string
	for _, axis := range slices.Sorted(maps.Keys(cell.Axes)) {
		pairs = append(pairs, axis+" "+cell.Axes[axis])
	}
	return strings.Join(pairs, ", ")
}

// origin says where a row's toolchain came from, unless that only repeats its image.
func origin(row results.Row) string {
	if strings.HasPrefix(row.Image, row.Source) {
		return ""
	}
	return row.Source
}

// oldFailure reports whether the cell has a red status, but the baseline excuses it.
func oldFailure(run *results.Run, cell *results.Cell) bool {
	return run.Compared && cell.Status.Red() && cell.Excused()
}

// needsAttention reports whether a line of the grid has a cell with a warning, or one whose status is
// neither pass nor unsupported.
func needsAttention(run *results.Run, line grid.Line) bool {
	return slices.ContainsFunc(line.Cells, func(i int) bool {
		if i == grid.NoCell {
			return false
		}
		cell := &run.Cells[i]
		return len(cell.Warnings) > 0 || cell.Status != results.Pass && cell.Status != results.Unsupported
	})
}
