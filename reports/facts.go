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

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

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

func (f *facts) addEvidence(cell *results.Cell) {
	f.add("evidence", quotation, cell.Evidence)
	if at := location(cell.Location); !strings.HasPrefix(cell.Evidence, at) {
		f.add("at", literal, at)
	}
	// The evidence of a compiler that died may be no more than "Stack dump:".
	if first, _, _ := strings.Cut(cell.Signature, " "); cell.Cause == results.CompilerCrash && !strings.Contains(cell.Evidence, first) {
		f.add("signature", sentence, cell.Signature)
	}
	var others []string
	for i, failure := range cell.AllFailures() {
		if i > 0 {
			others = append(others, excuseOf(failure)+cmp.Or(failure.Evidence, failure.Signature))
		}
	}
	f.addSome("also", others)
}

func excuseOf(failure results.Failure) string {
	switch {
	case !failure.Excused():
		return ""
	case failure.Known:
		return "(known) "
	default:
		return "(still failing) "
	}
}

// addSome adds a sentence for each of the first texts, and one that counts the rest.
func (f *facts) addSome(label string, texts []string) {
	for _, text := range texts[:min(len(texts), maxListed)] {
		f.add(label, sentence, text)
	}
	if more := len(texts) - maxListed; more > 0 {
		f.add(label, sentence, fmt.Sprintf("and %d more, which results.json lists", more))
	}
}

// addCommands adds the command that builds a cell again and, if it is red, the one that opens a shell in it.
func (f *facts) addCommands(cell *results.Cell) {
	if cell.ID == "" {
		return
	}
	const run = "gfxmatrix run "
	rerun := cmp.Or(cell.Rerun, run+"--cell "+shellescape.Quote(cell.ID))
	f.add("rerun", literal, rerun)
	if arguments, found := strings.CutPrefix(rerun, run); found && cell.Status.Red() {
		f.add("shell", literal, "gfxmatrix shell "+arguments)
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

// location is "src/divide.h:4:12 in divide", as far as that is known.
func location(l *results.Location) string {
	if l == nil {
		return ""
	}
	text := l.File
	if text != "" && l.Line > 0 {
		text += ":" + strconv.Itoa(l.Line)
		if l.Column > 0 {
			text += ":" + strconv.Itoa(l.Column)
		}
	}
	if l.Function != "" {
		text = strings.TrimSpace(text + " in " + words.CutName(words.Line(l.Function), maxKernelName))
	}
	return text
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

// quote joins the lines of an excerpt, so that none is a command if the report is printed in a workflow.
func quote(lines []string) string {
	quoted := make([]string, len(lines))
	for i, line := range lines {
		quoted[i] = words.NoCommand(line)
	}
	return strings.Join(quoted, "\n")
}
