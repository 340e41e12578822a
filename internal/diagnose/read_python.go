package diagnose

import (
	"bytes"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// pythonException matches the line on which Python names an exception.
const pythonException = `^(?:\w+\.)*[A-Z]\w*(?:Error|Exception)(?:: |$)|^Exception: |^(?:[a-z_]\w+\.)+(?:\w*error|[A-Z][a-z]\w+): `

var pythonForms = []form{
	{`^File "[^"]+", line \d+`, aside, func(s *scanner, w window) {
		s.inSetupScript = s.inSetupScript || containsAny(w.text(0), `setup.py"`, `"<string>"`)
		if w.indentation(1) > w.indentation(0) && !strings.HasPrefix(w.text(1), `File "`) {
			s.skip(w, 1) // The line of source.
		}
	}},
	{pythonException, 0, readException},
	{`(?i)^(?:\S+: )?(?:\[?warn(?:ing)?\b|W: |note: |hint: )|\wWarning: `, 0, readWarning},
	{`^(?:fatal )?error: `, 0, readUnownedError},
}

func readException(s *scanner, w window) {
	f := w.candidateOr(results.Unknown, nonFatal)
	switch {
	case f.is(results.Network) && hasAnyPrefix(f.evidence, "KeyError", "AssertionError", "TypeError", "AttributeError", "NameError"):
		f.cause = results.Unknown // The words are the program's data.
	case f.is(results.Unknown, results.TestFailure) && s.inSetupScript:
		f.cause, f.role = results.ConfigureError, nonFatal
	}
	s.add(f)
}

// readWarning reads a warning, which may still explain a later failure.
func readWarning(s *scanner, w window) {
	switch f := w.candidateOr("", warned); {
	case f.isTransfer(), f.is(results.UnsupportedTarget):
		f.role = warned
		s.add(f)
	case f.is(results.DiskFull):
		f.role = generic
		s.add(f)
	}
}

// readUnownedError reads a line that starts with "error: ", as many tools' do.
func readUnownedError(s *scanner, w window) {
	switch l := w.line(0); {
	case l.compilerRule != nil, strings.HasPrefix(w.text(1), "--> "):
		readCompileError(s, w)
	case l.rule == nil && s.inSetupScript && s.likelyCause == nil:
		s.add(w.candidate(results.ConfigureError, nonFatal))
	default:
		readByRule(s, w)
	}
}

// isWrapper reports whether the evidence is a Python exception that quotes no compiler on its line.
func (f *candidate) isWrapper() bool {
	return !f.byUserRule && compiledPattern(pythonException).MatchString(f.evidence) && !strings.Contains(f.evidence, " error: ")
}

var escapedNewline = []byte(`\n`)

// holdsEscapedOutput reports whether a line quotes a compiler's output as one string, as Python prints bytes.
func holdsEscapedOutput(text []byte) bool {
	return bytes.Contains(text, escapedNewline) && bytes.Contains(text, []byte(": error: ")) && compiledPattern(pythonException).Match(bytes.TrimSpace(text))
}
