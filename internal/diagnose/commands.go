package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

const (
	// These bound memory. Failures past the limit for their cause are counted in one last failure.
	maxPerCause = 5000
	maxCrashes  = 500
	maxExcerpts = 200
	maxOpen     = 256

	// A reason is forgotten after this many lines in which no command failed.
	reasonLasts   = 16
	transferLasts = 300
)

// commands sorts candidates into the commands that failed, as the log says how each ended.
type commands struct {
	listed   []*candidate
	byKey    map[candidateKey]*candidate
	perCause map[results.Cause]int
	unlisted int
	// laterCount is the number of errors that are listed under the first of their command.
	laterCount int

	// open holds the failures that make or ninja has not yet matched with a recipe.
	open []openFailure
	// retriable holds the failures that new work takes back.
	retriable []*candidate
	// current is the failure of the command that is still printing, and latest the last one of any
	// command since the build last started new work.
	current, latest *candidate

	// reason and fallback would explain a failure now: the best passing candidate, and the first vague one.
	reason, fallback  *candidate
	age               int // of the reason, in lines
	suspectedAt       int // the index of the latest line that gave or repeated it
	doubted, borneOut bool
}

type candidateKey struct {
	cause                   results.Cause
	evidence, trace, source string
}

type openFailure struct {
	*candidate
	source string
	// borrower is a recipe that took this failure for its own, although the names did not match.
	borrower *candidate
	taken    bool
}

func newCommands() commands {
	return commands{byKey: map[candidateKey]*candidate{}, perCause: map[results.Cause]int{}}
}

// add takes a reader's candidate.
func (s *scanner) add(f *candidate) {
	if f.number == s.ownLine && f.command == nil || s.recorded.covers(f) {
		return
	}
	if f.at.index < s.trialEnd && f.role != vague && f.command == nil {
		f.role, f.inTrial, f.claimed, s.resumeAt = fatal, true, true, s.trialEnd
	}
	switch {
	case s.followsFromTransfer(f):
	case f.role == vague:
		s.fallback = cmp.Or(s.fallback, f)
	case f.role == fatal:
		s.fail(f)
	case s.current != nil && (!f.isTransfer() || s.current.isTransfer() && s.current.is(f.cause) && s.current.role == fatal): // It follows from the command's first failure.
	case f.role == stops:
		s.retriable = append(s.retriable[max(0, len(s.retriable)-maxOpen):], s.fail(f))
	default:
		s.suspect(f)
	}
}

// followsFromTransfer reports whether a candidate only tells of a file that did not arrive. The
// innermost failure is the cause, so the download then takes its place.
func (s *scanner) followsFromTransfer(f *candidate) bool {
	if !s.reason.isTransfer() && !s.latest.isTransfer() || f.own || f.refusal ||
		!f.is(results.ConfigureError, results.Unknown) && f.role != vague || s.toneOf([]byte(f.evidence))&aboutDownload == 0 {
		return false
	}
	s.doubted, s.borneOut = false, true
	switch {
	case f.role > stops:
	case s.reason.isTransfer():
		s.settleReason()
	default:
		s.reopen()
	}
	return true
}

// suspect makes a passing candidate the reason, unless the reason so far tells the same more clearly.
func (s *scanner) suspect(f *candidate) {
	if f.saysNotFound() {
		s.make.notFound = append(s.make.notFound[max(0, len(s.make.notFound)-maxOpen):], f)
	}
	old := s.reason
	sameOutage := old != nil && old.is(results.Network) && f.is(results.Network) && !s.doubted
	keep := sameOutage && (f.role == warned || old.role != warned && !compiledPattern(certificateError).MatchString(f.evidence)) ||
		old != nil && old.refusal && old.role != warned && s.age < 2 && (!f.is(results.Network) || old.ruleID() == "broken-client") ||
		old != nil && f.is(results.Unknown) && !old.is(results.Unknown, results.Network) && old.role != warned
	if !keep {
		s.reason, s.doubted, s.borneOut = f, f.role == warned, sameOutage
	}
	s.age, s.suspectedAt = 0, f.at.index
}

// weighReason takes a line that follows the reason. To retry a real break is the worst mistake, so
// a network error counts only if nothing else went wrong after it.
func (s *scanner) weighReason(t tone) {
	if t&advises == 0 {
		s.age++
	}
	// These tools print one line and exit, so any further output is from a script that went on.
	exited := hasAnyPrefix(s.reason.evidence, "curl: ", "wget: ", "fatal: ", "ssh: ")
	switch {
	case s.age > transferLasts, s.age > reasonLasts && !s.reason.isTransfer() && !s.reason.is(results.UnsupportedTarget):
		s.reason = nil
	case !s.reason.is(results.Network):
	case t&(carriesOn|complains) == carriesOn && !s.borneOut:
		s.doubted = true
	case t&advises != 0:
	case t&aboutDownload != 0:
		if t&complains != 0 {
			s.doubted, s.borneOut = false, true
		}
	case t&complains != 0 && (exited || !s.borneOut), exited && !s.borneOut:
		s.doubted = true
	}
}

