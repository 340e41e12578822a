// Package runner is what a run asks of the two runners: engine, for containers, and host, for a
// toolchain on this machine. Both hand each job to the agent.
package runner

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

// Unusable is an error of a runner that no retry mends: one sentence, with the remedy.
type Unusable string

func (u Unusable) Error() string { return string(u) }

// Environment is a row's container, or its toolchain on this machine.
type Environment interface {
	// Image is the base image with its digest, if there is one.
	Image() string
	// Run does a job. A step that fails is no error, but part of the report. Several jobs may run at
	// once, though only one with Keep set.
	Run(ctx context.Context, request Request) (Outcome, error)
}

// Shells is an Environment in which a person can work.
type Shells interface {
	// Shell runs a command, or else an interactive bash, where the request's first step would run. It
	// uses this process's standard streams, and returns the command's exit status.
	Shell(ctx context.Context, request Request, command []string) (int, error)
}

// Request is a job, and how to run it.
type Request struct {
	// Title tells people what the job is for.
	Title string
	// Job, Secrets and the content of Source are what a cached result is found by.
	Job job.Job
	// Secrets holds the value of each of Job.Secrets.
	Secrets map[string]string
	// Source is a folder of which the job gets a private copy; empty for none.
	Source string
	// Jobs and KeepGoing are as in job.Attempt.
	Jobs      int
	KeepGoing bool
	// Dir is a scratch folder that belongs to the job. The job's files arrive in OutputIn(Dir). An
	// installed toolchain builds in Dir too, so a second job with the same Dir goes on from the first.
	Dir string
	// Keep makes what a passing job changed a part of the environment, for the jobs that start later.
	Keep bool
	// Fresh forbids a result from a cache.
	Fresh bool
	// Log, if set, is given the log while it grows. Its errors are ignored.
	Log io.Writer
}

// Outcome is a finished job.
type Outcome struct {
	Report job.Report
	Cached bool
	// Root is the path at which the job saw its source.
	Root string
}

// OutputIn is the folder that holds the files of the job with this Request.Dir.
func OutputIn(dir string) string { return filepath.Join(dir, "out") }

// ReadReport reads the report of the job with this Request.Dir.
func ReadReport(dir string) (report job.Report, err error) {
	content, err := os.ReadFile(filepath.Join(OutputIn(dir), job.ReportFile))
	if err == nil {
		err = json.Unmarshal(content, &report)
	}
	return report, err
}
