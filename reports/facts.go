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

	"github.com/gfxmatrix/gfxmatrix/internal/ui/words"
	"github.com/gfxmatrix/gfxmatrix/matrix/results"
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
	for _, signature := range cell.OtherSignatures[:min(len(cell.OtherSignatures), maxListed)] {
		f.add("also", sentence, signature)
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

// quote joins the lines of an excerpt, so that none is a command if the report is printed in a workflow.
func quote(lines []string) string {
	quoted := make([]string, len(lines))
	for i, line := range lines {
		quoted[i] = words.NoCommand(line)
	}
	return strings.Join(quoted, "\n")
}
