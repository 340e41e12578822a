package matrix

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/recipe"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

// codeObjectAxis is the one axis that gfxmatrix itself acts on.
const codeObjectAxis = "code-object"

// build is one run of the project's steps: for one cell, or for several that are fused.
type build struct {
	row   *row
	cells []plan.Cell
	// fallback, if set, is built in place of the planned script.
	fallback *recipe.Fallback
}

// arrange turns a row's cells into builds.
func (r *runState) arrange(row *row, cells []plan.Cell) []build {
	if r.limits.Fuse {
		return r.fuse(row, cells)
	}
	return apart(row, cells)
}

func apart(row *row, cells []plan.Cell) []build {
	builds := make([]build, len(cells))
	for i := range cells {
		builds[i] = build{row: row, cells: cells[i : i+1]}
	}
	return builds
}

// fuse joins cells that differ only in their target and have the same $WAVEFRONT_SIZE. A cell is built
// by itself if its gpu-test will run, if its steps choose by the target, or if the code for another of
// the build's targets could stand in for its own or clash with it.
func (r *runState) fuse(row *row, cells []plan.Cell) []build {
	var builds []build
	open := map[string]int{}
	for _, cell := range cells {
		key := fmt.Sprint(axesKey(cell.Axes), targetOf(cell).WavefrontSize())
		i, found := open[key]
		switch {
		case row.hasGPU(cell), r.choosesByTarget(build{row: row, cells: []plan.Cell{cell}}):
		case !found:
			open[key] = len(builds)
		case !slices.ContainsFunc(builds[i].cells, func(other plan.Cell) bool { return overlap(cell, other) }):
			builds[i].cells = append(builds[i].cells, cell)
			continue
		}
		builds = append(builds, build{row: row, cells: []plan.Cell{cell}})
	}
	return builds
}

// targetName matches the name of a target, or a shell pattern for several.
var targetName = regexp.MustCompile(`\bgfx[0-9*?\[]`)

// choosesByTarget reports whether a build's steps name a target, as in `case $GFX in gfx90a)`. A list of
// targets in $GFX would skip such a branch, and so hide its failures.
func (r *runState) choosesByTarget(b build) bool {
	return targetName.MatchString(r.buildScript(b)) || targetName.MatchString(r.recipe.Test)
}

func overlap(a, b plan.Cell) bool {
	x, y := targetOf(a), targetOf(b)
	return x.Processor == y.Processor || x.MetBy(y) || y.MetBy(x)
}

// axesKey is equal for equal maps: fmt prints them sorted.
func axesKey(axes map[string]string) string { return fmt.Sprintf("%q", axes) }

func targetOf(cell plan.Cell) gfx.Target {
	target, err := gfx.Parse(cell.GFX)
	if err != nil {
		return gfx.Target{Processor: cell.GFX} // Not from a plan; the compiler will refuse it.
	}
	return target
}
