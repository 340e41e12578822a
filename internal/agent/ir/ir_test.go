package ir

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const sample = `; ModuleID = 'k.hip'
source_filename = "k.hip"
target datalayout = "e-p:64:64-p3:32:32-i64:64-v96:128-n32:64"
target triple = "amdgcn-amd-amdhsa"

%"struct.Pair<int, 2>" = type { i8, <3 x float>, [2 x ptr addrspace(3)] }

$k = comdat any

@tile = internal addrspace(3) global [4 x i32] undef, align 4
@text = private constant [9 x i8] c"@k, \22} (\00", comdat($k), align 1

; Function Attrs: convergent
define protected amdgpu_kernel void @k(ptr addrspace(4) noundef byref(%"struct.Pair<int, 2>") align 16 %0, i32 %n) #0 comdat {
  %2 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x(), !dbg !3
    #dbg_value(i32 %2, !4, !DIExpression(), !3)
  %3 = icmp samesign ult i32 %2, 32
  %4 = getelementptr inbounds nuw %"struct.Pair<int, 2>", ptr addrspace(4) %0, i64 1, i32 2, i64 1
  switch i32 %n, label %"the end" [
    i32 32, label %loop
    i32 -1, label %"the end"
  ], !prof !5

loop:                                             ; preds = %loop, %1
  %5 = phi i32 [ 0, %1 ], [ %6, %loop ]
  %6 = add nuw nsw i32 %5, 1
  %7 = atomicrmw add ptr addrspace(3) getelementptr inbounds ([4 x i32], ptr addrspace(3) @tile, i32 0, i32 1), i32 %6 syncscope("agent") monotonic, align 4
  %8 = invoke i32 (ptr, ...) @printf(ptr @text, <2 x i32> <i32 1, i32 2>)
          to label %loop unwind label %"the end"

"the end":
  ret void
}

declare i32 @printf(ptr, ...)

attributes #0 = { nounwind "target-cpu"="gfx90a" }

!3 = !DILocation(line: 7, column: 2, scope: !4)
!4 = distinct !DISubprogram(name: "operator,", file: !6, line: 6)
!6 = !DIFile(filename: "a, (b).hip", directory: "/src")
`

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func describe(in *Instruction) string {
	text := strings.TrimSpace(fmt.Sprint(in.Name, " ", in.Op, " ", in.Predicate)) + ": " + in.Type + " <-"
	for _, operand := range in.Operands {
		text += fmt.Sprintf(" %s=%s", operand.Type, operand.Text)
	}
	for _, block := range in.Blocks {
		text += fmt.Sprint(" b", slices.Index(block.Function.Blocks, block))
	}
	return text
}

func TestBody(t *testing.T) {
	m := Parse(sample)
	f, err := m.Body("@k")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for in := range f.Instructions() {
		got = append(got, describe(in))
	}
	wantEqual(t, got, []string{
		"%2 call: i32 <- ptr=@llvm.amdgcn.workitem.id.x",
		"%3 icmp ult: i1 <- i32=%2 i32=32",
		"%4 getelementptr:  <- ptr addrspace(4)=%0 i64=1 i32=2 i64=1",
		"switch:  <- i32=%n i32=32 i32=-1 b2 b1 b2",
		"%5 phi: i32 <- i32=0 i32=%6 b0 b1",
		"%6 add: i32 <- i32=%5 i32=1",
		"%7 atomicrmw:  <- ptr addrspace(3)=getelementptr inbounds ([4 x i32], ptr addrspace(3) @tile, i32 0, i32 1) i32=%6",
		"%8 call: i32 <- ptr=@text <2 x i32>=<i32 1, i32 2> ptr=@printf b1 b2",
		"ret:  <-",
	})
	entry := f.Blocks[0].Instructions
	offset, _ := m.Offset(entry[2])
	size, _ := m.SizeOf(f.Parameters[0].Element)
	wantEqual(t, []int{size, offset}, []int{48, 48 + 32 + 4})
	wantEqual(t, m.Frames(entry[0].Text), []Frame{{File: "/src/a, (b).hip", Line: 7, Column: 2, Function: "operator,"}})
	wantEqual(t, f.Blocks[1].Instructions[0].IsLoopVariable(), true)
	wantEqual(t, m.Users("@tile"), []string{"@k"})
	wantEqual(t, m.Users("@k"), nil)
}

func TestBodyRefusesWhatItCannotRead(t *testing.T) {
	for _, change := range [][2]string{
		{"add nuw nsw i32 %5, 1", "add nuw nsw i32 %5"},
		{"i32 %5, 1", "i32 %55, 1"},
		{"label %loop unwind", "label %nowhere unwind"},
		{"  ret void\n", ""},
		{"  ret void\n}", "  ret void"},
	} {
		if _, err := Parse(strings.Replace(sample, change[0], change[1], 1)).Body("@k"); err == nil {
			t.Errorf("no error with %q in place of %q", change[1], change[0])
		}
	}
}

func TestSizeOfRefusesWhatItCannotMeasure(t *testing.T) {
	m := Parse("%self = type { %self }\n%hidden = type opaque\n")
	for _, typ := range []string{"%self", "%hidden", "%missing", "b32", "<vscale x 2 x i8>", "[99999999999 x [99999999999 x i8]]"} {
		if size, err := m.SizeOf(typ); err == nil {
			t.Errorf("%s has %d bytes", typ, size)
		}
	}
}

func TestLengthEndsAtAMessage(t *testing.T) {
	for _, message := range []string{"", "warning: x\n", "k.hip:1:2: remark: y\n", "!odd.hip:1:2: z\n", "\x1b[1mwarning\n", "target.hip:1:1: w\n", "1 warning generated.\n"} {
		wantEqual(t, Length(sample+message), len(sample))
	}
}

func TestWithoutAttachments(t *testing.T) {
	const text = "define void @f() !dbg !1 {\n  call void @g(metadata !2, ptr @\"a !dbg !9\"), !dbg !3, !tbaa !4\n    #dbg_label(!5, !6)\n}"
	wantEqual(t, WithoutAttachments(text), "define void @f() {\n  call void @g(metadata !2, ptr @\"a !dbg !9\")\n}")
	wantEqual(t, WithoutAttachments(text, "!dbg"), "define void @f() {\n  call void @g(metadata !2, ptr @\"a !dbg !9\"), !tbaa !4\n}")
}

// FuzzParse checks that no text makes the reader panic or hang.
func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		if Length(text) > len(text) {
			t.Fatal("the IR is longer than the text")
		}
		m := Parse(text)
		for e := range m.Entities() {
			typ, _ := e.Variable()
			_, _ = m.SizeOf(typ)
			_, _, _ = m.Definition(e.Name), m.Users(e.Name), WithoutAttachments(e.Text)
			body, err := m.Body(e.Name)
			if err != nil {
				continue
			}
			for in := range body.Instructions() {
				_, _ = m.Offset(in)
				_, _, _, _ = m.Frames(in.Text), in.IsLoopVariable(), in.Callee(), in.Block.Controlled()
			}
		}
		_ = m.Keep(m.WithCallees(m.Functions()[:min(1, len(m.Functions()))])).String()
	})
}
