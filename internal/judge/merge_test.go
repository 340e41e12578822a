package judge_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports/grid/gridtest"
)

func shard(name string, index, count int, lines string) judge.Part {
	run := sketch(lines)
	run.Plan, run.Shard = "digest", &results.Shard{Index: index, Count: count}
	return judge.Part{Name: name, Run: run}
}

func merge(t *testing.T, parts ...judge.Part) *results.Run {
	t.Helper()
	run, err := judge.Merge(parts)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestMergeRefusesByName(t *testing.T) {
	for want, spoil := range map[string]func(*results.Run){
		"left and right are both shard 1/2":                func(r *results.Run) { r.Shard.Index = 1 },
		"right is a shard of another plan than left":       func(r *results.Run) { r.Plan = "other" },
		"right is a shard of another plan: it is one of 3": func(r *results.Run) { r.Shard.Count = 3 },
		"right is not a shard":                             func(r *results.Run) { r.Shard = nil },
		"right calls itself shard 0/2":                     func(r *results.Run) { r.Shard.Index = 0 },
		"right calls itself shard 2/2000000000":            func(r *results.Run) { r.Shard.Count = 2_000_000_000 },
		`left and right both hold the cell "6.0_gfx90a"`:   func(r *results.Run) { r.Cells[0].ID = "6.0_gfx90a" },
		"right was built from another source (commit c0ffee, digest 1234) than left": func(r *results.Run) {
			r.Source = &results.Source{Commit: "c0ffee", Digest: "1234"}
		},
		"right holds 0 cells, but shard 2/2 has 1":               func(r *results.Run) { r.ShardCells, r.Cells = 1, nil },
		"the shards hold 2 cells, but their plan has at least 3": func(r *results.Run) { r.Cells[0].Index = 2 },
		"only one of left and right was compared":                func(r *results.Run) { r.Compared = true },
	} {
		right := shard("right", 2, 2, "6.2 pass")
		spoil(right.Run)
		if _, err := judge.Merge([]judge.Part{shard("left", 1, 2, "6.0 pass"), right}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := judge.Merge(nil); err == nil {
		t.Error("nothing was merged into something")
	}
}

func TestMissingShardIsNeverGreen(t *testing.T) {
	run := merge(t, shard("a", 3, 4, "6.0 pass"), shard("b", 1, 4, "6.2 pass"))
	if !slices.Equal(run.MissingShards, []int{2, 4}) || judge.Verdict(run) != results.NoVerdict {
		t.Errorf("shards %v are missing and the verdict is %s", run.MissingShards, judge.Verdict(run))
	}
	if again := merge(t, judge.Part{Name: "merged", Run: run}); judge.Verdict(again) != results.NoVerdict {
		t.Errorf("merged once more, the verdict is %s", judge.Verdict(again))
	}
	if got := judge.Verdict(merge(t, shard("a", 1, 2, "6.0 fail"))); got != results.Red {
		t.Errorf("with a failure the verdict is %s", got)
	}
}

func TestMergeJudgesTheWhole(t *testing.T) {
	if got := judge.Verdict(merge(t, shard("a", 1, 2, "5.7 unsupported"), shard("b", 2, 2, "6.2 ."))); got != results.NoVerdict {
		t.Errorf("two green shards that built nothing come to %s", got)
	}
	stopped := shard("b", 2, 2, "6.2 pass")
	stopped.Run.Interrupted = true
	if got := judge.Verdict(merge(t, shard("a", 1, 2, "6.0 pass"), stopped)); got != results.NoVerdict {
		t.Errorf("an interrupted shard comes to %s", got)
	}
}

func TestMergeKeepsTheBestOfWhatShardsShare(t *testing.T) {
	a, b := shard("a", 1, 2, "6.0 crash"), shard("b", 2, 2, "6.0 . crash")
	a.Run.Seconds, b.Run.Seconds = 40, 25
	a.Run.Started, b.Run.Started = time.Unix(200, 0), time.Unix(100, 0)
	a.Run.Source, b.Run.Source = &results.Source{Digest: "1234"}, &results.Source{Digest: "1234"}
	a.Run.Rows[0].Notes, b.Run.Rows[0].Clang = []string{"no cache"}, "17.0.6"
	a.Run.Reproducers = []results.Reproducer{{Signature: "compiler-crash", Cell: "6.0_gfx90a", Folder: "a", Files: []string{"repro.sh"}}}
	b.Run.Reproducers = []results.Reproducer{{Signature: "compiler-crash", Cell: "6.0_gfx942", Folder: "b", Files: []string{"repro.sh"}, Confirmed: true}}
	run := merge(t, a, b)
	if diff := cmp.Diff([]results.Row{{Name: "6.0", Clang: "17.0.6", Notes: []string{"no cache"}}}, run.Rows); diff != "" {
		t.Error(diff)
	}
	if run.Source.Digest != "1234" || run.Started.Unix() != 100 {
		t.Errorf("the source is %s, and the start %s", run.Source, run.Started)
	}
	if len(run.Reproducers) != 1 || run.Findings[0].Reproducer != "b" || run.Seconds != 40 {
		t.Errorf("got %+v in %v seconds", run.Reproducers, run.Seconds)
	}
}

// anyConfiguration has rows and targets in any order, and may have axes, excludes, includes and known entries.
func anyConfiguration(t *rapid.T) string {
	some := func(label string, values ...string) []string {
		return rapid.SliceOfNDistinct(rapid.SampledFrom(values), 1, -1, rapid.ID).Draw(t, label)
	}
	rows := some("rocm", "5.7", "6.0.0", "6.0.3", "6.2", "host")
	gfx := some("gfx", "gfx908", "gfx90a", "gfx942", "gfx1030", "gfx1100")
	text := fmt.Sprintf("build: make\nrocm: [%s]\ngfx: [%s]\n", strings.Join(rows, ", "), strings.Join(gfx, ", "))
	maybe := func(key, value string) {
		if rapid.Bool().Draw(t, key) {
			text += key + ": " + value + "\n"
		}
	}
	maybe("axes", "{backend: [HIP, OpenCL], code-object: ["+strings.Join(some("code-object", "4", "5"), ", ")+"]}")
	maybe("include", "[{rocm: 6.4, gfx: gfx1201}, {rocm: "+rows[0]+", gfx: gfx906}]")
	maybe("known", "[{rocm: "+rows[len(rows)-1]+", cause: compiler-crash, reason: old}]")
	if len(rows)*len(gfx) > 1 {
		maybe("exclude", "[{rocm: "+rows[0]+", gfx: "+gfx[0]+"}]")
	}
	return text
}

// pretend is the run that a plan would give if each cell had the outcome of its index.
func pretend(p *plan.Plan, outcomes []string) *results.Run {
	run := &results.Run{Schema: results.Schema, Plan: p.Digest, Shard: p.Shard, Axes: p.Axes}
	for _, row := range p.Rows {
		run.Rows = append(run.Rows, results.Row{Name: row.Name, Version: row.Version, Clang: "19.1.7"})
	}
	for _, known := range p.Known {
		run.Known = append(run.Known, results.KnownEntry{Entry: known.Entry, Reason: known.Reason, Cells: known.Cells})
	}
	reproduced := map[string]bool{}
	for _, planned := range p.Cells {
		cell := results.Cell{ID: planned.ID, ROCm: planned.ROCm, GFX: planned.GFX, Axes: planned.Axes, Index: planned.Index}
		gridtest.Settle(&cell, outcomes[planned.Index%len(outcomes)])
		if cell.Cause == results.CompilerCrash && !reproduced[cell.Signature] {
			reproduced[cell.Signature] = true
			run.Reproducers = append(run.Reproducers, results.Reproducer{
				Signature: cell.Signature, Cell: cell.ID, Folder: "crashes/" + cell.Signature, Files: []string{"repro.sh"},
			})
		}
		run.Cells = append(run.Cells, cell)
	}
	judge.Conclude(run)
	return run
}

func TestMergedShardsEqualTheWholeRun(t *testing.T) {
	dir := t.TempDir()
	anyOutcomes := rapid.SliceOfN(rapid.SampledFrom(strings.Fields("pass flaky fail fail:b crash crash:b known error unsupported skipped")), 1, 30)
	rapid.Check(t, func(t *rapid.T) {
		must := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		must(os.WriteFile(filepath.Join(dir, "gfxmatrix.yaml"), []byte(anyConfiguration(t)), 0o644))
		now, before, compared := anyOutcomes.Draw(t, "now"), anyOutcomes.Draw(t, "before"), rapid.Bool().Draw(t, "compared")
		whole, err := plan.Load(dir, "", plan.Selection{})
		must(err)
		file := func(p *plan.Plan) *bytes.Buffer {
			run, out := pretend(p, now), new(bytes.Buffer)
			if compared {
				judge.Compare(run, pretend(whole, before), plan.Policy{})
			}
			must(run.Write(out))
			return out
		}

		var parts []judge.Part
		count := rapid.IntRange(1, min(len(whole.Cells)+2, 40)).Draw(t, "count")
		for index := 1; index <= count; index++ {
			name := fmt.Sprintf("%d/%d", index, count)
			p, err := plan.Load(dir, "", plan.Selection{Shard: name})
			must(err)
			run, err := results.Read(file(p))
			must(err)
			parts = append(parts, judge.Part{Name: name, Run: run})
		}
		merged, err := judge.Merge(rapid.Permutation(parts).Draw(t, "order"))
		must(err)
		var got bytes.Buffer
		must(merged.Write(&got))
		if want := file(whole).String(); got.String() != want {
			t.Fatalf("-whole +merged:\n%s", cmp.Diff(want, got.String()))
		}
	})
}
