package judge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports/grid/gridtest"
)

// targets heads a sketch with two wave64 and two wave32 targets.
const targets = "gfx90a gfx942 gfx1030 gfx1100\n"

func sketch(lines string) *results.Run {
	return gridtest.Run(targets + strings.ReplaceAll(lines, ";", "\n"))
}

func summaries(run *results.Run) []string {
	var texts []string
	for _, f := range run.Findings {
		texts = append(texts, f.Summary)
	}
	return texts
}

func TestPatterns(t *testing.T) {
	const (
		pass  = " pass pass pass pass;"
		fail  = " fail fail fail fail;"
		other = " fail:b fail:b fail:b fail:b;"
		down  = " error error error error;"
	)
	for _, c := range []struct{ name, grid, want string }{
		{"gone", "6.0.0" + fail + "6.0.3" + pass + "6.2" + pass, "every target on 6.0.0, gone in 6.0.3"},
		{"new", "6.0.0" + pass + "6.0.3" + pass + "6.2" + fail, "every target, new in 6.2"},
		{"came and went", "6.0.0" + pass + "6.0.3" + fail + "6.2" + pass, "every target, new in 6.0.3, gone in 6.2"},
		{"up to", "5.7 fail unsupported fail fail;6.0.0" + fail + "6.0.3" + pass, "every target up to 6.0.0, gone in 6.0.3"},
		{"comes back", "6.0.0" + fail + "6.0.3" + pass + "6.2" + fail, "every target on 6.0.0 and 6.2, not on 6.0.3"},
		{"releases out of order", "6.10" + fail + "6.2" + pass, "every target, new in 6.10"},
		{"a row that tells its release", "nightly@7.1.0" + fail + "6.2" + pass, "every target, new in nightly"},
		{"a row that does not", "nightly" + fail + "6.2" + pass, "every target on nightly, not on 6.2"},
		{"two builds of one release", "6.2" + fail + "patched@6.2.0" + pass, "every target on 6.2, not on patched"},
		{"wave32", "6.0.0 pass pass fail fail;6.2 pass pass fail fail", "only wave32 targets"},
		{"wave64", "6.0.0 fail fail pass pass;6.2 fail fail pass pass", "only wave64 targets"},
		{"one target", "6.0.0 pass pass fail pass;6.2 pass pass fail pass", "only gfx1030"},
		{"one cell", "6.0.0 pass pass pass fail;6.2" + pass, "only gfx1100 on 6.0.0, gone in 6.2"},
		{"targets of both kinds", "6.2 fail pass fail pass", "only gfx90a and gfx1030"},
		{"everywhere", "6.0.0" + fail + "6.2" + fail, "everywhere: probably the source"},
		{"an axis", "6.2,backend=HIP" + pass + "6.2,backend=OpenCL" + fail, "only backend OpenCL"},
		{"a target and an axis", "6.2,v=4" + pass + "6.2,v=5 pass fail pass pass", "only gfx942 with v 5 on 6.2"},
		{"two axes", "6.2,v=4,b=x" + pass + "6.2,v=5,b=y" + pass + "6.2,v=5,b=x pass fail pass pass", "only gfx942 with v 5 and b x on 6.2"},
		{"row by row", "6.0.0" + fail + "6.2 pass pass fail pass", "every target on 6.0.0; only gfx1030 on 6.2"},

		{"an outage does not show it gone", "6.0.0" + fail + "6.0.3" + down, "every target on 6.0.0"},
		{"nor does a skipped row", "6.0.0" + fail + "6.0.3 skipped skipped skipped skipped;6.2" + pass, "every target on 6.0.0, gone in 6.2"},
		{"nor does another failure", "6.0.0" + fail + "6.2" + other, "every target on 6.0.0"},
		{"nor a pass of other targets", "6.0.0 pass pass fail pass;6.2 pass pass error pass", "only gfx1030 on 6.0.0"},
		{"it may be older than it looks", "6.0.0" + pass + "6.0.3" + down + "6.2" + fail, "every target on 6.2, not on 6.0.0"},
		{"unsupported does not make it new", "5.7 pass unsupported pass pass;6.2 pass fail pass pass", "only gfx942 on 6.2"},
		{"a gap breaks a range", "5.7" + fail + "6.0.0" + down + "6.0.3" + fail + "6.2" + pass, "every target on 5.7 and 6.0.3, gone in 6.2"},
		{"no wave64 target ran", "6.0.0 error skipped fail fail;6.2 unsupported error fail fail", "everywhere it ran: probably the source"},
		{"wave64 targets failed otherwise", "6.2 fail:b fail:b fail fail", "gfx1030 and gfx1100"},
		{"one GPU is no kind", "6.2 pass pass fail error", "only gfx1030 on 6.2"},
		{"not every target ran", "6.0.0 fail fail fail error;6.2" + pass, "every target that ran on 6.0.0, gone in 6.2"},
		{"a lone result", "6.0.0 fail error error error;6.2" + down, "gfx90a on 6.0.0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			run := sketch(strings.TrimSuffix(c.grid, ";"))
			at := slices.IndexFunc(run.Findings, func(f results.Finding) bool { return f.Signature == "compile-error" })
			if _, got, _ := strings.Cut(run.Findings[at].Summary, ": "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestCrashEverywhereIsNotBlamedOnTheSource(t *testing.T) {
	got := summaries(sketch("6.0.0 crash crash crash crash;6.2 crash crash crash crash"))
	if diff := cmp.Diff([]string{"Compiler crash in 8 cells: everywhere"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestShardSpeaksOnlyOfItsOwnCells(t *testing.T) {
	run := sketch("6.2 fail fail . .")
	run.Shard = &results.Shard{Index: 1, Count: 2}
	judge.Conclude(run)
	if diff := cmp.Diff([]string{"Compile error in 2 cells: every target that ran on 6.2"}, summaries(run)); diff != "" {
		t.Error(diff)
	}
}

func TestFindingsGroupByFaultWithTheRedOnesFirst(t *testing.T) {
	run := sketch("6.0.0 known error crash crash:b;6.2 known error crash flaky")
	run.Reproducers = []results.Reproducer{
		{Signature: "compiler-crash", Folder: "crashes/a", Files: []string{"repro.sh"}},
		{Signature: "compiler-crash b", Folder: "crashes/no-script"},
	}
	judge.Conclude(run)
	var got []string
	for _, f := range run.Findings {
		got = append(got, fmt.Sprintf("%s %v known=%t %s", f.Signature, f.Cells, f.Known, f.Reproducer))
	}
	want := []string{
		"compiler-crash [6.0.0_gfx1030 6.2_gfx1030] known=false crashes/a",
		"compiler-crash b [6.0.0_gfx1100] known=false ",
		"network [6.0.0_gfx942 6.2_gfx942] known=false ",
		"compiler-crash [6.0.0_gfx90a 6.2_gfx90a] known=true crashes/a",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestEveryCauseHasItsOwnWords(t *testing.T) {
	for _, cause := range results.Causes() {
		run := results.Run{Cells: []results.Cell{{ID: "a"}}}
		run.Cells[0].SetFailures([]results.Failure{{Cause: cause}})
		if judge.Conclude(&run); strings.Contains(run.Findings[0].Summary, "(") {
			t.Errorf("%s is worded %q", cause, run.Findings[0].Summary)
		}
	}
}

// TestClaimsHaveWitnesses holds each claim, on any grid, against the cells that would have to show it.
func TestClaimsHaveWitnesses(t *testing.T) {
	rows := []string{"5.7", "6.0", "6.2"}
	outcome := rapid.SampledFrom(strings.Fields("pass pass pass fail fail fail fail:b error unsupported skipped ."))
	rapid.Check(t, func(t *rapid.T) {
		var lines []string
		for _, row := range rows {
			lines = append(lines, row+" "+strings.Join(rapid.SliceOfN(outcome, 4, 4).Draw(t, row), " "))
		}
		run := sketch(strings.Join(lines, ";"))
		at := slices.IndexFunc(run.Findings, func(f results.Finding) bool { return f.Signature == "compile-error" })
		if at < 0 {
			return
		}
		summary := run.Findings[at].Summary
		type test func(results.Cell) bool
		hit := func(c results.Cell) bool { return c.Signature == "compile-error" }
		passed := func(c results.Cell) bool { return c.Status.Passed() }
		some := func(a, b test) bool {
			return slices.ContainsFunc(run.Cells, func(c results.Cell) bool { return a(c) && b(c) })
		}
		claim := func(words string, supported bool) {
			if strings.Contains(summary, words) && !supported {
				t.Fatalf("nothing shows %q in %q", words, summary)
			}
		}
		wave64 := func(c results.Cell) bool { return strings.HasPrefix(c.GFX, "gfx9") }
		claim("everywhere", !slices.ContainsFunc(run.Cells, passed))
		claim("only", slices.ContainsFunc(run.Cells, passed))
		claim("only wave32", some(passed, wave64))
		for _, row := range rows {
			cleared := func(c results.Cell) bool {
				return passed(c) && some(hit, func(other results.Cell) bool { return other.GFX == c.GFX })
			}
			on := func(c results.Cell) bool { return c.ROCm == row }
			before := func(c results.Cell) bool { return c.ROCm < row }
			since := func(c results.Cell) bool { return c.ROCm >= row }
			claim("gone in "+row, some(cleared, on) && some(hit, before) && !some(hit, since))
			claim("new in "+row, some(hit, on) && some(cleared, before) && !some(hit, before))
			claim("every target on "+row, some(hit, on) && !some(passed, on))
		}
	})
}

func TestKnownEntryIsStaleWhenAllItsCellsPass(t *testing.T) {
	for outcomes, want := range map[string]bool{
		"pass pass": true, "pass flaky": true, "pass unsupported": true,
		"pass known": false, "pass fail": false, "pass error": false, "pass skipped": false,
		"pass .": false, "unsupported unsupported": false,
	} {
		run := sketch("6.2 " + outcomes)
		run.Known = []results.KnownEntry{{Cells: []string{"6.2_gfx90a", "6.2_gfx942"}, Stale: !want}}
		if judge.Conclude(run); run.Known[0].Stale != want {
			t.Errorf("%s: stale is %t", outcomes, !want)
		}
	}
}

// BenchmarkConclude works out the findings of 10,000 cells, half of them failures.
func BenchmarkConclude(b *testing.B) {
	for _, faults := range []int{20, 5000} {
		b.Run(fmt.Sprintf("%d-faults", faults), func(b *testing.B) {
			run := gridtest.Large(100, faults)
			for b.Loop() {
				judge.Conclude(run)
			}
		})
	}
}
