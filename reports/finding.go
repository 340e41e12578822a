package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
	"github.com/gfxmatrix/gfxmatrix/reports/grid"
)

// finding is a results.Finding with its cells looked up.
type finding struct {
	results.Finding
	// cell and failure are the example that the report shows. It is a cell in which the failure is new
	// since the baseline, if there is one.
	cell    *results.Cell
	failure results.Failure
	// newIn counts the cells in which the failure is new since the baseline.
	newIn int
	// reasons are those of the known entries that excuse the failure.
	reasons []string
	// stillFailing says that the baseline excuses the failure in all the cells.
	stillFailing bool
	// crash describes a compiler crash's reproducer and workarounds.
	crash facts
	// allowances holds the entries of budgets that would allow the finding's kernels.
	allowances allowances
	// located holds the finding's failures that have a line, from all its cells.
	located []*results.Failure
	// others are further failures that are listed under this finding.
	others []results.Failure
}

// concluded returns the run with its findings and warnings. The results of a run that was killed may
// hold only its cells.
func concluded(run *results.Run) *results.Run {
	lacksConclusion := func(c results.Cell) bool {
		return c.Cause != "" && len(run.Findings) == 0 || len(c.Warnings) > 0 && len(run.Warnings) == 0
	}
	if !slices.ContainsFunc(run.Cells, lacksConclusion) {
		return run
	}
	whole := *run
	whole.Cells = slices.Clone(run.Cells)
	judge.Conclude(&whole)
	return &whole
}

func findingsOf(run *results.Run) []finding { return lookUp(run, concluded(run).Findings) }

// lookUp finds the failures behind some of a run's findings. It passes over the run's failures once.
func lookUp(run *results.Run, sources []results.Finding) []finding {
	type key struct {
		cause     results.Cause
		signature string
		known     bool
	}
	findings := make([]finding, len(sources))
	wanted := map[string][]*finding{}
	for i, source := range sources {
		findings[i].Finding = source
		for _, id := range source.Cells {
			wanted[id] = append(wanted[id], &findings[i])
		}
	}
	for i := range run.Cells {
		cell := &run.Cells[i]
		if len(cell.Failures) == 0 || len(wanted[cell.ID]) == 0 {
			continue
		}
		positions := make(map[key][]int, len(cell.Failures))
		for n, failure := range cell.Failures {
			k := key{failure.Cause, failure.Signature, failure.Known}
			positions[k] = append(positions[k], n)
		}
		for _, f := range wanted[cell.ID] {
			found := positions[key{f.Cause, f.Signature, f.Known}]
			for _, signature := range f.OtherSignatures {
				found = slices.Concat(found, positions[key{f.Cause, signature, f.Known}])
			}
			if len(found) > 0 {
				f.include(cell, found, run.Compared)
			}
		}
	}

	cells := cellsByID(run)
	for i := range findings {
		f := &findings[i]
		f.Summary = prose(f.Summary)
		f.stillFailing = run.Compared && f.cell != nil && f.status().Red() && f.newIn == 0
		if f.cell == nil {
			f.cell = &results.Cell{}
		}
		f.others = append(f.otherPlaces(), f.others...)
		if f.Cause == results.CompilerCrash {
			if f.Location != nil {
				f.failure.Location = f.Location
			}
			f.crash = crashFacts(run, *f, cells)
		}
	}
	return findings
}

func cellsByID(run *results.Run) map[string]*results.Cell {
	cells := make(map[string]*results.Cell, len(run.Cells))
	for i := range run.Cells {
		cells[run.Cells[i].ID] = &run.Cells[i]
	}
	return cells
}

// include takes note of one of the finding's cells. positions are the indexes of the finding's failures in
// that cell, which has several where the same error occurs on several lines.
func (f *finding) include(cell *results.Cell, positions []int, compared bool) {
	first := slices.Min(positions) // A cell lists the failures that are not excused first.
	failure := &cell.Failures[first]
	isNew := compared && failure.Cause.Status().Red() && !failure.Excused()
	if isNew {
		f.newIn++
	}
	if f.cell == nil || isNew && f.newIn == 1 {
		f.cell, f.failure, f.others = cell, *failure, nil
		if first == 0 {
			// Older results give only a signature for further failures, so those have no finding of their own.
			f.others = slices.DeleteFunc(slices.Clone(cell.Failures[1:]), func(other results.Failure) bool { return other.Cause != "" })
		}
	}
	for _, n := range positions {
		if at := cell.Failures[n].Location; at != nil && at.Line > 0 {
			f.located = append(f.located, &cell.Failures[n])
		}
	}
	if a := failure.Allowance; a != nil {
		f.allowances.add(a.Kernel, a.Limits, cell.GFX)
	}
	if failure.Reason != "" {
		f.reasons = appendNew(f.reasons, failure.Reason)
	}
}

