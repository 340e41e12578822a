package reducer

import (
	_ "embed"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/ir"
)

//go:embed testdata/module.ll
var sample string

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestKeepDeclaresTheOtherFunctions(t *testing.T) {
	m := ir.Parse(sample)
	wantEqual(t, []string{m.Triple(), m.Processor()}, []string{"amdgcn-amd-amdhsa", "gfx90a"})
	wantEqual(t, m.WithCallees([]string{"@kernel"}), []string{"@kernel", "@helper"})
	text := m.Keep([]string{"@kernel"}).String()
	for _, part := range []string{"declare fastcc i128 @helper(i128 noundef %0, i128 %1) #0\n", "= type {", "[ptr @helper], align 8", "\n!30 = "} {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
	for _, part := range []string{"udiv", "comdat", "@unused", "!llvm.ident", "functional", "source.hipi"} {
		if strings.Contains(text, part) {
			t.Errorf("%q is still in:\n%s", part, text)
		}
	}
}

func TestBareNamesNoSource(t *testing.T) {
	wantEqual(t, Bare(ir.Parse(sample).Keep([]string{"@helper"})).String(), `target triple = "amdgcn-amd-amdhsa"

define fastcc i128 @helper(i128 noundef %0, i128 %1) unnamed_addr align 2 {
  %3 = udiv i128 %0, %1
  %4 = udiv i128 %3, %1
  ret i128 %4
}
`)
}

func TestIsolateReadsTypesFromUses(t *testing.T) {
	isolated, origins := Isolate(ir.Parse(sample), "@kernel")
	var headers []string
	for _, name := range isolated.Functions() {
		headers = append(headers, isolated.Entity(name).Header())
	}
	wantEqual(t, headers, []string{
		"define ptr addrspace(1) @reduced0(ptr addrspace(1) %a0) #0 {",
		"define i64 @reduced1(ptr addrspace(1) %a0) #0 {",
		"define i128 @reduced2(i64 %a0) #0 {",
		"define void @reduced3(i128 %a0) #0 {",
		"define <2 x float> @reduced4(<2 x float> %a0) #0 {",
		"define void @reduced5(<2 x float> %a0) #0 {",
	})
	wantEqual(t, origins["@reduced2"], "%5 = zext i64 %4 to i128, !dbg !22")

	isolated, _ = Isolate(ir.Parse(sample), "@helper")
	wantEqual(t, isolated.Functions(), []string{"@reduced0"})
}

func TestFramesGoThroughInliningAndCalls(t *testing.T) {
	m := ir.Parse(sample)
	const own = "src/ké (1).hip"
	function, instruction := Culprit(m)
	wantEqual(t, Frames(m, function, instruction), []ir.Frame{
		{File: "/usr/include/functional", Line: 91, Column: 2, Function: "operator()"},
		{File: own, Line: 4, Column: 10, Function: "helper"},
		{File: own, Line: 8, Column: 5, Function: "kernel"},
	})
	wantEqual(t, Frames(m, "@kernel", ""), []ir.Frame{{File: own, Line: 7, Function: "kernel"}})
	wantEqual(t, Frames(m, "@_ZN2ns5plainEi", ""), []ir.Frame{{Function: "ns::plain"}})
}

func TestLoopKeepsItsPragmaWithoutItsLines(t *testing.T) {
	m := WithoutDebugInfo(ir.Parse(sample).Keep([]string{"@_ZN2ns5plainEi"}))
	wantEqual(t, m.Entity("!31").Text, "!31 = distinct !{!31, !32}")
	wantEqual(t, strings.Contains(m.String(), "!DI"), false)
}
