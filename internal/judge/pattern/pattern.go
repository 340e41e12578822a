// Package pattern says in words where in the grid a fault occurs, such as "only wave32 targets, new
// in 6.2".
package pattern

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// A sentence names this many values of one axis, and this many groups of rows, before it stops
// being quicker to read than the grid.
const (
	maxNames   = 4
	maxClauses = 3
)

// Describe words the shape that a fault's cells form; it is empty when they form none. Only a pass
// shows that a fault is absent: a cell that failed otherwise may not have got as far. With
// suspectSource, a fault that occurs everywhere is put down to the source.
func (s *Space) Describe(hits []int, suspectSource bool) string {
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
	// The row goes without saying when the fault is on all of them, unless nothing else is said.
	where, rows := s.within(b), history.span
	if history.began != "" || history.allRows && len(hits) > 1 && where != "" {
		rows = ""
	}
	return join(", ", join(" ", where, rows), history.began, history.ended)
}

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

// with is "gfx942 with backend HIP and code-object 5".
func with(parts []string) string {
	if len(parts) == 0 {
		return ""
	}
	return join(" with ", parts[0], words.List(parts[1:], len(parts)))
}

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

// wavefrontSize is the one that all the targets have, or else 0.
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

// severalProcessors keeps one GPU, under whatever features, from standing for all of its kind.
func severalProcessors(targets []string) bool {
	processors := map[string]bool{}
	for _, target := range targets {
		processor, _, _ := strings.Cut(target, ":")
		processors[processor] = true
	}
	return len(processors) > 1
}

// rowByRow words a fault that takes another shape on some rows than on others.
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
