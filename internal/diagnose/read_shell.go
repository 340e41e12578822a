package diagnose

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

const (
	// A shell reports a death by signal N as the status 128+N.
	killedStatus   = 137
	notFoundStatus = 127
	// killedSignature is that of every kill, since which process is hit is a matter of chance.
	killedSignature = "killed (SIGKILL)"

	fatalSignal = `(?:Segmentation fault|Aborted|Abort trap|Bus error|Illegal instruction|Floating point exception|Trace/breakpoint trap|Trace/BPT trap|Speicherzugriffsfehler|段错误)`
	// killedWord is SIGKILL in the languages that reports come in.
	killedWord = `(?:Killed|Getötet|已杀死|Processus arrêté|Terminado \(killed\))`
	// compilerName matches the programs whose death is the toolchain's fault.
	compilerName = `(?:(?:amd)?(?:clang|flang)(?:\+\+)?|hipcc|hcc|gcc|g\+\+|cc|c\+\+|cc1|cc1plus|lto1|lld|ld(?:\.\w+)?|llc|opt|llvm-link|nvcc|cicc|ptxas|cudafe\+\+)(?:-\d+)?`
)

// signals holds the signals by which a program crashes or is killed, by the shell's status.
var signals = []struct {
	status      int
	name, words string
}{
	{132, "SIGILL", "Illegal instruction"}, {133, "SIGTRAP", "Trace/breakpoint trap"}, {134, "SIGABRT", "Aborted"}, {135, "SIGBUS", "Bus error"},
	{136, "SIGFPE", "Floating point exception"}, {killedStatus, "SIGKILL", "Killed"}, {139, "SIGSEGV", "Segmentation fault"},
}

var shellForms = []form{
	{`(?:^|: |\d +)(?:` + fatalSignal + `|` + killedWord + `)(?:$|: \d+| +\(| ?（|  | [\w./"$-]*[/"$])|line \d+: +\d+ (?:Killed|` + fatalSignal + `)|\(core dumped\)|^zsh: (?:abort|segmentation fault|bus error) `, 0, readDeath},
	{`terminate called (?:after throwing|without an active)|libc\+\+abi\S*: terminating`, 0, readTerminate},
	{`Process completed with exit code|^ERROR: Job failed: (?:exit|command)|^Exited with code`, passesItOn, func(s *scanner, w window) {
		s.closeEdge(w)
		if s.endedWith(statusIn(w.text(0)), w); s.latest == nil && len(s.listed) == 0 {
			s.fail(s.lastError(w, 0))
		}
		s.retriable = s.retriable[:0] // What the job's last steps do is no new try.
	}},
	{`['"] (?:returned non-zero|died with|failed with (?:exit|error))|Failed building wheel|Could not build wheels for|Error compiling objects for extension`, passesItOn, readStatus},
	{`(?i:exit(?:ed)?(?: with)?(?: error| exit)? ?(?:code|status)|return ?code|failed with (?:error )?code)\W+[1-9]|(?:with|by|due to|on) signal:? (?:SIG|\d)|\(Exit \d+\)|failed: \((?:Killed|` + fatalSignal + `)\)`,
		passesItOn, func(s *scanner, w window) {
			readByRule(s, w)
			readStatus(s, w)
		}},
}

var progressForms = []form{
	{`^Successfully (?:installed|built) |^-- (?:Configuring done|Build files have been written)|^Finished .*target\(s\) in |Build completed successfully|^config\.status: creating`,
		newWork, func(s *scanner, _ window) {
			s.succeeded()
			s.inSetupScript = false
		}},
	{`^\[ *\d+%\] |^(?:Collecting|Downloaded|Compiling|Unpacking|Setting up|Using cached|Requirement already satisfied:|Installing collected|Cloning into) |` +
		`^Downloading \S+ \([\d.]+ ?[kMG]?B\)| saved \[\d+|awaiting response\.\.\. 20[06]|^Submodule path .* checked out|^HEAD is now at |^-- Downloading\.\.\. done|` +
		`^-- (?:The \w+ compiler identification|Detecting |Performing Test |Looking for )|^checking (?:for|whether|if) |^(?:/[\w./-]*/)?(?:hipcc|clang|clang\+\+|gcc|g\+\+|c\+\+|cc|nvcc) +-[a-zA-Z-]`,
		newWork, func(s *scanner, _ window) { s.wentOn() }},
}

