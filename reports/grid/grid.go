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

// NoCell stands where the plan has no cell.
const NoCell = -1

// Grid has a column for each target, and a line for each row and each value of the custom axes.
// Its texts are single lines with no control characters.
type Grid struct {
	// Titles heads the labels: the row, its compiler if any is known, and the custom axes.
	Titles  []string
	Targets []string
	Lines   []Line
}

// Line is the cells that differ only in their target.
type Line struct {
	Labels []string
	// Cells has an index into the run's cells, or NoCell, for each target.
	Cells []int
}

// New lays the run out. Every cell gets a place of its own.
func New(run *results.Run) Grid {
	var g Grid
	points := make([]axes.Point, len(run.Cells))
	columns, rowOrder := map[string]int{}, map[string]int{}
	compilers, releases := describe(run.Rows)
	rowLabel := func(row string) string { return words.Line(row + releases[row]) }
	for i := range run.Cells {
		cell := &run.Cells[i]
		points[i] = axes.Point{ROCm: cell.ROCm, GFX: cell.GFX, Values: cell.Axes}
		if _, ok := columns[cell.GFX]; !ok {
			columns[cell.GFX] = len(g.Targets)
			g.Targets = append(g.Targets, words.Line(cell.GFX))
		}
		if row := rowLabel(cell.ROCm); rowOrder[row] == 0 {
			rowOrder[row] = len(rowOrder) + 1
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
		line := Line{Labels: labels(rowLabel(p.ROCm), compilers[p.ROCm], func(axis string) string { return p.Values[axis] })}
		key, column := strings.Join(line.Labels, "\n"), columns[p.GFX]
		if at, ok := lineOf[key]; !ok || g.Lines[at].Cells[column] != NoCell {
			line.Cells = slices.Repeat([]int{NoCell}, len(g.Targets))
			lineOf[key] = len(g.Lines)
			g.Lines = append(g.Lines, line)
		}
		g.Lines[lineOf[key]].Cells[column] = i
	}
	// The plan ends with what `include` added, which reads better beside the rest of its row.
	slices.SortStableFunc(g.Lines, func(a, b Line) int {
		return cmp.Compare(rowOrder[a.Labels[0]], rowOrder[b.Labels[0]])
	})
	return g
}

// describe gives "clang 17.0" for each row that has told its compiler, and " (7.1.0)" for each whose
// name does not tell its release.
func describe(rows []results.Row) (compilers, releases map[string]string) {
	compilers, releases = map[string]string{}, map[string]string{}
	for _, row := range rows {
		if row.Clang != "" {
			numbers := strings.Split(row.Clang, ".")
			compilers[row.Name] = "clang " + strings.Join(numbers[:min(2, len(numbers))], ".")
		}
		if row.Version != "" && !strings.HasPrefix(row.Version+".", row.Name+".") {
			releases[row.Name] = " (" + row.Version + ")"
		}
	}
	return compilers, releases
}
