// Package diagnose reads the log of a failed step and names the root cause.
//
// A log is read once, in bounded memory. The splitter cuts it into lines, the prefilter picks the
// few that a rule could match, the case file keeps the matches that the rest of the log does not
// take back, and the verdict chooses among those.
package diagnose

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// Step is the kind of work that wrote a log. The same words mean different things in each.
type Step int

const (
	// Build is a cell's build, and any log from elsewhere.
	Build Step = iota
	// Test is a cell's test or gpu-test.
	Test
	// Toolchain is the preparing of a row, or an error of the engine.
	Toolchain
)

// Rule is a user's own rule. It is matched on cleaned lines and outranks the built-in rules.
type Rule struct {
	Pattern *regexp.Regexp
	Cause   results.Cause
	Reason  string // becomes the hint
}

// Options is what is known about a failure besides its log.
type Options struct {
	Step     Step
	ExitCode int // 0 when not known
	TimedOut bool
	Rules    []Rule
}

// Failure is one thing that went wrong.
type Failure struct {
	Cause     results.Cause
	Evidence  string // the line that shows it, as printable UTF-8
	Signature string // the same for one fault wherever it strikes; never empty
}

// Diagnosis is the root cause of a failed step.
type Diagnosis struct {
	Failure
	Retry bool // true for network and out-of-memory
	Line  int  // of the evidence, from 1; 0 when the log has no text
	// Offset is where that line starts, in bytes. In a log with a byte order mark it counts the
	// UTF-8 text after the mark.
	Offset   int64
	Hint     string
	Location *results.Location // of a source diagnostic, or the file that the compiler crashed on
	Excerpt  string            // the lines around the evidence; for unknown and timeout, the log's end
	Others   []Failure         // independent crashes, compile errors, link errors and failed tests in the same log
}

// Log diagnoses the log in r. The only errors are those of reading it.
func Log(r io.Reader, o Options) (Diagnosis, error) {
	s := newScanner(o)
	text := transform.NewReader(bufio.NewReaderSize(r, 1<<16), unicode.BOMOverride(transform.Nop))
	if _, err := io.Copy(s.splitter, text); err != nil {
		return Diagnosis{}, fmt.Errorf("read the log: %w", err)
	}
	s.finish()
	return s.file.verdict(s.end(), o), nil
}

// Text diagnoses a log, or an error message, that is already in memory.
func Text(s string, o Options) Diagnosis {
	d, _ := Log(strings.NewReader(s), o) // reading a string cannot fail
	return d
}
