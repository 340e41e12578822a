package pattern

import (
	"regexp"

	"github.com/Masterminds/semver/v3"

	"github.com/gfxmatrix/gfxmatrix/internal/results/axes"
)

// Space holds a run's cells as numbered points, so that thousands of findings can each be compared
// with all of them.
type Space struct {
	// dimensions are the row, the target and then the custom axes.
	dimensions []dimension
	points     []point
	// versions holds each row's release, or nil if it is not known.
	versions []*semver.Version
	// order lists the rows by release.
	order []int
	// partial says that the plan has cells which this run does not hold.
	partial bool
	// described caches what Describe returned.
	described map[string]string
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
	outcome Outcome
}

// Outcome is what became of a cell.
type Outcome uint8

// The outcomes. A cell is Undecided if it was skipped or the infrastructure failed, and Impossible if
// its row's compiler lacks its target.
const (
	Undecided Outcome = iota
	Impossible
	Passed
	Failed
)

// Grid is what a Space is made from.
type Grid struct {
	// Places and Outcomes have an element for each cell.
	Places   []axes.Point
	Outcomes []Outcome
	// Axes are the custom axes that the configuration declares.
	Axes []string
	// Versions holds the release that each row reported, by the row's name.
	Versions map[string]string
	// Partial says that the plan has more cells than these.
	Partial bool
}

// NewSpace numbers the cells of a grid in their order.
func NewSpace(g Grid) *Space {
	s := &Space{points: make([]point, len(g.Places)), partial: g.Partial, described: map[string]string{}}
	for i, outcome := range g.Outcomes {
		s.points[i].outcome = outcome
	}
	places := g.Places
	s.addDimension("rocm", func(i int) string { return places[i].ROCm })
	s.addDimension("gfx", func(i int) string { return places[i].GFX })
	for _, name := range axes.Names(g.Axes, places) {
		s.addDimension(name, func(i int) string { return places[i].Values[name] })
	}

	for _, name := range s.dimensions[rowDimension].values {
		version := Release(name)
		if version == nil {
			version = Release(g.Versions[name])
		}
		s.versions = append(s.versions, version)
	}
	s.order = byRelease(s.versions)
	return s
}

func (s *Space) addDimension(name string, valueOf func(cell int) string) {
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

// Release reads X.Y or X.Y.Z, and returns nil for anything else.
func Release(name string) *semver.Version {
	if !releaseName.MatchString(name) {
		return nil
	}
	version, _ := semver.NewVersion(name) // nil for a number that overflows
	return version
}

// box is the smallest part of the grid that holds a set of cells: every combination of their rows,
// targets and axis values. It also records what the other cells show about that part.
type box struct {
	sides []side
	// passesInside and othersInside say that the box also holds passes, and other failures.
	passesInside, othersInside bool
}

// side is a box along one dimension. Its sets are indexed as the dimension's values.
type side struct {
	hit []bool
	// cleared holds the values with a passing cell that is outside the box in this dimension only. Such a
	// pass shows that the value makes the difference.
	cleared []bool
	// Both are about the cells of the box's rows whose value is not hit. narrower says that one of them has
	// a result, and unseen that one has none.
	narrower, unseen bool
}

func (s *Space) boxAround(cells []int) box {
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
		if b.observe(p) && p.outcome == Failed {
			failuresInside++
		}
	}
	b.othersInside = failuresInside > len(cells)
	return b
}

// observe records what the point shows about the box, and reports whether it lies inside.
func (b *box) observe(p *point) bool {
	inRows := b.sides[rowDimension].hit[p.at[rowDimension]]
	if p.outcome == Impossible || !inRows && p.outcome != Passed {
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
		case inRows && p.outcome == Undecided:
			side.unseen = true
		case inRows:
			side.narrower = true
		}
	}
	switch {
	case p.outcome == Passed && exits == 0:
		b.passesInside = true
	case p.outcome == Passed && exits == 1:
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
