package diagnose

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

const (
	driverName = `(?:(?:amd)?(?:clang|flang)(?:\+\+|-new|-offload-\w+)?|hipcc|gcc|g\+\+|cc|c\+\+|cc1|cc1plus|gfortran|f951|icp?x|llc|opt|llvm-as|llvm-mc)(?:-\d+)?(?:\.exe)?`
	linkerName = `(?:ld|lld|mold|lld-link|llvm-link|clang-linker-wrapper|lto1)(?:\.\w+)?(?:-\d+)?`
	inSource   = `(?:[A-Za-z+>]|[fF]\d\d):\d+(?::\d+)?: `
)

// quotedForms are the lines that quote source code or symbol names. They are recognised by their start, and
// the rest is not matched.
var quotedForms = []form{
	{`^[^\s:]+:\d+(?::\d+)?: warning: |^\S*(?:clang(?:\+\+)?|gcc|g\+\+|cc1plus)(?:-\d+)?: warning: |^\d+ warnings? generated`, compilerWarning, nil},
	{`^(?:\d+ )?\|(?: |$)|^[^\s:]+:\d+(?::\d+)?: (?:note|remark): `, underDiagnostic, nil},
	{`^[~ ]*\^[~^ ]*$`, caret, nil},
	{`^In file included from |^from \S+:\d+[,:]$|^\S+: (?:In |At global scope|  +(?:recursively )?required )`, leadIn, nil},
	{`^#\d+ +0x[0-9a-f]+ `, aside, readFrame},
	{`^0\.\s+Program arguments: `, compilerError, func(s *scanner, w window) {
		if s.compiler.crash != crashDump {
			crashAt(crashDump)(s, w)
		}
	}},
}

// echoForms are the lines that show a command. They are never evidence.
var echoForms = []form{
	{`^\++ (?:true|:)$`, aside, func(s *scanner, _ window) { s.ignoreFailure("") }},
	{`^(?:\++|\$) (?:make|cmake|ninja|ctest|hipcc|pytest)\b|^(?:Step \d+/\d+ : |STEP [\d/]+: )`, newWork, func(s *scanner, _ window) { s.wentOn() }},
	{`^(?:\++|\$|echo|printf|grep|raise|except|assert|throw|def|>>>|-- Installing:|failed to execute:\S*) |^(?:#\d+|>) \[[^\]]*\] RUN |^\[  DEATH   \]`, aside, nil},
}

var compilerForms = []form{
	{`(?:linker(?: \(via gcc\))?|amdgcn-link|lld|nvlink) command failed|clang-linker-wrapper: error: '[^']+' failed$|ld returned \d+ exit status|lto-wrapper(?: failed|: fatal)|error: linking with |: Linking \S+ failed: \(Exit`, endsCompiler, func(s *scanner, w window) {
		if f := s.current; f != nil && f.at.index == w.index-1 && f.is(results.CompileError) && strings.Contains(w.text(0), "via gcc") {
			f.cause = results.LinkError // gcc ran only to link.
		}
		s.addFallback(w, results.LinkError)
		s.compiler.linking = false
	}},
	{`\d errors? (?:generated|detected in the compilation)|^compilation terminated|being treated as errors|^error: could not compile |: Compiling \S+ failed: \(Exit|frontend command failed`, endsCompiler, readCompilerEnd},
	{inSource + `(?:fatal )?error:(?: |$)|^ftn-\d+ \w+: ERROR|\.(?:[sS]|asm):\d+: Error: |\(\d+(?:,\d+)?\) ?: (?:fatal |catastrophic )?error(?: #?[A-Z]*\d+(?:-D)?)?: |` +
		`error: \S+:\d+:\d+: |^loc\(.*\): error: |\d: (?:sorry, unimplemented|Fehler|schwerwiegender Fehler|erreur|错误|致命错误) ?(?::|：)|^error\[E\d+\]: |\.(?:go|pyx):\d+:\d+: `,
		compilerError, readCompileError},
	{`\d: (?:warning|note): |ld(?:\.\w+)?: warning: `, aside, nil},
	{`(?:^|[/ (-])` + linkerName + `: (?:error[: ]|fatal|cannot |can't |final link|unrecognized |unknown |failed |library |symbol\(s\))|` +
		`[uU]ndefined reference to |multiple definition of |relocation truncated to fit|can not be used when making a|error adding symbols|file not recognized: |unrecognized relocation|` +
		`error: (?:undefined (?:\w+ )?|duplicate )symbol|^Undefined symbols for arch|error LNK\d+|nvlink (?:error|fatal) +:|: symbol lookup error: |modpost: .* undefined|未定义的引用`,
		compilerError, readLinkError},
	{`(?:^|[/ ])` + driverName + `: (?:fatal )?error: |^<[\w -]+>: (?:fatal )?error: |^(?:nvcc|ptxas)\b.* (?:fatal|error) +:|` +
		`^` + driverName + `: [^/]*` + killedWord + `|^fatal error C\d{4}: |^(?:cc1|cc1plus|lto1): out of memory|^virtual memory exhausted|fatal error: (?:'[^']+' file not found|too many errors)|\bCompilationError: |\): Unknown command line argument`,
		compilerError, readCompileError},
}

