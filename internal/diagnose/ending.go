package diagnose

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

const endLines = excerptBefore + 1 + excerptAfter

var aside = regexp.MustCompile(`(?i)^\W*$|^(?:\S+: )?(?:warning|note)\b|warnings? generated|^In file included|(?:Leaving|Entering) directory|^Cleaning up|^Post job|^\+ exit`)

var (
	bareError    = regexp.MustCompile(`(?i)^(?:\S+: )?(?:fatal )?error: `)
	notTheSource = regexp.MustCompile(`Terminated|Interrupt|ccache|distcc|(?i:connect|licen[cs]e)`)
	failedObject = regexp.MustCompile(`\*\*\* \[.*\.o(?:bj)?\] \S+ 1$|^FAILED: (?:\S+ )?\S+\.o(?:bj)?$`)
)

// unmatched is the clue for a log that no rule knows. Compilers have too many messages without a
// source position to list, so an error beside an object file that was not made counts as theirs.
func (f *caseFile) unmatched(end window, exitCode int) *clue {
	c := f.endClue(end, results.Unknown, exitCode)
	if bareError.MatchString(c.evidence) && !notTheSource.MatchString(c.evidence) {
		for d := -3; d <= 3; d++ {
			if failedObject.MatchString(window{end.ring, c.index}.text(d)) {
				c.cause = results.CompileError
			}
		}
	}
	return c
}

// endClue is the clue for a failure that no line names: the most telling of the log's last lines.
func (f *caseFile) endClue(end window, cause results.Cause, exitCode int) *clue {
	r := &rule{cause: cause}
	best, bestScore := 0, 0
	for d := 0; d > -endLines && end.line(d) != nil; d-- {
		score := telling(end.moved(d))
		if cause == results.Timeout || cause == results.OutOfMemory {
			score = min(score, 1) // the step was cut off, so where it had got to says most
		}
		if end.index+d < f.progressed {
			score = min(score, 3) // the build got over this complaint
		}
		if score > bestScore {
			best, bestScore = d, score
		}
	}
	if bestScore == 0 {
		text := "no output"
		if exitCode != 0 {
			text = fmt.Sprintf("exit status %d with no output", exitCode)
		}
		return &clue{rule: r, evidence: text}
	}
	w := end.moved(best)
	c := newClue(r, w, w.text(0), len(w.text(0)))
	if !w.line(0).continued {
		c = newClue(r, w, w.text(0), 0)
	}
	// The excerpt is the log's end, wherever the evidence lies in it.
	c.before, c.line, c.after = end.beginnings(1-endLines, -1), shorten(end.indented(0), 0, maxEvidence), nil
	if end.line(0).continued {
		c.line = shorten(end.indented(0), len(end.indented(0)), maxEvidence)
	}
	return c
}

// telling scores how much a line says about a failure; 0 is a blank line.
func telling(w window) int {
	text := w.text(0)
	switch {
	case strings.TrimSpace(text) == "":
		return 0
	case aside.MatchString(text), isUnderDiagnostic(w.line(0).raw()), caretLine.MatchString(w.text(1)):
		return 1
	case passesItOn.MatchString(text):
		return 2
	case complaint.MatchString(text) && !isQuoted(w) && w.ring.count-w.index <= 6:
		return 4
	}
	return 3
}
