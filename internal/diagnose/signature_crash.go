package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

const topFrames = 3

var (
	crashWords = regexp.MustCompile(`(?:error in backend|LLVM ERROR): (.*)|(Assertion .*)|(UNREACHABLE executed.*)|\*\*\* (Bad machine code: .*?) \*\*\*|(Illegal instruction detected: .*)|(?i:(internal compiler error\b.*))|error: (.*)`)
	// unselectable captures the result types and the operation of a DAG node.
	unselectable = regexp.MustCompile(`Cannot select: (?:0x[0-9a-f]+|t\d+): (\S+) = (?:\w+::)?(\w+)`)
	// crashIncidentals removes the program's own names and registers from a backend message.
	crashIncidentals = []rewrite{
		replace(`\\n.*| \(in function:? .*| in function:? .*`, ""),
		replace(`%\d+|\$?\b[vsa]gpr\d+\w*|\bt\d+\b`, "%N"),
		replace(`\b_Z\w+`, "FUNCTION"),
		replace(`(spill) \w+ (from)`, "$1 $2"),
		replace(`Found \d+ machine`, "Found machine"),
	}

	runningPass = regexp.MustCompile(`^\d+\.\s+Running pass ['"]([^'"]+)['"]|^during \w+ pass: (\S+)`)
	llvmFrame   = regexp.MustCompile(`^#?\d+ +(?:\S+ +)?0x[0-9a-f]+ (.+)|^0x[0-9a-f]+ (.+)|^\S+\((\w+)\+0x[0-9a-f]+\) ?\[0x`)
	// crashHandling is the frames that every crash has on top.
	crashHandling = regexp.MustCompile(`^llvm::sys::|Signal|StackTrace|CrashRecovery|^_*(?:GI_+)?(?:restore_rt|pthread_kill|raise|gsignal|abort|assert|libc_|sigtramp|sigaction|kernel_rt)|` +
		`report_fatal_error|llvm_unreachable|LLVMErrorHandler|^(?:crash_signal|internal_error|fancy_abort|diagnostic_)`)
	frameName       = regexp.MustCompile(`^(?:[\w:]+ )?([A-Za-z_][\w:~]*)(?:[(<]|$| [(/+])`)
	mlirPass        = regexp.MustCompile("while executing \\[`(\\w+)`")
	compilerProgram = regexp.MustCompile(`^(?:[\w.]+-)*` + compilerName + `(?:\.bin|\.exe)?$`)
	signalNumber    = regexp.MustCompile(`(?:signal:?|Error|code=|exit (?:code|status)) ?-?(\d+)`)

	linkTool   = regexp.MustCompile(`\b(?:l?ld|lto1|mold)\b`)
	parserAt   = regexp.MustCompile(`^\d+\.\s+([^\s:<]+):(\d+):(\d+)`)
	moduleName = regexp.MustCompile(`on module ['"]([^'"]+)['"]`)
)

// identifyCrash returns a crash's signature and the file that was being compiled. The signature is
// the compiler's own message or, if it only died, the signal, the pass and the top frames.
func identifyCrash(f *candidate) (string, *results.Location) {
	var trace trace
	for text := range strings.Lines(f.trace) {
		trace.read(printable([]byte(strings.TrimSpace(text))))
	}
	location, _ := parseDiagnostic(f.evidence)
	if location = cmp.Or(location, trace.source); f.source != "" && (location == nil || f.command != nil && location.Line == 0) {
		location = &results.Location{File: f.source}
	}
	if message := messageOf(f.evidence); !f.died && !signalWords.MatchString(message) || strings.HasPrefix(message, "Illegal instruction detected") {
		if trace.mlir {
			message += " in pass '" + trace.pass + "'"
		}
		return message, location
	}
	signature := cmp.Or(signalIn(f.evidence), trace.signal)
	if f.command != nil {
		signature = cmp.Or(signature, signalOfStatus(f.command.Exit.Code))
	}
	signature = cmp.Or(signature, "crash")
	if trace.pass != "" {
		signature += " in pass '" + trace.pass + "'"
	}
	if len(trace.frames) > 0 {
		signature += " at " + strings.Join(trace.frames, " < ")
	}
	// With no trace at all, only the file, or that it was a link, tells two crashes apart.
	switch {
	case trace.pass != "" || len(trace.frames) > 0:
	case location != nil:
		signature += " compiling " + baseName(location.File)
	case linkTool.MatchString(f.evidence):
		signature += " in " + linkTool.FindString(f.evidence)
	}
	return normalize(signature), location
}