// compilerState is what the readers of compilers and linkers remember until a command ends.
type compilerState struct {
	// sources are the files whose compilers have printed an error. Under make -j there are several.
	sources []string
	// firstErrors holds the first failure of each of those sources, and firstLinkError that of the link.
	firstErrors    map[string]*candidate
	firstLinkError *candidate
	// compiling and linking say that the latest compiler or linker has printed an error, but not yet its closing
	// line.
	compiling, linking bool
	crash              crashStage
	// crashAt is the index of the latest line of the crash.
	crashAt int
}

// readCompileError lists a compiler's first error, and its later ones under that.
func readCompileError(s *scanner, w window) {
	known, l := s.compiler.sources, w.line(0)
	if end := bytes.IndexByte(l.raw, ':'); s.compiler.compiling && l.compilerRule == nil && !w.is(-1, leadIn) && (l.continued || string(l.raw[:max(end, 0)]) == known[len(known)-1]) {
		s.addLaterError(s.compiler.firstError(""), w, results.CompileError)
		return // This is the common case in a flood of errors, so it avoids allocating.
	}
	source, r := mainSource(w), compilerRuleFor(w)
	if (r == nil || r.cause == results.CompileError) && (source == "" && s.compiler.compiling || source != "" && slices.Contains(known, source)) {
		if !namesMissingOutput(w.text(0)) {
			s.addLaterError(s.compiler.firstError(source), w, results.CompileError)
		}
		return
	}
	if s.latest != nil && r == nil && namesMissingOutput(w.text(0)) {
		s.reopen()
		return
	}
	s.compiler.startCompile(source, s.addFromCompiler(w, results.CompileError, r, source))
}

// startCompile notes that the compiler of a source has printed its first error.
func (c *compilerState) startCompile(source string, first *candidate) {
	if c.firstErrors == nil || len(c.firstErrors) > maxOpen {
		c.firstErrors = map[string]*candidate{}
	}
	c.sources, c.compiling = append(c.sources[max(0, len(c.sources)-maxOpen):], source), true
	c.firstErrors[source] = first
}

// firstError returns the first failure of a source's compiler, or for "" that of the latest to fail.
func (c *compilerState) firstError(source string) *candidate {
	if source == "" && len(c.sources) > 0 {
		source = c.sources[len(c.sources)-1]
	}
	return c.firstErrors[source]
}

func readLinkError(s *scanner, w window) {
	r := compilerRuleFor(w)
	switch {
	case s.compiler.linking && r == nil:
		s.addLaterError(s.compiler.firstLinkError, w, results.LinkError)
	case s.compiler.linking && r.cause == results.CompileError:
		s.addLaterError(s.compiler.firstLinkError, w, r.cause)
	case s.latest != nil && r == nil && namesMissingOutput(w.text(0)):
		s.reopen()
	default:
		s.compiler.linking, s.compiler.firstLinkError = true, s.addFromCompiler(w, results.LinkError, r, "")
	}
}

