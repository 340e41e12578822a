package diagnose

import (
	"cmp"
	"path"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// conclude turns what was found into the step's failures. A complaint that nothing knows is the
// set-up's fault if it speaks of versions, packages or options.
func (m *matchers) conclude(found []*candidate, step Step, status int) []Failure {
	for _, f := range found {
		if text := []byte(f.evidence); f.is(results.Unknown) && !f.own && m.toneOf(text)&(complains|aboutSetup|advises) == complains|aboutSetup {
			if mean := m.meaningOf(text); mean.rule == nil && mean.kind == 0 {
				f.cause = results.ConfigureError
			}
		}
	}
	return m.describe(rank(inStep(withLaterErrors(found), step, status)))
}

// inStep says what candidates amount to in a step that ended with this status.
func inStep(found []*candidate, step Step, status int) []*candidate {
	found = withoutTestsWords(found, step, status)
	for _, f := range found {
		switch {
		case f.own, f.isShortage(), f.is(results.Timeout) && (f.died || step != Test):
		case step == Toolchain && !f.is(results.Network):
			f.identify()
			f.cause = results.Toolchain
		case step == Test && f.is(results.CompilerCrash) && (f.command != nil || f.died || signalOfStatus(status) != "" || containsAny(f.trace, "Stack dump", "bug report", "command failed", "Aborted", "internal compiler error", "error in backend")):
			// A compiler that a test ran did die, which is more than a line that looks like its last words.
		case step == Test && !f.is(results.RuntimeCrash):
			f.identify()
			f.cause = results.TestFailure
		}
	}
	return found
}

// withoutTestsWords leaves out what failed tests printed, and each runner's less exact word for them.
// A test may print anything about the network or memory, and to retry it would hide a real break.
func withoutTestsWords(found []*candidate, step Step, status int) []*candidate {
	has := func(wanted func(*candidate) bool) bool { return slices.ContainsFunc(found, wanted) }
	named := has(func(f *candidate) bool { return f.test != "" })
	exact := has(func(f *candidate) bool { return f.byRunner && f.role != vague })
	crashNamed := has(func(f *candidate) bool { return f.test != "" && f.died })
	tested := has(func(f *candidate) bool { return f.byRunner && !f.is(results.Unknown) })
	if step == Test && !tested {
		for _, f := range found {
			if !f.own && f.command == nil && f.is(results.OutOfMemory) && f.signature != killedSignature {
				f.demote()
			}
		}
	}
	return slices.DeleteFunc(found, func(f *candidate) bool {
		switch {
		case f.own, f.command != nil, !tested:
			return false
		case f.byRunner:
			return f.test == "" && !f.is(results.Unknown) && (named || exact && f.role == vague)
		case f.is(results.RuntimeCrash):
			return crashNamed
		case f.is(results.Network, results.OutOfMemory, results.Timeout, results.TestFailure):
			return !f.died
		}
		return step == Test && !f.is(results.DiskFull) && (!f.is(results.CompilerCrash) || signalOfStatus(status) == "")
	})
}

// demote takes from a candidate the cause that only its words gave it.
func (f *candidate) demote() {
	if f.cause, f.signature = results.Unknown, ""; f.died {
		f.cause = results.RuntimeCrash
	}
}

// withShortage adds a shortage, unless one of its kind is listed, and leaves out what it explains.
func withShortage(found []*candidate, shortage *candidate) []*candidate {
	if !slices.ContainsFunc(found, func(f *candidate) bool { return f.cause == shortage.cause }) {
		found = append(found, shortage)
	}
	return slices.DeleteFunc(found, func(f *candidate) bool {
		switch {
		case f.own, f.cause == shortage.cause, f.is(results.TestFailure) && f.byRunner:
			return false
		case shortage.is(results.DiskFull):
			// A linker that maps its output dies of a bus error, and later commands read files that were cut short.
			return !f.is(results.CompileError, results.UnsupportedTarget) || f.role == vague
		}
		return f.is(results.Unknown) || f.role == vague || f.is(results.RuntimeCrash) && !f.byRunner && f.died
	})
}

// precedence orders the causes. A real break comes before anything that would be retried.
var precedence = map[results.Cause]int{
	results.CompilerCrash: 2,
	results.CompileError:  3, results.LinkError: 3, results.UnsupportedTarget: 3,
	results.RuntimeCrash: 4, results.TestFailure: 5, results.Timeout: 6,
	results.ConfigureError: 7, results.Toolchain: 7,
	results.OutOfMemory: 8, results.DiskFull: 8, results.Unknown: 9, results.Network: 10,
}

// rank puts first the failure that decides. A user's rule outranks all. A shortage or a refused
// target explains what follows it, but not what had already gone wrong. An exception never
// outranks the compiler's error that it passes on.
func rank(found []*candidate) []*candidate {
	first := slices.IndexFunc(found, func(f *candidate) bool { return precedence[f.cause] <= precedence[results.TestFailure] })
	compilerSpoke := slices.ContainsFunc(found, func(f *candidate) bool {
		return f.byCompiler && f.role == fatal && f.is(results.CompileError, results.LinkError) && !f.isWrapper()
	})
	place := map[*candidate]int{}
	for i, f := range found {
		switch place[f] = precedence[f.cause]; {
		case f.own, f.is(results.Timeout) && f.died:
			place[f] = 0
		case compilerSpoke && !f.byRunner && f.isWrapper():
			place[f] = max(place[f], precedence[results.CompileError]+1)
		case f.isShortage() && (first < 0 || i < first), f.is(results.UnsupportedTarget) && i == first:
			place[f] = 1
		case f.role == vague && f.is(results.CompileError, results.LinkError):
			place[f] = precedence[results.Unknown] - 1
		}
	}
	slices.SortStableFunc(found, func(a, b *candidate) int { return cmp.Compare(place[a], place[b]) })
	return found
}

// resolve makes a place's path absolute, where the folder of the command is known.
func (f *candidate) resolve(printed *results.Location) results.Location {
	at := *cmp.Or(printed, &results.Location{})
	if f.command != nil && at.File != "" && !path.IsAbs(at.File) {
		at.File = path.Join(f.command.Dir, at.File)
	}
	return at
}

// describe turns candidates into failures. One that several commands share, as in a header, is listed once.
func (m *matchers) describe(found []*candidate) []Failure {
	type key struct {
		cause     results.Cause
		signature string
		location  results.Location
		repeat    int
		// usersLine tells apart two uses of a library that fail at the same place in it.
		usersLine results.Location
	}
	var failures []Failure
	seen := map[key]bool{}
	for _, f := range found {
		f.identify()
		k := key{f.cause, f.signature, f.resolve(f.location), max(f.repeat, 1), f.resolve(f.usersLine)}
		if seen[k] {
			continue
		}
		seen[k] = true
		failure := Failure{Line: f.number, Offset: f.offset, Command: f.command, Missing: missingIn(f), StoppedEarly: f.stoppedEarly || f.command != nil && f.command.OutputCut || f.is(results.CompilerCrash), Failure: results.Failure{
			Cause: f.cause, Signature: f.signature, Evidence: f.evidence, Location: f.location, Excerpt: cmp.Or(f.excerpt, f.evidence),
		}}
		if failure.Hint, failure.Blame = m.advise(f, failure.Missing); failure.Blame == f.cause.Blame() {
			failure.Blame = ""
		}
		if !f.inTrial {
			failure.Location, failure.Trail = cmp.Or(f.usersLine, f.location), f.trail
		}
		if f.is(results.CompileError, results.LinkError) {
			f.locateInBackend(&failure)
		}
		failure.Evidence = cmakeBoilerplate.ReplaceAllString(failure.Evidence, "")
		failures = append(failures, failure)
	}
	return failures
}
