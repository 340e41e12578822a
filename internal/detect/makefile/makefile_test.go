package makefile

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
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

func projectOf(code string) *Project {
	return Open(tree.New(fstest.MapFS{"Makefile": {Data: []byte(code)}, "a.hip": {}}))
}

// FuzzMake calls the reader without the guard of Make, so that a panic shows.
func FuzzMake(f *testing.F) {
	for _, code := range []string{
		"S := $(wildcard *.hip)\nall: $(S:.hip=.o)\n%.o: %.hip\n\t@hipcc -c $< -o $@ && (cd a; $(MAKE) -C .. -f Makefile x)",
		"define r\n$(1): ; echo $$@\nendef\n$(foreach t,a b,$(eval $(call r,$(t))))\nifeq ($(shell x),)\nelse ifdef A\nendif",
		"a: override B += c\na b: %: %.hip | d ; for d in a b; do cd $$d; done\n.hip.o:\n\t$(if $(or ,a),$(error b))\ninclude Makefile",
		"ifeq (\n$(a $(\ndefine x\n",
	} {
		f.Add(code)
	}
	f.Fuzz(func(_ *testing.T, code string) {
		r := projectOf(code).newSimulation()
		r.make(Call{Dir: "."})
		r.trace.RunsWhatItBuilt()
	})
}

func TestAPanicOnlyMakesTheTraceIncomplete(t *testing.T) {
	p := projectOf("all:")
	p.parsed = nil // Keeping a file's lines now panics.
	if trace := p.Make(Call{Dir: "."}); !trace.Incomplete {
		t.Errorf("got %+v", trace)
	}
}

var (
	words = []string{"hip", "1", "a.hip", "src/b.cpp", "a.hip b.cpp a.hip", "gfx90a", "", "$(A)", "${B}", "$(C)"}
	// In a template, each _ is an expression.
	functions = []string{
		"$(subst hip,_,_)", "$(patsubst %.hip,%.o,_)", "$(A:.hip=.o)", "$(strip _ _)", "$(findstring hip,_)", "$(filter %.hip 1,_)",
		"$(filter-out %.cpp,_)", "$(sort _ _)", "$(firstword _)", "$(lastword _)", "$(addprefix -I,_)", "$(addsuffix .o,_)", "$(dir _)",
		"$(notdir _)", "$(basename _)", "$(if _,_,_)", "$(or _,_)", "$(and _,_)", "$(foreach w,_,x$(w))", "$(call swap,_,_)", "$(wildcard *.hip)",
	}
	conditionals = []string{"ifeq (_,_)", "ifneq (_,)", `ifeq "_" "hip"`, "ifdef A", "ifndef B"}
)

func fill(t *rapid.T, template string, depth int) string {
	for range strings.Count(template, "_") {
		choices := words
		if depth < 2 && rapid.Bool().Draw(t, "function") {
			choices = functions
		}
		template = strings.Replace(template, "_", fill(t, rapid.SampledFrom(choices).Draw(t, "expression"), depth+1), 1)
	}
	return template
}

func drawBlock(t *rapid.T, depth int) string {
	var code strings.Builder
	for range rapid.IntRange(1, 4).Draw(t, "statements") {
		if depth < 2 && rapid.IntRange(0, 3).Draw(t, "kind") == 3 {
			fmt.Fprintf(&code, "%s\n%selse\n%sendif\n", fill(t, rapid.SampledFrom(conditionals).Draw(t, "if"), 1), drawBlock(t, depth+1), drawBlock(t, depth+1))
			continue
		}
		fmt.Fprintf(&code, "%s %s %s\n", rapid.SampledFrom([]string{"A", "B", "C", "override C"}).Draw(t, "name"),
			rapid.SampledFrom([]string{":=", "=", "?=", "+="}).Draw(t, "operator"), fill(t, "_", 0))
	}
	return code.String()
}

// The reader may say that a word is unknown. A command that it claims to know must be make's.
func TestKnownCommandsAreThoseOfMake(t *testing.T) {
	if _, err := exec.LookPath("make"); err != nil {
		t.Skip("needs make")
	}
	const rules = "swap = $(2) $(1)\nall: a.o\n\tlink $^ $(A) / $(B)\na.o: B += own\n%.o: %.hip\n\thipcc $< $@ $* $(B) / $(C)\n"
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		code := rules + drawBlock(t, 0)
		for name, content := range map[string]string{"Makefile": code, "a.hip": ""} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		call := Call{Dir: ".", Variables: map[string]string{}}
		args := rapid.SampledFrom([][]string{nil, {"A=hip"}, {"C=1", "a.o"}}).Draw(t, "arguments")
		call.Parse(args)
		realMake := exec.Command("make", append([]string{"-n"}, args...)...)
		realMake.Dir, realMake.Env = dir, []string{}
		printed, err := realMake.Output()
		if err != nil {
			t.Skip("make refuses the code")
		}
		var listed []string
		for _, c := range projectOf(code).Make(call).Commands {
			listed = append(listed, c.Words...)
		}
		if got, want := strings.Join(listed, " "), strings.Join(strings.Fields(string(printed)), " "); !strings.Contains(got, Unknown) && got != want {
			t.Fatalf("got %q, but make %s runs %q, after:\n%s", got, args, want, code[len(rules):])
		}
	})
}
