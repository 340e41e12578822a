package judge_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

func TestCompareListsKernelsThatGotWorse(t *testing.T) {
	before, now := sketch("6.2 pass"), sketch("6.2 pass")
	before.Cells[0].Kernels = []results.Kernel{
		{Name: "array"}, {Name: "better", Scratch: 64}, {Name: "fat", VGPRs: 64}, {Name: "same", VGPRs: 10}, {Name: "spiller", SGPRSpills: 1},
	}
	now.Cells[0].Kernels = []results.Kernel{
		{Name: "array", Scratch: 4816}, {Name: "better"}, {Name: "fat", VGPRs: 130}, {Name: "new", Scratch: 8},
		{Name: "same", VGPRs: 60}, {Name: "spiller", SGPRSpills: 1, VGPRSpills: 2},
	}
	judge.Compare(now, before)
	type cost = results.KernelCost
	want := []results.KernelChange{
		{Name: "array", Before: cost{Occupancy: 8}, After: cost{Scratch: 4816, Occupancy: 8}},
		{Name: "spiller", Before: cost{Spills: 1, Occupancy: 8}, After: cost{Spills: 3, Occupancy: 8}},
		{Name: "fat", Before: cost{Occupancy: 8}, After: cost{Occupancy: 3}},
	}
	if diff := cmp.Diff(want, now.Cells[0].WorseKernels); diff != "" || judge.Verdict(now) != results.Green {
		t.Errorf("the verdict is %s; %s", judge.Verdict(now), diff)
	}
}

func TestKernelThatTheBaselineLeftOutHadNoScratch(t *testing.T) {
	before, now := sketch("6.2 pass"), sketch("6.2 pass")
	before.Cells[0].Kernels, before.Cells[0].KernelCount = []results.Kernel{{Name: "listed"}}, 500
	now.Cells[0].Kernels = []results.Kernel{{Name: "array", Scratch: 16}, {Name: "fat", VGPRs: 200}}
	if judge.Compare(now, before); now.Cells[0].WorseKernels != nil {
		t.Errorf("release 1 left out kernels with scratch too, but got %+v", now.Cells[0].WorseKernels)
	}
	before.Cells[0].Inputs = "digest"
	if judge.Compare(now, before); len(now.Cells[0].WorseKernels) != 1 || now.Cells[0].WorseKernels[0].Name != "array" {
		t.Errorf("got %+v", now.Cells[0].WorseKernels)
	}
}
