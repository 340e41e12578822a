// Package grid lays a run's cells out as a table, and draws it for a terminal. The reports and the
// live view share it, so that a run looks the same everywhere.
package grid

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/results/axes"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// NoCell marks a place in the grid where the plan has no cell.
const NoCell = -1

// Grid has a column for each target, and a line for each row and each value of the custom axes.
// Its texts are single lines with no control characters.
type Grid struct {
	// Titles are the headings of the label columns: the row, its compiler if known, and the custom axes.
	Titles  []string
	Targets []string
	Lines   []Line
}

// Line holds the cells that differ only in their target.
type Line struct {
	Labels []string
	// Cells has an index into the run's cells, or NoCell, for each target.
	Cells []int

	row string
}

// New lays the run out. Every cell gets a place of its own.
func New(run *results.Run) Grid {
	var g Grid
	points := make([]axes.Point, len(run.Cells))
	columns, rowOrder := map[string]int{}, map[string]int{}
	compilers, rowLabels := compilersOf(run.Rows), RowLabels(run.Rows)
	for i := range run.Cells {
		cell := &run.Cells[i]
		points[i] = axes.Point{ROCm: cell.ROCm, GFX: cell.GFX, Values: cell.Axes}
		if _, ok := columns[cell.GFX]; !ok {
			columns[cell.GFX] = len(g.Targets)
			g.Targets = append(g.Targets, words.Line(cell.GFX))
		}
		if rowOrder[cell.ROCm] == 0 {
			rowOrder[cell.ROCm] = len(rowOrder) + 1
		}
	}

	names := axes.Names(run.Axes, points)
	labels := func(row, compiler string, value func(axis string) string) []string {
		labels := []string{row}
		if len(compilers) > 0 {
			labels = append(labels, words.Line(compiler))
		}
		for _, name := range names {
			labels = append(labels, words.Line(value(name)))
		}
		return labels
	}
	g.Titles = labels("ROCm", "compiler", func(axis string) string { return axis })

	lineOf := map[string]int{}
	for i, p := range points {
		row := words.Line(cmp.Or(rowLabels[p.ROCm], p.ROCm))
		line := Line{row: p.ROCm, Labels: labels(row, compilers[p.ROCm], func(axis string) string { return p.Values[axis] })}
		key, column := strings.Join(line.Labels, "\n"), columns[p.GFX]
		if at, ok := lineOf[key]; !ok || g.Lines[at].Cells[column] != NoCell {
			line.Cells = slices.Repeat([]int{NoCell}, len(g.Targets))
			lineOf[key] = len(g.Lines)
			g.Lines = append(g.Lines, line)
		}
		g.Lines[lineOf[key]].Cells[column] = i
	}
	// The plan ends with what `include` added, which reads better beside the rest of its row.
	slices.SortStableFunc(g.Lines, func(a, b Line) int { return cmp.Compare(rowOrder[a.row], rowOrder[b.row]) })
	return g
}

// compilersOf returns "clang 17.0" for each row whose compiler is known.
func compilersOf(rows []results.Row) map[string]string {
	compilers := map[string]string{}
	for _, row := range rows {
		if row.Clang != "" {
			numbers := strings.Split(row.Clang, ".")
			compilers[row.Name] = "clang " + strings.Join(numbers[:min(2, len(numbers))], ".")
		}
	}
	return compilers
}

// RowLabels returns a label such as "nightly (7.1.0)" for each row whose name does not give its release.
func RowLabels(rows []results.Row) map[string]string {
	labels := map[string]string{}
	for _, row := range rows {
		if row.Version != "" && !strings.HasPrefix(row.Version+".", row.Name+".") {
			labels[row.Name] = row.Name + " (" + row.Version + ")"
		}
	}
	return labels
}
