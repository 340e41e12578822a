package judge_test

import (
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

func TestWarningPatterns(t *testing.T) {
	for grid, want := range map[string]string{
		"6.0 warn warn pass pass;6.2 warn warn pass pass":        "4 cells: only wave64 targets",
		"6.0 pass pass pass pass;6.2 warn warn warn warn":        "4 cells: every target, new in 6.2",
		"6.0 warn warn warn warn;6.2 warn warn warn fail+warn":   "8 cells: everywhere",
		"6.0 warn warn warn warn;6.2 fail fail fail fail":        "4 cells: every target on 6.0",
		"6.2 warn+warn warn:other warn:other warn:other+warn:to": "1 cell: only gfx90a on 6.2",
	} {
		if got := sketch(grid).Warnings[0].Summary; got != "Warning from wave-width in "+want {
			t.Errorf("%s: got %q, want %q", grid, got, want)
		}
	}
}

func TestSkippedCheckDoesNotShowAWarningToBeAbsent(t *testing.T) {
	run := sketch("6.0 pass . . .;6.2 warn . . .")
	run.Cells[0].SkippedChecks = []results.SkippedCheck{{Check: results.WaveWidth}}
	judge.Conclude(run)
	if got := run.Warnings[0].Summary; got != "Warning from wave-width in 1 cell: gfx90a on 6.2" {
		t.Errorf("got %q", got)
	}
}

func TestWarningsAreGroupedAfterAMerge(t *testing.T) {
	first, second := sketch("6.0 warn . . ."), sketch("6.2 warn . . .")
	first.Shard, second.Shard, second.Cells[0].Index = &results.Shard{Index: 1, Count: 2}, &results.Shard{Index: 2, Count: 2}, 1
	first.Cells[0].Warnings[0].InBaseline = true
	run, err := judge.Merge([]judge.Part{{Name: "a", Run: first}, {Name: "b", Run: second}})
	if err != nil {
		t.Fatal(err)
	}
	if len(run.Warnings) != 1 || len(run.Warnings[0].Cells) != 2 || run.Warnings[0].InBaseline {
		t.Errorf("got %+v", run.Warnings)
	}
}
