package diagnose

import (
	"slices"

	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

const (
	// maxCluesPerRule bounds memory. The last place always goes to the latest match.
	maxCluesPerRule = 8
	// crashSpan is how many lines the messages of one crash may lie apart.
	crashSpan = 40
)

// caseFile holds the clues that the log has not taken back, in the log's order.
type caseFile struct {
	own          *clue // the first match of a user's rule
	clues        []*clue
	inFailedEdge bool
	inTrial      bool // CMake is showing why a compiler failed its check
	progressed   int  // where in the ring the build last went on
	latest       breakdown
	failing      failingSources
	tests        failedTests
}

// breakdown is the latest crash or kill of a compiler. One of those prints many lines that would
// each be a crash alone.
type breakdown struct {
	first                     *clue
	line                      int // of its latest message
	dumped, reported, stopped bool
}

func (f *caseFile) add(c *clue, w window) {
	switch {
	case c.is(results.CompilerCrash):
		if f.latest.absorbs(c) {
			return
		}
		c.signature, c.location = identifyCrash(c, w)
		f.latest = breakdown{first: c, line: c.number, dumped: c.role == dump, reported: c.role == report}
		f.clues = slices.DeleteFunc(f.clues, func(o *clue) bool { return o.role == banner && c.role != banner })
		if slices.ContainsFunc(f.clues, func(o *clue) bool { return o.signature == c.signature }) {
			return
		}
	case proved(results.CompileError, results.LinkError)(c):
		if f.inTrial {
			c.identify()
			c.rule, c.location = &failedTrial, nil
		} else if f.repeats(c, w) {
			return
		}
	case proved(results.TestFailure)(c):
		f.tests.add(c)
	case c.role == tally:
		f.failing = nil
	case proved(results.OutOfMemory, results.DiskFull)(c), c.is(results.UnsupportedTarget):
		f.latest = breakdown{first: c, line: c.number}
	}
	count, last := 0, 0
	for i, o := range f.clues {
		if o.rule == c.rule {
			count, last = count+1, i
		}
	}
	if count == maxCluesPerRule {
		if c.is(results.CompileError) && slices.ContainsFunc(f.clues, c.hasMessageOf) {
			return // one fault in many files must not crowd out another
		}
		f.clues = slices.Delete(f.clues, last, last+1)
	}
	f.clues = append(f.clues, c)
}

// repeats reports whether a compiler's or linker's error is not the first of its command. The later
// ones often follow from the first.
func (f *caseFile) repeats(c *clue, w window) bool {
	if c.is(results.CompileError) {
		return !f.failing.add(mainSource(w))
	}
	return f.first(func(o *clue) bool { return proved(c.cause)(o) && o.fatalAt == 0 }) != nil
}

// absorbs reports whether c is one more line of this breakdown.
func (b *breakdown) absorbs(c *clue) bool {
	if b.first == nil || b.first.role == banner && c.role != banner {
		return false
	}
	near := c.number-b.line <= crashSpan
	var same bool
	switch c.role {
	case banner:
		same = true
	case report:
		same = !b.reported || !b.stopped || isBuildToolLine(c.evidence)
		b.reported = true
	case dump:
		same = near && !b.dumped && !b.reported || b.dumped && c.number == b.line+1
		b.dumped = true
	default:
		same = near && !b.dumped && !b.reported && !b.stopped
	}
	if same {
		b.line = c.number
	}
	return same
}

// pass applies a line's turn to the clues so far.
func (f *caseFile) pass(m meaning, w window) {
	switch m.turn {
	case edgeFailed:
		if f.inFailedEdge {
			f.stop(w)
		}
		f.inFailedEdge = true
	case trialShown:
		f.inTrial = true
	case stopped:
		f.stop(w)
	case ended:
		f.stop(w)
		f.inFailedEdge, f.inTrial = false, false
		for _, c := range f.clues {
			c.retriable = c.is(results.Network)
		}
	case nextEdge, progress:
		if m.turn == nextEdge && f.inFailedEdge {
			f.stop(w)
			f.inFailedEdge = false
		}
		if m.rule == nil {
			f.progressed = w.index
			f.clues = slices.DeleteFunc(f.clues, (*clue).yieldsToProgress)
		}
	case succeeded:
		f.failing = nil
		f.clues = slices.DeleteFunc(f.clues, (*clue).yieldsToSuccess)
	case noTurn:
	}
}

func (f *caseFile) stop(w window) {
	f.latest.stopped, f.failing = true, nil
	for _, c := range f.clues {
		c.close(w)
	}
}

// yieldsToProgress reports whether the build's going on shows that the clue did no harm. It does
// not show that of a compiler's error, since other jobs go on beside one that has failed.
func (c *clue) yieldsToProgress() bool {
	soft := c.outlived || c.is(results.Network, results.ConfigureError) || c.role == symptom && !c.is(results.TestFailure)
	return c.retriable || soft && c.fatalAt == 0
}

func (c *clue) yieldsToSuccess() bool {
	lasting := c.is(results.CompilerCrash) || c.is(results.TestFailure) && c.role != symptom
	return c.retriable || !lasting && c.fatalAt == 0
}
