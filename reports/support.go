package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
	"github.com/gfxmatrix/gfxmatrix/reports/grid"
)

// supportLevel is what a run shows about one target on one release. A higher level claims more.
type supportLevel int

const (
	levelNoCell supportLevel = iota
	levelUnsupported
	levelNoResult
	levelFails
	levelPartly
	levelUnverified
	levelBuilds
	levelTested
)

// supportTerms has the word for each level, and what it means.
var supportTerms = map[supportLevel]struct {
	grid.Mark
	meaning string
}{
	levelTested:      {grid.Mark{Text: "tested", Tone: grid.Good}, "it builds, and its tests passed on that GPU"},
	levelBuilds:      {grid.Mark{Text: "builds", Tone: grid.Good}, "it compiles and links for that GPU, but was not run on one"},
	levelUnverified:  {grid.Mark{Text: "unverified", Tone: grid.Warning}, "the build passed, but was not shown to hold code for that GPU"},
	levelPartly:      {grid.Mark{Text: "partly", Tone: grid.Warning}, "only some configurations build"},
	levelFails:       {grid.Mark{Text: "fails", Tone: grid.Bad}, "the build, a check or a test failed"},
	levelNoResult:    {grid.Mark{Text: "no result", Tone: grid.Faint}, "the build did not run to its end"},
	levelUnsupported: {grid.Mark{Text: "n/a", Tone: grid.Faint}, "that release's compiler does not have the GPU"},
}

// supportTable has a line for each target and a column for each row.
type supportTable struct {
	releases []string
	lines    []supportLine
}

type supportLine struct {
	target   string
	products []string
	levels   []supportLevel
}

func supportOf(run *results.Run) supportTable {
	type place struct{ row, target string }
	var rows, targets []string
	levels := map[place]supportLevel{}
	for i := range run.Cells {
		cell := &run.Cells[i]
		rows, targets = appendNew(rows, cell.ROCm), appendNew(targets, cell.GFX)
		at := place{cell.ROCm, cell.GFX}
		levels[at] = combined(levels[at], levelOf(cell))
	}

	var t supportTable
	releases := grid.RowLabels(run.Rows)
	for _, row := range rows {
		t.releases = append(t.releases, prose("ROCm "+cmp.Or(releases[row], row)))
	}
	for _, name := range targets {
		line := supportLine{target: prose(name)}
		if target, err := gfx.Parse(name); err == nil {
			line.products = target.Products()
		}
		for _, row := range rows {
			line.levels = append(line.levels, levels[place{row, name}])
		}
		t.lines = append(t.lines, line)
	}
	return t
}

// levelOf says "fails" of an excused failure too: a known entry or a baseline keeps a run green, but does
// not make the code work.
func levelOf(cell *results.Cell) supportLevel {
	switch {
	case cell.Outdated:
		return levelNoResult
	case cell.Status == results.Unsupported:
		return levelUnsupported
	case cell.Status.Failed(), slices.ContainsFunc(cell.Warnings, func(w results.Warning) bool { return w.Blocking }):
		return levelFails
	case !cell.Status.Passed():
		return levelNoResult
	case cell.GPUTest == results.GPUTestPassed:
		return levelTested
	case cell.Unverified != "":
		return levelUnverified
	default:
		return levelBuilds
	}
}

// combined is the level of two cells that differ only in their custom axes. It claims no more than both show.
func combined(a, b supportLevel) supportLevel {
	low, high := min(a, b), max(a, b)
	switch {
	case low == levelNoCell:
		return high
	case low <= levelFails && high > levelFails:
		return levelPartly
	case high <= levelFails:
		return high
	default:
		return low
	}
}

// Support writes a table of GPUs and releases in Markdown, for a project's README. It says "tested" only
// where gpu-test ran and passed.
func Support(w io.Writer, run *results.Run) error {
	t := supportOf(run)
	var text strings.Builder
	text.WriteString(mdHeader(slices.Concat([]string{"Target", "GPUs"}, t.releases)))
	used := map[supportLevel]bool{}
	for _, line := range t.lines {
		row := mdTexts([]string{line.target, strings.Join(line.products, ", ")})
		for _, level := range line.levels {
			used[level] = true
			if level == levelNoCell {
				row = append(row, "")
			} else {
				row = append(row, mdMark(supportTerms[level].Mark))
			}
		}
		text.WriteString(mdRow(row))
	}
	text.WriteString("\n")
	for level := levelTested; level > levelNoCell; level-- {
		if used[level] {
			fmt.Fprintf(&text, "- **%s:** %s.\n", supportTerms[level].Text, supportTerms[level].meaning)
		}
	}
	text.WriteString("\n" + mdText(madeBy(run)) + "\n")
	_, err := io.WriteString(w, text.String())
	return err
}

// madeBy says which commit a table is about, and how old it is.
func madeBy(run *results.Run) string {
	text := "Checked by gfxmatrix"
	if run.Source != nil && run.Source.Commit != "" {
		text += fmt.Sprintf(" at commit %.10s", words.Line(run.Source.Commit))
	}
	if !run.Started.IsZero() {
		text += run.Started.UTC().Format(" on 2006-01-02")
	}
	return text + "."
}
