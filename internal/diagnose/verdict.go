package diagnose

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

const maxOthers = 8

var hints = map[results.Cause]string{
	results.CompileError:      "The compiler rejected the source. Start with its first error.",
	results.LinkError:         "The objects did not link. Check the libraries and their order, and -fgpu-rdc for device code that spans files.",
	results.ConfigureError:    "The build could not be set up. A missing tool or library belongs in `packages` or `setup`.",
	results.TestFailure:       "A test failed. Its output is in the log.",
	results.RuntimeCrash:      "A program that the step ran crashed. It was not the compiler.",
	results.UnsupportedTarget: "This toolchain cannot build for the target. Use a newer ROCm release, or exclude the cell.",
	results.Timeout:           "The step ran out of time. If it was still working, raise `timeout`.",
	results.Unknown:           "No rule knows this failure. Read the end of the log.",
	results.CompilerCrash:     "This is a bug in the compiler. Try another release, and report it upstream.",
	results.Network:           "The network or a server failed, which says nothing about the code. Try again, or use a mirror.",
	results.OutOfMemory:       "Memory ran out. Lower `jobs`, or give the machine more.",
	results.DiskFull:          "The disk is full. Free some space and run again.",
	results.Toolchain:         "The row could not be prepared. Check that its image or release exists, that you may pull it, and that it has bash.",
}

func (f *caseFile) verdict(end window, o Options) Diagnosis {
	if o.Step == Test || o.Step == Build && f.first(proved(results.TestFailure)) != nil {
		f.clues = slices.DeleteFunc(f.clues, (*clue).mayBeATestsWords)
	}
	c := f.choose(end, o)
	d := Diagnosis{
		Failure: c.failure(), Line: c.number, Offset: c.offset,
		Hint: c.hint, Location: c.location, Excerpt: c.excerpt(),
	}
	if cause := o.Step.causeOf(c); c != f.own && cause != c.cause {
		d.Cause, d.Hint = cause, ""
	}
	if d.Hint == "" {
		d.Hint = hints[d.Cause]
	}
	d.Retry = d.Cause == results.Network || d.Cause == results.OutOfMemory
	if o.Step == Build {
		d.Others = f.others(c)
	}
	d.Others = append(d.Others, f.tests.besides(c)...)
	return d
}

// causeOf is what a clue amounts to in this step.
func (s Step) causeOf(c *clue) results.Cause {
	switch {
	case s == Build, c.is(results.DiskFull, results.OutOfMemory, results.Timeout):
		return c.cause
	case s == Toolchain && !c.is(results.Network):
		return results.Toolchain
	case s == Test && !c.is(results.RuntimeCrash, results.CompilerCrash):
		return results.TestFailure
	}
	return c.cause
}

// mayBeATestsWords reports whether a clue proves nothing once tests run. A test may print anything
// about the network or memory, and to retry it would hide a real break. A kill comes from outside.
func (c *clue) mayBeATestsWords() bool {
	return c.is(results.Network, results.OutOfMemory, results.Timeout) && c.role != kill
}

func (f *caseFile) choose(end window, o Options) *clue {
	switch {
	case o.TimedOut:
		c := f.endClue(end, results.Timeout, o.ExitCode)
		c.signature = "timeout"
		return c
	case f.own != nil:
		return f.own
	case o.ExitCode == killedStatus:
		if c := f.first(proved(results.OutOfMemory)); c != nil {
			return c
		}
		c := f.endClue(end, results.OutOfMemory, o.ExitCode)
		c.signature = killedSignature
		return c
	}
	if c := f.certain(); c != nil {
		return c
	}
	if signal := signalOfStatus(o.ExitCode); signal != "" {
		return f.silentDeath(end, signal, o.ExitCode)
	}
	if c := f.likely(end, o); c != nil {
		return c
	}
	return f.unmatched(end, o.ExitCode)
}

