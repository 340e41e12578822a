package judge_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

func TestEachFailureNeedsItsOwnExcuse(t *testing.T) {
	for _, c := range []struct {
		before, now string
		// first is the signature that the cell takes.
		first   string
		status  results.Status
		verdict results.Verdict
	}{
		{"fail:a", "fail:a+fail:b", "compile-error b", results.Fail, results.Red},
		{"fail:a", "fail:a+crash", "compiler-crash", results.Crash, results.Red},
		{"fail:a+fail:b", "fail:b+fail:a", "compile-error b", results.Fail, results.Green},
		{"fail:a+fail:b", "fail:b", "compile-error b", results.Fail, results.Green},
		{"pass", "known+fail:a", "compile-error a", results.Fail, results.Red},
		{"fail:a", "known+fail:a", "compile-error a", results.Fail, results.Green},
		{"pass", "known+known:b", "compiler-crash", results.Known, results.Green},
		{"pass", "known+error", "network", results.Error, results.NoVerdict},
		{"fail:a+error", "fail:a+error", "network", results.Error, results.NoVerdict},
		{"error+fail:a", "fail:a", "compile-error a", results.Fail, results.Red},
	} {
		run := sketch("6.2 " + c.now)
		for range 2 {
			judge.Compare(run, sketch("6.2 "+c.before), plan.Policy{})
			cell := run.Cells[0]
			if cell.Signature != c.first || cell.Evidence != "evidence of "+c.first || cell.Status != c.status || judge.Verdict(run) != c.verdict {
				t.Errorf("%s, then %s: %s with %q, and %s", c.before, c.now, cell.Status, cell.Signature, judge.Verdict(run))
			}
		}
	}
}

func TestBaselineWithoutAListOfFailuresStillServes(t *testing.T) {
	baseline, err := results.Read(strings.NewReader(`{"schema": 1, "cells": [{"id": "6.2_gfx90a", "status": "fail", "cause": "compile-error",
		"signature": "compile-error a", "other_signatures": ["compiler-crash"]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	for now, want := range map[string]results.Verdict{"crash+fail:a": results.Green, "fail:a+fail:b": results.Red} {
		run := sketch("6.2 " + now)
		if judge.Compare(run, baseline, plan.Policy{}); judge.Verdict(run) != want {
			t.Errorf("%s is %s", now, judge.Verdict(run))
		}
	}
}

func TestNoCellIsGreenWithAFailureThatIsNotExcused(t *testing.T) {
	failures := rapid.SliceOfNDistinct(rapid.SampledFrom(strings.Fields("fail:a fail:b crash:a crash:b known:c known:d error")), 1, 5, rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		before, now := failures.Draw(t, "before"), failures.Draw(t, "now")
		run := sketch("6.2 " + strings.Join(now, "+"))
		judge.Compare(run, sketch("6.2 "+strings.Join(before, "+")), plan.Policy{})
		inexcusable := func(f string) bool {
			return f == "error" || !strings.HasPrefix(f, "known") && !slices.Contains(before, f)
		}
		green := judge.Verdict(run) == results.Green
		if slices.ContainsFunc(now, inexcusable) && green {
			t.Fatal("the run is green")
		}
		if !slices.ContainsFunc(now, inexcusable) && !slices.Contains(before, "error") && !green {
			t.Fatalf("the run is %s", judge.Verdict(run))
		}
	})
}

func TestFindingsCoverEveryFailureOfACell(t *testing.T) {
	run := sketch("6.0 fail:a+crash crash fail:a+fail:a known+fail:a;6.2 fail:a pass pass pass")
	var got []string
	for _, f := range run.Findings {
		got = append(got, fmt.Sprint(f.Signature, f.Cells, f.Known))
	}
	want := []string{
		"compile-error a[6.0_gfx90a 6.0_gfx1030 6.0_gfx1100 6.2_gfx90a] false",
		"compiler-crash[6.0_gfx90a 6.0_gfx942] false",
		"compiler-crash[6.0_gfx1100] true",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFindingCarriesWhatTheInvestigationFound(t *testing.T) {
	run := sketch("6.2 crash")
	at := &results.Location{File: "divide.h", Line: 4, Column: 12, Function: "divide"}
	run.Reproducers = []results.Reproducer{{
		Signature: "compiler-crash", Folder: "crashes/a", Files: []string{"repro.sh", "reduced.ll"}, Reduced: "reduced.ll",
		Location: at, WorkaroundsTried: 9,
	}}
	judge.Conclude(run)
	if f := run.Findings[0]; f.Location != at || f.Reduced != "crashes/a/reduced.ll" || !strings.Contains(written(t, run), `"workarounds": []`) {
		t.Errorf("got %+v", f)
	}
	run.Reproducers[0].Workarounds = []results.Workaround{{Without: []string{"-ffast-math"}}}
	if judge.Conclude(run); strings.Contains(written(t, run), "null") || len(run.Findings[0].Workarounds) != 1 {
		t.Errorf("got %s", written(t, run))
	}
}

func TestOutdatedPassShowsNothing(t *testing.T) {
	run := sketch("6.0 fail;6.2 pass")
	run.Known = []results.KnownEntry{{Cells: []string{"6.2_gfx90a"}}}
	run.Cells[1].Outdated = true
	if judge.Conclude(run); strings.Contains(run.Findings[0].Summary, "gone") || run.Known[0].Stale {
		t.Errorf("got %q and %+v", summaries(run), run.Known)
	}
	if run.Cells = run.Cells[1:]; judge.Verdict(run) != results.NoVerdict {
		t.Errorf("the verdict is %s", judge.Verdict(run))
	}
}

func written(t *testing.T, run *results.Run) string {
	t.Helper()
	var out bytes.Buffer
	if err := run.Write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}
