// Package runner is what a run asks of a runner. It goes with the scripts, and changes as they do.
package runner

import "context"

// Unusable is an error of a runner that no retry mends: one sentence, with the remedy.
type Unusable string

func (u Unusable) Error() string { return string(u) }

// Environment is a row's container, or its toolchain on this machine.
type Environment interface {
	// Image is the base image with its digest, if there is one.
	Image() string
	// Run does a job. A job that fails is no error if it left a status file. Several jobs may run at
	// once, unless one has Keep set.
	Run(ctx context.Context, job Spec) (Outcome, error)
}

// Spec is one run of one of gfxmatrix's own scripts.
type Spec struct {
	// Title tells people what the job is for.
	Title  string
	Script string
	// Env and Secrets are part of what a cached result is found by; Jobs is not.
	Env, Secrets map[string]string
	// Jobs becomes $JOBS.
	Jobs int
	// Source is a folder of which the job gets a private copy; empty for none.
	Source string
	// Dir is a scratch folder that belongs to the job. What the job collects arrives in Dir/out. An
	// installed toolchain builds in Dir too, so a second job with the same Dir goes on from the first.
	Dir string
	// Keep makes what a passing job changed a part of the environment.
	Keep bool
	// Fresh forbids a result from a cache.
	Fresh bool
}

// Outcome is what only the runner knows about a finished job.
type Outcome struct {
	Cached bool
	// Root is the path at which the job saw its source.
	Root string
}
