package diagnose

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// recordings is what each family of logs in testdata/recorded must give, whatever built it.
var recordings = map[string]results.Failure{
	"divide":    {Cause: results.CompilerCrash, Signature: "unsupported libcall legalization"},
	"fadd":      {Cause: results.CompilerCrash, Signature: "Cannot select: BUFFER_ATOMIC_FADD f32"},
	"frontend":  {Cause: results.CompilerCrash, Signature: "Illegal instruction at clang::Preprocessor::HandlePragmaDirective < clang::Preprocessor::HandleDirective < clang::Lexer::LexTokenInternal"},
	"dpp":       {Cause: results.CompileError, Signature: "Illegal instruction detected: Invalid dpp_ctrl value: broadcasts are not supported on GFX10+"},
	"undefined": {Cause: results.LinkError, Signature: "undefined hidden symbol: f()"},
	"target":    {Cause: results.UnsupportedTarget, Signature: "invalid target ID 'gfx'"},
	"killed":    {Cause: results.OutOfMemory, Signature: "killed (SIGKILL)"},
	"script":    {Cause: results.RuntimeCrash, Signature: "Segmentation fault"},
}

func recordedLogs(t testing.TB) []sample {
	t.Helper()
	var samples []sample
	for family, want := range recordings {
		files, _ := filepath.Glob(filepath.Join("testdata", "recorded", family+"-*.log"))
		if len(files) == 0 {
			t.Fatalf("there is no recording of %s", family)
		}
		for _, file := range files {
			samples = append(samples, sample{name: filepath.Base(file), log: read(t, file), cause: want.Cause})
		}
	}
	return samples
}

func TestRecordedLogs(t *testing.T) {
	for _, s := range recordedLogs(t) {
		family, _, _ := strings.Cut(s.name, "-")
		want := summary([]Failure{{Failure: recordings[family]}})
		if diff := cmp.Diff(want, summary(failuresIn(s.log, options{exitCode: 2}))); diff != "" {
			t.Errorf("%s\n%s", s.name, diff)
		}
	}
}

func dumpIn(pass, frame string) string {
	return "Stack dump:\n0.\tProgram arguments: /opt/rocm/llvm/bin/clang -cc1 -x hip src/k.hip\n" +
		"2.\tRunning pass 'CallGraph Pass Manager' on module 'src/k.hip'.\n" +
		"3.\tRunning pass '" + pass + "' on function '@_Z1kPf'\n" +
		" #0 0x00007f3a1c2d4e5f llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) (/opt/rocm/llvm/bin/clang+0xd4e5f)\n" +
		" #1 0x00007f3a1c2d1a20 " + frame + "\n" +
		"clang: error: unable to execute command: Segmentation fault\n"
}

func mlirFailureIn(pass string) string {
	return "k.py:4:0: error: Failures have been detected while processing an MLIR pass pipeline\n" +
		"k.py:4:0: note: Pipeline failed while executing [`" + pass + "` on 'builtin.module' operation]\nRuntimeError: PassManager::run failed"
}

