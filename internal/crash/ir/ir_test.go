package ir

import (
	_ "embed"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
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
	m := Parse(sample)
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
	wantEqual(t, Parse(sample).Keep([]string{"@helper"}).Bare().String(), `target triple = "amdgcn-amd-amdhsa"

define fastcc i128 @helper(i128 noundef %0, i128 %1) unnamed_addr align 2 {
  %3 = udiv i128 %0, %1
  %4 = udiv i128 %3, %1
  ret i128 %4
}
`)
}

func TestIsolateReadsTypesFromUses(t *testing.T) {
	isolated, origins := Parse(sample).Isolate("@kernel")
	var headers []string
	for _, name := range isolated.Functions() {
		headers = append(headers, isolated.byName[name].header())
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

	isolated, _ = Parse(sample).Isolate("@helper")
	wantEqual(t, isolated.Functions(), []string{"@reduced0"})
}

func TestFramesGoThroughInliningAndCalls(t *testing.T) {
	m := Parse(sample)
	const own = "src/ké (1).hip"
	function, instruction := m.Culprit()
	wantEqual(t, m.Frames(function, instruction), []Frame{
		{"/usr/include/functional", 91, 2, "operator()"}, {own, 4, 10, "helper"}, {own, 8, 5, "kernel"},
	})
	wantEqual(t, m.Frames("@kernel", ""), []Frame{{own, 7, 0, "kernel"}})
	wantEqual(t, m.Frames("@_ZN2ns5plainEi", ""), []Frame{{Function: "ns::plain"}})
}

func TestLoopKeepsItsPragmaWithoutItsLines(t *testing.T) {
	m := Parse(sample).Keep([]string{"@_ZN2ns5plainEi"}).WithoutDebugInfo()
	wantEqual(t, m.byName["!31"].text, "!31 = distinct !{!31, !32}")
	wantEqual(t, strings.Contains(m.String(), "!DI"), false)
}
