package diagnose

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

const maxCMakeEvidence = 1000

// cmakeBoilerplate is the sentence that find_package puts before the one that says what it did not find.
var cmakeBoilerplate = regexp.MustCompile(`By not providing "Find\S+" in CMAKE_MODULE_PATH this project has asked CMake to find a package configuration file provided by "[^"]+", but CMake did not find one\. `)

var cmakeForms = []form{
	// FindHIP and FindCUDA run each compiler from a script of this name.
	{`CMake Error at \S+\.o(?:bj)?\.(?:\w+\.)?cmake:\d`, passesItOn, func(s *scanner, w window) {
		s.skip(w, cmakeBody(w))
		s.addFallback(w, results.CompileError)
	}},
	{`CMake Error(?: at | in |:| \(dev\) )`, 0, readCMakeError},
	{`^CMake (?:Deprecation )?Warning`, aside, func(s *scanner, w window) { s.skip(w, cmakeBody(w)) }},
	{`^Call Stack \(most recent`, aside, func(s *scanner, w window) { s.skip(w, cmakeBody(w)) }},
	{`Configuring incomplete, errors occurred|^CMake Generate step failed`, passesItOn, func(s *scanner, w window) {
		s.latest, s.cmakeError = cmp.Or(s.latest, s.cmakeError), nil
		s.add(w.candidate(results.ConfigureError, generic))
		s.reopen()
		s.commandFailed()
	}},
}

// cmakeBody counts the lines of the message under a heading. CMake indents them, but a log that
// was pasted somewhere may have lost that.
func cmakeBody(w window) (lines int) {
	margin := w.indentation(0)
	indented := w.indentation(1) > margin
	if !indented && !strings.HasSuffix(w.text(0), ":") {
		return 0
	}
	for d := 1; w.has(d); d++ {
		text := w.text(d)
		if indented && w.indentation(d) <= margin && !w.line(d).continued ||
			!indented && (d > excerptBefore || w.is(d, newWork|endsRecipe|passesItOn) || hasAnyPrefix(text, "-- ", "CMake Error", "CMake Warning", "Call Stack")) {
			break
		}
		lines = d
	}
	return lines
}

// readCMakeError looks inside the message, which may quote a compiler or a download that failed.
func readCMakeError(s *scanner, w window) {
	lines := cmakeBody(w)
	s.compiler = compilerState{}
	words, quoting := strings.Fields(w.text(0)), false
	for d := 1; d <= lines; d++ {
		text, r := w.text(d), w.line(d).rule
		quoting = quoting || containsAny(text, "It fails with the following output", "The output was:", "--- LOG BEGIN")
		if w.is(d, compilerError) || quoting && w.line(d).kind == 0 && r != nil && r.cause != "" && r.role != generic {
			s.skip(w, d-1)
			s.trialEnd = w.index + lines + 1
			return
		}
		if !quoting {
			words = append(words, strings.Fields(text)...)
		}
	}
	s.skip(w, lines)
	message := strings.Join(words, " ")
	f := w.candidate(results.ConfigureError, fatal)
	f.evidence = wholeSentences(message)
	if inner := s.meaningOf([]byte(strings.Join(words[min(2, len(words)):], " "))).rule; inner != nil && inner.cause != "" && inner.role != generic {
		f.cause, f.refusal = inner.cause, inner.refusal
	}
	// After a download that failed, CMake goes on to miss its files. A step of its own build may have failed too.
	if s.latest != nil && (s.latest.isTransfer() && s.latest.at.index > 0 && strings.HasPrefix(s.latest.evidence, "CMake") || containsAny(message, "step for ", "Command failed")) {
		s.reopen()
		return
	}
	s.add(f)
	f.claimed, s.cmakeError = true, s.latest
	s.retriable = s.retriable[:0]
}

// wholeSentences shortens a message at the end of a sentence, if it has one late enough.
func wholeSentences(message string) string {
	if len(message) > maxEvidence {
		if end := strings.LastIndex(message[:min(len(message), maxCMakeEvidence)]+" ", ". "); end > maxEvidence*3/4 {
			return message[:end+1]
		}
	}
	return shorten(message, 0, maxCMakeEvidence)
}
