package diagnose

import (
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

var downloadForms = []form{
	{`(?:^|\s)curl: \(\d+\) `, 0, readCurl},
	// git
	{`(?:^|')fatal: `, 0, func(s *scanner, w window) { s.add(w.candidateOr(results.ConfigureError, nonFatal)) }},
	// Docker and Podman quote the command that failed, and say why after it.
	{`did not complete successfully: |returned a non-zero code: |executor failed running |building at STEP `, passesItOn, func(s *scanner, w window) {
		text := w.text(0)
		if r := s.meaningOf([]byte(text[strings.LastIndexAny(text, `"']`)+1:])).rule; r != nil && r.cause != "" {
			s.add(w.candidateByRule(r))
		}
		s.endedWith(statusIn(text), w)
	}},
	{`failed to solve: |Error response from daemon: `, 0, func(s *scanner, w window) { s.add(w.candidateOr(results.ConfigureError, nonFatal)) }},
}

// readCurl goes by curl's exit status, which it prints before its message.
func readCurl(s *scanner, w window) {
	f := w.candidateOr(results.ConfigureError, nonFatal)
	_, rest, _ := strings.Cut(w.text(0), "curl: (")
	digits, _, _ := strings.Cut(rest, ")")
	switch status, _ := strconv.Atoi(digits); status {
	case 5, 6, 7, 16, 18, 28, 35, 51, 52, 55, 56, 60, 92:
		if !f.refusal {
			f.cause = results.Network
		}
	default:
		f.refusal = f.is(results.ConfigureError)
	}
	s.add(f)
}

// candidateOr returns the window's line with the cause that the table gives it, or else the tool's usual one.
func (w window) candidateOr(usual results.Cause, role role) *candidate {
	f := w.candidate(usual, role)
	if r := w.line(0).rule; r != nil && r.cause != "" {
		f.cause, f.refusal = r.cause, r.refusal
		if r.role == generic || r.role == fatal {
			f.role = r.role
		}
	}
	return f
}
