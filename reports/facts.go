// Package reports writes a run's results for a terminal, as Markdown, JUnit or HTML, and as GitHub's
// annotations. Each report is a pure function of the results. Text from logs and configurations is
// escaped, so that it never acts as markup or as a command.
package reports

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
	"github.com/gfxmatrix/gfxmatrix/reports/grid"
)

const (
	// maxIDs is the number of cells that a sentence names before it counts the rest.
	maxIDs = 4
	// maxListed is the number of failures, kernels or artifacts that a list names before it counts the rest.
	maxListed = 20
	// maxKernelName limits a kernel's name, in columns. A template's name can fill a page.
	maxKernelName = 160
	// maxProse limits one line of a log or of the configuration, in columns.
	maxProse = 600
	// maxExcerptLines limits the part of a log that a finding quotes.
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
	// quotation is a line of a log. Like a sentence, it may be wrapped.
	quotation factKind = "quotation"
	// evidence is the quotation that a finding leads with.
	evidence factKind = "evidence"
	// literal is text to copy, such as a command. It is never wrapped or shortened.
	literal factKind = "literal"
	// outputPath is relative to the output folder.
	outputPath factKind = "path"
)

type facts []fact

// section is a heading with the facts below it.
type section struct {
	grid.Mark
	Facts facts
}

// add appends a fact, unless its text is empty.
func (f *facts) add(label string, kind factKind, text string) {
	if kind == sentence || kind == quotation || kind == evidence {
		text = prose(text)
	} else {
		text = words.Line(text)
	}
	if text != "" {
		*f = append(*f, fact{label, text, kind})
	}
}

// addFailure adds what went wrong, and where.
func (f *facts) addFailure(failure results.Failure) {
	f.add("evidence", evidence, failure.Evidence)
	if at := location(failure.Location); !strings.HasPrefix(failure.Evidence, at) {
		f.add("at", literal, at)
	}
	// The evidence of a crash may be no more than "Stack dump:".
	if first, _, _ := strings.Cut(failure.Signature, " "); failure.Cause == results.CompilerCrash && !strings.Contains(failure.Evidence, first) {
		f.add("signature", sentence, failure.Signature)
	}
	f.add("check", sentence, string(failure.Check))
	if !strings.HasPrefix(failure.Evidence, failure.Kernel) {
		f.addKernel(failure.Kernel, failure.Location)
	}
}

// addKernel names a kernel, unless the location has named it already.
func (f *facts) addKernel(name string, at *results.Location) {
	if at == nil || at.Function != name {
		f.add("kernel", literal, kernelName(name))
	}
}

// failureLine is a failure on one line, which starts with its place in the project. The evidence lacks that
// place for an error inside a header of ROCm, and gives a shorter path in a build that ran in a subfolder.
func failureLine(failure results.Failure) string {
	text, at := cmp.Or(failure.Evidence, failure.Signature), failure.Location
	if at == nil || at.Line == 0 {
		return text
	}
	if file, _, found := strings.Cut(text, fmt.Sprintf(":%d:", at.Line)); found && path.Base(file) == path.Base(at.File) {
		return at.File + text[len(file):]
	}
	return location(at) + ": " + text
}

// failureLineWithExcuse also says if the failure is excused, for a list in which only some are.
func failureLineWithExcuse(failure results.Failure) string {
	return excuseOf(failure) + failureLine(failure)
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
	addFirst(f, label, sentence, texts, maxListed, func(text string) string { return text })
}

// addFirst adds a fact for each item up to the limit, and a sentence that counts the rest.
func addFirst[T any](f *facts, label string, kind factKind, items []T, limit int, describe func(T) string) {
	for _, item := range items[:min(len(items), limit)] {
		f.add(label, kind, describe(item))
	}
	if more := len(items) - limit; more > 0 {
		f.add(label, sentence, fmt.Sprintf("and %d more, which results.json lists", more))
	}
}

// addCommands adds the command that builds a cell again and, if it is red, those that open a shell
// in it and search for the commit that broke it.
func (f *facts) addCommands(cell *results.Cell, red bool) {
	if cell.ID == "" {
		return
	}
	selection := " --cell " + shellescape.Quote(cell.ID)
	f.add("rerun", literal, cmp.Or(cell.Rerun, "gfxmatrix run"+selection))
	if red {
		f.add("shell", literal, cmp.Or(cell.Shell, "gfxmatrix shell"+selection))
		f.add("bisect", literal, cell.Bisect)
	}
}

// String returns a line for each fact.
func (f facts) String() string {
	lines := make([]string, len(f))
	for i, item := range f {
		lines[i] = item.Label + ": " + item.Text
	}
	return strings.Join(lines, "\n")
}

// kernelName makes a kernel's name safe to show, and shortens it in the middle.
func kernelName(name string) string { return words.CutName(words.Line(name), maxKernelName) }

// prose makes a text safe to show on one line, and limits its length.
func prose(text string) string { return words.Cut(words.Line(text), maxProse) }

func because(claim, reason string) string {
	if reason == "" {
		return claim
	}
	return claim + ": " + reason
}

var blameText = map[results.Blame]string{
	results.BlameProject:        "the project's",
	results.BlameCompiler:       "the compiler's",
	results.BlameRow:            "the row lacks something that the build needs",
	results.BlameInfrastructure: "the infrastructure's; it says nothing about the code",
	results.BlameUnclear:        "not known: the log does not show whether it is the project's or the row's",
}

// blame says whose fault a failure is. It says nothing for a cause of a later release.
func blame(f results.Failure) string {
	if !slices.Contains(results.Causes(), f.Cause) {
		return ""
	}
	return blameText[f.Blamed()]
}

// location formats the known parts of a place, as in "src/divide.h:4:12 in divide".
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
		text = strings.TrimSpace(text + " in " + kernelName(l.Function))
	}
	return text
}

// excerpt returns at most limit lines of a failure's log: those around the evidence, or else the last.
func excerpt(failure results.Failure, limit int) []string {
	text := strings.Trim(words.Text(failure.Excerpt), "\n")
	if strings.TrimSpace(text) == "" {
		return nil
	}
	lines := strings.Split(text, "\n")
	if start := len(lines) - limit; start > 0 {
		wanted := words.Line(failure.Evidence)
		at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, wanted) })
		if at >= 0 && wanted != "" && failure.Cause != results.Unknown {
			start = min(start, max(0, at-limit/4))
		}
		lines = lines[start : start+limit]
	}
	for i, line := range lines {
		lines[i] = words.Cut(line, maxProse)
	}
	return lines
}

// quote joins the lines of an excerpt. It escapes those that a workflow would run as commands.
func quote(lines []string) string {
	quoted := make([]string, len(lines))
	for i, line := range lines {
		quoted[i] = words.NoCommand(line)
	}
	return strings.Join(quoted, "\n")
}
