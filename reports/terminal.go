package reports

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
	"github.com/gfxmatrix/gfxmatrix/reports/grid"
)

const (
	defaultWidth      = 80
	minWidth          = 30
	labelWidth        = 11
	excerptLinesShown = 12
	// maxTerminalFindings keeps the grid and the first findings within a terminal's scrollback.
	maxTerminalFindings = 50
)

// TerminalOptions says what the terminal report is printed to.
type TerminalOptions struct {
	// Width is in columns: 80 if 0, and at least 30. Only commands and paths go beyond it.
	Width int
	Color bool
	// Folder is the output folder as the user names it, and is put before each path into it.
	Folder string
}

// Terminal writes the grid, the findings and the warnings. No line is a workflow command, so it is safe in a
// CI log, and without Color it holds no escape byte.
func Terminal(w io.Writer, run *results.Run, o TerminalOptions) error {
	t := newTerminal(w, o)
	if run.Upgrade != nil {
		t.upgrade(run)
	} else {
		t.run(run)
	}
	if list := notes(run); len(list) > 0 {
		t.section(section{grid.Mark{Text: "Notes", Tone: grid.Strong}, list})
	}

	if marks := provenance(run); len(marks) > 0 {
		t.lines(t.palette.Series(marks, t.width))
	}
	t.lines(t.palette.Series(totals(run), t.width))
	t.heading(verdict(run))
	return t.out.Flush()
}

type terminal struct {
	// out keeps the first error for Flush.
	out       *bufio.Writer
	width     int
	palette   grid.Palette
	folder    string
	inSection bool
}

func newTerminal(w io.Writer, o TerminalOptions) *terminal {
	return &terminal{
		out:     bufio.NewWriter(w),
		width:   max(minWidth, cmp.Or(o.Width, defaultWidth)) - 1,
		palette: grid.NewPalette(o.Color),
		folder:  words.Line(o.Folder),
	}
}

func (t *terminal) run(run *results.Run) {
	if run.Compared {
		headline, list, kernels := changes(run)
		t.section(section{grid.Mark{Text: headline, Tone: grid.Strong}, append(list, kernelFacts(kernels...)...)})
	}
	t.grid(run)
	t.findings(folded(findingsOf(run)))
	t.sections(warningSections(run, briefWarnings))
}

func (t *terminal) upgrade(run *results.Run) {
	page := upgradeOf(run)
	t.section(section{Mark: grid.Mark{Text: page.title, Tone: grid.Strong}})
	t.grid(run)
	t.sections(page.sections)
	t.section(section{grid.Mark{Text: page.kernelHeading, Tone: grid.Strong}, kernelFacts(page.kernels...)})
}

func (t *terminal) grid(run *results.Run) {
	t.lines(grid.New(run).Draw(grid.Style{
		Width:   t.width,
		Palette: t.palette,
		Mark:    func(cell int) grid.Mark { return grid.MarkOf(&run.Cells[cell]) },
	}))
	t.endSection()
}

func (t *terminal) findings(all []finding) {
	shown, rest := shortlist(all, maxTerminalFindings, func(f finding) results.Cause { return f.Cause })
	for _, f := range shown {
		t.heading(f.heading())
		t.facts(f.facts())
		if f.Cause == results.Unknown {
			t.logExcerpt(f.failure)
		}
		t.endSection()
	}
	if len(rest) > 0 {
		t.section(section{Mark: grid.Mark{Text: "And " + words.Count(len(rest), "more finding") + ", which report.html lists", Tone: grid.Strong}})
	}
}

func (t *terminal) section(s section) {
	t.heading(s.Mark)
	t.facts(s.Facts)
	t.endSection()
}

func (t *terminal) sections(list []section) {
	for _, s := range list {
		t.section(s)
	}
}

func (t *terminal) line(text string) {
	if text != "" {
		text = " " + words.NoCommand(text)
	}
	fmt.Fprintln(t.out, text)
	t.inSection = text != ""
}

func (t *terminal) lines(lines []string) {
	for _, line := range lines {
		t.line(line)
	}
}

func (t *terminal) endSection() {
	if t.inSection {
		t.line("")
	}
}

// wrap breaks text into lines. It leaves a column free for the backslash that escapes a leading "::".
func wrap(text string, width int) []string {
	if strings.Contains(text, "::") {
		width--
	}
	return words.Wrap(text, width)
}

func (t *terminal) heading(mark grid.Mark) {
	for i, line := range wrap(mark.Text, t.width-2) {
		if i == 0 {
			line = grid.Mark{Symbol: mark.Symbol, Text: line}.String()
		} else {
			line = "  " + line
		}
		t.line(t.palette.Paint(mark.Tone, line))
	}
}

func (t *terminal) facts(list facts) {
	for _, f := range list {
		var lines []string
		switch f.Kind {
		case evidence:
			// The evidence goes without its label, since the whole width keeps most diagnostics on one line.
			for _, line := range wrap(f.Text, t.width-2) {
				t.line("  " + line)
			}
		case sentence, quotation:
			lines = wrap(f.Text, t.width-labelWidth-3)
		case literal:
			lines = []string{f.Text}
		case outputPath:
			lines = []string{t.path(f.Text)}
		}
		t.labelled(f.Label, lines)
	}
}

func (t *terminal) labelled(label string, lines []string) {
	for _, line := range lines {
		padding := strings.Repeat(" ", labelWidth+1-len(label))
		t.line("  " + t.palette.Paint(grid.Faint, label) + padding + line)
		label = ""
	}
}

func (t *terminal) path(name string) string {
	if path.Clean(t.folder) == "." {
		return name
	}
	return strings.TrimRight(t.folder, "/") + "/" + name
}

func (t *terminal) logExcerpt(failure results.Failure) {
	lines := excerpt(failure, excerptLinesShown)
	for i, line := range lines {
		line = strings.ReplaceAll(line, "\t", "    ")
		lines[i] = strings.TrimRight("  │ "+words.Cut(line, t.width-4), " ")
	}
	if len(lines) > 0 {
		t.lines(slices.Insert(lines, 0, "  "+t.palette.Paint(grid.Faint, "from the log")))
	}
}
