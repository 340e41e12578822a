package diagnose

import "github.com/gfxmatrix/gfxmatrix/matrix/results"

const (
	// compilerName matches the programs whose death is the toolchain's fault.
	compilerName = `(?:[\w.]+-)*(?:(?:amd)?(?:clang|flang)(?:\+\+|-[a-z][\w-]*)?|hipcc(?:\.bin|\.pl)?|hcc|gcc|g\+\+|cc|c\+\+|cc1|cc1plus|f951|` +
		`gfortran|lto1|lld|ld|mold|as|llc|opt|llvm-(?:link|as|mc)|nvcc|cicc|ptxas|nvlink|cudafe\+\+|rustc|icp?x|` +
		`iree-compile|(?:mlir|triton)-opt)(?:\.(?:lld|gold|bfd))?(?:-\d+(?:\.\d+)*)?(?:\.exe)?`

	fatalSignal = `(?:Segmentation fault|Aborted|Abort trap|Bus error|Illegal instruction|Floating point exception|` +
		`Trace/breakpoint trap|Trace/BPT trap|Speicherzugriffsfehler|Erreur de segmentation|段错误)`
	fatalSignalName    = `SIG(?:SEGV|ABRT|BUS|ILL|FPE|TRAP)`
	signalHandlerFrame = "llvm::sys::PrintStackTrace"
	compilerFrame      = `/bin/(?:clang(?:\+\+|-\d+)?|llc|opt|lld|ld\.lld)\+0x[0-9a-f]+\)$`
	fatalStatus        = `(?:13[24569])`
)

