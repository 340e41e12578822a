// Package reports draws a run for a terminal, as Markdown, JUnit or HTML, and as GitHub's
// annotations. Each report is a pure function of the results, and keeps every text in them as text.
package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/gfxmatrix/gfxmatrix/internal/grid"
	"github.com/gfxmatrix/gfxmatrix/internal/words"
	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// stamp is near the start of each report file, to tell it from a user's file of the same name.
const stamp = "written by gfxmatrix"

const (
	// maxIDs is the number of cells that a sentence names before it counts the rest.
	maxIDs = 4
	// maxProse bounds one line of a log or of the configuration, in columns.
	maxProse = 600
	// maxExcerptLines is how much of a log stands in a report that is read from top to bottom.
	maxExcerptLines = 40
)

// fact is one labelled line of a report. Its text has no line break and no control character.
type fact struct {
	Label, Text string
	Kind        factKind
}

type factKind string

const (
	sentence factKind = ""
	// quotation is a line of a log, which may be wrapped. The kinds after it may not.
	quotation factKind = "quotation"
	literal   factKind = "literal"
	// outputPath is relative to the output folder.
	outputPath factKind = "path"
)

type facts []fact

// add leaves out a fact that has no text.
func (f *facts) add(label string, kind factKind, text string) {
	if kind == sentence || kind == quotation {
		text = prose(text)
	} else {
		text = words.Line(text)
	}
	if text != "" {
		*f = append(*f, fact{label, text, kind})
	}
}

// String is a line for each fact.
func (f facts) String() string {
	lines := make([]string, len(f))
	for i, item := range f {
		lines[i] = item.Label + ": " + item.Text
	}
	return strings.Join(lines, "\n")
}

func prose(text string) string { return words.Cut(words.Line(text), maxProse) }

// finding is a results.Finding with its cells looked up.
type finding struct {
	results.Finding
	// example is the cell whose evidence and log stand for all: a new failure, if there is one.
	example    *results.Cell
	fresh      int
	reasons    []string
	reproducer *results.Reproducer
	compared   bool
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
		f := finding{Finding: source, compared: run.Compared}
		f.Summary = prose(f.Summary)
		for _, id := range f.Cells {
			if cell := cells[id]; cell != nil {
				f.include(cell)
			}
		}
		if f.example == nil {
			f.example = &results.Cell{Status: f.Cause.Status(), Cause: f.Cause}
		}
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

func (f finding) stillFailing() bool {
	return f.compared && f.example.Status.Red() && f.example.Change == results.StillFailing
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
	list.add("evidence", quotation, cell.Evidence)
	list.add("at", literal, location(cell.Location))
	list.add("fault", sentence, blame(f.Cause))
	switch {
	case f.stillFailing():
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

func because(claim, reason string) string {
	if reason == "" {
		return claim
	}
	return claim + ": " + reason
}

func blame(cause results.Cause) string {
	switch {
	case !slices.Contains(results.Causes(), cause):
		return ""
	case cause == results.Unknown:
		return "the project's, unless the log shows otherwise"
	case cause.Status() == results.Crash:
		return "the compiler's"
	case cause.Status() == results.Error:
		return "the infrastructure's; it says nothing about the code"
	default:
		return "the project's"
	}
}

func location(l *results.Location) string {
	switch {
	case l == nil:
		return ""
	case l.Line <= 0:
		return l.File
	case l.Column <= 0:
		return l.File + ":" + strconv.Itoa(l.Line)
	default:
		return fmt.Sprintf("%s:%d:%d", l.File, l.Line, l.Column)
	}
}

func rerun(cell *results.Cell) string {
	if cell.ID == "" {
		return ""
	}
	return cmp.Or(cell.Rerun, "gfxmatrix run --cell "+shellescape.Quote(cell.ID))
}

// excerpt returns at most limit lines of the cell's log: those around the evidence, or else the last.
func excerpt(cell *results.Cell, limit int) []string {
	text := strings.Trim(words.Text(cell.Excerpt), "\n")
	if strings.TrimSpace(text) == "" {
		return nil
	}
	lines := strings.Split(text, "\n")
	if start := len(lines) - limit; start > 0 {
		evidence := words.Line(cell.Evidence)
		at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, evidence) })
		if at >= 0 && evidence != "" && cell.Cause != results.Unknown {
			start = min(start, max(0, at-limit/4))
		}
		lines = lines[start : start+limit]
	}
	for i, line := range lines {
		lines[i] = words.Cut(line, maxProse)
	}
	return lines
}