// fail lists a failure of the command that is printing, and returns its entry in the list.
func (s *scanner) fail(f *candidate) *candidate {
	entry := s.list(f)
	s.current, s.latest, s.reason, s.fallback = entry, entry, nil, nil
	s.push(openFailure{candidate: entry, source: f.source})
	return entry
}

func (s *scanner) list(f *candidate) *candidate {
	key, limit := candidateKey{cause: f.cause, evidence: f.evidence, trace: f.trace}, maxPerCause
	if f.is(results.CompilerCrash) || f.command != nil {
		key.source, limit = f.source, maxCrashes
	}
	if first := s.byKey[key]; first != nil && first.command == f.command {
		first.sightings++
		return first
	}
	if s.perCause[f.cause] >= limit && f.command == nil {
		s.unlisted++
		return f
	}
	if s.perCause[f.cause]++; f.command == nil {
		f.next = shorten(f.at.text(1), 0, excerptWidth)
		if f.excerpt = f.evidence; f.at.has(0) && s.perCause[f.cause] <= maxExcerpts {
			f.excerpt = f.at.errorExcerpt()
		}
	}
	f.sightings, s.byKey[key], s.listed = 1, f, append(s.listed, f)
	return f
}

// reopen lets the latest failure also explain the recipe that ran the tool which has just ended.
func (s *scanner) reopen() {
	if s.latest != nil && !slices.ContainsFunc(s.open, func(o openFailure) bool { return !o.taken }) {
		s.push(openFailure{candidate: s.latest})
	}
}

func (s *scanner) push(o openFailure) {
	if len(s.open) == maxOpen {
		s.open[0].claimed, s.open = true, s.open[1:]
	}
	s.open = append(s.open, o)
}

func (s *scanner) claimOpen() {
	for _, o := range s.open {
		o.claimed = true
	}
}

// settleReason lists the reason, now that a command has failed. It reports whether there was one.
func (s *scanner) settleReason() bool {
	if s.reason == nil || s.doubted && s.reason.is(results.Network) {
		return false
	}
	s.retriable = append(s.retriable[max(0, len(s.retriable)-maxOpen):], s.fail(s.reason))
	return true
}

// commandFailed takes a wrapper's word that its child failed.
func (s *scanner) commandFailed() {
	if s.reason.isTransfer() || s.latest == nil && (s.fallback == nil || s.reason != nil && !s.reason.is(results.Unknown)) {
		s.settleReason()
	}
	if s.latest == nil && s.fallback != nil {
		s.fail(s.fallback)
	}
	s.claimOpen()
	s.retriable = slices.DeleteFunc(s.retriable, func(f *candidate) bool { return !f.is(results.Network) })
	s.reason, s.fallback, s.compiler = nil, nil, compilerState{sources: s.compiler.sources[:0]}
}

// wentOn notes that the build started new work.
func (s *scanner) wentOn() {
	for _, f := range s.retriable {
		f.sightings--
		s.open = slices.DeleteFunc(s.open, func(o openFailure) bool { return o.candidate == f })
	}
	s.retriable, s.current, s.latest, s.reason = s.retriable[:0], nil, nil, nil
	if s.fallback != nil && !s.fallback.byCompiler { // Other jobs go on beside a compiler that has failed.
		s.fallback = nil
	}
}

// succeeded notes that a whole tool or test did its job, whatever it printed on the way.
func (s *scanner) succeeded() {
	s.wentOn()
	s.open = slices.DeleteFunc(s.open, func(o openFailure) bool {
		if !o.claimed && !o.own && !o.byRunner && o.command == nil && !o.is(results.CompilerCrash) {
			o.sightings--
		}
		return o.command == nil
	})
	s.fallback, s.compiler, s.make.notFound = nil, compilerState{}, nil
}

// finish returns the failures of a step that ended with this status, in the log's order. There is at least one.
func (s *scanner) finish(status int) []*candidate {
	end := s.end()
	s.closeEdge(end)
	if s.reason != nil && s.reason.role == warned && s.age == 0 {
		s.doubted = false
	}
	s.recorded.dropTolerated(s)
	s.endedWith(status, end)
	found := slices.DeleteFunc(s.listed, func(f *candidate) bool { return f.sightings <= 0 })
	if len(found) == 0 || s.latest != nil && s.latest.endedOtherwise(status, end) {
		f := s.lastWords(end, 0)
		if f.excerpt = s.tail(); f.evidence == "" {
			if f.evidence = "no output"; status != 0 {
				f.evidence = fmt.Sprintf("exit status %d with no output", status)
			}
		}
		found = append(found, f)
	}
	if s.unlisted > 0 {
		text := fmt.Sprintf("%d more failures are not listed", s.unlisted)
		found = append(found, &candidate{cause: results.Unknown, evidence: text, signature: text, byRunner: true})
	}
	return found
}
