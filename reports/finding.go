package reports

import (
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
	// example is the cell whose evidence and log stand for all, as it would be with this failure alone.
	// It is one in which the failure is new, if there is any.
	example *results.Cell
	// fresh counts the cells in which the failure is new since the baseline.
	fresh   int
	reasons []string
	// stillFailing says that the baseline excuses the failure in all the cells.
	stillFailing bool
	// crash is what there is to say of a compiler crash besides its evidence.
	crash facts
	// alike holds the evidence of the findings that are folded into this one.
	alike []string
}

func findingsOf(run *results.Run) []finding {
	// A run that was killed has its cells on disk, but has not drawn its conclusions.
	if len(run.Findings) == 0 {
		concluded := *run
		judge.Conclude(&concluded)
		run = &concluded
	}
	cells := cellsByID(run)
	findings := make([]finding, len(run.Findings))
	for i, source := range run.Findings {
		f := finding{Finding: source}
		f.Summary = prose(f.Summary)
		for _, id := range f.Cells {
			if cell := cells[id]; cell != nil {
				f.include(cell, run.Compared)
			}
		}
		if f.example == nil {
			f.example = &results.Cell{Status: f.Cause.Status(), Cause: f.Cause}
		}
		f.stillFailing = run.Compared && f.example.Status.Red() && f.fresh == 0 && f.example.ID != ""
		if f.Cause == results.CompilerCrash {
			if f.Location != nil {
				f.example.Location = f.Location
			}
			f.crash = crashFacts(run, f, cells)
		}
		findings[i] = f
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

func (f *finding) include(cell *results.Cell, compared bool) {
	failures := cell.AllFailures()
	at := slices.IndexFunc(failures, func(failure results.Failure) bool {
		return failure.Cause == f.Cause && failure.Signature == f.Signature && failure.Known == f.Known
	})
	if len(failures) == 0 {
		return
	}
	failure := failures[max(at, 0)]
	fresh := compared && failure.Cause.Status().Red() && !failure.Excused()
	if fresh {
		f.fresh++
	}
	if f.example == nil || fresh && f.fresh == 1 {
		f.example = new(*cell)
		// In a file without lists of failures, the other signatures have no finding of their own.
		if cell.Failures != nil {
			f.example.SetFailures([]results.Failure{failure})
		}
	}
	if failure.Reason != "" && !slices.Contains(f.reasons, failure.Reason) {
		f.reasons = append(f.reasons, failure.Reason)
	}
}

// folded joins the findings that differ only in their evidence, as the errors of forty files do that
// fail in the same cells. Each compiler crash stays apart.
func folded(findings []finding) []finding {
	type key struct {
		summary, cells, hint, reasons string
		fresh                         int
	}
	var kept []finding
	place := map[key]int{}
	for _, f := range findings {
		k := key{f.Summary, strings.Join(f.Cells, "\n"), f.example.Hint, strings.Join(f.reasons, "\n"), f.fresh}
		if i, found := place[k]; found && f.Cause != results.CompilerCrash {
			kept[i].alike = append(kept[i].alike, f.example.Evidence)
			continue
		}
		place[k], kept = len(kept), append(kept, f)
	}
	return kept
}

// heading is the summary, marked as the finding's cells are in the grid.
func (f finding) heading() grid.Mark {
	mark := grid.StatusMark(f.example.Status)
	mark.Text = f.Summary
	return mark
}

func (f finding) facts() facts {
	var list facts
	cell := f.example
	list.addEvidence(cell)
	list.addSome("also", f.alike)
	list.add("fault", sentence, blame(f.Cause))
	switch {
	case f.stillFailing:
		list.add("baseline", sentence, "still failing, as it did there")
	case f.fresh == len(f.Cells) && f.fresh > 0:
		list.add("baseline", sentence, "a new failure")
	case f.fresh > 0:
		list.add("baseline", sentence, fmt.Sprintf("a new failure in %d of the %d cells", f.fresh, len(f.Cells)))
	}
	list.add("known", sentence, strings.Join(f.reasons, "; "))
	list.add("hint", sentence, cell.Hint)
	list.add("cells", sentence, words.List(f.Cells, maxIDs))
	list.add("log", outputPath, cell.Log)
	list = append(list, f.crash...)
	list.addCommands(cell)
	return list
}
