package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// role says how strongly a line shows that a command failed.
type role int

const (
	// fatal is a failure even if the build goes on, as it does under make -j or -k.
	fatal role = iota
	// retriable is the final error of a tool that scripts often run again or do without. It is dropped if the
	// build starts new work.
	retriable
	// nonFatal explains a command that fails soon after it, and is harmless if none does.
	nonFatal
	// warned is like nonFatal, but counts only if a later line confirms it.
	warned
	// generic says only that something failed. It is used when no other line explains the failure.
	generic
)

// candidate is a line that may be the evidence of a failure.
type candidate struct {
	cause results.Cause
	role  role
	position
	at             window // invalid once the scanner has moved past its lines
	evidence, hint string
	excerpt        string
	next           string // the line below, which may complete the message
	detail         string // of a compiler's error: the source that it quotes, and its notes
	afterDirective string // the hint for an error that comes after an #error, if it has no other
	echoed         string // the command that the log shows right above a compiler's first error
	trace          string // of a crash: the lines of its stack dump
	// signature and location are worked out from the evidence, unless a reader has set them.
	signature string
	location  *results.Location

	source  string // the file that was being compiled, if known
	test    string // the name of the test that failed
	command *job.Command

	// later holds the errors that the command printed after this one, which is its first.
	later *laterErrors
	// repeat numbers the errors of one command that have the same text and no position.
	repeat int
	// trail lists the places that led to the error, the nearest first.
	trail []results.Location
	// usersLine is the first of them outside any library, for an error inside one.
	usersLine    *results.Location
	stoppedEarly bool

	byUserRule bool // a user's rule found it
	refusal    bool // a server's final answer
	byCompiler bool // a compiler, a linker or a driver said it, or was seen to die
	byRunner   bool // a test runner said it
	died       bool // a process ended by a signal
	inTrial    bool // it is from CMake's check of a compiler

	occurrences int  // how often the log shows it, minus the times that the build recovered from it
	claimed     bool // a failed command or recipe was matched with it
}

func (w window) candidate(cause results.Cause, role role) *candidate {
	l := w.line(0)
	evidence := strings.ReplaceAll(shorten(w.text(0), l.focus, maxEvidence), "\t", " ")
	return &candidate{cause: cause, role: role, position: l.position, at: w, evidence: evidence}
}

func (w window) candidateByRule(r *rule) *candidate {
	f := w.candidate(r.cause, r.role)
	f.refusal = r.refusal
	return f
}

// ruleID returns the id of the rule that matched the candidate's line, while that line is still in the ring.
func (f *candidate) ruleID() string { return cmp.Or(f.at.line(0).rule, &rule{}).id }

func (f *candidate) is(causes ...results.Cause) bool { return slices.Contains(causes, f.cause) }

// isTransfer reports whether a download failed, for now or for good.
func (f *candidate) isTransfer() bool { return f != nil && (f.refusal || f.cause == results.Network) }

// saysNotFound reports whether a shell, make or env says that it has no such program.
func (f *candidate) saysNotFound() bool {
	return !f.isTransfer() && containsAny(f.evidence, "sh: ", "make: ", "]: ", "env: ") &&
		(strings.HasSuffix(f.evidence, "not found") || strings.HasSuffix(f.evidence, ": No such file or directory"))
}

func (f *candidate) isShortage() bool { return f.is(results.OutOfMemory, results.DiskFull) }

// lastError makes a candidate for a failed command that no reader explains. It picks the most error-like line
// above the window's, and looks no further back than a line of a kind in stop. With no such line, it uses the
// window's own.
func (s *scanner) lastError(w window, stop kind) *candidate {
	best, bestScore := w, 0
	for d := -1; d >= -excerptBefore-excerptAfter && w.has(d) && !w.is(d, stop); d-- {
		score, tone := 3, s.toneOf(w.line(d).raw)
		switch {
		case w.is(d, passesItOn|endsRecipe):
			score = 2
		case w.line(d).kind != 0, tone&advises != 0, w.is(d+1, caret):
			score = 1
		case tone&complains != 0 && d >= -6 && w.line(d).rule == nil: // A rule's line has been ruled out.
			score = 4
		}
		if score > bestScore && (score > 2 || !w.has(0)) {
			best, bestScore = w.moved(d), score
		}
		if w.is(d, newWork) && bestScore > 2 {
			break
		}
	}
	return best.candidate(results.Unknown, fatal)
}

// cutOff makes the candidate for a step that was stopped from outside. Its evidence is the last line, which
// shows how far the step got.
func (s *scanner) cutOff(cause results.Cause, signature string) *candidate {
	f := s.end().moved(-1).candidate(cause, fatal)
	f.signature, f.died, f.excerpt = signature, true, s.tail()
	if f.evidence == "" {
		f.evidence = "no output"
	}
	return f
}

func (s *scanner) tail() string { return s.end().moved(-1).excerpt(excerptBefore+excerptAfter, 0) }
