package diagnose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// These bound memory. A command with more errors counts as one that stopped early.
const (
	maxLaterPerCommand = 1000
	maxLaterPerLog     = 3000
)

var (
	stoppedEarly = regexp.MustCompile(`fatal error: |too many errors emitted|compilation terminated|confused by earlier errors|` +
		`function.definition is not allowed here|(?:cannot find|unable to find library) -l`)
	errorDirective = regexp.MustCompile(`^\s*#\s*error\b`)
	errorLimit     = regexp.MustCompile(`too many errors emitted`)
	// linkProblem matches a linker's errors that each stand alone. Its others close an earlier one.
	linkProblem = regexp.MustCompile(`(?:[uU]ndefined reference to|multiple definition of) [^;]*|(?:undefined (?:\w+ )?|duplicate )symbol.*|` +
		`(?:cannot find|unable to find library) -l\S+|error LNK20\d\d.*`)

	syntaxError = regexp.MustCompile(`^(?:expected |extraneous |missing terminating|stray |(?:a )?function.definition is not allowed)`)
	// lostParser matches what a parser says once a syntax error has made it lose its place.
	lostParser = regexp.MustCompile(`^(?:expected (?:statement|unqualified-id|declaration|external declaration|member name|constructor, destructor|['‘]}['’]|primary-expression before ['‘]}['’])|` +
		`extraneous closing brace|(?:a )?function.definition is not allowed|namespaces can only be defined|(?:C\+\+ requires )?a type specifier)| at end of input$`)
	unknownName = regexp.MustCompile(`^(?:use of undeclared identifier|unknown type name|no (?:template|type|member) named|.* has no member named) ['‘](\w+)['’]|` +
		`^['‘](\w+)['’] (?:was not declared|has not been declared|undeclared|does not name a|is not a member of|in namespace )`)
	// blamesEarlierError matches clang's notes about a declaration that it has already refused.
	blamesEarlierError = regexp.MustCompile(`^note: (?:initializer of '\w+' is (?:unknown|not a constant expression)|candidate template ignored: substitution failure(?: \[with .*\])?)$`)
	startsFunction     = regexp.MustCompile(`: (?:In (?:function|instantiation|lambda)|At global)`)
	declaredName       = regexp.MustCompile(`^(?:<.*>)?(?:\s|[*&]|\bconst\b|\b__restrict__\b)*(\w+)\s*(?:[=;,(\[{)]|$)`)
)

// laterErrors collects what a compiler or linker reports after its first error. An error is listed
// unless it plainly repeats or follows from an earlier one, since a failure that is left out could
// hide behind an excused one. No test depends on how far apart two lines are, so moving code changes nothing.
type laterErrors struct {
	listed []*candidate
	// stopped says that the tool may have had more errors than it printed, or than are listed.
	stopped bool

	seen map[errorKey]bool
	// lines holds the user's lines that have an error. The value says that one is a syntax error.
	lines map[results.Location]bool
	// undeclared holds the variables whose declaration failed. GCC then misses them at each use.
	// The list starts anew with each function, while outerUndeclared keeps the globals and class members.
	undeclared, outerUndeclared []string
	// unplaced counts the errors that have no position, by their text, since the compiler last started over.
	unplaced map[string]int
	// latest is the place of the latest error.
	latest results.Location
	// includedAt is the user's line that included the library which had the latest error.
	includedAt   results.Location
	syntaxBroken bool
	// directive is the place of the first #error. The compiler goes on without what that branch should have declared.
	directive *results.Location
}

type errorKey struct {
	place, caller results.Location
	message       string
}

// startErrorList makes a listed failure the first of its command.
func (s *scanner) startErrorList(first *candidate, w window) {
	if first.later == nil {
		first.later = &laterErrors{}
		first.later.isIndependent(first, w)
		first.later.needsAnotherFix(s.matchers, first)
		first.echoed = commandAbove(w)
	}
	first.later.stopped = first.later.stopped || stoppedEarly.MatchString(w.text(0))
}

// addLaterError takes an error of the command whose first failure is given. That is nil if it is not listed.
func (s *scanner) addLaterError(first *candidate, w window, cause results.Cause) {
	if first == nil || first.later == nil || w.line(0).continued {
		return
	}
	later := first.later
	if len(later.listed) >= maxLaterPerCommand || s.laterCount >= maxLaterPerLog {
		later.stopped = true
		return
	}
	later.stopped = later.stopped || stoppedEarly.MatchString(w.text(0))
	f := w.candidate(cause, fatal)
	if errorLimit.MatchString(f.evidence) || f.number == s.ownLine || s.recorded.covers(f) {
		return
	}
	if independent := later.isIndependent(f, w); !later.needsAnotherFix(s.matchers, f) && !independent {
		return
	}
	f.source, f.byCompiler, f.excerpt = first.source, true, f.evidence
	if s.laterCount++; s.laterCount <= maxExcerpts {
		f.excerpt = w.errorExcerpt()
	}
	later.listed = append(later.listed, f)
}

// isIndependent remembers the error on the window's line, and reports whether it is a new one.
func (l *laterErrors) isIndependent(f *candidate, w window) bool {
	text := w.text(0)
	if f.is(results.LinkError) {
		problem := linkProblem.FindString(text)
		return problem != "" && l.isFirst(errorKey{message: problem})
	}
	if w.is(-1, leadIn) && startsFunction.MatchString(w.text(-1)) {
		l.undeclared = nil
	}
	d := readDiagnostic(w)
	f.detail = d.detail()
	if d.place == nil {
		// The backend names no line, so only their number tells its errors in two functions from one.
		if l.unplaced == nil {
			l.unplaced = map[string]int{}
		}
		l.unplaced[text]++
		f.repeat = l.unplaced[text]
		return true
	}
	if f.trail = d.trail(); d.inLibrary() {
		if f.usersLine = d.usersLine(); f.usersLine == nil && l.includedAt.File != "" {
			at := l.includedAt
			f.usersLine = &at
		}
	}
	if l.directive != nil {
		f.afterDirective = "This may follow from the `#error` in " + baseName(l.directive.File) + ". Fix that first."
	} else if errorDirective.MatchString(d.quoted) || errorDirective.MatchString(d.message) {
		l.directive = d.place
	}
	follows := l.follows(d)
	l.remember(d)
	return !follows
}

