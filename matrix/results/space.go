package results

import (
	"regexp"

	"github.com/Masterminds/semver/v3"

	"github.com/gfxmatrix/gfxmatrix/internal/judge/axes"
)

// space is the run's cells as numbered points, so that thousands of findings can each be held
// against all of them.
type space struct {
	// dimensions are the row, the target and then the further axes.
	dimensions []dimension
	points     []point
	// versions has one for each row; nil where it is not known.
	versions []*semver.Version
	// order lists the rows by release.
	order []int
	// partial says that the plan has cells which this run does not hold.
	partial bool
}

const (
	rowDimension = iota
	targetDimension
)

type dimension struct {
	name   string
	values []string
}

type point struct {
	// at holds an index into the values of each dimension.
	at      []int
	outcome outcome
}

// outcome is what a cell can tell about a fault.
type outcome uint8

const (
	undecided outcome = iota
	impossible
	passed
	failed
)

func outcomeOf(s Status) outcome {
	switch {
	case s.Passed():
		return passed
	case s.failed():
		return failed
	case s == Unsupported:
		return impossible
	default:
		return undecided
	}
}

func newSpace(r *Run) *space {
	s := &space{
		points:  make([]point, len(r.Cells)),
		partial: len(r.MissingShards) > 0 || r.Shard != nil && r.Shard.Count > 1,
	}
	places := make([]axes.Point, len(r.Cells))
	for i := range r.Cells {
		cell := &r.Cells[i]
		places[i] = axes.Point{ROCm: cell.ROCm, GFX: cell.GFX, Values: cell.Axes}
		s.points[i].outcome = outcomeOf(cell.Status)
	}
	s.addDimension("rocm", func(i int) string { return places[i].ROCm })
	s.addDimension("gfx", func(i int) string { return places[i].GFX })
	for _, name := range axes.Names(r.Axes, places) {
		s.addDimension(name, func(i int) string { return places[i].Values[name] })
	}

	reported := map[string]string{}
	for _, row := range r.Rows {
		reported[row.Name] = row.Version
	}
	for _, name := range s.dimensions[rowDimension].values {
		version := release(name)
		if version == nil {
			version = release(reported[name])
		}
		s.versions = append(s.versions, version)
	}
	s.order = byRelease(s.versions)
	return s
}

func (s *space) addDimension(name string, valueOf func(cell int) string) {
	d := dimension{name: name}
	numbers := map[string]int{}
	for i := range s.points {
		value := valueOf(i)
		if _, ok := numbers[value]; !ok {
			numbers[value] = len(d.values)
			d.values = append(d.values, value)
		}
		s.points[i].at = append(s.points[i].at, numbers[value])
	}
	s.dimensions = append(s.dimensions, d)
}

var releaseName = regexp.MustCompile(`^\d+\.\d+(\.\d+)?$`)

// release is nil for anything but X.Y and X.Y.Z.
func release(name string) *semver.Version {
	if !releaseName.MatchString(name) {
		return nil
	}
	version, _ := semver.NewVersion(name) // nil for a number that overflows
	return version
}

// box is the smallest product of values that holds a set of cells, with what the others say of it.
type box struct {
	sides []side
	// passesInside and othersInside say that the box also holds passes, and other failures.
	passesInside, othersInside bool
}

// side is a box along one dimension. Its sets are indexed as the dimension's values.
type side struct {
	hit []bool
	// cleared holds the values at which a cell passed that leaves the box along this side alone.
	cleared []bool
	// narrower says that a cell of the box's rows ran with another value, and unseen that one with
	// another value came to no result.
	narrower, unseen bool
}

func (s *space) boxAround(cells []int) box {
	b := box{sides: make([]side, len(s.dimensions))}
	for d, dim := range s.dimensions {
		b.sides[d] = side{hit: make([]bool, len(dim.values)), cleared: make([]bool, len(dim.values))}
		for _, cell := range cells {
			b.sides[d].hit[s.points[cell].at[d]] = true
		}
	}
	failuresInside := 0
	for i := range s.points {
		p := &s.points[i]
		if b.weigh(p) && p.outcome == failed {
			failuresInside++
		}
	}
	b.othersInside = failuresInside > len(cells)
	return b
}

// weigh records what the point says of the box, and reports whether it lies inside.
func (b *box) weigh(p *point) bool {
	inRows := b.sides[rowDimension].hit[p.at[rowDimension]]
	if p.outcome == impossible || !inRows && p.outcome != passed {
		return false
	}
	exits, exit := 0, 0
	for d, value := range p.at {
		side := &b.sides[d]
		if side.hit[value] {
			continue
		}
		exits, exit = exits+1, d
		switch {
		case !inRows && exits > 1:
			return false
		case inRows && p.outcome == undecided:
			side.unseen = true
		case inRows:
			side.narrower = true
		}
	}
	switch {
	case p.outcome == passed && exits == 0:
		b.passesInside = true
	case p.outcome == passed && exits == 1:
		b.sides[exit].cleared[p.at[exit]] = true
	}
	return exits == 0
}

// members lists the indexes that are in the set.
func members(set []bool) []int {
	var indexes []int
	for i, in := range set {
		if in {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (d dimension) names(indexes []int) []string {
	names := make([]string, len(indexes))
	for i, index := range indexes {
		names[i] = d.values[index]
	}
	return names
}
