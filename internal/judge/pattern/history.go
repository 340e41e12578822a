package pattern

import (
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// history describes the releases on which a problem occurs.
type history struct {
	// span names the rows that have it: "on 6.0.0" or "up to 6.0.0".
	span string
	// began is "new in 6.2", and ended "gone in 6.0.3" or "not on nightly". Either may be empty.
	began, ended string
	allRows      bool
}

func (s *Space) history(b box) history {
	side := b.sides[rowDimension]
	hit, cleared := s.inOrder(side.hit), s.inOrder(side.cleared)
	h := history{span: "on " + s.rowNames(hit), allRows: len(hit) == len(s.versions) && !s.partial}
	if len(cleared) == 0 {
		return h
	}
	h.ended = "not on " + s.rowNames(cleared)

	first, last := hit[0], hit[len(hit)-1]
	if s.versions[last] == nil {
		return h
	}
	var earlier, later []int
	unbroken := !s.partial
	for _, row := range s.order {
		switch version := s.versions[row]; {
		case version == nil || side.hit[row]:
		case version.LessThan(s.versions[first]):
			earlier = append(earlier, row)
		case version.GreaterThan(s.versions[last]):
			later = append(later, row)
		case side.cleared[row]:
			// A release between two hits passes, so the release is not the reason.
			return h
		default:
			unbroken = false
		}
	}

	if len(hit) > 1 && len(earlier) == 0 && unbroken {
		h.span = "up to " + s.rowName(last)
	}
	// Without a pass on the release just before, the problem may be older than it looks.
	if len(earlier) > 0 && side.cleared[earlier[len(earlier)-1]] && unbroken {
		h.began, h.ended = "new in "+s.rowName(first), ""
	}
	if i := slices.IndexFunc(later, func(row int) bool { return side.cleared[row] }); i >= 0 {
		h.ended = "gone in " + s.rowName(later[i])
	}
	return h
}

// byRelease lists the rows oldest first, and then those without a release.
func byRelease(versions []*semver.Version) []int {
	var rows, unversioned []int
	for row, version := range versions {
		if version == nil {
			unversioned = append(unversioned, row)
		} else {
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b int) int { return versions[a].Compare(versions[b]) })
	return append(rows, unversioned...)
}

func (s *Space) inOrder(set []bool) []int {
	return slices.DeleteFunc(slices.Clone(s.order), func(row int) bool { return !set[row] })
}

func (s *Space) rowName(row int) string {
	return s.dimensions[rowDimension].values[row]
}

func (s *Space) rowNames(rows []int) string {
	return words.List(s.dimensions[rowDimension].names(rows), maxNames)
}
