package diagnose

import (
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

var packageForms = []form{
	// apt says why under "Err:", warns with "W:" and gives up with "E:".
	{`^(?:Err|Ign|Hit|Get):\d+ |^Reading (?:package lists|state information)|^Building dependency tree|^[EW]: Some index files failed`, aside, nil},
	{`^E: \S`, 0, readAptError},
	{`^\S+ : (?:Pre)?Depends: `, 0, func(s *scanner, w window) { s.add(w.candidate(results.ConfigureError, retriable)) }},

	// pip
	{`Retrying \(Retry\(total=[1-9]|spurious network error|pip's dependency resolver does not`, aside, nil},
	{`DO NOT MATCH THE HASHES`, 0, readHashMismatch},
	{`Could not find a version that satisfies|No matching distribution found`, 0, func(s *scanner, w window) {
		// If the index listed any version, then it was reached.
		f := w.candidate(results.ConfigureError, retriable)
		f.refusal = strings.Contains(f.evidence, "(from versions: ") && !strings.Contains(f.evidence, "(from versions: none") && !strings.Contains(f.evidence, "(from versions: )")
		s.add(f)
	}},
	{`(?:Getting requirements to build \w+|Preparing (?:\w+ )?metadata \S+|setup\.py egg_info) did not run successfully|output from command python setup\.py egg_info`,
		aside, func(s *scanner, _ window) { s.inSetupScript = true }},
	{`^error: subprocess-exited-with-error|did not run successfully\.$|^│ exit code: |^╰─> |^note: This error originates`, aside, nil},
	{`metadata-generation-failed|setup\.py egg_info" failed`, passesItOn, func(s *scanner, w window) {
		if s.likelyCause != nil && s.likelyCause.is(results.Unknown) {
			s.likelyCause.cause = results.ConfigureError
		}
		s.add(w.candidate(results.ConfigureError, generic))
		s.commandFailed()
	}},

	// uv wraps its reason under a heading.
	{`No solution found when resolving`, 0, func(s *scanner, w window) {
		f := w.candidate(results.ConfigureError, retriable)
		lines := 0
		for strings.HasPrefix(w.text(1), "╰─▶") && lines < excerptAfter && (lines == 0 || w.indentation(lines+1) > w.indentation(1)) && !strings.HasPrefix(w.text(lines+1), "hint: ") {
			lines++
			f.evidence += " " + strings.TrimPrefix(w.text(lines), "╰─▶ ")
		}
		f.evidence = wholeSentences(strings.TrimPrefix(f.evidence, "× "))
		s.skip(w, lines)
		s.add(f)
	}},
}

func readAptError(s *scanner, w window) {
	f := w.candidateOr(results.ConfigureError, retriable)
	// A missing Release file or package is what is left of an index that did not arrive.
	if s.likelyCause.isTransfer() && containsAny(f.evidence, "Release file", "is not signed") {
		f.cause, f.refusal = results.ConfigureError, false
	}
	s.add(f)
}

// readHashMismatch tells a download that was cut short from a pinned hash that is out of date. The
// hash in a URL is the index's own, so it cannot be stale.
func readHashMismatch(s *scanner, w window) {
	f := w.candidate(results.ConfigureError, retriable)
	if strings.Contains(w.text(1), "#sha256=") {
		f.cause, f.hint = results.Network, "The file does not have the hash that its index gives, so the download was cut short. Try again without pip's cache."
	}
	s.add(f)
}