// needsAnotherFix reports whether an error inside a library is the command's first from some change in ROCm.
// One #include can meet several changes, and then the later errors do not all follow from the first.
func (l *laterErrors) needsAnotherFix(m *matchers, f *candidate) bool {
	if f.usersLine == nil {
		return false
	}
	h, _ := m.matchHint(f)
	return h.aboutRelease && l.isFirst(errorKey{message: h.text})
}

func (l *laterErrors) isFirst(key errorKey) bool {
	if l.seen[key] {
		return false
	}
	if l.seen == nil {
		l.seen = map[errorKey]bool{}
	}
	l.seen[key] = true
	return true
}

// follows reports whether a compiler's error repeats an earlier one, or is the result of one.
func (l *laterErrors) follows(d diagnostic) bool {
	lineHasSyntaxError, lineHasError := l.lines[l.lineOf(d)]
	if d.inLibrary() {
		return lineHasError // One wrong use of a library sets off many errors inside it.
	}
	var caller results.Location
	if len(d.callers) > 0 {
		caller = d.callers[len(d.callers)-1]
		caller.Column = 0
	}
	newMessage, newUse := l.isFirst(errorKey{place: *d.place, message: d.message}), l.isFirst(errorKey{place: *d.place, caller: caller})
	switch {
	case !newMessage, !newUse:
		return true
	case lineHasSyntaxError, lineHasError && syntaxError.MatchString(d.message):
		return true
	case strings.HasPrefix(d.message, "no return statement in constexpr") && l.latest.File == d.place.File && l.latest.Line >= d.place.Line:
		return true // The return statement had the latest error.
	case l.syntaxBroken && lostParser.MatchString(d.message):
		return true
	case slices.Contains(l.undeclared, nameNotFound(d.message)), slices.Contains(l.outerUndeclared, nameNotFound(d.message)):
		return true
	}
	return len(l.lines) > 0 && slices.ContainsFunc(d.notes, blamesEarlierError.MatchString)
}

func (l *laterErrors) remember(d diagnostic) {
	if l.lines == nil {
		l.lines = map[results.Location]bool{}
	}
	l.latest = *d.place
	line, isSyntax := l.lineOf(d), syntaxError.MatchString(d.message)
	l.lines[line], l.syntaxBroken = l.lines[line] || isSyntax, l.syntaxBroken || isSyntax
	if d.inLibrary() && len(d.callers) == 0 {
		l.includedAt = line
	}
	switch name := nameDeclaredBy(d); {
	case name == "":
	case strings.Contains(d.message, "does not name a"): // GCC's words outside a function
		l.outerUndeclared = append(l.outerUndeclared, name)
	default:
		l.undeclared = append(l.undeclared, name)
	}
}

// nameDeclaredBy returns the variable that the quoted line declares with an unknown type, or "".
func nameDeclaredBy(d diagnostic) string {
	unknown := nameNotFound(d.message)
	// clang remembers a declaration that it could parse, so it never misses that name.
	if unknown == "" || strings.HasPrefix(d.message, "unknown type name") {
		return ""
	}
	_, rest, _ := strings.Cut(d.quoted, unknown)
	isProduct := hasAnyPrefix(rest, " * ", " & ", " && ")
	if m := declaredName.FindStringSubmatch(rest); m != nil && strings.IndexAny(rest, " *&<") == 0 && !isProduct {
		return m[1]
	}
	return ""
}

// lineOf is the user's line that an error belongs to.
func (l *laterErrors) lineOf(d diagnostic) results.Location {
	if at := d.usersLine(); at != nil {
		return results.Location{File: at.File, Line: at.Line}
	}
	return l.includedAt
}

// nameNotFound returns the name that a message says is not declared, or "".
func nameNotFound(message string) string {
	if m := unknownName.FindStringSubmatch(message); m != nil {
		return m[1] + m[2]
	}
	return ""
}

// withLaterErrors puts each command's later errors after its first.
func withLaterErrors(found []*candidate) []*candidate {
	var all []*candidate
	for _, first := range found {
		all = append(all, first)
		if first.later == nil || first.inTrial || !first.byUserRule && !first.is(results.CompileError, results.LinkError, results.CompilerCrash) {
			continue
		}
		first.stoppedEarly = first.later.stopped
		for _, f := range first.later.listed {
			f.command, f.echoed, f.stoppedEarly = first.command, first.echoed, first.stoppedEarly
			if first.command != nil {
				f.position = first.position // Its own is in the command's output, not in the log.
			}
			all = append(all, f)
		}
	}
	return all
}

// adopt lists under a failure the other errors that were found in the output of the same command.
func (f *candidate) adopt(found []*candidate) {
	all := &laterErrors{}
	for _, other := range found {
		isError := other.byUserRule || other.byCompiler && other.role == fatal && other.is(results.CompileError, results.LinkError)
		if other != f && isError {
			all.listed = append(all.listed, other)
		}
		if other.later != nil && (isError || other == f) {
			all.listed, all.stopped = append(all.listed, other.later.listed...), all.stopped || other.later.stopped
		}
	}
	for _, other := range all.listed {
		other.at = window{ring: &noLines} // Let go of the scanner's lines.
	}
	f.later = all
}
