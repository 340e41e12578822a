package diagnose

import (
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

var testForms = []form{
	// ctest
	{`Test +#\d+: .* Passed |Test +#\d+: .*\*\*\*(?:Skipped|Not Run \(Disabled)`, newWork, func(s *scanner, _ window) { s.succeeded() }},
	{`Test +#\d+: .*\*\*\*`, 0, failedTest(func(text string) string {
		_, name, _ := strings.Cut(text[strings.IndexByte(text, '#'):], ": ")
		name, _, _ = strings.Cut(name, " ..")
		name, _, _ = strings.Cut(name, "***")
		return name
	})},
	{`^\d+ - .* \((?:Failed|Timeout|Not Run|SEGFAULT|ILLEGAL|OTHER_FAULT|Bus error|NUMERICAL|(?:Subprocess|Child) \w+|SIG[A-Z]+)\)`, 0, failedTest(func(text string) string {
		_, name, _ := strings.Cut(text[:strings.LastIndex(text, " (")], " - ")
		return name
	})},
	// GoogleTest
	{`^\[ {7}OK \]|^100% tests passed`, newWork, func(s *scanner, _ window) { s.succeeded() }},
	{`^\[ RUN {6}\]|^Start +\d+: |^Test project |test session starts|^=== RUN `, newWork, func(s *scanner, _ window) { s.wentOn() }},
	{`\[  FAILED  \] [A-Za-z_]`, 0, failedTest(func(text string) string { return strings.TrimRight(wordAfter(text, "FAILED  ] "), ",") })},
	// pytest
	{`\.py::\S.* (?:PASSED|XFAIL|SKIPPED)\b|^(?:PASSED|XFAIL|SKIPPED|PASS:|XFAIL:|--- PASS:|ok \d+|\[  SKIPPED \]) | \.\.\. ok$`, aside, nil},
	{`\.py::\S.* (?:FAILED|ERROR)\b|(?:^|\] )(?:FAILED|ERROR) (?:\[[\d.]+s\] )?\S+\.py(?:::|$| - )`, 0, failedTest(func(text string) string {
		name := text[strings.LastIndexByte(text[:max(0, strings.Index(text, ".py"))], ' ')+1:]
		for _, end := range [...]string{" - ", " FAILED", " ERROR"} {
			name, _, _ = strings.Cut(name, end)
		}
		return name
	})},
	// lit, unittest, Automake, Go, TAP and Meson
	{`^(?:--- )?(?:FAIL|TIMEOUT|UNRESOLVED): \S|^ERROR: \w+ \([\w.]+\)|^not ok \d+`, 0, failedTest(func(text string) string {
		if name, _, counted := strings.Cut(text, " of "); counted {
			return name[:max(0, strings.LastIndex(name, " ("))]
		}
		return text
	})},
	{`^\d+/\d+ .* (?:FAIL|TIMEOUT) +[\d.]+s`, 0, failedTest(func(text string) string { return wordAfter(text, " ") })},

	// A check that failed, often in the form of a compiler's diagnostic. It counts if no test is named.
	{`:\d+: (?:Failure|FAILED:)$|^FAILED: \S+:\d+: |error: (?:in "[^"]*": |Value of: |Expected equality|(?:[A-Z][\w-]*: )?(?:expected string not found|excluded string found))|` +
		`ERROR: (?:CHECK|REQUIRE)\w*\(|^test \S+ \.\.\. FAILED$|^//\S+ +(?:FAILED|TIMEOUT) in `, 0, func(s *scanner, w window) { s.addFromRunner(w.candidate(results.TestFailure, fatal)) }},
	// A runner's total. It counts if nothing else is known.
	{`\[  FAILED  \] [1-9]|\d FAILED TEST|The following tests FAILED|Errors while running CTest|, [1-9]\d* tests failed out of|^=* ?[1-9]\d* (?:failed|errors?)\b.* in [\d.]+ ?s|` +
		`= FAILURES =|^FAILED \((?:failures|errors)=|test result: FAILED|^(?:test cases|Tests): .*\b[1-9]\d* failed|^Failed Tests \(\d|^# FAIL: +[1-9]|\*\*\* [1-9]\d* failures? |\*\*\*\* TEST '.*' FAILED|` +
		`^(?:Fail(?:ed)?|Unexpected Failures) *: +[1-9]|^[1-9]\d* failing$|(?:tests?|examples?|pass(?:ed)?)(?:,| and) [1-9]\d* fail(?:s|ed|ures?)\b|[1-9]\d* (?:of \d+ )?tests? failed`,
		aside, func(s *scanner, w window) {
			if s.latest == nil || !s.latest.byRunner {
				s.addFromRunner(w.candidate(results.TestFailure, generic))
			}
			s.reopen()
		}},
}

// failedTest reads the first line about each test that failed. Runners name a test several times.
func failedTest(nameIn func(text string) string) func(*scanner, window) {
	return func(s *scanner, w window) {
		text := w.text(0)
		f := w.candidate(results.TestFailure, fatal)
		f.test = strings.TrimSpace(nameIn(text))
		outcome := strings.Replace(text, f.test, "", 1)
		if containsAny(outcome, "***Exception", "(SEGFAULT)", "(ILLEGAL)", "(OTHER_FAULT)", "(Bus error)", "(NUMERICAL)", "(Subprocess ", "(Child ", "(SIG", "killed by signal") {
			f.cause, f.died = results.RuntimeCrash, true
		}
		if containsAny(outcome, "Subprocess killed", "Child killed") {
			f.cause = results.OutOfMemory
		}
		if key := string(f.cause) + f.test; !s.tests[key] {
			if len(s.tests) < 4*maxPerCause {
				s.tests[key] = true
			}
			s.addFromRunner(f)
		}
	}
}

func (s *scanner) addFromRunner(f *candidate) {
	if s.explainAbort() {
		s.retriable = s.retriable[:0]
	}
	if f.byRunner = true; !s.recorded.covers(f) && f.number != s.ownLine {
		s.fail(f)
	}
}

func wordAfter(text, marker string) string {
	_, rest, _ := strings.Cut(text, marker)
	word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	return word
}
