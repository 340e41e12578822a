package live

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
	"github.com/gfxmatrix/gfxmatrix/reports/grid"
)

// markWidth is wide enough for a mark such as "⠹ build 1:05", so that columns do not move as marks change.
const markWidth = 12

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// progress is the state that a frame is drawn from.
type progress struct {
	run     results.Run
	index   map[string]int
	pending []bool
	started time.Time
	palette grid.Palette
	// layout is a cache. It is set to nil when a row's labels change.
	layout            *grid.Grid
	rowWork, cellWork activities
}

func newProgress(run *results.Run, palette grid.Palette) progress {
	p := progress{
		run:      results.Run{Axes: slices.Clone(run.Axes), Rows: slices.Clone(run.Rows), Cells: slices.Clone(run.Cells)},
		index:    make(map[string]int, len(run.Cells)),
		pending:  make([]bool, len(run.Cells)),
		started:  time.Now(),
		palette:  palette,
		rowWork:  activities{},
		cellWork: activities{},
	}
	for i := range p.run.Cells {
		cell := &p.run.Cells[i]
		cell.Axes = maps.Clone(cell.Axes)
		p.index[cell.ID], p.pending[i] = i, cell.Status == results.Skipped
	}
	return p
}

// activities holds what is running, by row or by cell. The clock keeps running when one activity follows another.
type activities map[string]activity

type activity struct {
	text string
	// percentage, such as "3%", takes the text's place in the grid's narrow columns. It is empty if not known.
	percentage string
	since      time.Time
	// printedText and printedAt record the last line about the activity that was written to a pipe.
	printedText string
	printedAt   time.Time
}

func (a activities) set(name, text string) {
	current, running := a[name]
	switch {
	case text == "":
		delete(a, name)
	case running:
		current.text, current.percentage = text, ""
		a[name] = current
	default:
		a[name] = activity{text: text, since: time.Now()}
	}
}

func clock(since time.Time) string {
	seconds := int(time.Since(since).Seconds())
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

// frame returns at least one line and at most height, none wider than width.
func (p *progress) frame(width, height int) []string {
	inner := max(1, width-1)
	status := p.palette.Series(p.counts(), inner)
	rows := p.list(p.rowWork, inner)

	// The grid's room does not depend on how many activities run, or it would appear and vanish.
	lines := p.grid(inner, height-len(status)-2)
	if lines != nil {
		lines = slices.Concat(lines, []string{""}, shortened(rows, height-len(lines)-1-len(status)), status)
	} else {
		lines = append(shortened(append(rows, p.list(p.cellWork, inner)...), height-len(status)), status...)
	}
	lines = lines[:min(len(lines), height)]
	for i, line := range lines {
		lines[i] = words.Cut(" "+line, width)
	}
	return lines
}

// grid draws the grid. It returns nil if that does not fit.
func (p *progress) grid(width, height int) []string {
	if len(p.run.Cells)*markWidth > width*height {
		return nil
	}
	if p.layout == nil {
		p.layout = new(grid.New(&p.run))
	}
	lines := p.layout.Draw(grid.Style{Width: width, Palette: p.palette, Mark: p.mark, MinColumn: markWidth})
	if len(lines) > height {
		return nil
	}
	return lines
}

func (p *progress) mark(i int) grid.Mark {
	cell := &p.run.Cells[i]
	if !p.pending[i] {
		return grid.MarkOf(cell)
	}
	work, running := p.cellWork[cell.ID]
	if !running {
		return grid.Mark{Symbol: "·", Text: "waiting", Tone: grid.Faint}
	}
	elapsed := clock(work.since)
	return grid.Mark{Symbol: p.spin(), Text: words.Cut(cmp.Or(work.percentage, words.Line(work.text)), markWidth-3-len(elapsed)) + " " + elapsed}
}

func (p *progress) spin() string {
	return string(spinner[int(time.Since(p.started)/repaintEvery)%len(spinner)])
}

// list returns a line for each activity, the oldest first.
func (p *progress) list(work activities, width int) []string {
	names := slices.SortedFunc(maps.Keys(work), func(a, b string) int {
		return cmp.Or(work[a].since.Compare(work[b].since), strings.Compare(a, b))
	})
	lines := make([]string, len(names))
	for i, name := range names {
		elapsed := clock(work[name].since)
		// Cut in the middle, so that a pull keeps the count of bytes at its end.
		text := words.CutName(words.Line(name+"  "+work[name].text), max(1, width-4-len(elapsed)))
		lines[i] = p.spin() + " " + text + "  " + p.palette.Paint(grid.Faint, elapsed)
	}
	return lines
}

func shortened(lines []string, height int) []string {
	switch {
	case len(lines) <= height:
		return lines
	case height <= 1:
		return lines[:max(0, height)]
	default:
		return append(lines[:height-1], fmt.Sprintf("  and %d more", len(lines)-height+1))
	}
}

func (p *progress) counts() []grid.Mark {
	finished := 0
	for _, pending := range p.pending {
		if !pending {
			finished++
		}
	}
	marks := []grid.Mark{
		{Text: clock(p.started)},
		{Text: fmt.Sprintf("%d of %d done", finished, len(p.pending)), Tone: grid.Strong},
	}
	if len(p.cellWork) > 0 {
		marks = append(marks, grid.Mark{Text: fmt.Sprintf("%d running", len(p.cellWork))})
	}
	return append(marks, grid.Totals(p.run.Cells, p.pending)...)
}
