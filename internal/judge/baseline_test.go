package judge_test

import (
	"slices"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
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
		judge.Compare(run, sketch("6.2 "+c.before))
		if got := run.Cells[0].Change; got != c.change || judge.Verdict(run) != c.verdict {
			t.Errorf("%s, then %s: %q and %s, want %q and %s", c.before, c.now, got, judge.Verdict(run), c.change, c.verdict)
		}
	}
}

func TestCompareKnowsAReleaseHoweverItIsTyped(t *testing.T) {
	run := sketch("6.2 fail;6.2.1 fail")
	judge.Compare(run, sketch("6.2.0 fail"))
	if a, b := run.Cells[0].Change, run.Cells[1].Change; a != results.StillFailing || b != results.NewFailure {
		t.Errorf("6.2 is %q and 6.2.1 %q", a, b)
	}
}

func TestCompareForgetsAnEarlierBaseline(t *testing.T) {
	run := sketch("6.2 fail")
	judge.Compare(run, sketch("6.2 fail"))
	if judge.Compare(run, sketch("6.2 pass")); judge.Verdict(run) != results.Red {
		t.Errorf("the verdict is %s", judge.Verdict(run))
	}
}

func TestNewFailuresLeadTheFindings(t *testing.T) {
	run := sketch("6.2 crash fail")
	if judge.Compare(run, sketch("6.2 crash pass")); run.Findings[0].Cause != results.CompileError {
		t.Errorf("got %q", summaries(run))
	}
}

func TestCompareNamesKernelsThatBeganToSpill(t *testing.T) {
	before, now := sketch("6.2 pass fail"), sketch("6.2 pass pass")
	before.Cells[0].Kernels = []results.Kernel{{Name: "old", VGPRSpills: 1}, {Name: "vector"}, {Name: "scalar"}}
	now.Cells[0].Kernels = []results.Kernel{{Name: "old", VGPRSpills: 9}, {Name: "vector", VGPRSpills: 1}, {Name: "scalar", SGPRSpills: 1}, {Name: "lean"}}
	now.Cells[1].Kernels = now.Cells[0].Kernels
	judge.Compare(now, before)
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
