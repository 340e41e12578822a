package grid

import (
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

const (
	gap = 2
	// A label is not cut below minLabel columns while there is another way to make room.
	minLabel = 6
	maxName  = 28
)

// Style says how to draw a grid.
type Style struct {
	Width   int
	Palette Palette
	// Mark gives the mark of the cell with that index.
	Mark func(cell int) Mark
	// MinColumn is the minimum width of a column of cells. It keeps the columns from moving as marks change.
	MinColumn int
}

// Draw returns the grid as lines no wider than the style's width. A grid that is too wide is
// transposed if it fits that way, and is otherwise split into blocks of targets.
func (g Grid) Draw(style Style) []string {
	if len(g.Lines) == 0 {
		return nil
	}
	t := g.upright(style)
	if t.width() > style.Width {
		if transposed := g.transposed(style); transposed.width() <= style.Width {
			t = transposed
		}
	}
	t.squeeze(style.Width)
	return t.draw(style)
}

// table holds columns of equal height. The labels are repeated in every block.
type table struct {
	labels, data []column
}

type column struct {
	marks []Mark
	width int
}

func (c *column) add(mark Mark) {
	c.marks = append(c.marks, mark)
	c.width = max(c.width, min(maxName, lipgloss.Width(mark.String())))
}

func name(text string, tone Tone) Mark {
	return Mark{Text: words.NoCommand(text), Tone: tone}
}

func (s Style) mark(cell int) Mark {
	if cell == NoCell {
		return Mark{}
	}
	return s.Mark(cell)
}

func (g Grid) upright(style Style) table {
	t := table{labels: make([]column, len(g.Titles)), data: make([]column, len(g.Targets))}
	for i, title := range g.Titles {
		t.labels[i].add(name(title, Strong))
		for _, line := range g.Lines {
			t.labels[i].add(name(line.Labels[i], Plain))
		}
	}
	for i, target := range g.Targets {
		t.data[i].width = style.MinColumn
		t.data[i].add(name(target, Strong))
		for _, line := range g.Lines {
			t.data[i].add(style.mark(line.Cells[i]))
		}
	}
	return t
}

func (g Grid) transposed(style Style) table {
	t := table{labels: make([]column, 1), data: make([]column, len(g.Lines))}
	for _, title := range g.Titles {
		t.labels[0].add(name(title, Strong))
	}
	for _, target := range g.Targets {
		t.labels[0].add(name(target, Plain))
	}
	for i, line := range g.Lines {
		t.data[i].width = style.MinColumn
		for _, label := range line.Labels {
			t.data[i].add(name(label, Strong))
		}
		for _, cell := range line.Cells {
			t.data[i].add(style.mark(cell))
		}
	}
	return t
}

// span returns the width of the columns, each with the gap after it.
func span(columns []column) int {
	width := 0
	for _, c := range columns {
		width += c.width + gap
	}
	return width
}

func (t *table) width() int { return span(t.labels) + span(t.data) - gap }

func widest(columns []column) *column {
	found := &columns[0]
	for i := range columns {
		if columns[i].width > found.width {
			found = &columns[i]
		}
	}
	return found
}

// squeeze narrows the labels until any one column of cells fits beside them.
func (t *table) squeeze(width int) {
	for span(t.labels)+widest(t.data).width > width {
		label, last := widest(t.labels), len(t.labels)-1
		switch {
		case label.width > minLabel:
			label.width--
		case last > 0:
			t.labels[last-1].absorb(t.labels[last])
			t.labels = t.labels[:last]
		default:
			for i := range t.data {
				t.data[i].width = min(t.data[i].width, max(1, width-span(t.labels)))
			}
			return
		}
	}
}

func (c *column) absorb(next column) {
	for i := range c.marks {
		c.marks[i].Text += " " + next.marks[i].Text
	}
	c.width += 1 + next.width
}

func (t *table) draw(style Style) []string {
	var lines []string
	for rest := t.data; len(rest) > 0; {
		n := 1
		for n < len(rest) && span(t.labels)+span(rest[:n+1])-gap <= style.Width {
			n++
		}
		if lines != nil {
			lines = append(lines, "")
		}
		lines = append(lines, block(slices.Concat(t.labels, rest[:n]), style.Palette)...)
		rest = rest[n:]
	}
	return lines
}

func block(columns []column, palette Palette) []string {
	lines := make([]string, len(columns[0].marks))
	for i := range lines {
		var line strings.Builder
		for _, c := range columns {
			text := words.CutName(c.marks[i].String(), c.width)
			line.WriteString(palette.Paint(c.marks[i].Tone, text))
			line.WriteString(strings.Repeat(" ", max(0, c.width-lipgloss.Width(text))+gap))
		}
		lines[i] = strings.TrimRight(line.String(), " ")
	}
	return lines
}
