// Package diagnose lists the failures of a step, from the agent's records and the step's log.
//
// A log is read once, in bounded memory. Each line goes to the reader of the tool that wrote it
// (read_*.go) or else to the table in rules.go. What they find is sorted into the commands that
// failed (commands.go), and those are ranked (rank.go).
package diagnose

import (
	"io"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/config"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/libraries"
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

// Failure is one failure of a step.
type Failure struct {
	// Failure has its paths as the tools printed them, and no Step.
	results.Failure
	// Line counts from 1, and Offset is where that line starts in the step's output. Both are 0 for
	// evidence that is not there.
	Line   int
	Offset int64
	// Command is the recorded command that failed; nil for a failure that only the log shows.
	Command *job.Command
	// Trail lists the instantiations and includes that led to a compiler's error, the nearest first. Where
	// Location is not in the project, the first of them that is says what to change.
	Trail []results.Location
	// Missing is what the build asked for and did not find, if that is the failure.
	Missing libraries.Query
	// StoppedEarly says that the compiler or linker may have more errors than are listed. It reached its
	// limit of errors, met a fatal one such as a missing header, or crashed.
	StoppedEarly bool
}

// Explain lists the failures in a log that comes with no record, first the one that decides. The
// list is never empty. exitCode is 0 when not known. The only errors are those of reading the log.
func Explain(log io.Reader, exitCode int, rules []config.LogRule) ([]Failure, error) {
	return explain(log, exitCode, Build, rules)
}

// Message diagnoses a tool's output, or an error of the engine, that comes with no record.
func Message(text string, step Step) results.Failure {
	failures, _ := explain(strings.NewReader(text), 0, step, nil) // Reading a string cannot fail.
	return failures[0].Failure
}

func explain(log io.Reader, exitCode int, step Step, rules []config.LogRule) ([]Failure, error) {
	m := takeMatchers(rules)
	defer m.release()
	s := newScanner(m)
	if err := s.scan(log); err != nil {
		return nil, err
	}
	found := s.finish(exitCode)
	if exitCode == killedStatus {
		found = withShortage(found, s.cutOff(results.OutOfMemory, killedSignature))
	}
	return m.conclude(found, step, exitCode), nil
}
