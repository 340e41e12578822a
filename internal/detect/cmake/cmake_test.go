package cmake

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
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
	return Open(tree.New(fstest.MapFS{ListsFile: {Data: []byte(code)}, "a.hip": {}}))
}

// FuzzConfigure calls the reader without the guard of Configure, so that a panic shows.
func FuzzConfigure(f *testing.F) {
	for _, code := range []string{
		"function(f)\ncmake_parse_arguments(PARSE_ARGV -1 a b c d)\nendfunction()\nf(1 2)",
		"project(a HIP)\nfile(GLOB_RECURSE s RELATIVE . *.hip)\nadd_library(a ${s})\ntarget_link_libraries(a PUBLIC a hip::device)",
		"set()\nunset()\nlist()\nlist(FILTER a)\nstring(REGEX)\nforeach(a RANGE)\nendforeach()\noption()\nset(a CACHE)\nset(PARENT_SCOPE)",
		"execute_process(OUTPUT_VARIABLE u)\nif(u AND (NOT DEFINED ENV{a}))\nset(a [=[b]=] PARENT_SCOPE)\nelseif(a MATCHES \"(\")\nendif()",
		"macro(m)\nm(${ARGN}${ARGN} x)\nendmacro()\nm()\nlist(GET a -9 b)\nset_property(CACHE a PROPERTY STRINGS)",
	} {
		f.Add(code)
	}
	f.Fuzz(func(_ *testing.T, code string) { projectOf(code).newSimulation(nil).configure(".") })
}

func TestAPanicOnlyMakesTheTraceIncomplete(t *testing.T) {
	p := projectOf("project(a HIP)\nif(a MATCHES b)\nendif()")
	p.patterns = nil // Compiling a pattern now panics.
	if trace := p.Configure(".", nil); !trace.Incomplete || trace.Find(Language) == nil {
		t.Errorf("got %+v", trace)
	}
}

var (
	names = []string{"A", "B", "C"}
	// In a template, N is the name of a variable, V a value, W a value that is one argument, and C a condition.
	conditions = []string{
		"N", "W", "NOT N", "DEFINED N", "N STREQUAL W", "W IN_LIST N", `N MATCHES "^h"`, "N VERSION_LESS 6.2", "N EQUAL 2", "N GREATER_EQUAL 1",
		"N AND NOT N", "N OR N AND N", "NOT (N OR W STREQUAL W)",
	}
	statements = []string{
		"set(N V)", "set(N V V)", "unset(N)", `set(N W CACHE STRING "")`, `option(N "" ON)`,
		"list(APPEND N V)", "list(PREPEND N V)", "list(REMOVE_ITEM N W)", "list(LENGTH N N)", "list(FIND N W N)", "list(JOIN N - N)",
		"list(REMOVE_DUPLICATES N)", "list(FILTER N EXCLUDE REGEX ^h)", "list(TRANSFORM N PREPEND -)", "list(SORT N)",
		"string(TOUPPER W N)", "string(APPEND N W)", "string(REPLACE hip W N W)", `string(REGEX REPLACE "gfx([0-9]+)" "\\1" N W)`,
		`string(REGEX MATCH "[0-9]+" N W)`, "string(FIND W hip N)", "get_filename_component(N W NAME_WE)",
		"set_outer(N W)", "append_all(N V V)", "keywords(V ON_ ONE V MANY V V)",
	}
	values = []string{"hip", "HIP", "ON", "OFF", "0", "2", "6.10", "gfx90a", "src/a.hip.cpp", "x-NOTFOUND", "A", `""`, `"a;hip"`, `"${A}"`, `"${B} ${C}"`, "[[a b]]"}
)

const procedures = `cmake_minimum_required(VERSION 3.21)
function(set_outer name)
  set(${name} "${ARGN}" PARENT_SCOPE)
  set(B lost)
endfunction()
macro(append_all name)
  list(APPEND ${name} ${ARGN})
endmacro()
function(keywords)
  cmake_parse_arguments(K ON_ ONE MANY ${ARGN})
  set(C "${K_ON_},${K_ONE},${K_MANY},${K_UNPARSED_ARGUMENTS}" PARENT_SCOPE)
endfunction()
`

var blank = regexp.MustCompile(`\b[NVW]\b`)

func fill(t *rapid.T, template string) string {
	choices := map[string][]string{"N": names, "W": values, "V": append([]string{"${A}", "${B}", "a;b"}, values...)}
	return blank.ReplaceAllStringFunc(template, func(kind string) string { return rapid.SampledFrom(choices[kind]).Draw(t, kind) })
}

func drawBlock(t *rapid.T, depth int) string {
	var code strings.Builder
	for range rapid.IntRange(1, 4).Draw(t, "statements") {
		switch kind := rapid.IntRange(0, 5).Draw(t, "kind"); {
		case kind == 5 && depth < 2:
			fmt.Fprintf(&code, "if(%s)\n%selse()\n%sendif()\n", fill(t, rapid.SampledFrom(conditions).Draw(t, "if")), drawBlock(t, depth+1), drawBlock(t, depth+1))
		case kind == 4 && depth < 1:
			fmt.Fprintf(&code, "foreach(%s)\n%sendforeach()\n", fill(t, "N V V"), drawBlock(t, depth+1))
		default:
			code.WriteString(fill(t, rapid.SampledFrom(statements).Draw(t, "statement")) + "\n")
		}
	}
	return code.String()
}

// The reader may say that a value is unknown. A value that it claims to know must be CMake's.
func TestKnownValuesAreThoseOfCMake(t *testing.T) {
	if _, err := exec.LookPath("cmake"); err != nil {
		t.Skip("needs cmake")
	}
	script := filepath.Join(t.TempDir(), "script.cmake")
	rapid.Check(t, func(t *rapid.T) {
		code := procedures + drawBlock(t, 0)
		if err := os.WriteFile(script, []byte(code+`message(STATUS "|${A}|${B}|${C}|")`), 0o644); err != nil {
			t.Fatal(err)
		}
		printed, err := exec.Command("cmake", "-P", script).Output()
		if err != nil {
			t.Skip("CMake refuses the code")
		}
		r := projectOf(code).newSimulation(nil)
		r.file(sourceRoot + "/" + ListsFile)
		for i, want := range strings.Split(string(printed), "|")[1:4] {
			if got := r.get(names[i]); !isUnknown(got) && got != want {
				t.Fatalf("%s is %q, but %q in CMake, after:\n%s", names[i], got, want, code[len(procedures):])
			}
		}
	})
}
