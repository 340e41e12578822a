package diagnose

import (
	"bytes"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// crashStage is how much of a crash's output has been read. One crash prints many lines that would each count
// as a crash alone.
type crashStage int

const (
	noCrash crashStage = iota
	crashMessage
	crashDump
	crashReport // the driver says that its child died

	// crashSpan is how many lines the messages of one crash may lie apart.
	crashSpan = 40
)

var crashForms = []form{
	{`^\d+ +(?:\S+ +)?0x[0-9a-f]+ |\+0x\w+\)$`, aside, readFrame},
	{`unable to execute command: |signal terminated program |\b` + compilerName + `'? (?:terminated with|died due to|died with) (?:signal \d|status 0xC)|` +
		compilerName + `\W? failed with (?:error|exit) code -(?:6|11)\b|error #10106: |Compiler killed by signal|frontend command failed with exit code 137|clang-linker-wrapper: error: .*` + fatalSignal + `|rustc interrupted by SIG`,
		compilerError, crashAt(crashReport)},
	{`(?:error in backend|LLVM ERROR): \S|(?i:internal compiler error\b)|UNREACHABLE executed|\*\*\* Bad machine code: |Illegal instruction detected: |(?:^|error: )Cannot select: |` +
		`ran out of registers during|illegal \w+ to \w+ copy|: unhandled SGPR spill|error: (?:register allocation failed|no registers from class)|` +
		`^ACO ERROR|BFD .* (?:assertion fail|internal error)|: [iI]nternal error(?:: assertion| in )|^(?:Broken (?:module|function) found|Instruction does not dominate all uses)|fatal error C1001|the compiler unexpectedly panicked|编译器内部错误|内部编译器错误`,
		compilerError, crashAt(crashMessage)},
	{`Assertion (?:failed: |[^ ].* failed)`, 0, func(s *scanner, w window) {
		if before, _, _ := bytes.Cut(w.line(0).raw, []byte("Assertion ")); s.toneOf(before)&namesCompiler != 0 {
			crashAt(crashMessage)(s, w)
		} else if s.current == nil {
			readByRule(s, w)
		}
	}},
	{`Stack dump:$|Failures have been detected while processing an MLIR pass`, compilerError, crashAt(crashDump)},
	{`PassManager::run failed`, aside, func(s *scanner, w window) {
		if len(s.compiler.sources) == 0 {
			crashAt(crashReport)(s, w)
		}
	}},
	{`PLEASE submit a bug report|PLEASE ATTACH THE FOLLOWING|Please submit a full bug report|include the crash backtrace|^Stack dump without symbol|confused by earlier errors|The bug is not reproducible|^\d\.\s+Running pass ['"]|Internal Triton PTX codegen error`,
		aside, readCrashBanner},
	{`command failed (?:due to signal|with exit code (?:70|13[24569]|254|-\d+|32212\d+) \(use -v)`, endsCompiler, readCrashBanner},
}

func crashAt(stage crashStage) func(*scanner, window) {
	return func(s *scanner, w window) {
		c, r := &s.compiler, w.line(0).compilerRule
		near := c.crash != noCrash && (w.index-c.crashAt <= crashSpan || stage == crashReport)
		switch {
		case stage == crashMessage && isSourcesOwn(w):
			readCompileError(s, w)
			return
		case stage == crashMessage && r != nil && r.cause == results.CompileError && strings.HasPrefix(w.text(0), "error: "):
			readCompileError(s, w) // The backend goes on to the next function.
		case stage == crashMessage && r != nil && r.cause == results.CompileError && strings.Contains(w.text(0), "lld: error: "):
			readLinkError(s, w)
		case near && (stage > c.crash || stage == c.crash && stage != crashDump) && (r == nil || r.cause == results.CompileError || s.current != nil && s.current.is(r.cause)):
		case r != nil:
			s.addFromCompiler(w, "", r, "")
		case s.likelyCause != nil && s.likelyCause.is(results.UnsupportedTarget):
			// What LLVM builds for a processor that it has ignored often crashes it.
			s.fail(s.likelyCause)
		default:
			s.add(s.crashCandidate(w, stage))
		}
		c.crash, c.crashAt = stage, w.index
	}
}

// readFrame reads a line of a stack trace, which shows a crash if it is a compiler's.
func readFrame(s *scanner, w window) {
	if s.compiler.crash == noCrash && containsAny(w.text(0), "llvm::sys::PrintStackTrace", "/bin/clang", "/bin/llc+", "/bin/opt+", "lld+0x") {
		readCrashBanner(s, w)
	}
}

// readCrashBanner reads lines such as "PLEASE submit a bug report". With no crash before them, they show a
// crash whose message was lost.
func readCrashBanner(s *scanner, w window) {
	if s.compiler.crash == noCrash && s.fallbackCause == nil && s.current == nil {
		f := s.crashCandidate(w, crashReport)
		f.role = generic
		s.add(f)
	}
}

// crashCandidate makes the candidate for a crash, with its stack trace. The window's line is the crash's
// first, or for crashReport its last.
func (s *scanner) crashCandidate(w window, stage crashStage) *candidate {
	first := 0
	if stage == crashReport {
		for w.has(first-1) && !w.is(first-1, endsCompiler|endsRecipe|passesItOn) {
			first--
		}
	} else if strings.HasPrefix(w.text(-1), "during ") || strings.HasPrefix(w.text(-2), "during ") {
		first = -min(2, w.index)
	}
	trace := s.scratch[:0]
	for d, dumps := first, 0; w.has(d); d++ {
		if w.is(d, compilerError) && w.text(d) == "Stack dump:" {
			if dumps++; dumps > 1 {
				break
			}
		}
		if l := w.line(d); l.kind&^newWork != 0 || l.kind == 0 && l.read != nil || l.continued || isInTrace(bytes.TrimLeft(l.raw, " \t")) {
			trace = append(append(trace, l.raw...), '\n')
		}
		if d >= 0 && (w.is(d, endsRecipe|passesItOn) || w.is(d, endsCompiler) && strings.Contains(w.text(d), "command failed")) {
			break
		}
	}
	f := w.candidate(results.CompilerCrash, fatal)
	s.scratch, f.trace, f.byCompiler, f.died = trace, string(trace), true, stage != crashMessage
	if above := w.text(-1); w.is(-1, newWork|aside) && isCompilerCommand(above) {
		f.source = sourceIn(above)
	}
	return f
}

// isInTrace reports whether a line that no reader knows could be a frame, or name a pass.
func isInTrace(text []byte) bool {
	return len(text) > 0 && strings.IndexByte("0123456789#/dw", text[0]) >= 0 && !bytes.Contains(text, []byte(" = "))
}