func readStatus(s *scanner, w window) { s.endedWith(statusIn(w.text(0)), w) }

// endedWith handles a line which says that a command ended with a status. The status is 0 if it is not known.
func (s *scanner) endedWith(status int, w window) {
	if !s.likelyCauseFits(status, w) {
		s.likelyCause = nil
	}
	explained := s.latest != nil && (s.latest.died || !s.latest.byRunner || w.has(0)) || s.fallbackCause != nil && s.fallbackCause.byCompiler
	if death := deathBy(status, w); death != nil && !explained && !s.explainAbort() {
		s.fail(death)
	}
	s.commandFailed()
}

// likelyCauseFits reports whether the likely cause could explain an exit status. Scripts often go on after a
// missing command, and one that stops there exits with 127.
func (s *scanner) likelyCauseFits(status int, w window) bool {
	r := s.likelyCause
	if r != nil && status > 1 && strings.HasPrefix(r.evidence, "curl: ("+strconv.Itoa(status)+")") {
		s.doubted = false
	}
	if r != nil && status == notFoundStatus && !r.isTransfer() && strings.HasPrefix(r.evidence, "fatal: ") {
		return false // git ends with 128.
	}
	return r != nil && (status == 0 || status == notFoundStatus || r.at.index >= w.index-1 || !strings.HasSuffix(r.evidence, "not found") || !strings.Contains(r.evidence, "sh: "))
}

// explainAbort lists the likely cause if it is an unsupported GPU, on which libraries abort. It reports
// whether it did.
func (s *scanner) explainAbort() bool {
	return s.likelyCause != nil && s.likelyCause.is(results.UnsupportedTarget) && s.likelyCause.role != warned && s.listLikelyCause()
}

func readDeath(s *scanner, w window) {
	status := statusOfSignal(w.text(0))
	if status == 0 {
		status = 139
	}
	if r := w.line(0).rule; r != nil && r.cause == results.RuntimeCrash && s.current == nil {
		readByRule(s, w)
	}
	sameDeath := s.current != nil && (s.current.died || s.current.is(results.RuntimeCrash, results.CompilerCrash) || s.current.isShortage()) ||
		s.fallbackCause != nil && s.fallbackCause.is(results.CompilerCrash) && status != killedStatus
	if !sameDeath && s.compiler.crash == noCrash && !s.explainAbort() {
		s.add(deathBy(status, w))
	}
}

// readTerminate reads an exception that nothing caught. Its text is on the next line.
func readTerminate(s *scanner, w window) {
	f := w.candidate(results.RuntimeCrash, fatal)
	for d := range 2 {
		if r := w.line(d).rule; r != nil && (r.cause == results.UnsupportedTarget || r.cause == results.OutOfMemory || r.cause == results.DiskFull) {
			f.cause = r.cause
		}
	}
	if f.died = true; s.current == nil || !s.current.died {
		s.add(f)
	}
	if strings.HasPrefix(w.text(1), "what():") {
		s.skip(w, 1)
	}
	s.compiler.crash, s.compiler.crashAt = crashMessage, w.index
}

