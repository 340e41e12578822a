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

	// A likely cause is forgotten after this many lines in which no command failed. A failed download lasts
	// longer.
	causeLasts    = 16
	transferLasts = 300
)

// commands assigns candidates to the commands that failed, going by what the log says about how each command
// ended.
type commands struct {
	listed   []*candidate
	byKey    map[candidateKey]*candidate
	perCause map[results.Cause]int
	unlisted int
	// laterCount is the number of errors that are listed under the first of their command.
	laterCount int

	// open holds the failures that make or ninja has not yet matched with a recipe.
	open []openFailure
	// retriable holds the failures that are dropped if the build starts new work.
	retriable []*candidate
	// current is the failure of the command that is still printing, and latest the last one of any
	// command since the build last started new work.
	current, latest *candidate

	// likelyCause is the best non-fatal error line so far. fallbackCause is the first generic "failed" line, used
	// when there is no likely cause.
	likelyCause, fallbackCause *candidate
	age                        int // of the likely cause, in lines
	suspectedAt                int // the index of the latest line that set or repeated the likely cause
	doubted, confirmed         bool
}

type candidateKey struct {
	cause                   results.Cause
	evidence, trace, source string
}

type openFailure struct {
	*candidate
	source string
	// borrower is a recipe that was matched with this failure although their file names differ. It is listed by
	// itself if a recipe with the right name fails later.
	borrower *candidate
	taken    bool
}

func newCommands() commands {
	return commands{byKey: map[candidateKey]*candidate{}, perCause: map[results.Cause]int{}}
}

// add takes a candidate from a reader. It lists the candidate, keeps it as a possible cause, or drops it, by
// its role.
func (s *scanner) add(f *candidate) {
	if f.number == s.ownLine && f.command == nil || s.recorded.covers(f) {
		return
	}
	if f.at.index < s.trialEnd && f.role != generic && f.command == nil {
		f.role, f.inTrial, f.claimed, s.resumeAt = fatal, true, true, s.trialEnd
	}
	switch {
	case s.followsFromTransfer(f):
	case f.role == generic:
		s.fallbackCause = cmp.Or(s.fallbackCause, f)
	case f.role == fatal:
		s.fail(f)
	case s.current != nil && (!f.isTransfer() || s.current.isTransfer() && s.current.is(f.cause) && s.current.role == fatal): // It follows from the command's first failure.
	case f.role == retriable:
		s.retriable = append(s.retriable[max(0, len(s.retriable)-maxOpen):], s.fail(f))
	default:
		s.suspect(f)
	}
}

// followsFromTransfer reports whether a candidate only complains about a file whose download failed. The
// failed download is then reported in its place.
func (s *scanner) followsFromTransfer(f *candidate) bool {
	if !s.likelyCause.isTransfer() && !s.latest.isTransfer() || f.byUserRule || f.refusal ||
		!f.is(results.ConfigureError, results.Unknown) && f.role != generic || s.toneOf([]byte(f.evidence))&aboutDownload == 0 {
		return false
	}
	s.doubted, s.confirmed = false, true
	switch {
	case f.role > retriable:
	case s.likelyCause.isTransfer():
		s.listLikelyCause()
	default:
		s.reopen()
	}
	return true
}

// suspect makes a non-fatal candidate the likely cause, unless the current one describes the same problem
// better.
func (s *scanner) suspect(f *candidate) {
	if f.saysNotFound() {
		s.make.notFound = append(s.make.notFound[max(0, len(s.make.notFound)-maxOpen):], f)
	}
	old := s.likelyCause
	sameOutage := old != nil && old.is(results.Network) && f.is(results.Network) && !s.doubted
	keep := sameOutage && (f.role == warned || old.role != warned && !compiledPattern(certificateError).MatchString(f.evidence)) ||
		old != nil && old.refusal && old.role != warned && s.age < 2 && (!f.is(results.Network) || old.ruleID() == "broken-client") ||
		old != nil && f.is(results.Unknown) && !old.is(results.Unknown, results.Network) && old.role != warned
	if !keep {
		s.likelyCause, s.doubted, s.confirmed = f, f.role == warned, sameOutage
	}
	s.age, s.suspectedAt = 0, f.at.index
}

