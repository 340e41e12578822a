package reports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
	"github.com/gfxmatrix/gfxmatrix/reports/grid"
)

const (
	incompleteNote = "an excused failure kept a step, a command or a source file from being reached, so more failures may lie behind it; " +
		"`make -k` and `ninja -k 0` get further"
	outdatedNote = "the source, the configuration or the toolchain has changed since; `gfxmatrix run --rerun-failed` builds it again"
)

// notes lists what neither the grid nor the findings say. A note that explains a mark of the grid has that
// mark as its label.
func notes(run *results.Run) facts {
	var list facts
	for _, entry := range run.Known {
		if entry.Stale {
			list.add("stale", sentence, staleNote(entry))
		}
	}

	for _, note := range run.Notes {
		list.add("note", sentence, note)
	}

	var marks, others remarks
	for _, row := range run.Rows {
		for _, note := range row.Notes {
			others.add("note", note, "row "+row.Name)
		}
	}
	for i := range run.Cells {
		cell := &run.Cells[i]
		switch cell.Status {
		case results.Flaky:
			marks.add("flaky", retryReason(cell), cell.ID)
		case results.Unsupported:
			// After the semicolon clang explains how to write a target, which does not help here.
			refusal, _, _ := strings.Cut(cell.Evidence, "; ")
			what := "unsupported"
			if judge.TurnsRed(run, cell) {
				what = "passed in the baseline, and is now unsupported; go back to that row's earlier toolchain, or exclude the cell"
			}
			marks.add("n/a", because(what, cmp.Or(refusal, "the row's compiler lacks the target")), cell.ID)
		case results.Skipped:
			marks.add("skipped", cmp.Or(cell.Evidence, "not run"), cell.ID)
		}
		if cell.Status.Passed() && cell.Unverified != "" {
			marks.add("pass"+grid.UnverifiedSign, because("unverified", cell.Unverified), cell.ID)
		}
		if cell.Status.Passed() && cell.GPUTest == results.GPUTestNotRun {
			marks.add("pass"+grid.NoGPUTestSign, "gpu-test not run", cell.ID)
		}
		if cell.Incomplete && cell.Excused() {
			marks.add(string(cell.Status)+grid.IncompleteSign, incompleteNote, cell.ID)
		}
		if cell.Outdated {
			marks.add(grid.OutdatedWord, outdatedNote, cell.ID)
		}
		for _, note := range cellNotes(cell) {
			others.add("note", note, cell.ID)
		}
	}
	return slices.Concat(list, unusedBudgets(run), marks.facts(), skippedChecks(run), others.facts())
}

// cellNotes returns a cell's notes, and says if its result is that of an earlier run.
func cellNotes(cell *results.Cell) []string {
	const kept = "kept from an earlier run"
	switch {
	case cell.RebuildError != "":
		return append(slices.Clip(cell.Notes), kept+", since the last one could not build it: "+cell.RebuildError)
	case cell.Kept:
		return append(slices.Clip(cell.Notes), kept)
	default:
		return cell.Notes
	}
}

func staleNote(entry results.KnownEntry) string {
	text := "the cells of this known entry pass, so it can go: " + entry.Entry
	if entry.Reason != "" && !strings.Contains(entry.Entry, entry.Reason) {
		text += "; its reason was: " + entry.Reason
	}
	return text
}

// retryReason says what went wrong before a flaky cell passed.
func retryReason(cell *results.Cell) string {
	for _, attempt := range cell.Attempts {
		if attempt.Cause != "" {
			return because("passed on a retry after "+string(attempt.Cause), attempt.Evidence)
		}
	}
	return "passed on a retry"
}

// remarks collects notes. It joins equal ones, and lists the cells or rows that each is about.
type remarks struct {
	order    []fact
	subjects map[fact][]string
}

func (r *remarks) add(label, text, subject string) {
	if r.subjects == nil {
		r.subjects = map[fact][]string{}
	}
	key := fact{Label: label, Text: text}
	if r.subjects[key] == nil {
		r.order = append(r.order, key)
	}
	r.subjects[key] = append(r.subjects[key], subject)
}

func (r *remarks) facts() facts {
	list := make(facts, len(r.order))
	for i, key := range r.order {
		text := prose(key.Text) + " (" + prose(words.List(r.subjects[key], maxIDs)) + ")"
		list[i] = fact{Label: key.Label, Text: text}
	}
	return list
}
