package judge_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		before, now string
		change      results.Change
		verdict     results.Verdict
	}{
		{"pass", "pass", "", results.Green},
		{"pass", "fail", results.NewFailure, results.Red},
		{"fail", "fail", results.StillFailing, results.Green},
		{"crash", "crash", results.StillFailing, results.Green},
		{"fail", "fail:b", results.NewFailure, results.Red},
		{"fail", "crash", results.NewFailure, results.Red},
		{"fail", "pass", results.Fixed, results.Green},
		{"known", "flaky", results.Fixed, results.Green},
		{"known", "crash", results.StillFailing, results.Green},
		{"pass", "known", "", results.Green},
		{".", "fail", results.NewFailure, results.Red},
		{"error", "fail", results.NewFailure, results.Red},
		{"skipped", "crash", results.NewFailure, results.Red},
		{"unsupported", "fail", results.NewFailure, results.Red},
		{"error", "pass", "", results.Green},
		{"error", "error", "", results.NoVerdict},
		{"fail", "error", "", results.NoVerdict},
		{"fail", "skipped", "", results.NoVerdict},
	} {
		run := sketch("6.2 " + c.now)
		judge.Compare(run, sketch("6.2 "+c.before), plan.Policy{})
		if got := run.Cells[0].Change; got != c.change || judge.Verdict(run) != c.verdict {
			t.Errorf("%s, then %s: %q and %s, want %q and %s", c.before, c.now, got, judge.Verdict(run), c.change, c.verdict)
		}
	}
}

func TestCompareKnowsAReleaseHoweverItIsTyped(t *testing.T) {
	run := sketch("6.2 fail;6.2.1 fail")
	judge.Compare(run, sketch("6.2.0 fail"), plan.Policy{})
	if a, b := run.Cells[0].Change, run.Cells[1].Change; a != results.StillFailing || b != results.NewFailure {
		t.Errorf("6.2 is %q and 6.2.1 %q", a, b)
	}
}

func TestCompareForgetsAnEarlierBaseline(t *testing.T) {
	run := sketch("6.2 fail")
	judge.Compare(run, sketch("6.2 fail"), plan.Policy{})
	if judge.Compare(run, sketch("6.2 pass"), plan.Policy{}); judge.Verdict(run) != results.Red {
		t.Errorf("the verdict is %s", judge.Verdict(run))
	}
}

func TestNewFailuresLeadTheFindings(t *testing.T) {
	run := sketch("6.2 crash fail")
	if judge.Compare(run, sketch("6.2 crash pass"), plan.Policy{}); run.Findings[0].Cause != results.CompileError {
		t.Errorf("got %q", summaries(run))
	}
}

func TestCompareNamesKernelsThatBeganToSpill(t *testing.T) {
	before, now := sketch("6.2 pass fail"), sketch("6.2 pass pass")
	before.Cells[0].Kernels = []results.Kernel{{Name: "old", VGPRSpills: 1}, {Name: "vector"}, {Name: "scalar"}}
	now.Cells[0].Kernels = []results.Kernel{{Name: "old", VGPRSpills: 9}, {Name: "vector", VGPRSpills: 1}, {Name: "scalar", SGPRSpills: 1}, {Name: "lean"}}
	now.Cells[1].Kernels = now.Cells[0].Kernels
	judge.Compare(now, before, plan.Policy{})
	if got := now.Cells[0].NewSpills; !slices.Equal(got, []string{"scalar", "vector"}) || judge.Verdict(now) != results.Green {
		t.Errorf("got %q and %s", got, judge.Verdict(now))
	}
	if got := now.Cells[1].NewSpills; got != nil {
		t.Errorf("a baseline that built nothing shows that %q began to spill", got)
	}
}

func TestVerdict(t *testing.T) {
	for _, c := range []struct {
		outcomes     string
		whole, shard results.Verdict
	}{
		{"pass flaky known unsupported", results.Green, results.Green},
		{"known", results.Green, results.Green},
		{"pass fail", results.Red, results.Red},
		{"error skipped crash", results.Red, results.Red},
		{"pass error", results.NoVerdict, results.NoVerdict},
		{"pass skipped", results.NoVerdict, results.NoVerdict},
		{"pass status-of-a-later-release", results.NoVerdict, results.NoVerdict},
		{"unsupported unsupported", results.NoVerdict, results.Green},
		{".", results.NoVerdict, results.Green},
	} {
		run := sketch("6.2 " + c.outcomes)
		if got := judge.Verdict(run); got != c.whole {
			t.Errorf("%s is %s, want %s", c.outcomes, got, c.whole)
		}
		run.Shard = &results.Shard{Index: 1, Count: 2}
		if got := judge.Verdict(run); got != c.shard {
			t.Errorf("%s in a shard is %s, want %s", c.outcomes, got, c.shard)
		}
		if run.Interrupted = true; judge.Verdict(run) == results.Green {
			t.Errorf("%s is green though interrupted", c.outcomes)
		}
	}
}