// addFromCompiler adds the window's line with the cause that its rule gives, or else the usual one.
// It returns the failure's entry in the list, or nil if it has none.
func (s *scanner) addFromCompiler(w window, usual results.Cause, r *rule, source string) *candidate {
	f := w.candidate(usual, fatal)
	if r != nil {
		if f.cause, f.role = r.cause, r.role; f.isShortage() && s.current != nil && s.current.is(f.cause) {
			return nil
		}
		// The compiler may now abort, and print all that it would for a crash.
		s.compiler.crash, s.compiler.crashAt = crashMessage, w.index
	}
	if f.role != generic {
		f.role = fatal
	}
	if f.source, f.byCompiler = source, true; strings.HasSuffix(f.evidence, "error:") {
		f.evidence += " " + shorten(w.text(1), 0, excerptWidth) // clang wraps its messages to a terminal's width.
	}
	if f.cause == "" || s.make.tolerates(source) {
		return nil
	}
	s.add(f)
	// A user's rule may have listed the same line already.
	if entry := s.current; entry != nil && entry.command == nil && entry.occurrences > 0 && entry.evidence == f.evidence {
		s.startErrorList(entry, w)
		return entry
	}
	return nil
}

// compilerRuleFor returns the rule for a compiler's line. The text of an #error or a static_assert is chosen
// by the source, so only the rules for unsupported targets apply to it.
func compilerRuleFor(w window) *rule {
	r := w.line(0).compilerRule
	if r != nil && isSourcesOwn(w) && r.cause != results.UnsupportedTarget {
		return nil
	}
	return r
}

func isSourcesOwn(w window) bool {
	below := strings.TrimLeft(w.text(1), "0123456789 |")
	return containsAny(w.text(0), `error: "`, "error: #error", "error: static assert", "error: static_assert") || hasAnyPrefix(below, "#error", "# error")
}

// readCompilerEnd reads a closing line such as "1 error generated". If no error was recognised before it, the
// nearest error-like line above is taken.
func readCompilerEnd(s *scanner, w window) {
	if s.current == nil && len(s.compiler.sources) == 0 && s.compiler.crash == noCrash {
		if f := s.lastError(w, newWork|endsRecipe|endsCompiler); strings.Contains(strings.ToLower(f.evidence), "error: ") {
			f.cause, f.byCompiler = results.CompileError, true
			s.add(f)
		}
	}
	s.addFallback(w, results.CompileError)
	if first := s.compiler.firstError(""); first != nil && first.later != nil {
		first.later.stopped = first.later.stopped || strings.HasPrefix(w.text(0), "compilation terminated")
		clear(first.later.unplaced) // The compiler may start over for another target.
	}
	s.compiler.compiling = false
}

func (s *scanner) addFallback(w window, cause results.Cause) {
	if s.current == nil {
		f := w.candidate(cause, generic)
		f.byCompiler = true
		s.add(f)
	}
}

// namesMissingOutput reports whether a command misses the object that an earlier one failed to write.
func namesMissingOutput(text string) bool {
	return containsAny(text, "no input files", ".o: No such file") || strings.Contains(text, "no such file") && strings.HasSuffix(text, ".o'")
}

// mainSource returns the file that was being compiled when the window's error was printed, or "".
func mainSource(w window) (source string) {
	for d := 0; d == 0 || w.is(d, leadIn); d-- {
		text := w.text(d)
		for _, start := range [...]string{"error: ", "In file included from ", "from "} {
			text = strings.TrimPrefix(text, start)
		}
		if end := strings.IndexAny(text, ":("); end > 0 && isSourceFile(text[:end]) {
			source = text[:end]
		}
	}
	return source
}

func isSourceFile(name string) bool {
	switch path.Ext(name) {
	case ".hip", ".cu", ".cpp", ".cxx", ".cc", ".c", ".C", ".cl", ".ll", ".f90", ".F90":
		return true
	}
	return false
}