// Each signature stands for one fault, and the logs under it are occurrences of that fault.
var occurrences = map[string][]string{
	"scan.hpp: no member named 'x' in 'dim3'": {
		"src/scan.hpp:31:9: error: no member named 'x' in 'dim3'",
		"/home/a b/work/include/../scan.hpp:40:1: error: no member named 'x' in 'dim3'; did you mean 'y'?",
		`C:\src\scan.hpp(31,9): error: no member named 'x' in 'dim3'`,
	},
	"scan.hpp: no member named 'w' in 'dim3'": {"src/scan.hpp:31:9: error: no member named 'w' in 'dim3'"},
	"sort.hpp: no member named 'x' in 'dim3'": {"src/sort.hpp:31:9: error: no member named 'x' in 'dim3'"},
	"undefined reference to 'launch()'": {
		"/usr/bin/ld: /tmp/main-1a2b3c.o:main.cpp:(.text+0x1d): undefined reference to `launch()'",
		"main.cpp:(.text.startup+0x9): undefined reference to `launch()'",
	},
	"Cannot select: FrameIndex i64": {
		"fatal error: error in backend: Cannot select: 0x5622a3b9f1a8: i64 = FrameIndex<0>",
		"LLVM ERROR: Cannot select: t17: i64 = FrameIndex<3>",
	},
	"Cannot select: intrinsic %llvm.amdgcn.fdot2": {"fatal error: error in backend: Cannot select: intrinsic %llvm.amdgcn.fdot2"},
	"Cannot select: intrinsic %llvm.amdgcn.sdot4": {"fatal error: error in backend: Cannot select: intrinsic %llvm.amdgcn.sdot4"},
	"Error while trying to spill from class SReg_32: Cannot scavenge register": {
		"fatal error: error in backend: Error while trying to spill SGPR4 from class SReg_32: Cannot scavenge register",
		"LLVM ERROR: Error while trying to spill SGPR61 from class SReg_32: Cannot scavenge register",
	},
	`Assertion 'VNI && "Missing value"' failed.`: {
		"clang-18: /src/llvm/lib/CodeGen/LiveIntervals.cpp:437: void llvm::LiveIntervals::extend(): Assertion `VNI && \"Missing value\"' failed.",
		"lld: /build/llvm/lib/CodeGen/LiveIntervals.cpp:451: void llvm::LiveIntervals::extend(): Assertion `VNI && \"Missing value\"' failed.",
	},
	"Segmentation fault in pass 'Greedy Register Allocator' at SplitEditor::finish": {
		dumpIn("Greedy Register Allocator", "llvm::SplitEditor::finish(llvm::SmallVectorImpl<unsigned int>*) (/opt/rocm/llvm/bin/clang+0xd1a20)"),
		dumpIn("Greedy Register Allocator", "llvm::SplitEditor::finish(llvm::SmallVectorImpl<unsigned int>*) SplitKit.cpp:0:0"),
	},
	"Segmentation fault in pass 'Greedy Register Allocator' at RAGreedy::tryEvict": {dumpIn("Greedy Register Allocator", "llvm::RAGreedy::tryEvict() (/opt/clang+0x1)")},
	"Segmentation fault in pass 'SI Fold Operands' at RAGreedy::tryEvict":          {dumpIn("SI Fold Operands", "llvm::RAGreedy::tryEvict() (/opt/clang+0x1)")},
	"Segmentation fault compiling k.hip": {
		"hipcc -c src/k.hip -o k.o\nerror: hipcc terminated with signal 11 [SIGSEGV]\nmake: *** [Makefile:3: k.o] Error 139",
		"hipcc -c src/k.hip -o k.o\nmake: *** [Makefile:3: k.o] Segmentation fault (core dumped)",
	},
	"Memory access fault by GPU. Reason: Page not present.": {
		"Memory access fault by GPU node-2 (Agent handle: 0x55d0c8a1b2c0) on address 0x7f3a1c200000. Reason: Page not present.",
		"Memory access fault by GPU node-11 (Agent handle: 0x1b2c0a0) on address (nil). Reason: Page not present.",
	},
	"reduce ***Failed": {
		"2/2 Test #2: reduce ...........................***Failed    0.12 sec",
		" 7/31 Test  #9: reduce .....***Failed   11.50 sec",
	},
	"crash in pass 'TritonAMDGPUPipeline'":      {mlirFailureIn("TritonAMDGPUPipeline")},
	"crash in pass 'ConvertTritonAMDGPUToLLVM'": {mlirFailureIn("ConvertTritonAMDGPUToLLVM")},
	"undefined hidden symbol: __hip_gpubin_handle": {
		"ld.lld: error: undefined hidden symbol: __hip_gpubin_handle_0123456789abcdef",
		"ld.lld: error: undefined hidden symbol: __hip_gpubin_handle_fedcba987654321",
	},
	"Segmentation fault in ld":               {"collect2: fatal error: ld terminated with signal 11 [Segmentation fault]"},
	"Get \"files.example.org\": i/o timeout": {`Get "https://files.example.org/a/b": i/o timeout`},
	"killed (SIGKILL)":                       {"error: hipcc terminated with signal 9 [SIGKILL]", "make: *** [Makefile:3: k.o] Killed"},
}

func TestSignatures(t *testing.T) {
	for want, logs := range occurrences {
		for _, log := range logs {
			if got := first(log, options{}).Signature; got != want {
				t.Errorf("%s\ngot %q, want %q", log, got, want)
			}
		}
	}
}

func TestLocation(t *testing.T) {
	for log, want := range map[string]*results.Location{
		"src/scan.hpp:31:9: error: expected expression":       {File: "src/scan.hpp", Line: 31, Column: 9},
		"/my work/scan.hpp:31: error: expected expression":    {File: "/my work/scan.hpp", Line: 31},
		"CMake Error at cmake/A.cmake:4 (message):\n  No GPU": {File: "cmake/A.cmake", Line: 4},
		"<inline asm>:1:2: error: invalid instruction":        nil,
		dumpIn("Greedy Register Allocator", "main"):           {File: "src/k.hip"},
	} {
		if diff := cmp.Diff(want, first(log, options{}).Location); diff != "" {
			t.Errorf("%s\n%s", log, diff)
		}
	}
}
