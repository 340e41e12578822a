package app

import (
	"regexp"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// knownFor returns the plan's known entries. A cell that the earlier run's flags brought in is unknown
// to the plan, so each entry that is still there keeps such cells.
func knownFor(p *plan.Plan, earlier *results.Run, planned map[string]int) []plan.Known {
	known := p.KnownWith(versionsOf(earlier))
	for i, entry := range known {
		for _, old := range earlier.Known {
			if entryPlace.ReplaceAllString(old.Entry, "") != entryPlace.ReplaceAllString(entry.Entry, "") {
				continue
			}
			known[i].Cells = union(known[i].Cells, slices.DeleteFunc(slices.Clone(old.Cells), func(id string) bool {
				_, found := planned[id]
				return found
			}))
		}
	}
	return known
}

// entryPlace is the file and line at the end of a known entry's text.
var entryPlace = regexp.MustCompile(` \([^()]*:\d+\)$`)

func union(ids, more []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(ids, more), func(id string) bool {
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
}

func versionsOf(run *results.Run) map[string]string {
	versions := map[string]string{}
	for _, row := range run.Rows {
		versions[row.Name] = row.Version
	}
	return versions
}
