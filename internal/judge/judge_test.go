package judge_test

import (
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

func TestCellIsKnownOnlyIfEachFailureIs(t *testing.T) {
	test := results.Failure{Cause: results.TestFailure, Signature: "test Reduce", Location: &results.Location{File: "old.hip"}}
	crash := results.Failure{Cause: results.CompilerCrash, Signature: "libcall", Location: &results.Location{File: "crash.hip"}}
	target := results.Failure{Cause: results.WrongTarget, Signature: "no device code", Location: &results.Location{File: "Makefile"}}
	memory := results.Failure{Cause: results.OutOfMemory, Signature: "killed in test reduce", Location: &results.Location{File: "big.hip"}}
	entries := []plan.Known{
		{Cells: []string{"a"}, Match: "TEST reduce", Reason: "flaky"},
		{Cells: []string{"a"}, Cause: results.CompilerCrash, Reason: "reported"},
		{Cells: []string{"b"}},
	}
	for _, c := range []struct {
		failures     []results.Failure
		status       results.Status
		file, reason string
	}{
		{[]results.Failure{test, crash}, results.Known, "old.hip", "flaky"},
		{[]results.Failure{test, crash, target}, results.Fail, "Makefile", ""},
		{[]results.Failure{test, memory}, results.Error, "big.hip", ""},
		{[]results.Failure{target, memory}, results.Fail, "Makefile", ""},
	} {
		cell := results.Cell{ID: "a"}
		judge.SetStatus(&cell, c.failures[:1], entries)
		judge.SetStatus(&cell, c.failures, entries)
		if cell.Status != c.status || cell.Location.File != c.file || cell.Reason != c.reason ||
			cell.Failures[0].Signature != cell.Signature || len(cell.OtherSignatures) != len(c.failures)-1 {
			t.Errorf("want %s at %s, got %+v", c.status, c.file, cell)
		}
	}
}
