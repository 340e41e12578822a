// Package pattern describes where in the grid a failure or a warning occurs, such as "only wave32
// targets, new in 6.2". The cells that have it are called its hits.
package pattern

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// A sentence names at most this many values of one axis, and this many groups of rows. A longer one
// is no quicker to read than the grid.
const (
	maxNames   = 4
	maxClauses = 3
)

// Describe returns the shape that the hits form, or nothing if they form none. Only a pass shows that
// a problem is absent, since a cell with another failure may have stopped too early to have it. With
// suspectSource, a problem that occurs everywhere is blamed on the source. Calls must not overlap.
func (s *Space) Describe(hits []int, suspectSource bool) string {
	// Thousands of errors often hit the same cells, and each description looks at every cell.
	key := strconv.AppendBool(nil, suspectSource)
	for _, cell := range hits {
		key = binary.AppendUvarint(key, uint64(cell))
	}
	text, known := s.described[string(key)]
	if !known {
		defer s.markFailed(hits)()
		text = s.describe(hits, suspectSource)
		s.described[string(key)] = text
	}
	return text
}

// markFailed counts the hits as failed until undo is called. The hits of a warning may have passed.
func (s *Space) markFailed(hits []int) (undo func()) {
	outcomes := make([]Outcome, len(hits))
	for i, cell := range hits {
		outcomes[i], s.points[cell].outcome = s.points[cell].outcome, Failed
	}
	return func() {
		for i, cell := range hits {
			s.points[cell].outcome = outcomes[i]
		}
	}
}

func (s *Space) describe(hits []int, suspectSource bool) string {
	b := s.boxAround(hits)
	if text := s.everywhere(hits, b); text != "" {
		if suspectSource {
			text += ": probably the source"
		}
		return text
	}

	history := s.history(b)
	if b.passesInside {
		return join(", ", s.rowByRow(hits), history.began, history.ended)
	}
	// Leave the rows out if all of them are hit, unless that would leave nothing to say.
	where, rows := s.within(b), history.span
	if history.began != "" || history.allRows && len(hits) > 1 && where != "" {
		rows = ""
	}
	return join(", ", join(" ", where, rows), history.began, history.ended)
}

// everywhere describes hits that are all the cells with a result. It returns nothing for any others.
func (s *Space) everywhere(hits []int, b box) string {
	rows := members(b.sides[rowDimension].hit)
	soleRow := len(s.versions) == 1 && !s.partial
	if len(hits) < 2 || len(rows) < 2 && !soleRow {
		return ""
	}
	ran, open := 0, s.partial
	for i := range s.points {
		switch s.points[i].outcome {
		case Passed:
			return ""
		case Failed:
			ran++
		case Undecided:
			open = true
		}
	}
	switch {
	case ran > len(hits):
		return ""
	case open:
		return "everywhere it ran"
	default:
		return "everywhere"
	}
}

// within says which cells of the box's rows are hit, such as "only gfx1100 with backend HIP".
func (s *Space) within(b box) string {
	var parts []string
	only := true
	for d := targetDimension; d < len(s.dimensions); d++ {
		if side := b.sides[d]; side.narrower {
			parts = append(parts, s.values(d, side))
			only = only && slices.Contains(side.cleared, true)
		}
	}

	targets := b.sides[targetDimension]
	switch hit := members(targets.hit); {
	case len(parts) > 0 && only:
		return "only " + with(parts)
	case targets.narrower:
		return with(parts)
	case len(hit) == 1:
		return with(append(s.dimensions[targetDimension].names(hit), parts...))
	case b.othersInside || len(parts) > 0:
		return with(parts)
	case targets.unseen || s.partial:
		return "every target that ran"
	default:
		return "every target"
	}
}

// with joins a target and axis values, as in "gfx942 with backend HIP and code-object 5".
func with(parts []string) string {
	if len(parts) == 0 {
		return ""
	}
	return join(" with ", parts[0], words.List(parts[1:], len(parts)))
}

// values names the values of a dimension that are hit. It says "wave32 targets" where the wavefront size
// separates the hits from the passes.
func (s *Space) values(d int, side side) string {
	dim := s.dimensions[d]
	names := dim.names(members(side.hit))
	if d != targetDimension {
		for i, name := range names {
			names[i] = cmp.Or(name, "unset")
		}
		return dim.name + " " + words.List(names, maxNames)
	}
	size := wavefrontSize(names)
	other := wavefrontSize(dim.names(members(side.cleared)))
	if size != 0 && other != 0 && size != other && severalProcessors(names) {
		return fmt.Sprintf("wave%d targets", size)
	}
	return words.List(names, maxNames)
}

// wavefrontSize returns the size that all the targets share, or 0 if they differ.
func wavefrontSize(targets []string) int {
	size := 0
	for _, name := range targets {
		target, err := gfx.Parse(name)
		if err != nil || size != 0 && target.WavefrontSize() != size {
			return 0
		}
		size = target.WavefrontSize()
	}
	return size
}

// severalProcessors reports whether the targets differ in more than their features. One GPU alone is no
// evidence about its wavefront size.
func severalProcessors(targets []string) bool {
	processors := map[string]bool{}
	for _, target := range targets {
		processor, _, _ := strings.Cut(target, ":")
		processors[processor] = true
	}
	return len(processors) > 1
}

// rowByRow describes hits that have different shapes on different rows.
func (s *Space) rowByRow(hits []int) string {
	byRow := make([][]int, len(s.versions))
	hit := make([]bool, len(s.versions))
	for _, cell := range hits {
		row := s.points[cell].at[rowDimension]
		byRow[row], hit[row] = append(byRow[row], cell), true
	}
	rows := s.inOrder(hit)
	if len(rows) > maxClauses*maxNames {
		return ""
	}

	var shapes []string
	rowsOf := map[string][]int{}
	for _, row := range rows {
		b := s.boxAround(byRow[row])
		shape := s.within(b)
		if b.passesInside || shape == "" {
			shape = "some cells"
		}
		if rowsOf[shape] == nil {
			shapes = append(shapes, shape)
		}
		rowsOf[shape] = append(rowsOf[shape], row)
	}
	if len(shapes) > maxClauses {
		return "some cells on " + s.rowNames(rows)
	}
	for i, shape := range shapes {
		shapes[i] += " on " + s.rowNames(rowsOf[shape])
	}
	return strings.Join(shapes, "; ")
}

func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
