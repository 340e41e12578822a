package reports

import (
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
	"github.com/gfxmatrix/gfxmatrix/reports/grid"
)

// The badge's measures, in pixels. It uses a monospace font, so that a text's width follows from its length.
const (
	badgeLine    = 21
	badgeChar    = 7
	badgePadding = 8
	// maxBadgeText limits one text, in columns.
	maxBadgeText = 48
	// maxBadgeProducts is the number of products that a line names before it counts the rest.
	maxBadgeProducts = 4
)

// badgeColors are dark enough for white text, on a light page and on a dark one.
var badgeColors = map[grid.Tone]string{
	grid.Strong: "#24292f", grid.Plain: "#444d56", grid.Faint: "#6a737d",
	grid.Good: "#1a7f37", grid.Warning: "#9a6700", grid.Bad: "#cf222e",
}

// Badge writes the table of Support as an SVG image.
func Badge(w io.Writer, run *results.Run) error {
	table := badgeTable(supportOf(run))
	widths, width := make([]int, len(table[0])), 0
	for column := range widths {
		for _, line := range table {
			widths[column] = max(widths[column], ansi.StringWidth(line[column].Text)*badgeChar+2*badgePadding)
		}
		width += widths[column]
	}

	var svg strings.Builder
	height := len(table) * badgeLine
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" `+
		`font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="11.5">`+"\n", width, height)
	fmt.Fprintf(&svg, "<title>ROCm releases and GPUs. %s</title>\n", html.EscapeString(madeBy(run)))
	for i, line := range table {
		x, y := 0, i*badgeLine
		for column, mark := range line {
			fmt.Fprintf(&svg, `<rect x="%d" y="%d" width="%d" height="%d" rx="2" fill="%s"/><text x="%d" y="%d" fill="#fff">%s</text>`+"\n",
				x, y, widths[column]-1, badgeLine-1, badgeColors[mark.Tone], x+badgePadding, y+14, html.EscapeString(mark.Text))
			x += widths[column]
		}
	}
	_, err := io.WriteString(w, svg.String()+"</svg>\n")
	return err
}

// badgeTable returns the badge's texts line by line, with the headings first.
func badgeTable(t supportTable) [][]grid.Mark {
	text := func(s string, tone grid.Tone) grid.Mark {
		return grid.Mark{Text: words.Cut(s, maxBadgeText), Tone: tone}
	}
	table := [][]grid.Mark{{text("Target", grid.Strong), text("GPUs", grid.Strong)}}
	for _, release := range t.releases {
		table[0] = append(table[0], text(release, grid.Strong))
	}
	for _, line := range t.lines {
		products := strings.Join(line.products[:min(len(line.products), maxBadgeProducts)], ", ")
		if len(line.products) > maxBadgeProducts {
			products += ", …"
		}
		marks := []grid.Mark{text(line.target, grid.Plain), text(products, grid.Plain)}
		for _, level := range line.levels {
			marks = append(marks, supportTerms[level].Mark)
		}
		table = append(table, marks)
	}
	return table
}
