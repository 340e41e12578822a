package results

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/ui/words"
)

const reproScript = "repro.sh"

// Conclude works out the findings, and which known entries are stale, from the cells. Findings that
// make the run red come first, then old failures, the infrastructure's faults and the known ones.
func (r *Run) Conclude() {
	r.Findings = r.findings()

	statuses := make(map[string]Status, len(r.Cells))
	for i := range r.Cells {
		statuses[r.Cells[i].ID] = r.Cells[i].Status
	}
	r.Known = slices.Clone(r.Known)
	for i, entry := range r.Known {
		r.Known[i].Stale = stale(entry, statuses)
	}
}

func stale(entry KnownEntry, statuses map[string]Status) bool {
	passed := false
	for _, id := range entry.Cells {
		switch status := statuses[id]; {
		case status.Passed():
			passed = true
		case status != Unsupported:
			return false
		}
	}
	return passed
}

// fault is equal for two cells that failed in the same way.
type fault struct {
	cause Cause
	mark  string
}

func faultOf(cell *Cell) fault {
	return fault{cell.Cause, cmp.Or(cell.Signature, cell.Evidence)}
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
	fault fault
	rank  rank
	cells []int
}

func (r *Run) groups() []*group {
	type key struct {
		fault fault
		rank  rank
	}
	ranks := map[Status]rank{Fail: rankStillFailing, Crash: rankStillFailing, Error: rankError, Known: rankKnown}

	var groups []*group
	byKey := map[key]*group{}
	for i := range r.Cells {
		cell := &r.Cells[i]
		initial, ok := ranks[cell.Status]
		if !ok {
			continue
		}
		k := key{faultOf(cell), initial}
		if byKey[k] == nil {
			byKey[k] = &group{fault: k.fault, rank: initial}
			groups = append(groups, byKey[k])
		}
		g := byKey[k]
		g.cells = append(g.cells, i)
		if r.turnsRed(cell) {
			g.rank = rankRed
		}
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(a.rank, b.rank) })
	return groups
}

func (r *Run) findings() []Finding {
	groups := r.groups()
	// A pattern is that of the fault, whether or not a known entry tolerates some of its cells.
	hits := map[fault][]int{}
	for _, g := range groups {
		if g.rank != rankError {
			hits[g.fault] = append(hits[g.fault], g.cells...)
		}
	}
	folders := map[string]string{}
	for _, reproducer := range r.Reproducers {
		if slices.Contains(reproducer.Files, reproScript) {
			folders[reproducer.Signature] = reproducer.Folder
		}
	}

	matrix := newSpace(r)
	findings := make([]Finding, len(groups))
	for i, g := range groups {
		first := &r.Cells[g.cells[0]]
		f := Finding{Cause: first.Cause, Signature: first.Signature, Known: g.rank == rankKnown}
		for _, cell := range g.cells {
			f.Cells = append(f.Cells, r.Cells[cell].ID)
		}
		if f.Cause == CompilerCrash {
			f.Reproducer = folders[f.Signature]
		}
		if g.rank == rankError {
			f.Summary = summary(f, 0, "")
		} else {
			all := hits[g.fault]
			f.Summary = summary(f, len(all)-len(g.cells), matrix.pattern(all, f.Cause))
		}
		findings[i] = f
	}
	return findings
}

// summary words a finding. Others counts the cells with the same fault across the line that the
// known entries draw.
func summary(f Finding, others int, pattern string) string {
	text := f.Cause.noun() + " in " + words.Count(len(f.Cells), "cell")
	switch {
	case f.Known && others > 0:
		text = fmt.Sprintf("known %s (and %d not tolerated)", text, others)
	case f.Known:
		text = "known " + text
	case others > 0:
		text = fmt.Sprintf("%s (and %d known)", text, others)
	}
	if pattern != "" {
		text += ": " + pattern
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

var nouns = map[Cause]string{
	CompileError:      "compile error",
	LinkError:         "link error",
	ConfigureError:    "configure error",
	TestFailure:       "test failure",
	RuntimeCrash:      "run-time crash",
	UnsupportedTarget: "target refused by the build",
	WrongTarget:       "wrong target",
	Timeout:           "timeout",
	Unknown:           "failure of unknown cause",
	CompilerCrash:     "compiler crash",
	Network:           "network failure",
	OutOfMemory:       "out of memory",
	DiskFull:          "full disk",
	Toolchain:         "unusable toolchain",
	"":                "failure",
}

func (c Cause) noun() string {
	return cmp.Or(nouns[c], "failure ("+string(c)+")")
}