// certain returns the root cause among the failures that no outage could explain.
func (f *caseFile) certain() *clue {
	crash := f.first(func(c *clue) bool { return c.is(results.CompilerCrash) && c.role != banner })
	source := f.first(proved(results.CompileError, results.LinkError))
	runtime := f.first(proved(results.RuntimeCrash))

	// A shortage explains what follows it, but not what had already gone wrong. The exception is
	// a bus error, which is how a full disk looks to a linker that maps its output.
	if shortage := f.first(proved(results.OutOfMemory, results.DiskFull)); shortage != nil {
		earlier := func(c *clue) bool { return c != nil && c.number < shortage.number && !explains(shortage, c) }
		if !earlier(crash) && !earlier(source) && !earlier(runtime) {
			return shortage
		}
	}
	target := f.first(proved(results.UnsupportedTarget))
	if target != nil && (crash == nil || target.number < crash.number) && (source == nil || target.number < source.number) {
		return target
	}
	return cmp.Or(
		crash,
		f.first(func(c *clue) bool { return c.is(results.CompilerCrash) && source == nil }),
		source,
		f.first(func(c *clue) bool {
			return c.is(results.UnsupportedTarget) && f.latest.first == c && f.latest.line > c.number
		}),
		runtime,
		f.first(func(c *clue) bool { return c.is(results.RuntimeCrash) }),
	)
}

// likely returns the best of the clues that need more care.
func (f *caseFile) likely(end window, o Options) *clue {
	configure := func(c *clue) bool { return c.is(results.ConfigureError) && c.role != symptom }
	return cmp.Or(
		f.first(proved(results.TestFailure)),
		f.first(func(c *clue) bool { return c.is(results.TestFailure) && c.role == notice }),
		f.first(proved(results.Timeout)),
		f.outage(end, o.ExitCode),
		f.first(func(c *clue) bool { return c.role == refusal }),
		f.first(func(c *clue) bool { return c.rule == &failedTrial }),
		f.first(configure),
		f.first(func(c *clue) bool { return c.is(results.UnsupportedTarget, results.DiskFull) }),
		f.first(func(c *clue) bool { return c.is(results.CompileError, results.LinkError) }),
		f.first(func(c *clue) bool { return c.is(results.ConfigureError) && o.Step != Test && c.endedTheStep() }),
		f.first(func(c *clue) bool { return c.is(results.TestFailure) }),
	)
}

// others lists the crashes, compile errors and link errors that are not the chosen one or its result.
func (f *caseFile) others(chosen *clue) []Failure {
	var list []Failure
	seen := []*clue{chosen}
	for _, c := range f.clues {
		independent := c.is(results.CompilerCrash) && c.role != banner || proved(results.CompileError, results.LinkError)(c)
		if !independent || len(list) == maxOthers || slices.ContainsFunc(seen, func(o *clue) bool { return covers(o, c) }) {
			continue
		}
		seen, list = append(seen, c), append(list, c.failure())
	}
	return list
}

// covers reports whether telling of the first failure makes it needless to tell of the second.
func covers(first, second *clue) bool {
	switch {
	case first.number == second.number:
		return true
	case first.cause == second.cause:
		return first.failure().Signature == second.failure().Signature
	}
	return first.number < second.number && missingOutput.MatchString(second.evidence)
}

func (f *caseFile) first(wanted func(*clue) bool) *clue {
	if i := slices.IndexFunc(f.clues, wanted); i >= 0 {
		return f.clues[i]
	}
	return nil
}

func proved(causes ...results.Cause) func(*clue) bool {
	return func(c *clue) bool { return (c.role == proof || c.role == kill) && c.is(causes...) }
}

var (
	// missingOutput is a later command's complaint about the file that a failed one did not write.
	missingOutput = regexp.MustCompile(`(?i)no such file.*\.(?:o|a|so|bc|out|hsaco)\b|\.(?:o|a|so|bc|out|hsaco)\b.*no such file|cannot find \S+\.o\b|no input files|file truncated`)
	// starved is how a failure reads when a shortage that is named only afterwards is behind it.
	starved = regexp.MustCompile(`(?i)bus error|signal 7\b|(?:writ|clos)(?:e|ing)\b|output (?:file|stream)|final link failed|terminate called`)
)

func explains(shortage, c *clue) bool {
	return shortage.number-c.number <= crashSpan && starved.MatchString(c.evidence)
}
