package diagnose

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/libraries"
)

var update = flag.Bool("update", false, "write testdata/tools/failures.txt anew")

func TestEveryFailureOfRealTools(t *testing.T) {
	logs, _ := filepath.Glob("testdata/tools/*.log")
	var got strings.Builder
	for _, log := range logs {
		fmt.Fprintln(&got, filepath.Base(log))
		for _, f := range failuresIn(read(t, log), options{}) {
			fmt.Fprintf(&got, "  line %d: %s: %s\n", f.Line, f.Cause, f.Signature)
			if f.Hint != "" {
				fmt.Fprintf(&got, "    %s\n", f.Hint)
			}
		}
	}
	const golden = "testdata/tools/failures.txt"
	if *update {
		if err := os.WriteFile(golden, []byte(got.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(read(t, golden), got.String()); diff != "" {
		t.Error(diff)
	}
}

func TestIndependentFailures(t *testing.T) {
	const failed = "\nmake: *** [Makefile:2: all] Error 1"
	for name, c := range map[string]struct{ log, want string }{
		"clang counts its errors": {
			"a.h:1:1: error: one\na.h:1:1: error: its result\n2 errors generated when compiling for gfx90a.\nb.h:1:1: error: two\n1 error generated." + failed,
			"a.h: one; b.h: two",
		},
		"two sources take turns": {
			"a.c:1:1: error: one\nb.hip:1:1: error: two\na.c:2:1: error: three\nb.hip:1:1: error: its result" + failed,
			"a.c: one; a.c: three; b.hip: two",
		},
		"two sources of one name": {"x/k.cu(1): error: one\ny/k.cu(1): error: one", "k.cu: one; k.cu: one"},
		"headers of two sources": {
			"In file included from a.cc:1:\na.h:1:1: error: one\nIn file included from c.h:1,\n    from b.cpp:1:\nb.h: In function 'f':\nb.h:1:1: error: two",
			"a.h: one; b.h: two",
		},
		"a source and its header":        {"In file included from a.cc:1:\na.h:1:1: error: one\na.h:1:1: error: its result\na.cc:9:1: error: two", "a.h: one; a.cc: two"},
		"a source that includes another": {"a.cpp:1:1: error: one\nIn file included from a.cpp:2:\npart.cpp:1:1: error: two", "a.cpp: one; part.cpp: two"},
		"one error for two targets": {
			"a.hip:1:1: error: one\n1 error generated when compiling for gfx90a.\na.hip:1:1: error: one\n1 error generated when compiling for host.",
			"a.hip: one",
		},
		"a link misses a failed compiler's object": {"a.hip:1:1: error: one\n1 error generated.\nclang++: error: no such file or directory: 'a.o'" + failed, "a.hip: one"},
		"Python passes a failure on": {
			"FAILED: a.o\na.hip:1:1: error: one\nninja: build stopped: subcommand failed.\nTraceback (most recent call last):\n  File \"setup.py\", line 3, in <module>\n" +
				"subprocess.CalledProcessError: Command '['ninja', '-v']' returned non-zero exit status 1.\nRuntimeError: Error compiling objects for extension\n" +
				"ERROR: Failed building wheel for a\nERROR: Could not build wheels for a, which is required to install pyproject.toml-based projects" + failed,
			"a.hip: one",
		},
		"a command that is missing did no harm": {"/bin/sh: 1: rev: not found\n./generate\nthe table has 3 rows too many" + failed, "make: *** [Makefile: all] Error 1"},
		"parallel jobs miss one program": {
			"hipcc -c a.hip\nsh: 1: hipcc: not found\nhipcc -c b.hip\nsh: 1: hipcc: not found\nmake: *** [Makefile:2: a.o] Error 127\nhipcc -c c.hip\nmake: *** [Makefile:2: b.o] Error 127\n" +
				"sh: 1: hipcc: not found\nmake: *** [Makefile:2: c.o] Error 127",
			"sh: 1: hipcc: not found",
		},
		"one more recipe than complaints": {
			"sh: 1: hipcc: not found\nmake: *** [Makefile:2: a.o] Error 127\nmake: *** [Makefile:5: table] Error 127",
			"sh: 1: hipcc: not found; make: *** [Makefile: table] Error 127",
		},
		"a later reason for that status": {
			"sh: 1: rev: not found\n./table: error while loading shared libraries: libz.so.1\nmake: *** [Makefile:5: table] Error 127",
			"table: error while loading shared libraries: libz.so.1",
		},
		"git's complaint is no missing program": {"fatal: not a git repository\nmake: *** [Makefile:5: table] Error 127", "make: *** [Makefile: table] Error 127"},
		"a traced || true":                      {"+ cc probe.c\nprobe.c:1:1: error: no\n+ true\n+ cc a.c\na.c:1:1: error: one", "a.c: one"},
		"|| true holds for its own command":     {"cc a.c; cc data.c || true\na.c:1:1: error: one\ndata.c:1:1: error: no" + failed, "a.c: one"},
		"gtest names each test twice": {
			"[  FAILED  ] Sum.Small (0 ms)\n[  FAILED  ] Sum.Large (3 ms)\n[  FAILED  ] 2 tests, listed below:\n[  FAILED  ] Sum.Small\n[  FAILED  ] Sum.Large",
			"[ FAILED ] Sum.Small; [ FAILED ] Sum.Large",
		},
		"and so does pytest": {"t/t.py::test_a FAILED [ 50%]\n=== FAILURES ===\nFAILED t/t.py::test_a - assert 1 == 2\n=== 1 failed in 0.10s ===", "t.py::test_a FAILED"},
		"lit": {
			"FAIL: LLVM :: a.ll (1 of 9)\n*** TEST 'LLVM :: a.ll' FAILED ***\na.ll:3:10: error: CHECK: expected string not found in input\nFAIL: LLVM :: b.ll (7 of 9)",
			"FAIL: LLVM :: a.ll; FAIL: LLVM :: b.ll",
		},
		"apt got past a key": {
			"W: GPG error: http://a.example.org jammy InRelease: EXPKEYSIG 9386B48A1A693C5C\nE: Failed to fetch http://b.example.org/a.deb  Connection timed out\nE: Unable to fetch some archives",
			"E: Failed to fetch b.example.org Connection timed out",
		},
	} {
		var signatures []string
		for _, f := range failuresIn(c.log, options{}) {
			signatures = append(signatures, f.Signature)
		}
		if got := strings.Join(signatures, "; "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestFailuresPastTheLimitAreCounted(t *testing.T) {
	var log strings.Builder
	for i := range maxPerCause + 3 {
		fmt.Fprintf(&log, "k%d.hip:1:1: error: no\n", i)
	}
	failures := failuresIn(log.String()+"LLVM ERROR: Broken function found\n", options{})
	if last := failures[len(failures)-1]; failures[0].Cause != results.CompilerCrash || last.Signature != "3 more failures are not listed" {
		t.Errorf("the list goes from %q to %q", failures[0].Signature, last.Signature)
	}
}

func TestALetterIsNoPrefix(t *testing.T) {
	const line = "ü b.c:1:9: error: expected expression"
	if got := first("│ "+line, options{}).Evidence; got != line {
		t.Errorf("the evidence is %q", got)
	}
}

func TestMissing(t *testing.T) {
	for log, want := range map[string]libraries.Query{
		"CMake Error at CMakeLists.txt:2 (project):\n  No CMAKE_Fortran_COMPILER could be found.\n": {Program: "gfortran"},
		"CMake Error at CMakeLists.txt:2 (project):\n  The CMAKE_Fortran_COMPILER:\n\n    /usr/bin/gfortran\n\n" +
			"  is not a full path to an existing compiler tool.\n\n  Tell CMake where to find the compiler.\n": {Program: "/usr/bin/gfortran"},
		"a.hip:1:10: fatal error: 'hipblas/hipblas.h' file not found":                                 {Header: "hipblas/hipblas.h"},
		"a.c:1:10: fatal error: numa.h: No such file or directory":                                    {Header: "numa.h"},
		"CMake Error at F.cmake:1 (message):\n  Could NOT find ZLIB (missing: A)":                     {CMakePackage: "ZLIB"},
		"CMake Error at F.cmake:1 (message):\n  Could NOT find sort (missing: rocthrust_INCLUDE_DIR)": {CMakePackage: "rocthrust"},
		"CMake Error at F.cmake:1 (message):\n  Could NOT find sort (missing: sort_INCLUDE_DIR)":      {CMakePackage: "sort"},
		"No package 'libdrm' found":                                               {PkgConfig: "libdrm"},
		"ld.lld: error: unable to find library -lrocblas":                         {Library: "rocblas"},
		"bash: line 1: meson: command not found":                                  {Program: "meson"},
		"make[1]: cmake: No such file or directory\nmake[1]: *** [all] Error 127": {Program: "cmake"},
		"FileNotFoundError: [Errno 2] No such file or directory: 'git'":           {Program: "git"},
		"a.hip:1:1: error: no member named 'found' in 'dim3'":                     {},
		"sh: 1: git: not found\n[ 50%] Building a.o\na.c:1:1: error: no":          {},
	} {
		if got := first(log, options{}).Missing; got != want {
			t.Errorf("%s: got %+v, want %+v", log, got, want)
		}
	}
}
