package judge

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/judge/pattern"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/results/axes"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// Conclude works out the findings, and which known entries are stale, from the cells. Findings that
// make the run red come first, then old failures, the infrastructure's faults and the known ones.
func Conclude(r *results.Run) {
	r.Findings = findingsOf(r)

	statuses := make(map[string]results.Status, len(r.Cells))
	for i := range r.Cells {
		if !r.Cells[i].Outdated {
			statuses[r.Cells[i].ID] = r.Cells[i].Status
		}
	}
	r.Known = slices.Clone(r.Known)
	for i, entry := range r.Known {
		r.Known[i].Stale = stale(entry, statuses)
	}
}

func stale(entry results.KnownEntry, statuses map[string]results.Status) bool {
	passed := false
	for _, id := range entry.Cells {
		switch status := statuses[id]; {
		case status.Passed():
			passed = true
		case status != results.Unsupported:
			return false
		}
	}
	return passed
}

// rank orders the findings.
type rank int

const (
	rankRed rank = iota
	rankStillFailing
	rankError
	rankKnown
)

// group is the cells of one finding, as indexes into the run's.
type group struct {
	// example is a failure that stands for all: one that makes the run red, if there is any.
	example results.Failure
	rank    rank
	cells   []int
}

func rankOf(r *results.Run, f results.Failure) rank {
	switch {
	case f.Cause.Status() == results.Error:
		return rankError
	case !f.Excused() || !f.Known && !r.Compared:
		return rankRed
	case f.Known:
		return rankKnown
	default:
		return rankStillFailing
	}
}

// groups has a group for each fault, and a second one where known entries tolerate it in some cells.
func groupsOf(r *results.Run) []*group {
	type key struct {
		fault fault
		known bool
	}
	var groups []*group
	byKey := map[key]*group{}
	for i := range r.Cells {
		cell := &r.Cells[i]
		for n, f := range cell.AllFailures() {
			rank := rankOf(r, f)
			if cell.Status == results.Error && n == 0 {
				rank = rankError
			}
			// A bare signature is too little for a finding. And once the infrastructure has failed, the
			// other failures may be its doing.
			if n > 0 && f.Cause == "" || cell.Status == results.Error && rank != rankError {
				continue
			}
			k := key{faultOf(f), rank == rankKnown}
			g := byKey[k]
			if g == nil {
				g = &group{example: f, rank: rank}
				byKey[k], groups = g, append(groups, g)
			}
			if rank < g.rank {
				g.example, g.rank = f, rank
			}
			if len(g.cells) == 0 || g.cells[len(g.cells)-1] != i {
				g.cells = append(g.cells, i)
			}
		}
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(a.rank, b.rank) })
	return groups
}

func findingsOf(r *results.Run) []results.Finding {
	groups := groupsOf(r)
	// A pattern is that of the fault, whether or not a known entry tolerates some of its cells.
	hits := map[fault][]int{}
	for _, g := range groups {
		if g.rank != rankError {
			hits[faultOf(g.example)] = append(hits[faultOf(g.example)], g.cells...)
		}
	}
	reproducers := map[string]results.Reproducer{}
	for _, reproducer := range r.Reproducers {
		reproducers[reproducer.Signature] = reproducer
	}

	space := spaceOf(r)
	findings := make([]results.Finding, len(groups))
	for i, g := range groups {
		f := results.Finding{Cause: g.example.Cause, Signature: g.example.Signature, Location: g.example.Location, Known: g.rank == rankKnown}
		for _, cell := range g.cells {
			f.Cells = append(f.Cells, r.Cells[cell].ID)
		}
		if f.Cause == results.CompilerCrash {
			addInvestigation(&f, reproducers[f.Signature])
		}
		if g.rank == rankError {
			f.Summary = summary(f, 0, "")
		} else {
			all := slices.Compact(slices.Sorted(slices.Values(hits[faultOf(g.example)])))
			f.Summary = summary(f, len(all)-len(g.cells), space.Describe(all, f.Cause != results.CompilerCrash && f.Cause != results.Timeout))
		}
		findings[i] = f
	}
	return findings
}

// addInvestigation adds what was found out about a compiler crash.
func addInvestigation(f *results.Finding, r results.Reproducer) {
	if slices.Contains(r.Files, results.ReproScript) {
		f.Reproducer = r.Folder
	}
	if r.Reduced != "" {
		f.Reduced = path.Join(r.Folder, r.Reduced)
	}
	if r.WorkaroundsTried > 0 || len(r.Workarounds) > 0 {
		f.Workarounds = append([]results.Workaround{}, r.Workarounds...) // Not nil, which means that none was tried.
	}
	switch {
	case r.Location == nil:
	case r.Location.File == "" && f.Location != nil:
		at := *f.Location
		at.Function = r.Location.Function
		f.Location = &at
	default:
		f.Location = r.Location
	}
}

func spaceOf(r *results.Run) *pattern.Space {
	g := pattern.Grid{
		Axes: r.Axes, Versions: map[string]string{},
		Partial: len(r.MissingShards) > 0 || r.Shard != nil && r.Shard.Count > 1,
	}
	for _, row := range r.Rows {
		g.Versions[row.Name] = row.Version
	}
	for i := range r.Cells {
		cell := &r.Cells[i]
		g.Places = append(g.Places, axes.Point{ROCm: cell.ROCm, GFX: cell.GFX, Values: cell.Axes})
		g.Outcomes = append(g.Outcomes, outcomeOf(cell))
	}
	return pattern.NewSpace(g)
}

func outcomeOf(c *results.Cell) pattern.Outcome {
	switch {
	case c.Status.Passed() && !c.Outdated:
		return pattern.Passed
	case c.Status.Failed():
		return pattern.Failed
	case c.Status == results.Unsupported:
		return pattern.Impossible
	default:
		return pattern.Undecided
	}
}

// summary words a finding. If the finding is known, others counts the cells in which the same fault
// is not tolerated; if it is not known, those in which it is.
func summary(f results.Finding, others int, shape string) string {
	text := noun(f.Cause) + " in " + words.Count(len(f.Cells), "cell")
	switch {
	case f.Known && others > 0:
		text = fmt.Sprintf("known %s (and %d not tolerated)", text, others)
	case f.Known:
		text = "known " + text
	case others > 0:
		text = fmt.Sprintf("%s (and %d known)", text, others)
	}
	if shape != "" {
		text += ": " + shape
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

var nouns = map[results.Cause]string{
	results.CompileError:      "compile error",
	results.LinkError:         "link error",
	results.ConfigureError:    "configure error",
	results.TestFailure:       "test failure",
	results.RuntimeCrash:      "run-time crash",
	results.UnsupportedTarget: "target refused by the build",
	results.WrongTarget:       "wrong target",
	results.LaunchError:       "launch error",
	results.OverBudget:        "kernel over budget",
	results.Timeout:           "timeout",
	results.Unknown:           "failure of unknown cause",
	results.CompilerCrash:     "compiler crash",
	results.Network:           "network failure",
	results.OutOfMemory:       "out of memory",
	results.DiskFull:          "full disk",
	results.Toolchain:         "unusable toolchain",
	"":                        "failure",
}

func noun(c results.Cause) string {
	return cmp.Or(nouns[c], "failure ("+string(c)+")")
}

// fault is equal for two failures that are the same. Its mark is the signature or, without one, the
// evidence.
type fault struct {
	cause results.Cause
	mark  string
}

func faultOf(f results.Failure) fault { return fault{f.Cause, cmp.Or(f.Signature, f.Evidence)} }
