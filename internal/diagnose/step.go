package diagnose

import (
	"io"

	"github.com/gfxmatrix/gfxmatrix/internal/runner/job"
	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// Fault is one failure of a step that the agent ran.
type Fault struct {
	// Failure has its paths as the tools printed them, and no Step.
	results.Failure
	// Offset is where the evidence starts in the step's output; 0 if it is not there.
	Offset int64
	// Command is the recorded command that failed; nil for a failure that only the log shows.
	Command *job.Command
	// Missing is what the build asked for and did not find, if that is the failure.
	Missing Missing
}

// Missing is something that a package could provide. At most one field is set.
type Missing struct {
	// Header is as it was included, such as hipblas/hipblas.h.
	Header string
	// CMakePackage is the name given to find_package, and PkgConfig the one given to pkg-config.
	CMakePackage, PkgConfig string
	// Library is the name after -l.
	Library string
	// Program is a command that was not found.
	Program string
}

// Record lists every independent failure of a step that failed, first the one that decides. The list
// is never empty. log is that step's output alone. The only errors are those of reading it.
func Record(record job.StepRecord, log io.Reader, step Step, rules []Rule) ([]Fault, error) {
	d, err := Log(log, Options{Step: step, ExitCode: record.Exit.Code, TimedOut: record.TimedOut, Rules: rules})
	if err != nil {
		return nil, err
	}
	faults := []Fault{{Offset: d.Offset, Failure: results.Failure{
		Cause: d.Cause, Signature: d.Signature, Evidence: d.Evidence, Location: d.Location, Hint: d.Hint, Excerpt: d.Excerpt,
	}}}
	for _, other := range d.Others {
		faults = append(faults, Fault{Failure: results.Failure{Cause: other.Cause, Signature: other.Signature, Evidence: other.Evidence}})
	}
	return faults, nil
}

// Message diagnoses a tool's output, or an error of the engine, that comes with no record.
func Message(text string, step Step) results.Failure {
	d := Text(text, Options{Step: step})
	return results.Failure{Cause: d.Cause, Signature: d.Signature, Evidence: d.Evidence, Location: d.Location, Hint: d.Hint, Excerpt: d.Excerpt}
}