func TestWhichFailuresTheBaselineExcuses(t *testing.T) {
	in := func(step, source, file string, line int) results.Failure {
		f := results.Failure{Step: step, Cause: results.CompileError, Signature: "undeclared x", Source: source}
		if file != "" {
			f.Location = &results.Location{File: file, Line: line}
		}
		return f
	}
	at := func(file string, line int) results.Failure { return in("build", file, file, line) }
	type list = []results.Failure
	for name, c := range map[string]struct {
		before, now list
		// newLines holds the lines of the failures that are new.
		newLines []int
	}{
		"a line that moved":             {list{at("a.hip", 3)}, list{at("a.hip", 9)}, nil},
		"another file":                  {list{at("x/k.hip", 3)}, list{at("x/k.hip", 3), at("y/k.hip", 4)}, []int{4}},
		"another step":                  {list{in("test", "", "a.hip", 3)}, list{at("a.hip", 3)}, []int{3}},
		"the same error once more":      {list{at("a.hip", 7)}, list{at("a.hip", 2), at("a.hip", 7)}, []int{2}},
		"a header, from another source": {list{in("build", "a.hip", "h.h", 3)}, list{in("build", "b.hip", "h.h", 5)}, nil},
		"no line, in another source":    {list{in("build", "a.hip", "", 0)}, list{in("build", "b.hip", "", 0)}, []int{0}},
		"a release that knew no file":   {list{in("", "", "", 0)}, list{at("a.hip", 1), at("b.hip", 2)}, nil},
		"a release that knew no line":   {list{in("build", "", "a.hip", 0)}, list{in("build", "a.hip", "h.h", 5)}, nil},
	} {
		before, now := sketch("6.2 fail"), sketch("6.2 fail")
		before.Cells[0].SetFailures(c.before)
		now.Cells[0].SetFailures(c.now)
		judge.Compare(now, before, plan.Policy{})
		var got []int
		for _, f := range now.Cells[0].Failures {
			if !f.InBaseline {
				got = append(got, cmp.Or(f.Location, &results.Location{}).Line)
			}
		}
		if !slices.Equal(got, c.newLines) || (judge.Verdict(now) == results.Red) != (len(got) > 0) {
			t.Errorf("%s: the new failures are at %v, and the run is %s", name, got, judge.Verdict(now))
		}
	}
}

func TestCellThatCanNoLongerBeBuiltIsANewFailure(t *testing.T) {
	for before, want := range map[string]results.Verdict{"pass": results.Red, "unsupported": results.Green, "fail": results.Green} {
		run := sketch("6.2 pass unsupported")
		if judge.Compare(run, sketch("6.2 pass "+before), plan.Policy{}); judge.Verdict(run) != want {
			t.Errorf("after %s the run is %s", before, judge.Verdict(run))
		}
	}
}

func TestNamedTargetThatNoRowBuildsIsNoVerdict(t *testing.T) {
	for name, c := range map[string]struct {
		rows  string
		named []string
		shard *results.Shard
		want  results.Verdict
	}{
		"named":             {"5.7 pass unsupported", []string{"gfx942"}, nil, results.NoVerdict},
		"one of a family":   {"5.7 pass unsupported", []string{"gfx90a"}, nil, results.Green},
		"built on one row":  {"5.7 pass unsupported;6.2 pass pass", []string{"gfx942"}, nil, results.Green},
		"in one shard of 2": {"5.7 pass unsupported", []string{"gfx942"}, &results.Shard{Index: 1, Count: 2}, results.Green},
	} {
		run := sketch(c.rows)
		if run.NamedTargets, run.Shard = c.named, c.shard; judge.Verdict(run) != c.want {
			t.Errorf("%s: the run is %s", name, judge.Verdict(run))
		}
	}
}
