package diagnose

import (
	"cmp"
	"path"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// conclude turns the candidates into the step's failures. An unrecognised error that mentions versions,
// packages or options becomes a configure-error.
func (m *matchers) conclude(found []*candidate, step Step, status int) []Failure {
	for _, f := range found {
		if text := []byte(f.evidence); f.is(results.Unknown) && !f.byUserRule && m.toneOf(text)&(complains|aboutSetup|advises) == complains|aboutSetup {
			if mean := m.meaningOf(text); mean.rule == nil && mean.kind == 0 {
				f.cause = results.ConfigureError
			}
		}
	}
	return m.describe(rank(inStep(withLaterErrors(found), step, status)))
}

// inStep adjusts causes to the kind of step. For example, most errors in a test step are test failures.
func inStep(found []*candidate, step Step, status int) []*candidate {
	found = withoutTestOutput(found, step, status)
	for _, f := range found {
		switch {
		case f.byUserRule, f.isShortage(), f.is(results.Timeout) && (f.died || step != Test):
		case step == Toolchain && !f.is(results.Network):
			f.identify()
			f.cause = results.Toolchain
		case step == Test && f.is(results.CompilerCrash) && (f.command != nil || f.died || signalOfStatus(status) != "" || containsAny(f.trace, "Stack dump", "bug report", "command failed", "Aborted", "internal compiler error", "error in backend")):
			// A compiler that the test ran really crashed, so this stays a compiler crash.
		case step == Test && !f.is(results.RuntimeCrash):
			f.identify()
			f.cause = results.TestFailure
		}
	}
	return found
}

// withoutTestOutput drops the candidates that failed tests printed themselves, and a runner's summary where it
// also names the tests. A test can print anything about the network or memory, and a retry for that would hide
// a real break.
func withoutTestOutput(found []*candidate, step Step, status int) []*candidate {
	has := func(wanted func(*candidate) bool) bool { return slices.ContainsFunc(found, wanted) }
	named := has(func(f *candidate) bool { return f.test != "" })
	exact := has(func(f *candidate) bool { return f.byRunner && f.role != generic })
	crashNamed := has(func(f *candidate) bool { return f.test != "" && f.died })
	tested := has(func(f *candidate) bool { return f.byRunner && !f.is(results.Unknown) })
	if step == Test && !tested {
		for _, f := range found {
			if !f.byUserRule && f.command == nil && f.is(results.OutOfMemory) && f.signature != killedSignature {
				f.demote()
			}
		}
	}
	return slices.DeleteFunc(found, func(f *candidate) bool {
		switch {
		case f.byUserRule, f.command != nil, !tested:
			return false
		case f.byRunner:
			return f.test == "" && !f.is(results.Unknown) && (named || exact && f.role == generic)
		case f.is(results.RuntimeCrash):
			return crashNamed
		case f.is(results.Network, results.OutOfMemory, results.Timeout, results.TestFailure):
			return !f.died
		}
		return step == Test && !f.is(results.DiskFull) && (!f.is(results.CompilerCrash) || signalOfStatus(status) == "")
	})
}

// demote removes a cause that rested only on the wording of the line.
func (f *candidate) demote() {
	if f.cause, f.signature = results.Unknown, ""; f.died {
		f.cause = results.RuntimeCrash
	}
}

// withShortage adds a failure for lack of memory or disk, unless one is listed, and drops the failures that it
// explains.
func withShortage(found []*candidate, shortage *candidate) []*candidate {
	if !slices.ContainsFunc(found, func(f *candidate) bool { return f.cause == shortage.cause }) {
		found = append(found, shortage)
	}
	return slices.DeleteFunc(found, func(f *candidate) bool {
		switch {
		case f.byUserRule, f.cause == shortage.cause, f.is(results.TestFailure) && f.byRunner:
			return false
		case shortage.is(results.DiskFull):
			// A linker that maps its output dies of a bus error, and later commands read files that were cut short.
			return !f.is(results.CompileError, results.UnsupportedTarget) || f.role == generic
		}
		return f.is(results.Unknown) || f.role == generic || f.is(results.RuntimeCrash) && !f.byRunner && f.died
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
		case f.byUserRule, f.is(results.Timeout) && f.died:
			place[f] = 0
		case compilerSpoke && !f.byRunner && f.isWrapper():
			place[f] = max(place[f], precedence[results.CompileError]+1)
		case f.isShortage() && (first < 0 || i < first), f.is(results.UnsupportedTarget) && i == first:
			place[f] = 1
		case f.role == generic && f.is(results.CompileError, results.LinkError):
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
