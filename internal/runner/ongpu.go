package runner

import (
	"context"

	"github.com/gfxmatrix/gfxmatrix/internal/runner/docker"
)

// GPUEnvironment is an Environment whose own jobs cannot reach this machine's GPUs.
type GPUEnvironment interface {
	// RunOnGPU does a job in a container of the runtime, which has the GPUs. It goes on from the job
	// with the same Dir, which must have passed with Cell.KeepTree set.
	RunOnGPU(ctx context.Context, runtime docker.Runtime, request Request) (Outcome, error)
}