// otherPlaces returns the failure once for each line besides that of the example.
func (f *finding) otherPlaces() []results.Failure {
	type place struct {
		file    string
		line    int
		excused bool
	}
	placeOf := func(failure *results.Failure) place {
		return place{failure.Location.File, failure.Location.Line, failure.Excused()}
	}
	if len(f.located) < 2 || f.failure.Location == nil {
		return nil
	}
	var others []results.Failure
	seen := map[place]bool{}
	for _, failure := range f.located {
		if at := placeOf(failure); !seen[at] && (at.file != f.failure.Location.File || at.line != f.failure.Location.Line) {
			seen[at], others = true, append(others, *failure)
		}
	}
	slices.SortStableFunc(others, func(a, b results.Failure) int {
		return cmp.Or(cmp.Compare(a.Location.File, b.Location.File), cmp.Compare(a.Location.Line, b.Location.Line))
	})
	return others
}

// folded joins the findings that differ only in their evidence, such as the errors of forty files that
// fail in the same cells. Each compiler crash stays apart.
func folded(findings []finding) []finding {
	type key struct {
		cause                results.Cause
		check                results.Check
		known                bool
		cells, hint, reasons string
		newIn                int
	}
	var kept []finding
	position := map[key]int{}
	for _, f := range findings {
		k := key{f.Cause, f.failure.Check, f.Known, strings.Join(f.Cells, "\n"), f.failure.Hint, strings.Join(f.reasons, "\n"), f.newIn}
		if f.failure.Allowance != nil {
			k.hint = "" // It names one kernel, and the allowances take its place.
		}
		if i, found := position[k]; found && f.Cause != results.CompilerCrash {
			kept[i].others = append(append(kept[i].others, f.failure), f.others...)
			kept[i].allowances.addAll(f.allowances)
			continue
		}
		position[k], kept = len(kept), append(kept, f)
	}
	return kept
}

// shortlist keeps the first items up to the limit, and also the first of each kind, so that many items
// of one kind cannot hide another kind.
func shortlist[T any, K comparable](items []T, limit int, kind func(T) K) (shown, rest []T) {
	seen := map[K]bool{}
	for i, item := range items {
		if i < limit || !seen[kind(item)] {
			shown = append(shown, item)
		} else {
			rest = append(rest, item)
		}
		seen[kind(item)] = true
	}
	return shown, rest
}

// status is the one that a cell would have with this failure alone.
func (f finding) status() results.Status {
	if f.Known {
		return results.Known
	}
	return f.Cause.Status()
}

// heading is the summary, marked as the finding's cells are in the grid.
func (f finding) heading() grid.Mark {
	mark := grid.StatusMark(f.status())
	mark.Text = f.Summary
	return mark
}

func (f finding) facts() facts {
	var list facts
	list.addFailure(f.failure)
	if f.newIn > 0 {
		addFirst(&list, "also", quotation, f.others, maxListed, failureLineWithExcuse)
	} else {
		addFirst(&list, "also", quotation, f.others, maxListed, failureLine)
	}
	list.add("fault", sentence, blame(results.Failure{Cause: f.Cause, Blame: f.failure.Blame}))
	switch {
	case f.stillFailing:
		list.add("baseline", sentence, "still failing, as it did there")
	case f.newIn == len(f.Cells) && f.newIn > 0:
		list.add("baseline", sentence, "a new failure")
	case f.newIn > 0:
		list.add("baseline", sentence, fmt.Sprintf("a new failure in %d of the %d cells", f.newIn, len(f.Cells)))
	}
	list.add("known", sentence, strings.Join(f.reasons, "; "))
	if f.failure.Allowance != nil {
		list = append(list, f.allowances.facts()...)
	} else {
		list.add("hint", sentence, f.failure.Hint)
	}
	list.add("cells", sentence, words.List(f.Cells, maxIDs))
	list.add("log", outputPath, f.cell.Log)
	list = append(list, f.crash...)
	list.addCommands(f.cell, f.status().Red())
	return list
}
