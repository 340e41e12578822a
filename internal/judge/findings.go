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

// Conclude works out what the cells say together: the findings, the warnings, and which known entries
// are stale. Findings that make the run red come first, then those that the baseline had too, the
// infrastructure's, and the known ones.
func Conclude(r *results.Run) {
	crossCheck(r)
	r.Findings, r.Warnings = findingsOf(r), warningsOf(r)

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

// stale reports whether an entry excuses nothing any more: each of its cells passes or is unsupported.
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
	// example is the failure that the finding shows. It is one that makes the run red, if any does.
	example results.Failure
	// identity stands for all the signatures that the cells have.
	identity   identity
	signatures []string
	rank       rank
	cells      []int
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

// groupsOf groups equal failures across cells. The cells in which a known entry excuses the failure form
// a second group.
func groupsOf(r *results.Run) []*group {
	type key struct {
		identity identity
		known    bool
	}
	var groups []*group
	byKey, same := map[key]*group{}, sameFailures(r)
	for i := range r.Cells {
		cell := &r.Cells[i]
		for n, f := range cell.Failures {
			rank := rankOf(r, f)
			if cell.Status == results.Error && n == 0 {
				rank = rankError
			}
			// Older results give only a signature for further failures, which is too little for a finding.
			// And a failure of the infrastructure may have caused the cell's other failures.
			if n > 0 && f.Cause == "" || cell.Status == results.Error && rank != rankError {
				continue
			}
			k := key{resolve(same, identityOf(f)), rank == rankKnown}
			g := byKey[k]
			if g == nil {
				g = &group{example: f, identity: k.identity, rank: rank}
				byKey[k], groups = g, append(groups, g)
			}
			if rank < g.rank || rank == g.rank && identityOf(f) == g.identity && identityOf(g.example) != g.identity {
				g.example, g.rank = f, rank
			}
			if !slices.Contains(g.signatures, f.Signature) {
				g.signatures = append(g.signatures, f.Signature)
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
	// The pattern covers all cells with the failure, whether or not a known entry excuses it there.
	hits := map[identity][]int{}
	for _, g := range groups {
		if g.rank != rankError {
			hits[g.identity] = append(hits[g.identity], g.cells...)
		}
	}
	reproducers := map[string]results.Reproducer{}
	for _, reproducer := range r.Reproducers {
		reproducers[reproducer.Signature] = reproducer
	}

	space := spaceOf(r, outcomeOf)
	findings := make([]results.Finding, len(groups))
	for i, g := range groups {
		f := results.Finding{Cause: g.example.Cause, Signature: g.example.Signature, Location: g.example.Location, Known: g.rank == rankKnown}
		for _, cell := range g.cells {
			f.Cells = append(f.Cells, r.Cells[cell].ID)
		}
		if len(g.signatures) > 1 {
			f.OtherSignatures = slices.DeleteFunc(g.signatures, func(signature string) bool { return signature == f.Signature })
		}
		if f.Cause == results.CompilerCrash {
			addInvestigation(&f, reproducers[f.Signature])
		}
		if g.rank == rankError {
			f.Summary = summary(f, 0, "")
		} else {
			all := slices.Compact(slices.Sorted(slices.Values(hits[g.identity])))
			f.Summary = summary(f, len(all)-len(g.cells), space.Describe(all, g.example.Blamed() == results.BlameProject))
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

func spaceOf(r *results.Run, outcome func(*results.Cell) pattern.Outcome) *pattern.Space {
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
		g.Outcomes = append(g.Outcomes, outcome(cell))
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

// summary describes a finding in one sentence. others counts the cells of the same failure's other
// group: the known ones for a red finding, and the red ones for a known finding.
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

// identity is equal for the failures of one finding. Its text is the signature, or the evidence if there
// is no signature.
type identity struct {
	cause results.Cause
	text  string
}

func identityOf(f results.Failure) identity {
	return identity{f.Cause, cmp.Or(f.Signature, f.Evidence)}
}
