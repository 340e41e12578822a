package judge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// withKernels is a sketch whose cells all have these kernels.
func withKernels(grid string, kernels ...results.Kernel) *results.Run {
	run := sketch(grid)
	for i := range run.Cells {
		run.Cells[i].SetKernels(kernels)
	}
	return run
}

func described(changes []results.KernelChange) []string {
	var lines []string
	for _, change := range changes {
		lines = append(lines, change.Name+": "+change.Describe())
	}
	return lines
}

func TestCompareListsKernelsThatChanged(t *testing.T) {
	before := withKernels("6.2 pass", []results.Kernel{
		{Name: "array"}, {Name: "better", Scratch: 64}, {Name: "fat", VGPRs: 64}, {Name: "grew", VGPRs: 10}, {Name: "same"}, {Name: "spiller", SGPRSpills: 1},
	}...)
	now := withKernels("6.2 pass", []results.Kernel{
		{Name: "array", Scratch: 4816}, {Name: "better"}, {Name: "fat", VGPRs: 130}, {Name: "new", VGPRSpills: 8},
		{Name: "grew", VGPRs: 60}, {Name: "same"}, {Name: "spiller", SGPRSpills: 1, VGPRSpills: 2},
	}...)
	judge.Compare(now, before, plan.Policy{})
	cell := now.Cells[0]
	want := [][]string{
		{"array: scratch 0 to 4816 bytes", "spiller: spills 1 to 3", "fat: occupancy 8 to 3 waves, VGPRs 64 to 130"},
		{"grew: VGPRs 10 to 60"}, {"better: scratch 64 to 0 bytes"}, {"new"},
	}
	got := [][]string{described(cell.WorseKernels), described(cell.KernelComparison.Neutral), described(cell.KernelComparison.Better), cell.NewSpills}
	if diff := cmp.Diff(want, got); diff != "" || judge.Verdict(now) != results.Green || len(cell.Warnings) != 3 {
		t.Errorf("the verdict is %s, with %d warnings; %s", judge.Verdict(now), len(cell.Warnings), diff)
	}
}

func TestEveryKernelIsCompared(t *testing.T) {
	kernels := []results.Kernel{{Name: "rocprim::ROCPRIM_300400_NS::small()", VGPRs: 8}}
	for i := range 500 {
		kernels = append(kernels, results.Kernel{Name: fmt.Sprint("large", i), VGPRs: 200})
	}
	before := withKernels("6.2 pass", kernels...)
	kernels[0] = results.Kernel{Name: "rocprim::ROCPRIM_400200_NS::small()", VGPRs: 100}
	now := withKernels("6.2 pass", kernels...)
	judge.Compare(now, before, plan.Policy{})
	if cell := now.Cells[0]; len(cell.WorseKernels) != 1 || cell.KernelComparison.Compared != 501 {
		t.Errorf("got %+v of %+v", cell.WorseKernels, cell.KernelComparison)
	}
}

func TestKernelThatAnOlderBaselineLeftOutHadNoScratch(t *testing.T) {
	before := withKernels("6.2 pass", results.Kernel{Name: "listed"})
	before.Cells[0].KernelCount = 500
	now := withKernels("6.2 pass", results.Kernel{Name: "array", Scratch: 16, VGPRs: 9}, results.Kernel{Name: "fat", VGPRs: 200})
	if judge.Compare(now, before, plan.Policy{}); now.Cells[0].WorseKernels != nil {
		t.Errorf("release 1 left out kernels with scratch too, but got %+v", now.Cells[0].WorseKernels)
	}
	before.Cells[0].Inputs = "digest"
	judge.Compare(now, before, plan.Policy{})
	if got := described(now.Cells[0].WorseKernels); !slices.Equal(got, []string{"array: scratch 0 to 16 bytes"}) {
		t.Errorf("got %q", got)
	}
}

func TestKernelsAreComparedWithAnotherRowThatExcusesNothing(t *testing.T) {
	before := withKernels("6.4 fail;5.7 fail;7.2 fail . . .", results.Kernel{Name: "k"})
	for row, want := range map[string]string{"7.0": "6.4", "6.0": "5.7", "5.2": "5.7", "7.10": "7.2", "nightly": "7.2", "6.4.0": ""} {
		now := withKernels(row+" fail pass", results.Kernel{Name: "k", Scratch: 8})
		judge.Compare(now, before, plan.Policy{})
		cell := now.Cells[0]
		if cell.KernelComparison.OtherRow != want || len(cell.WorseKernels) != 1 || cell.Excused() != (want == "") {
			t.Errorf("%s is compared with %+v, and excused is %t", row, cell.KernelComparison, cell.Excused())
		}
		if other := now.Cells[1]; other.KernelComparison != nil {
			t.Errorf("%s is compared with another target: %+v", other.ID, other.KernelComparison)
		}
	}
}

func TestKernelRegression(t *testing.T) {
	const fail = "checks: {kernel-regression: fail}\n"
	for config, want := range map[string]string{
		"":                                 "pass with 1 warnings",
		"checks: {kernel-regression: off}": "pass with 0 warnings",
		fail:                               "fail with 0 warnings",
		fail + "known: [{cause: over-budget, match: sum}]": "known with 0 warnings",
		fail + "budgets: [{kernel: sum, scratch: 64}]":     "pass with 1 warnings",
		fail + "budgets: [{kernel: sum, scratch: 63}]":     "fail with 0 warnings",
		fail + "budgets: [{kernel: sum, spills: 99}]":      "fail with 0 warnings",
		fail + "budgets: [{scratch: 1024}]":                "fail with 0 warnings",
	} {
		before, now := withKernels("6.2 pass", results.Kernel{Name: "sum(int)"}), withKernels("6.2 pass", results.Kernel{Name: "sum(int)", Scratch: 64})
		built, policy := now.Cells[0], policyOf(t, config)
		// A run is compared again after every cell.
		judge.Compare(now, before, policy)
		judge.Compare(now, before, policy)
		cell := &now.Cells[0]
		got := fmt.Sprintf("%s with %d warnings", cell.Status, len(cell.Warnings))
		if got != want || len(cell.Failures) > 1 || (judge.Verdict(now) == results.Red) != strings.HasPrefix(want, "fail") {
			t.Errorf("%q: got %s, %d failures and %s, want %s", config, got, len(cell.Failures), judge.Verdict(now), want)
		}
		judge.ForgetBaseline(cell)
		if diff := cmp.Diff(built, *cell, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%q: without the baseline:\n%s", config, diff)
		}
	}
}

func TestBaselinesOwnRegressionExcusesNoFurtherOne(t *testing.T) {
	for _, config := range []string{"", "checks: {kernel-regression: fail}"} {
		policy, previous := policyOf(t, config), withKernels("6.2 pass", results.Kernel{Name: "k"})
		for _, scratch := range []int{8, 16} {
			now := withKernels("6.2 pass", results.Kernel{Name: "k", Scratch: scratch})
			judge.Compare(now, previous, policy)
			if judge.Verdict(now) != results.Red && (len(now.Warnings) != 1 || now.Warnings[0].InBaseline) {
				t.Errorf("with %q a scratch of %d is not new", config, scratch)
			}
			previous = now
		}
	}
}