// deathBy is the candidate for a process whose death the window's line reports, or that of the step if
// the window is past the log's end. It is nil for a status that is no signal's.
func deathBy(status int, w window) *candidate {
	words := signalOfStatus(status)
	if words == "" {
		return nil
	}
	f := w.candidate(results.RuntimeCrash, fatal)
	if !w.has(0) {
		f.evidence, f.signature = fmt.Sprintf("%s (exit status %d)", words, status), words
	}
	if command := deadCommand(w); isCompilerCommand(command) {
		f.cause, f.byCompiler, f.source = results.CompilerCrash, true, sourceIn(command)
	} else if _, target, _ := parseRecipe(w.text(0) + w.text(1)); isObject(target) && !strings.HasPrefix(w.text(-1), "./") {
		f.cause, f.byCompiler = results.CompilerCrash, true
	}
	if f.died = true; status == killedStatus {
		// A test may well print the status of a process that it killed itself.
		f.cause, f.signature, f.died = results.OutOfMemory, killedSignature, !w.is(0, passesItOn)
	}
	return f
}

// deadCommand returns the command whose death the window's line reports, or "".
func deadCommand(w window) string {
	text, above := w.text(0), w.text(-1)
	if script, job, found := strings.Cut(text, ": line "); found {
		if isCompilerCommand(script) {
			return script
		}
		if _, command, dumped := strings.Cut(job, "(core dumped)"); dumped {
			return command
		}
		return job[strings.LastIndex(job, "  ")+1:]
	}
	if _, command, found := strings.Cut(text, "ommand '"); found {
		return strings.NewReplacer("[", "", "'", "", ",", "").Replace(command)
	}
	if strings.HasPrefix(text, "FAILED: ") {
		return w.text(1)
	}
	// Nothing can have run what a command with -c made, so the death is that command's own.
	if hasAnyPrefix(above, "+ ", "$ ") || strings.Contains(above, " -c ") || w.is(-2, endsRecipe) && strings.HasPrefix(w.text(-2), "FAILED: ") {
		return above
	}
	return ""
}

// isCompilerCommand reports whether a command line ends by running a compiler or a linker.
func isCompilerCommand(command string) bool {
	command = strings.TrimSuffix(command, " && :")
	for word := range strings.FieldsSeq(command[strings.LastIndexAny(command, "&;")+1:]) {
		name := path.Base(strings.Trim(word, `"'`))
		if variable, is := strings.CutPrefix(name, "$"); is && variable != "" {
			name = strings.ToLower(strings.Trim(variable, "{}")) // A shell shows $CC or $LLC as it was written.
		}
		if !strings.Contains(word, "=") && !slices.Contains([]string{"+", "++", "$", "ccache", "sccache", "env", "time"}, name) {
			return compilerProgram.MatchString(name)
		}
	}
	return false
}

func signalOfStatus(status int) string {
	for _, s := range signals {
		if s.status == status {
			return s.words
		}
	}
	return ""
}

// statusOfSignal returns the status for the signal that a text names, or 0.
func statusOfSignal(text string) int {
	for _, s := range signals {
		if containsAny(text, s.words, s.name) || s.status == killedStatus && containsAny(text, "Getötet", "已杀死", "Processus arrêté") {
			return s.status
		}
	}
	return 0
}

// statusIn returns the status that a wrapper's line ends by giving, as a shell would have it, or 0.
func statusIn(text string) int {
	text = text[max(0, strings.LastIndex(text, "' "), strings.LastIndex(text, `" `)):]
	if status := statusOfSignal(text); status != 0 {
		return status
	}
	at := max(strings.LastIndex(text, "code"), strings.LastIndex(text, "status"), strings.LastIndex(text, "signal"), strings.LastIndex(text, "Exit "))
	start := at + strings.IndexAny(text[max(at, 0):], "0123456789")
	if at < 0 || start < at {
		return 0
	}
	status, _ := strconv.Atoi(text[start : len(text)-len(strings.TrimLeft(text[start:], "0123456789"))]) // 0 stands for not known.
	// Windows reports any crash by a status that starts with 0xC, signed or not.
	if status>>28 == 0xC || text[start-1] == '-' && uint32(-status)>>28 == 0xC {
		return 139
	}
	if text[start-1] == '-' || strings.HasPrefix(text[at:], "signal") {
		return 128 + status
	}
	return status
}
