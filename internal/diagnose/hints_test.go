package diagnose

import (
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Each pair has a failure that gets a hint, and one that resembles it and must not.
func TestHintsGoByTheWholeFailure(t *testing.T) {
	const dpp = "\nerror: Illegal instruction detected: Invalid dpp_ctrl value: wavefront shifts are not supported on GFX10+"
	const notConstant = "a.hip:3:15: error: constexpr variable 'W' must be initialized by a constant expression\n"
	const inAMD = "/opt/rocm-7.0.1/lib/llvm/bin/../../../include/hip/a.h:88:6: error: redefinition of 'f'"
	const ambiguous = "a.hip:3:6: error: call to 'atomicAdd' is ambiguous\n/usr/include/hip/a.h:9:1: note: candidate function\n"
	const noTrmm = "a.hip:3:6: error: no matching function for call to 'hipblasStrmm'\n/usr/include/hipblas/hipblas.h:9:1: note: candidate function not viable: "
	for _, c := range []struct{ words, gets, spared string }{
		{"known only at run time", notConstant + "    3 | constexpr int W = warpSize;", notConstant + "    3 | constexpr int W = properties.warpSize;"},
		{"-O1", "clang++ -O0 -g -c a.hip" + dpp, "clang++ -O0 -g -O2 -c a.hip" + dpp},
		{"`.type`", "a.hip:1:1: error: no member named 'memoryType' in 'hipPointerAttribute_t'", "a.hip:1:1: error: no member named 'memoryType' in 'Buffer'"},
		{"hipDataType", "a.hip:1:1: error: unknown type name 'hipblasDatatype_t'", "a.hip:1:1: error: unknown type name 'Datatype_t'; did you mean 'hipblasDatatype_t'?"},
		{"gcnArchName", "a.cc:1:1: error: ‘struct hipDeviceProp_tR0600’ has no member named ‘gcnArch’", "a.cc:1:1: error: ‘struct Device’ has no member named ‘gcnArchName’"},
		{"<hipblas/hipblas.h>", "a.cc:1:10: fatal error: hipblas.h: No such file or directory", "a.hip:1:10: fatal error: 'hipblas/hipblas.h' file not found"},
		{"lib/cmake/hip", "make: /opt/rocm/hip/bin/hipcc: No such file or directory", "/opt/rocm/hip/include/hip/a.h:3:10: fatal error: 'b.h' file not found"},
		{"-lhiprtc", "a.o: undefined reference to `hiprtcCreateProgram'", "a.o: undefined reference to `hiprandCreateGenerator'"},
		{"-std=c++17", "a.hip:1:1: error: no template named 'optional' in namespace 'std'", "hipcc -std=c++20 -c a.hip\na.hip:1:1: error: no template named 'optional' in namespace 'std'"},
		{"-isystem", "/usr/include/hip/a.h:1:1: error: unused variable 'x' [-Werror,-Wunused-variable]", "a.h:1:1: error: unused variable 'x' [-Werror,-Wunused-variable]"},
		{"Guard", "LLVM ERROR: Cannot select: intrinsic %llvm.amdgcn.sdot4", "LLVM ERROR: Cannot select: t9: f32,ch = BUFFER_ATOMIC_FADD t0"},
		{"two ROCm installations", inAMD + "\n/usr/include/hip/b.h:8:6: note: previous definition is here", "hipcc -I/usr/include/hip -c a.hip\n" + inAMD},
		{"defines `f` itself", inAMD + "\nown.h:8:6: note: previous definition is here", inAMD + "\n/opt/rocm/include/hip/b.h:8:6: note: previous definition is here"},
		{"defines `atomicAdd` itself", ambiguous + "own.cuh:5:1: note: candidate function", ambiguous + "/usr/include/hip/a.h:12:1: note: candidate function"},
		{"through a macro", "a.hip:1:1: error: constexpr variable 'kWarp' must be initialized by a constant expression", notConstant},
		{"Define the macros after", "/usr/include/hip/amd_detail/sync.h:310:32: error: use of undeclared identifier 'mask'", "a.hip:3:1: error: use of undeclared identifier 'mask'"},
		{"<cassert>", "a.hip:1:1: error: use of undeclared identifier 'assert'", "a.hip:1:1: error: no member named 'assert' in 'Checker'"},
		{"<algorithm>", "a.cc:1:1: error: ‘sort’ is not a member of ‘std’", "a.hip:1:1: error: use of undeclared identifier 'sort'"},
		{"hipRTC", "RuntimeError: /tmp/comgr-c3/input/Source:34:8: error: unknown type name 'uint64_t'", "a.hip:34:8: error: unknown type name 'uint64_t'"},
		{"after `ldb`", noTrmm + "requires 14 arguments, but 12 were provided", noTrmm + "no known conversion from 'double *' to 'float *'"},
		{"`packages`", "a.hip:1:10: fatal error: 'tiles/a.h' file not found\n    1 | #include <tiles/a.h>", "a.hip:1:10: fatal error: 'table.inc' file not found\n    1 | #include \"table.inc\""},
		{"`packages`", "/bin/sh: 1: swig: not found\n" + recipe("all", 127), "/bin/sh: 1: ./generate: not found\n" + recipe("all", 127)},
	} {
		if got := first(c.gets, options{}).Hint; !strings.Contains(got, c.words) {
			t.Errorf("%s\nhas the hint %q, want one with %q", c.gets, got, c.words)
		}
		if got := first(c.spared, options{}).Hint; strings.Contains(got, c.words) {
			t.Errorf("%s\nhas the hint %q", c.spared, got)
		}
	}
}

func TestErrorsAfterAnErrorDirectivePointBackToIt(t *testing.T) {
	const later = "a.hip:9:1: error: use of undeclared identifier 'LANES'\na.hip:12:1: error: use of undeclared identifier 'assert'\n"
	for start, want := range map[string]string{
		"sizes.h:4:2: error: \"unknown size\"\n    4 | #error \"unknown size\"\n      |  ^\n": "This may follow from the `#error` in sizes.h. Fix that first.",
		"sizes.h:4:2: error: #error unknown size\n":                                           "This may follow from the `#error` in sizes.h. Fix that first.",
		"sizes.h:4:2: error: unknown size\n":                                                  "",
	} {
		got := failuresIn("In file included from a.hip:1:\n"+start+later, options{})
		if len(got) != 3 || got[0].Hint != "" || got[1].Hint != want || !strings.Contains(got[2].Hint, "<cassert>") {
			t.Errorf("%s\ngives %+v", start, got)
		}
	}
}

func TestAnErrorInALibraryPointsAtTheUsersLine(t *testing.T) {
	for log, want := range map[string]results.Location{
		"In file included from a.hip:1:\n/usr/include/hip/sync.h:307:62: error: static assertion failed\n" +
			"/usr/include/hip/warp.h:9:3: note: in instantiation of function template specialization 'f<int>' requested here\n" +
			"./k.h:13:34: note: in instantiation of function template specialization 'g<int>' requested here\n" +
			"a.hip:20:1: note: in instantiation of function template specialization 'h<int>' requested here": {File: "./k.h", Line: 13, Column: 34},
		"In file included from a.hip:1:\nIn file included from k.h:4:\nIn file included from /opt/rocm/include/rocprim/rocprim.hpp:3:\n/opt/rocm/include/rocprim/config.hpp:69:6: error: no": {File: "k.h", Line: 4},
		"In file included from /usr/include/hip/b.h:3,\n                 from k.h:4,\n                 from a.cc:1:\n/usr/include/hip/a.h:69:6: error: no":                                   {File: "k.h", Line: 4},
		"/usr/include/c++/12/array: In instantiation of ‘struct A<int>’:\na.cc:7:3:   required from here\n/usr/include/c++/12/array:9:1: error: no":                                          {File: "a.cc", Line: 7, Column: 3},
		"In file included from a.hip:1:\nk.h:5:1: error: no": {File: "k.h", Line: 5, Column: 1},
	} {
		if got := first(log, options{}); got.Location == nil || *got.Location != want || strings.Contains(got.Signature, "a.hip") {
			t.Errorf("%s\nis %q at %+v, want %+v", log, got.Signature, got.Location, want)
		}
	}
}

func TestAWrapperNeverOutranksTheCompiler(t *testing.T) {
	const inner = "k.hip:3:5: error: use of undeclared identifier 'x'"
	const traceback = "Traceback (most recent call last):\n  File \"setup.py\", line 3, in <module>\n    build()\n"
	for _, log := range []string{
		traceback + "RuntimeError: Error building extension 'k': [1/2] hipcc -c k.hip -o k.o\nFAILED: k.o\nhipcc -c k.hip -o k.o\n" + inner + "\nninja: build stopped: subcommand failed.",
		traceback + "RuntimeError: compilation failed: " + inner,
		traceback + `RuntimeError: hipcc failed: b'In file included from a.h:1:\n` + inner + `\n    3 | x;\n1 error generated.\n'`,
		traceback + "RuntimeError: Unsupported GPU architecture gfx1201, or the build failed:\n" + inner + "\n1 error generated when compiling for gfx1201.",
		traceback + "ImportError: cannot build the module k:\n" + inner,
		inner + "\n1 error generated.\n" + traceback + "RuntimeError: [k] build failed: unsupported arch gfx1201\n" + recipe("all", 1),
		inner + "\n1 error generated.\nterminate called after throwing an instance of 'std::runtime_error'\n  what():  Code object build failed\nAborted (core dumped)",
		"E   RuntimeError: Error building extension 'k'\nE   " + inner + "\nFAILED t.py::test_k - RuntimeError: Error building extension 'k'\n=== 1 failed in 0.10s ===",
		traceback + "triton.compiler.errors.CompilationError: at 3:4:\n" + inner,
		"hipErrorNoBinaryForGpu: Unable to find code object for all current devices\n" + traceback + "RuntimeError: the fallback did not build:\n" + inner,
	} {
		if got := first(log, options{}); got.Cause != results.CompileError || got.Signature != "k.hip: use of undeclared identifier 'x'" {
			t.Errorf("%s\nis %s: %s", log, got.Cause, got.Signature)
		}
	}
}