var crashRules = []rule{
	{
		cause: results.CompileError,
		why:   "the backend reports some faults of the source in the words of a crash",
		patterns: []string{
			`Illegal instruction detected: (?:Invalid dpp_ctrl|.*not supported on)`,
			`(?:local memory|stack (?:frame )?size|scratch\w*(?: size)?|registers) (?:limit exceeded|\(\d+\) exceeds limit)`,
			`(?:LLVM ERROR|error in backend): (?:Error parsing inline asm|Invalid register name)`,
			`(?:LLVM ERROR|error in backend): (?:unsupported (?:call to|indirect call|dynamic alloca)|invalid register "|Program used external function)`,
			`lld: error: (?:<inline asm>|\S+:\d+:\d+: in function .*: unsupported )|uses too much (?:shared|local) data|out of resource: shared memory`,
		},
		unless: warningLine,
	},
	{
		cause: results.ConfigureError,
		why:   "an LLVM tool that cannot start or is mixed with another release says so as a fatal error",
		patterns: []string{
			`unable to execute command: (?:Executable|No such file|Permission denied|posix_spawn|program not exec)`,
			`LLVM ERROR: inconsistency in registered CommandLine options|Option '\S+' registered more than once`,
		},
	},
	{
		cause: results.CompilerCrash,
		why:   "the compiler names its own internal failure",
		patterns: []string{
			`(?:error in backend|LLVM ERROR): \S`,
			`(?i)internal compiler error\b`,
			`UNREACHABLE executed|\*\*\* Bad machine code: |Illegal instruction detected: `,
			`(?:llvm|clang|mlir|lld|flang|LLVM|triton)(?:::|/(?:lib|include|ELF)/).*Assertion .* failed`,
			`(?:^|[/ ])` + compilerName + `: (?:.*: )?Assertion .*failed`,
			`/lib/(?:Conversion|Dialect|Analysis|Target|Transforms|CodeGen|Triton\w+)/.*Assertion .* failed`,
			`Assertion failed: .*file .*(?:llvm|clang)`,
			`: ran out of registers during register allocation|error: (?:couldn't allocate output register$|register allocation failed|no registers from class)|: (?:unhandled SGPR spill|illegal \w+ to \w+ copy)`,
			`(?:^|error: )Cannot select: |^ACO ERROR|BFD .* assertion fail|fatal error C1001|fatal internal error: |\bld(?:\.\w+)?: (?:BFD .*)?internal error`,
			`thread 'rustc'.* panicked|the compiler unexpectedly panicked|[iI]nternal error: assertion failed|ptxas fatal +: .*[iI]nternal`,
			`内部编译器错误|编译器内部错误|interner Compiler-Fehler|erreur interne du compilateur`,
			`Broken (?:module|function) found|Instruction does not dominate all uses|Do not know how to (?:split|expand|promote|widen|scalarize|soften) `,
			`(?i)internal error: (?:Segmentation fault|0_\d+)|Internal error in \w+ at \S+\.c:\d`,
		},
	},
	{
		cause: results.CompilerCrash, role: dump,
		why:      "LLVM's signal handler ran",
		patterns: []string{`Stack dump:$`, `^0\.\s+Program arguments: `},
	},
	{
		cause: results.CompilerCrash, role: report,
		why: "a driver says that the compiler or linker died of a signal other than SIGKILL",
		patterns: []string{
			`unable to execute command: (?:` + fatalSignal + `|.*\((?:core dumped|Speicherabzug)|Exception Code)`,
			`(?:^|[/ '])` + compilerName + `'? (?:terminated with|died due to|died with) (?:signal (?:[4-8]|11)\b|status 0xC0000)`,
			`(?:^|[/ \x60'])` + compilerName + `\W? failed with (?:error|exit) code -(?:6|11)\b|Compiler killed by signal (?:[4-8]|11)\b|error #10106: Fatal error in`,
			`signal terminated program (?:cc1|lto1|f951|as\b)|rustc interrupted by SIG`,
			`\((?:Segmentation fault|Aborted|Exit 13[49])\): (?:clang|gcc|hipcc|crosstool_wrapper)\S* failed|clang-linker-wrapper: error: .*(?:Segmentation fault|Aborted)`,
			`process didn't exit successfully: .(?:\S*/)?rustc .*\(signal: `,
		},
		unless: `Terminated signal|Interrupt signal`,
	},
	{
		cause: results.CompilerCrash, role: banner,
		why: "the words around a crash; alone, they show one whose message was lost",
		patterns: []string{
			`command failed due to signal`,
			`(?:frontend|linker|assembler|amdgcn-link|llc|lld|opt|bundler|ptxas|backend) command failed with exit code (?:70|` + fatalStatus + `|254|-\d+|32212\d+)\b`,
			`PLEASE submit a bug report to|PLEASE ATTACH THE FOLLOWING FILES|Please submit a full bug report`,
			signalHandlerFrame, compilerFrame,
			`Failures have been detected while processing an MLIR pass pipeline`,
			`include the crash backtrace|Stack dump without symbol names|^\d\.\s+Running pass ['"]|confused by earlier errors, bailing out|The bug is not reproducible, so`,
			`PassManager::run failed|Internal Triton PTX codegen error`,
		},
	},
	{
		cause: results.RuntimeCrash,
		why:   "the GPU runtime ended the program",
		patterns: []string{
			`Memory access fault by GPU|HW Exception by GPU|Memory critical error by agent`,
			`HSA_STATUS_ERROR_(?:MEMORY_\w+|EXCEPTION|ILLEGAL_INSTRUCTION)|aborting with error ?: HSA_STATUS`,
			`an illegal (?:memory access|instruction) was encountered|(?:hip|cuda)Error(?:IllegalAddress|LaunchFailure)`,
			`unspecified launch failure|device-side assert triggered|callbackQueue aborting|Queue error: HSA|(?i:GPU hang)$`,
			`(?i)omptarget fatal error|\] (?:no-retry |retry )?page fault \(src_id`,
		},
	},
	{
		cause: results.RuntimeCrash,
		why:   "a program that is no compiler crashed, and it or its test runner says so",
		patterns: []string{
			`Fatal Python error: ` + fatalSignal + `|Windows fatal exception: `,
			`\*\*\*Exception: |Subprocess aborted\*\*\*|\d - \S+ \((?:SEGFAULT|ILLEGAL|OTHER_FAULT|Bus error|NUMERICAL|Subprocess aborted|Child aborted|SIG[A-Z]+)\)`,
			`terminate called (?:after throwing|without an active)|libc\+\+abi\S*: terminating`,
			`: Assertion .+ failed\.$|Assertion failed: .*, (?:function|file) `,
			`ERROR: (?:Address|Memory|HWAddress|Thread|UndefinedBehavior)Sanitizer|\*\*\* (?:stack smashing|buffer overflow) detected`,
			`double free or corruption|(?:free|malloc|realloc|munmap_chunk)\(\): (?:invalid|corrupted|double free|unaligned)|corrupted (?:double-linked list|size vs)`,
			`(?i:received|caught|got|fatal) signal:? (?:\(?(?:[46-8]|11)\b|` + fatalSignalName + `)|Signal: ` + fatalSignal,
			fatalSignalName + `(?:: segmentation violation| - \w+ .*signal| \(0x)|due to a fatal error condition|exited on signal (?:[46-8]|11)\b`,
			`worker '\w+' crashed while running|SEH exception with code`,
			`GGML_ASSERT\b.* failed|^GGML_ASSERT: |forrtl: severe \(174\)|Caught signal number (?:[46-8]|11)\b|^panic: runtime error|exception: access violation`,
			`Thread \d+ .*received signal SIG(?:SEGV|ABRT|BUS|ILL|FPE)|\*\*\* (?:SIG(?:SEGV|ABRT|BUS|ILL|FPE)\b.*received|Process received signal)|pure virtual method called|Caught signal \d+ \(|Segmentation fault encountered|^F\d{4} .*Check failed: |: F \S+:\d+\] `,
		},
	},
	{
		cause: results.RuntimeCrash, role: symptom,
		why:      "the words around a GPU fault",
		patterns: []string{`GPU core ?dump(?: created| failed|: )|hipErrorIllegal|(?:Error:|returned) HSA_STATUS_ERROR|Kernel Name: .*VGPU=`},
	},
	{
		cause: results.RuntimeCrash, role: death,
		why: "a shell or build tool saw a process die; only the command tells a compiler from a script",
		patterns: []string{
			`(?:^|: |\d +|\] )` + fatalSignal + `(?:$|: \d+| +\(| ?（|  | [\w./"$-]*[/"$])`,
			`line \d+: +\d+ ` + fatalSignal,
			`\(core dumped\)`,
			`\] (?:Error|Fehler|Erreur|错误) ` + fatalStatus + `\b|FAILED: \[code=` + fatalStatus + `\]`,
			`(?i:exit(?:ed)?(?: with)?(?: exit)? (?:code|status)|non-zero code|return ?code|exitcode *):? \(?(?:` + fatalStatus + `|-11|-6|-1073741819|3221225477)\b`,
			`(?:Signals\.|signal:? (?:\d+,? )?\(?|killed by |terminated by )` + fatalSignalName,
			`^zsh: (?:abort|segmentation fault|bus error)|signal: (?:segmentation fault|aborted|bus error|illegal instruction)|\(Segmentation fault\)|(?:terminated|killed) (?:by|with) signal (?:[46-8]|11)\b`,
		},
		unless: `\(ignored\)`,
	},
}

// What blame makes of a death.
var (
	compilerDied = rule{cause: results.CompilerCrash, role: report}
	programDied  = rule{cause: results.RuntimeCrash, role: death}
)