func messageOf(text string) string {
	if m := unselectable.FindStringSubmatch(text); m != nil {
		types := slices.DeleteFunc(strings.Split(m[1], ","), func(t string) bool { return t == "ch" || t == "glue" })
		return strings.TrimSpace("Cannot select: " + m[2] + " " + strings.Join(types, ","))
	}
	for _, start := range []string{"Assertion ", "nternal compiler error", "error in backend", "LLVM ERROR", "Illegal instruction detected"} {
		if i := strings.Index(text, start); i > 0 {
			text = text[i-1:]
			break
		}
	}
	if m := crashWords.FindStringSubmatch(text); m != nil {
		text = cmp.Or(m[1:]...)
	}
	return cmp.Or(normalize(apply(crashIncidentals, text)), "crash")
}

func signalIn(text string) string {
	if name := signalWords.FindString(text); name != "" {
		return name
	}
	if m := signalNumber.FindStringSubmatch(text); m != nil {
		n, _ := strconv.Atoi(m[1]) // out of range gives no signal
		return cmp.Or(signalOfStatus(n), signalOfStatus(128+n))
	}
	return ""
}

// trace is what a stack dump says.
type trace struct {
	signal, pass string
	mlir         bool
	frames       []string
	source       *results.Location
}

func (t *trace) read(text string) {
	if len(t.frames) == topFrames && strings.HasPrefix(text, "#") {
		return
	}
	if m := mlirPass.FindStringSubmatch(text); m != nil {
		t.pass, t.mlir = m[1], true
	}
	if m := runningPass.FindStringSubmatch(text); m != nil {
		t.pass, _, _ = strings.Cut(cmp.Or(m[1:]...), "<")
	}
	if m := llvmFrame.FindStringSubmatch(text); m != nil {
		name := frameName.FindStringSubmatch(strings.ReplaceAll(demangle.Filter(cmp.Or(m[1:]...)), "(anonymous namespace)::", ""))
		if name != nil && len(t.frames) < topFrames && !crashHandling.MatchString(name[1]) {
			if short := strings.TrimPrefix(name[1], "llvm::"); !slices.Contains(t.frames, short) {
				t.frames = append(t.frames, short)
			}
		}
		return
	}
	// Where no driver ran the job, as in a reproducer, the shell names the signal after the frames.
	if containsAny(text, "unable to execute command", "command failed ", ": *** ", "FAILED: ") || len(t.frames) > 0 && signalWords.MatchString(text) {
		t.signal = cmp.Or(t.signal, signalIn(text))
	}
	switch parser, module := parserAt.FindStringSubmatch(text), moduleName.FindStringSubmatch(text); {
	case module != nil && isSourceFile(module[1]):
		t.source = &results.Location{File: module[1]}
	case parser != nil && (t.source == nil || t.source.File == parser[1] && t.source.Line == 0):
		t.source = newLocation(parser[1], parser[2], parser[3])
	case t.source == nil && strings.Contains(text, "Program arguments: "):
		if file := sourceIn(text); file != "" {
			t.source = &results.Location{File: file}
		}
	}
}

// sourceIn returns the source file that a compiler's command line names last, or "".
func sourceIn(command string) string {
	for _, word := range slices.Backward(strings.Fields(command)) {
		if word = strings.Trim(word, `"'`); isSourceFile(word) && !strings.HasPrefix(word, "-") {
			return word
		}
	}
	return ""
}
