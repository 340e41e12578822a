package judge_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// twoCells is a run whose two cells, in the given rows, each have one failure.
func twoCells(rows [2]string, failures [2]results.Failure) *results.Run {
	run := &results.Run{}
	for i, failure := range failures {
		cell := results.Cell{ID: fmt.Sprint(i), Index: i, ROCm: rows[i], GFX: []string{"gfx90a", "gfx942"}[i]}
		cell.SetFailures([]results.Failure{failure})
		run.Cells = append(run.Cells, cell)
	}
	judge.Conclude(run)
	return run
}

func TestOneFaultInOtherWordsIsOneFinding(t *testing.T) {
	crash := func(source, signature string) results.Failure {
		return results.Failure{Cause: results.CompilerCrash, Source: source, Signature: signature}
	}
	backend := func(signature string) results.Failure {
		return results.Failure{Cause: results.CompileError, Source: "a.hip", Kernel: "k", Signature: signature}
	}
	const inPass = "Segmentation fault in pass 'SI Fold Operands'"
	apart, together := [2]string{"6.1", "6.2"}, [2]string{"6.2", "6.2"}
	for name, c := range map[string]struct {
		rows     [2]string
		failures [2]results.Failure
		findings int
	}{
		"a row with no symbolizer":  {apart, [2]results.Failure{crash("a.hip", inPass+" at SIFold::fold"), crash("a.hip", inPass+" at FPPassManager::run")}, 1},
		"a trace with no names":     {apart, [2]results.Failure{crash("a.hip", "Aborted compiling a.hip"), crash("a.hip", "Aborted at clang::Sema::Check")}, 1},
		"a shared frame":            {apart, [2]results.Failure{crash("a.hip", "Aborted at check < Sema::Act"), crash("a.hip", "Aborted at Sema::Act < Parser::Parse")}, 1},
		"no shared frame":           {apart, [2]results.Failure{crash("a.hip", "Aborted at Sema::Act"), crash("a.hip", "Aborted at CodeGen::Emit")}, 2},
		"two crashes of one row":    {together, [2]results.Failure{crash("a.hip", inPass+" at A::a"), crash("a.hip", inPass+" at B::b")}, 2},
		"crashes in two files":      {apart, [2]results.Failure{crash("a.hip", inPass+" at A::a"), crash("b.hip", inPass)}, 2},
		"crashes in two passes":     {apart, [2]results.Failure{crash("a.hip", inPass), crash("a.hip", "Segmentation fault in pass 'GVN'")}, 2},
		"the new driver's limit":    {apart, [2]results.Failure{backend("<unknown>: local memory (N) exceeds limit (N)"), backend("k.h: local memory (N) exceeds limit (N) in 'k(int*)'")}, 1},
		"the new driver's assembly": {together, [2]results.Failure{backend("k.h: invalid instruction"), backend("ld-temp.o <inline asm>: invalid instruction")}, 1},
		"errors in two headers":     {apart, [2]results.Failure{backend("k.h: invalid instruction"), backend("l.h: invalid instruction")}, 2},
	} {
		findings := twoCells(c.rows, c.failures).Findings
		if len(findings) != c.findings || len(findings[0].OtherSignatures) != 2-c.findings || strings.Contains(findings[0].Signature, ">: ") {
			t.Errorf("%s: got %+v, want %d findings", name, findings, c.findings)
		}
	}
}

func TestTheSourceIsSuspectedOnlyWithEvidence(t *testing.T) {
	for failure, suspected := range map[results.Failure]bool{
		{Cause: results.CompileError}:                                true,
		{Cause: results.CompileError, Blame: results.BlameRow}:       false,
		{Cause: results.ConfigureError}:                              false,
		{Cause: results.ConfigureError, Blame: results.BlameProject}: true,
		{Cause: results.Unknown}:                                     false,
	} {
		summary := twoCells([2]string{"6.2", "6.2"}, [2]results.Failure{failure, failure}).Findings[0].Summary
		if strings.Contains(summary, "probably the source") != suspected {
			t.Errorf("%s with the blame %q: %s", failure.Cause, failure.Blame, summary)
		}
	}
}

// The old failures are as release 86221c5 recorded them.
func TestAnOlderBaselineExcusesWhatIsNowToldBetter(t *testing.T) {
	const cuda, assembly, dpp = "unsupported CUDA gpu architecture: gfx", "ld-temp.o <inline asm>: invalid instruction", "Illegal instruction detected: Invalid dpp_ctrl"
	const library = "config.hpp: \"rocPRIM requires at least C++17\""
	at := func(file string, line int) *results.Location { return &results.Location{File: file, Line: line} }
	for name, c := range map[string]struct {
		old, now results.Failure
		excused  bool
	}{
		"compiled as CUDA": {results.Failure{Cause: results.UnsupportedTarget, Signature: cuda, Location: at("a.cu", 0)},
			results.Failure{Cause: results.ConfigureError, Signature: cuda, Location: at("a.cu", 0), Source: "a.cu"}, true},
		"assembly in a link": {results.Failure{Cause: results.LinkError, Signature: assembly, Location: at("a.hip", 0)},
			results.Failure{Cause: results.CompileError, Signature: assembly, Location: at("k.h", 5), Source: "a.hip"}, true},
		"an error in ROCm's header": {results.Failure{Cause: results.CompileError, Signature: library},
			results.Failure{Cause: results.CompileError, Signature: library, Location: at("a.hip", 1), Source: "a.hip"}, true},
		"the backend, in another file": {results.Failure{Cause: results.CompileError, Signature: dpp, Location: at("a.hip", 0)},
			results.Failure{Cause: results.CompileError, Signature: dpp, Location: at("k.h", 3), Source: "b.hip"}, false},
	} {
		rows := [2]string{"6.2", "6.2"}
		run := twoCells(rows, [2]results.Failure{c.now, c.now})
		if judge.Compare(run, twoCells(rows, [2]results.Failure{c.old, c.old}), plan.Policy{}); run.Cells[0].Excused() != c.excused {
			t.Errorf("%s: excused is %t", name, !c.excused)
		}
	}
}
