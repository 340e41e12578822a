package diagnose

import (
	"strings"

	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

const maxEvidence = 500

// clue is a line that matched a rule, with all that the verdict needs once the line is out of sight.
type clue struct {
	*rule
	position
	evidence      string
	signature     string
	location      *results.Location
	before, after []string
	index         int      // in the ring
	span          int      // of a network error: how far it is to fatalAt, in the ring
	closing       []string // of a network error: the last lines before fatalAt, where after does not reach
	line          string   // as the excerpt shows it
	fatalAt       int      // the line that says a command failed after it, before anything else went well
	retriable     bool     // the tool that it failed has ended, so later progress is a new try
}

func newClue(r *rule, w window, text string, at int) *clue {
	return &clue{
		rule:     r,
		position: w.line(0).position,
		index:    w.index,
		evidence: strings.ReplaceAll(shorten(text, at, maxEvidence), "\t", " "),
		before:   w.beginnings(-excerptBefore, -1),
		after:    w.beginnings(1, excerptAfter),
		line:     shorten(w.indented(0), at, maxEvidence),
	}
}

// identify gives the clue its signature and location. A crash needs the window for that; anything
// else is identified from its evidence, and only if it is reported.
func (c *clue) identify() {
	switch {
	case c.signature != "":
	case c.role == kill:
		c.signature = killedSignature
	default:
		c.signature, c.location = identifyLine(c.cause, c.evidence, c.after)
	}
}

func (c *clue) failure() Failure {
	c.identify()
	return Failure{Cause: c.cause, Evidence: c.evidence, Signature: c.signature}
}

func (c *clue) hasMessageOf(other *clue) bool {
	_, message, _ := strings.Cut(c.evidence, "error: ")
	return message != "" && strings.HasSuffix(other.evidence, "error: "+message)
}

// close notes that the command behind the clue had failed by the window's line.
func (c *clue) close(w window) {
	if c.fatalAt != 0 {
		return
	}
	if c.fatalAt = w.number(); c.is(results.Network) {
		c.span = w.index - c.index
		c.closing = w.beginnings(max(-excerptBefore, excerptAfter+1-c.span), -1)
	}
}

func (c *clue) fatalBefore(later *clue) bool { return c.fatalAt != 0 && c.fatalAt < later.number }

// endedTheStep reports whether nothing else went wrong after a line that scripts often outlive.
func (c *clue) endedTheStep() bool { return c.fatalAt != 0 || len(c.after) < excerptAfter }

func (c *clue) excerpt() string { return excerpt(c.before, c.line, c.after) }