// weighLikelyCause updates how far the likely cause is trusted, given the tone of a later line. A network
// error counts only if nothing else went wrong after it, because retrying a real break would hide it.
func (s *scanner) weighLikelyCause(t tone) {
	if t&advises == 0 {
		s.age++
	}
	// These tools print one line and exit, so any further output is from a script that went on.
	exited := hasAnyPrefix(s.likelyCause.evidence, "curl: ", "wget: ", "fatal: ", "ssh: ")
	switch {
	case s.age > transferLasts, s.age > causeLasts && !s.likelyCause.isTransfer() && !s.likelyCause.is(results.UnsupportedTarget):
		s.likelyCause = nil
	case !s.likelyCause.is(results.Network):
	case t&(carriesOn|complains) == carriesOn && !s.confirmed:
		s.doubted = true
	case t&advises != 0:
	case t&aboutDownload != 0:
		if t&complains != 0 {
			s.doubted, s.confirmed = false, true
		}
	case t&complains != 0 && (exited || !s.confirmed), exited && !s.confirmed:
		s.doubted = true
	}
}

// fail lists a failure of the command that is printing, and returns its entry in the list.
func (s *scanner) fail(f *candidate) *candidate {
	entry := s.list(f)
	s.current, s.latest, s.likelyCause, s.fallbackCause = entry, entry, nil, nil
	s.push(openFailure{candidate: entry, source: f.source})
	return entry
}

func (s *scanner) list(f *candidate) *candidate {
	key, limit := candidateKey{cause: f.cause, evidence: f.evidence, trace: f.trace}, maxPerCause
	if f.is(results.CompilerCrash) || f.command != nil {
		key.source, limit = f.source, maxCrashes
	}
	if first := s.byKey[key]; first != nil && first.command == f.command {
		first.occurrences++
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
	f.occurrences, s.byKey[key], s.listed = 1, f, append(s.listed, f)
	return f
}

// reopen lets the latest failure also explain the enclosing recipe, once the tool that the recipe ran has
// failed.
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

// listLikelyCause lists the likely cause as a failure, now that a command has failed. It reports whether there
// was one.
func (s *scanner) listLikelyCause() bool {
	if s.likelyCause == nil || s.doubted && s.likelyCause.is(results.Network) {
		return false
	}
	s.retriable = append(s.retriable[max(0, len(s.retriable)-maxOpen):], s.fail(s.likelyCause))
	return true
}

// commandFailed handles a line in which a wrapper reports that its child failed.
func (s *scanner) commandFailed() {
	if s.likelyCause.isTransfer() || s.latest == nil && (s.fallbackCause == nil || s.likelyCause != nil && !s.likelyCause.is(results.Unknown)) {
		s.listLikelyCause()
	}
	if s.latest == nil && s.fallbackCause != nil {
		s.fail(s.fallbackCause)
	}
	s.claimOpen()
	s.retriable = slices.DeleteFunc(s.retriable, func(f *candidate) bool { return !f.is(results.Network) })
	s.likelyCause, s.fallbackCause, s.compiler = nil, nil, compilerState{sources: s.compiler.sources[:0]}
}

// wentOn notes that the build started new work, and drops the errors that it has evidently recovered from.
func (s *scanner) wentOn() {
	for _, f := range s.retriable {
		f.occurrences--
		s.open = slices.DeleteFunc(s.open, func(o openFailure) bool { return o.candidate == f })
	}
	s.retriable, s.current, s.latest, s.likelyCause = s.retriable[:0], nil, nil, nil
	if s.fallbackCause != nil && !s.fallbackCause.byCompiler { // Other jobs go on beside a compiler that has failed.
		s.fallbackCause = nil
	}
}

// succeeded notes that a whole tool or test did its job, whatever it printed on the way.
func (s *scanner) succeeded() {
	s.wentOn()
	s.open = slices.DeleteFunc(s.open, func(o openFailure) bool {
		if !o.claimed && !o.byUserRule && !o.byRunner && o.command == nil && !o.is(results.CompilerCrash) {
			o.occurrences--
		}
		return o.command == nil
	})
	s.fallbackCause, s.compiler, s.make.notFound = nil, compilerState{}, nil
}

// finish returns the failures of a step that ended with this status, in the log's order. There is at least one.
func (s *scanner) finish(status int) []*candidate {
	end := s.end()
	s.closeEdge(end)
	if s.likelyCause != nil && s.likelyCause.role == warned && s.age == 0 {
		s.doubted = false
	}
	s.recorded.dropTolerated(s)
	s.endedWith(status, end)
	found := slices.DeleteFunc(s.listed, func(f *candidate) bool { return f.occurrences <= 0 })
	if len(found) == 0 || s.latest != nil && s.latest.endedOtherwise(status, end) {
		f := s.lastError(end, 0)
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
