package ir

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// TestMain fixes rapid's seed, so that a run repeats. -rapid.seed=0 picks a new one.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// drawType draws a type that has a size.
func drawType(t *rapid.T, depth int) string {
	scalars := []string{"i1", "i8", "i16", "i24", "i32", "i64", "i128", "half", "float", "double", "ptr", "ptr addrspace(3)"}
	switch kind := rapid.IntRange(0, 2*depth).Draw(t, "kind"); kind {
	case 0:
		return rapid.SampledFrom(scalars).Draw(t, "scalar")
	case 1:
		return fmt.Sprintf("<%d x %s>", rapid.IntRange(1, 8).Draw(t, "lanes"), rapid.SampledFrom([]string{"i8", "i16", "float", "double"}).Draw(t, "lane"))
	case 2:
		return fmt.Sprintf("[%d x %s]", rapid.IntRange(0, 5).Draw(t, "length"), drawType(t, depth-1))
	default:
		fields := make([]string, rapid.IntRange(0, 4).Draw(t, "fields"))
		for i := range fields {
			fields[i] = drawType(t, depth-1)
		}
		if kind == 3 {
			return "<{ " + strings.Join(fields, ", ") + " }>"
		}
		return "{ " + strings.Join(fields, ", ") + " }"
	}
}

// TestSizesAreThoseOfLLVM has clang fold the offset of the second element of an array of each type.
func TestSizesAreThoseOfLLVM(t *testing.T) {
	const clang = "clang-15"
	if _, err := exec.LookPath(clang); err != nil {
		t.Skip(err)
	}
	types := rapid.Custom(func(t *rapid.T) string { return drawType(t, 3) })
	var source strings.Builder
	var drawn []string
	for seed := range 500 {
		drawn = append(drawn, types.Example(seed))
		fmt.Fprintf(&source, "@size%d = global i64 ptrtoint (ptr getelementptr (%s, ptr null, i64 1) to i64)\n", seed, drawn[seed])
	}
	for _, triple := range []string{"amdgcn-amd-amdhsa", "x86_64-linux-gnu"} {
		cmd := exec.Command(clang, "-cc1", "-triple", triple, "-O1", "-emit-llvm", "-x", "ir", "-", "-o", "-")
		cmd.Stdin = strings.NewReader(source.String())
		folded, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		m := Parse(string(folded))
		for i, typ := range drawn {
			_, want := m.Entity(fmt.Sprint("@size", i)).Variable()
			if size, err := m.SizeOf(typ); fmt.Sprint(size) != want || err != nil {
				t.Errorf("%s on %s: %d bytes and error %v, but LLVM says %s", typ, triple, size, err, want)
			}
		}
	}
}

// drawName draws a name as LLVM prints it, with the text that it stands for.
func drawName(t *rapid.T) (printed, text string) {
	text = rapid.StringOfN(rapid.RuneFrom([]rune(`ab ,()[]{}<>"\@%!;:=é`)), 1, 8, -1).Draw(t, "name")
	for _, b := range []byte(text) {
		if b == '"' || b == '\\' || b > '~' {
			printed += fmt.Sprintf(`\%02X`, b)
		} else {
			printed += string(b)
		}
	}
	return `"` + printed + `"`, text
}

func TestOperandsSurviveAnyNameTypeAndAttribute(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name, text := drawName(t)
		typ := drawType(t, 2)
		attributes := rapid.SampledFrom([]string{"", "noundef ", "align 8 ", "range(i8 0, 9) inreg ", `"key"="a, b" `}).Draw(t, "attributes")
		argument := typ + " " + attributes + "%" + name
		m := Parse(fmt.Sprintf("define void @%s(%s, i1 %%0) {\n  call void @%s(%s, i1 true), !dbg !1\n  ret void\n}\n", name, argument, name, argument))
		f, err := Parse(m.String()).Body("@" + name)
		if err != nil {
			t.Fatal(err)
		}
		call := f.Blocks[0].Instructions[0]
		if want := (Operand{typ, "%" + name, f.Parameters[0]}); len(call.Operands) != 3 || call.Operands[0] != want || Symbol(call.Callee()) != text {
			t.Fatalf("%s was read as %s", call.Text, describe(call))
		}
	})
}

// TestControlledFollowsItsDefinition compares with a search for the blocks that every way out goes through.
func TestControlledFollowsItsDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(2, 9).Draw(t, "blocks")
		text := "define void @f(i1 %c) {\n"
		for i := range count {
			// One edge leads onwards, so that every block has a way out.
			end := "ret void"
			if i < count-1 && rapid.IntRange(0, 5).Draw(t, "returns") > 0 {
				end = fmt.Sprintf("br i1 %%c, label %%b%d, label %%b%d", rapid.IntRange(i+1, count-1).Draw(t, "next"), rapid.IntRange(1, count-1).Draw(t, "other"))
			}
			text += fmt.Sprintf("b%d:\n  %s\n", i, end)
		}
		f, err := Parse(text + "}\n").Body("@f")
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range f.Blocks {
			reachedAvoiding := func(avoided ...*Block) []*Block {
				keep := func(blocks []*Block) []*Block {
					return slices.DeleteFunc(slices.Clone(blocks), func(b *Block) bool { return slices.Contains(avoided, b) })
				}
				return postorder(keep(block.Successors()), func(b *Block) []*Block { return keep(b.Successors()) })
			}
			unavoidable := slices.DeleteFunc(slices.Clone(f.Blocks), func(other *Block) bool {
				return other == block || slices.ContainsFunc(reachedAvoiding(other), func(b *Block) bool { return len(b.Successors()) == 0 })
			})
			if got, want := block.Controlled(), reachedAvoiding(unavoidable...); !slices.Equal(got, want) {
				t.Fatalf("block %d controls %d blocks, want %d, in\n%s", slices.Index(f.Blocks, block), len(got), len(want), text)
			}
		}
	})
}
