// Package runner defines what a run needs from the two runners: engine, for containers, and host, for
// a toolchain on this machine. Both pass each job to the agent.
package runner

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/docker"
)

// Unusable is an error that retrying cannot fix. Its text is one sentence that includes the remedy.
type Unusable string

func (u Unusable) Error() string { return string(u) }

// HintedError is an error for which the runner has better advice than the error's text suggests.
type HintedError struct {
	Err  error
	Hint string
}

func (e HintedError) Error() string { return e.Err.Error() }
func (e HintedError) Unwrap() error { return e.Err }

// Environment is a row's container, or its toolchain on this machine.
type Environment interface {
	// Image returns the base image with its digest. It is empty for a Dockerfile and for this machine.
	Image() string
	// Run runs a job. A step that fails is reported in the outcome, not as an error. Several jobs may
	// run at once, but only one with Keep set.
	Run(ctx context.Context, request Request) (Outcome, error)
	// Shell runs a command, or an interactive bash if there is none, in the environment that the
	// request's first step would have. It uses this process's standard streams, and returns the
	// command's exit status.
	Shell(ctx context.Context, request Request, command []string) (int, error)
	// ContainerID returns Dagger's id for the container in which the request's first step would run.
	// It fails for a toolchain on this machine.
	ContainerID(ctx context.Context, request Request) (string, error)
}

// Request is a job, and how to run it.
type Request struct {
	// Title tells people what the job is for.
	Title string
	// Job, Secrets and the content of Source make up the cache key.
	Job job.Job
	// Secrets holds the value of each of Job.Secrets.
	Secrets map[string]string
	// Source is a folder of which the job gets a private copy; empty for none.
	Source string
	// Jobs and KeepGoing are as in job.Attempt.
	Jobs      int
	KeepGoing bool
	// Dir is a scratch folder that belongs to the job. The job's files arrive in OutputIn(Dir). An
	// installed toolchain also builds in Dir, so a second job with the same Dir continues from the first.
	Dir string
	// Keep preserves the changes that the job makes to the environment, if it passes, for later jobs.
	Keep bool
	// Fresh forbids a result from a cache.
	Fresh bool
	// GPURuntime, if set, runs a container row's job with this machine's GPUs, which the engine cannot
	// reach. The job continues from the one with the same Dir, which must have passed with Cell.KeepTree.
	GPURuntime *docker.Runtime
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

// OutputIn returns the folder that holds the output of the job with this Request.Dir.
func OutputIn(dir string) string { return filepath.Join(dir, "out") }

// ReadReport reads the report of the job with this Request.Dir.
func ReadReport(dir string) (report job.Report, err error) {
	content, err := os.ReadFile(filepath.Join(OutputIn(dir), job.ReportFile))
	if err == nil {
		err = json.Unmarshal(content, &report)
	}
	return report, err
}
