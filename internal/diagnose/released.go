package diagnose

import (
	"io"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// Options is what is known about a failure besides its log.
type Options struct {
	Step     Step
	ExitCode int
	TimedOut bool
	Rules    []Rule
}

// Failure is one thing that went wrong.
type Failure struct {
	Cause               results.Cause
	Evidence, Signature string
}

// Diagnosis is the first Fault of a log, with the others in short.
type Diagnosis struct {
	Failure
	Retry         bool
	Line          int
	Offset        int64
	Hint, Excerpt string
	Location      *results.Location
	Others        []Failure
}

// Log is Explain for callers that have no record yet.
func Log(r io.Reader, o Options) (Diagnosis, error) {
	faults, err := explain(r, o.ExitCode, o.Step, o.Rules)
	if err != nil {
		return Diagnosis{}, err
	}
	f := faults[0]
	if o.TimedOut {
		f.Cause, f.Signature, f.Hint = results.Timeout, "timeout", hintOfCause[results.Timeout]
	}
	d := Diagnosis{
		Failure: Failure{f.Cause, f.Evidence, f.Signature}, Retry: f.Cause == results.Network || f.Cause == results.OutOfMemory,
		Line: f.Line, Offset: f.Offset, Hint: f.Hint, Excerpt: f.Excerpt, Location: f.Location,
	}
	for _, other := range faults[1:] {
		d.Others = append(d.Others, Failure{other.Cause, other.Evidence, other.Signature})
	}
	return d, nil
}

// Text is Log for text that is already in memory.
func Text(s string, o Options) Diagnosis {
	d, _ := Log(strings.NewReader(s), o) // Reading a string cannot fail.
	return d
}
