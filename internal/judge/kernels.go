package judge

import (
	"cmp"
	"maps"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/gfxmatrix/gfxmatrix/internal/judge/pattern"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// maxHarmlessChanges limits each of a cell's lists of kernels that changed without getting worse. A new
// compiler changes nearly every kernel.
const maxHarmlessChanges = 100

// gatedFigures decide whether a kernel got worse or better. More registers or LDS are not a loss until
// they lower the occupancy.
var gatedFigures = []results.Figure{results.FigureScratch, results.FigureSpills, results.FigureOccupancy}

// compareKernels records in a cell how its kernels differ from those of a baseline's cell, which may be
// nil. otherRow says that the baseline's cell belongs to another row.
func compareKernels(now, before *results.Cell, otherRow bool) {
	now.NewSpills, now.WorseKernels, now.KernelComparison = nil, nil, nil
	if before == nil || len(now.Kernels) == 0 || len(before.Kernels) == 0 {
		return
	}
	earlier := map[string]results.KernelCost{}
	for name, cost := range before.KernelCosts() {
		earlier[results.StableName(name)] = cost
	}
	// The first release that recorded inputs kept only some kernels. But it kept all that spill or use
	// scratch, so a kernel that its results lack did neither.
	unlistedAreLean := before.KernelCount > len(before.AllKernels()) && before.Inputs != ""

	c := &results.KernelComparison{Cell: before.ID}
	if otherRow {
		c.OtherRow = before.ROCm
	}
	for name, cost := range now.KernelCosts() {
		old, listed := earlier[results.StableName(name)]
		if cost.Spills > 0 && old.Spills == 0 {
			now.NewSpills = append(now.NewSpills, name)
		}
		if !listed && !unlistedAreLean {
			continue // The kernel is new.
		}
		c.Compared++
		change := results.KernelChange{Name: name, Before: old, After: cost}
		switch {
		case slices.ContainsFunc(gatedFigures, func(f results.Figure) bool { return change.Loss(f) > 0 }):
			now.WorseKernels = append(now.WorseKernels, change)
		case slices.ContainsFunc(gatedFigures, func(f results.Figure) bool { return change.Loss(f) < 0 }):
			c.Better = append(c.Better, change)
		case change.Loss(results.FigureVGPRs) != 0 || change.Loss(results.FigureLDS) != 0:
			c.Neutral = append(c.Neutral, change)
		}
	}

	worstFirst := func(a, b results.KernelChange) int { return cmp.Or(a.Compare(b), cmp.Compare(a.Name, b.Name)) }
	bestFirst := func(a, b results.KernelChange) int { return cmp.Or(b.Compare(a), cmp.Compare(a.Name, b.Name)) }
	slices.Sort(now.NewSpills)
	slices.SortFunc(now.WorseKernels, worstFirst)
	slices.SortFunc(c.Neutral, worstFirst)
	slices.SortFunc(c.Better, bestFirst)
	c.Better, c.BetterCount = slices.Clone(c.Better[:min(len(c.Better), maxHarmlessChanges)]), len(c.Better)
	c.Neutral, c.NeutralCount = slices.Clone(c.Neutral[:min(len(c.Neutral), maxHarmlessChanges)]), len(c.Neutral)
	now.KernelComparison = c
}

// otherRows finds a baseline's cell on another row, for a cell that the baseline lacks.
type otherRows struct {
	// byTarget holds the baseline's cells that have kernels, with the oldest release first.
	byTarget map[string][]*results.Cell
	// before and now hold the release of each row of the baseline and of the run, or nil if it has none.
	before, now map[string]*semver.Version
}

func newOtherRows(r, baseline *results.Run) otherRows {
	o := otherRows{byTarget: map[string][]*results.Cell{}, before: releasesOf(baseline), now: releasesOf(r)}
	for i := range baseline.Cells {
		if cell := &baseline.Cells[i]; len(cell.Kernels) > 0 {
			o.byTarget[cell.GFX] = append(o.byTarget[cell.GFX], cell)
		}
	}
	none := semver.New(0, 0, 0, "", "")
	for _, cells := range o.byTarget {
		slices.SortStableFunc(cells, func(a, b *results.Cell) int {
			return cmp.Or(o.before[a.ROCm], none).Compare(cmp.Or(o.before[b.ROCm], none))
		})
	}
	return o
}

func releasesOf(r *results.Run) map[string]*semver.Version {
	releases := map[string]*semver.Version{}
	for _, row := range r.Rows {
		releases[row.Name] = cmp.Or(pattern.Release(row.Name), pattern.Release(row.Version))
	}
	return releases
}

// nearest returns the baseline's cell with the same target and axes, or nil. It prefers the newest
// release that is not newer than the cell's own, and else takes the oldest of the newer ones.
func (o otherRows) nearest(cell *results.Cell) *results.Cell {
	var found *results.Cell
	own := o.now[cell.ROCm]
	for _, other := range o.byTarget[cell.GFX] {
		release := o.before[other.ROCm]
		newer := own != nil && release != nil && release.GreaterThan(own)
		if maps.Equal(other.Axes, cell.Axes) && (found == nil || !newer) {
			found = other
		}
	}
	return found
}
