package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/ui/grid"
	"github.com/gfxmatrix/gfxmatrix/internal/ui/words"
	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// finding is a results.Finding with its cells looked up.
type finding struct {
	results.Finding
	// example is the cell whose evidence and log stand for all: a new failure, if there is one.
	example    *results.Cell
	fresh      int
	reasons    []string
	reproducer *results.Reproducer
	// stillFailing says that the baseline excuses all the cells.
	stillFailing bool
}

func findingsOf(run *results.Run) []finding {
	// A run that was killed has its cells on disk, but has not drawn its conclusions.
	if len(run.Findings) == 0 {
		concluded := *run
		concluded.Conclude()
		run = &concluded
	}
	cells := cellsByID(run)
	reproducers := map[string]*results.Reproducer{}
	for i, r := range run.Reproducers {
		reproducers[r.Signature] = &run.Reproducers[i]
	}

	findings := make([]finding, len(run.Findings))
	for i, source := range run.Findings {
		f := finding{Finding: source}
		f.Summary = prose(f.Summary)
		for _, id := range f.Cells {
			if cell := cells[id]; cell != nil {
				f.include(cell)
			}
		}
		if f.example == nil {
			f.example = &results.Cell{Status: f.Cause.Status(), Cause: f.Cause}
		}
		f.stillFailing = oldFailure(run, f.example)
		if f.Cause == results.CompilerCrash {
			f.reproducer = reproducers[f.Signature]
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

func (f *finding) include(cell *results.Cell) {
	if cell.Change == results.NewFailure {
		f.fresh++
	}
	if f.example == nil || cell.Change == results.NewFailure && f.fresh == 1 {
		f.example = cell
	}
	if cell.Reason != "" && !slices.Contains(f.reasons, cell.Reason) {
		f.reasons = append(f.reasons, cell.Reason)
	}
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
	if f.Reproducer != "" {
		list.add("reproducer", outputPath, strings.TrimSuffix(f.Reproducer, "/")+"/")
	}
	if r := f.reproducer; r != nil && f.Reproducer == "" {
		list.add("crash files", outputPath, r.Folder)
		list.add("reproducer", sentence, because("none", r.Note))
	} else if r != nil && !r.Confirmed {
		list.add("unconfirmed", sentence, cmp.Or(r.Note, "repro.sh was not tried"))
	}
	list.add("rerun", literal, rerun(cell))
	return list
}
