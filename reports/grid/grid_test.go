package grid_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports/grid"
	"github.com/gfxmatrix/gfxmatrix/reports/grid/gridtest"
)

func TestIncludedCellsJoinTheirRow(t *testing.T) {
	run := gridtest.Run("gfx90a gfx1100\n6.0,v=4 pass pass\n6.2,v=4 pass .\n6.0,v=5 . pass")
	run.Rows[0].Clang = "17.0.6"
	want := grid.Grid{
		Titles: []string{"ROCm", "compiler", "v"}, Targets: []string{"gfx90a", "gfx1100"},
		Lines: []grid.Line{
			{Labels: []string{"6.0", "clang 17.0", "4"}, Cells: []int{0, 1}},
			{Labels: []string{"6.0", "clang 17.0", "5"}, Cells: []int{grid.NoCell, 3}},
			{Labels: []string{"6.2", "", "4"}, Cells: []int{2, grid.NoCell}},
		},
	}
	if diff := cmp.Diff(want, grid.New(run), cmpopts.IgnoreUnexported(grid.Grid{}, grid.Line{})); diff != "" {
		t.Error(diff)
	}
}

func TestNamedRowShowsItsRelease(t *testing.T) {
	g := grid.New(gridtest.Run("gfx90a\n6.2@6.2.0 pass\nnightly@7.1.0 pass\nhost pass"))
	for i, want := range []string{"6.2", "nightly (7.1.0)", "host"} {
		if got := g.Lines[i].Labels[0]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMarkOf(t *testing.T) {
	for want, cell := range map[string]results.Cell{
		"✔ pass":       {Status: results.Pass, Cached: true, GPUTest: results.GPUTestPassed},
		"✔ pass?":      {Status: results.Pass, Unverified: "SPIR-V"},
		"↻ flaky*":     {Status: results.Flaky, GPUTest: results.GPUTestNotRun},
		"✔ pass fixed": {Status: results.Pass, Change: results.Fixed},
		"✖ fail new":   {Status: results.Fail, Change: results.NewFailure, GPUTest: results.GPUTestNotRun},
		"✖ crash":      {Status: results.Crash, Change: results.StillFailing},
		"? paused":     {Status: "paused"},
	} {
		if got := grid.MarkOf(&cell).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnyGridFitsAndShowsEachCellOnce(t *testing.T) {
	name := rapid.StringOfN(rapid.RuneFrom([]rune("ab6.-長")), 1, 40, -1)
	rapid.Check(t, func(t *rapid.T) {
		pick := func(label string, most int) *rapid.Generator[string] {
			return rapid.SampledFrom(rapid.SliceOfN(name, 1, most).Draw(t, label))
		}
		rows, targets, values := pick("rows", 8), pick("targets", 14), pick("values", 3)
		run := &results.Run{Axes: rapid.SliceOfNDistinct(name, 0, 6, rapid.ID).Draw(t, "axes")}
		for range rapid.IntRange(1, 60).Draw(t, "cells") {
			cell := results.Cell{ROCm: rows.Draw(t, "row"), GFX: targets.Draw(t, "target"), Axes: map[string]string{}}
			for _, axis := range run.Axes {
				cell.Axes[axis] = values.Draw(t, "value")
			}
			run.Cells = append(run.Cells, cell)
		}
		mark := func(cell int) grid.Mark { return grid.Mark{Text: fmt.Sprintf("<cell %d>", cell)} }
		width := rapid.IntRange(29, 160).Draw(t, "width")
		lines := grid.New(run).Draw(grid.Style{Width: width, Mark: mark})

		text := strings.Join(lines, "\n")
		for _, line := range lines {
			if ansi.StringWidth(line) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
		}
		for i := range run.Cells {
			if n := strings.Count(text, mark(i).Text); n != 1 {
				t.Fatalf("cell %d is shown %d times:\n%s", i, n, text)
			}
		}
	})
}
