package bisect

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// searchCommits takes a straight history as a letter of outcomes for each commit. A commit's hash is its
// position.
func searchCommits(t *testing.T, letters string) CommitResult {
	t.Helper()
	commit := func(i int) Commit { return Commit{Hash: strconv.Itoa(i), Subject: "change " + strconv.Itoa(i)} }
	position := func(c Commit) int {
		i, _ := strconv.Atoi(c.Hash)
		return i
	}
	history := func(bad Commit, good []Commit) (commits []Commit, _ error) {
		low, high := position(good[len(good)-1]), position(bad)
		for i := high; i > low; i-- {
			commits = append(commits, commit(i))
		}
		evenness := func(c Commit) int { return min(position(c)-low, high-position(c)) }
		slices.SortStableFunc(commits, func(a, b Commit) int { return cmp.Compare(evenness(b), evenness(a)) })
		return commits, nil
	}
	result, err := SearchCommits(commit(0), commit(len(letters)-1), history, func(c Commit) (results.Cell, error) {
		return outcomes[rune(letters[position(c)])], nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestSearchCommits(t *testing.T) {
	for letters, want := range map[string]string{
		"pA":        "begins with commit 1: change 1",
		"ppBBBpkAA": "begins with commit 6",
		"ppAeBBCCA": "begins with commit 2",
		"ppBeAA":    "is first seen at commit 4",
		"BBBCCC":    "begins with commit 3",
		"BppAA":     "begins with commit 3",
		"BBAA":      "no commit was seen without the failure",
		"ApA":       "the good commit fails in the same way",
		"pAp":       "passes at the bad commit",
		"pAe":       "could not be built at the bad commit",
	} {
		if got := strings.Join(searchCommits(t, letters).Describe(), "\n"); !strings.Contains(got, want) {
			t.Errorf("%s: want %q in:\n%s", letters, want, got)
		}
	}
	if got := searchCommits(t, "ppBeAA").SteppedOver; len(got) != 2 {
		t.Errorf("stepped over %+v", got)
	}
}

func TestSearchCommitsGetsPastALongBrokenStretch(t *testing.T) {
	letters := strings.Repeat("p", 100) + strings.Repeat("B", 100) + strings.Repeat("p", 30) + strings.Repeat("A", 26)
	if result := searchCommits(t, letters); result.Commit != "230" || len(result.Tried) > 3*bits.Len(uint(len(letters))) {
		t.Errorf("found %s in %d builds", result.Commit, len(result.Tried))
	}
}

func TestBetween(t *testing.T) {
	configured := []plan.Row{
		{Name: "6.0.2", Version: "6.0.2", Release: true}, {Name: "patched", Version: "6.0.2"}, {Name: "host", Installed: true},
		{Name: "march"}, {Name: "april"}, {Name: "may"},
	}
	for ends, want := range map[string]string{
		"6.0.1 6.0.3":   "6.0.1 6.0.2 patched 6.0.3",
		"6.0.2 patched": "6.0.2 patched",
		"patched 6.1":   "patched 6.0.3 6.1",
		"march may":     "march april may",
		"may march":     "may april march",
		"99.0 april":    "99.0 march april",
		"march 6.1":     "declares no version",
		"6.1 6.0":       "must be an earlier release",
		"may may":       "must be an earlier release",
		"6.1 june":      `--to "june" is not a release such as 6.0.2, or a row of the configuration: patched, host, march`,
	} {
		from, to, _ := strings.Cut(ends, " ")
		names, err := Between(from, to, configured)
		if got := strings.Join(names, " "); got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %q and %v, want %q", ends, got, err, want)
		}
	}
}
