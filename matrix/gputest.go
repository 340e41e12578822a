package matrix

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/docker"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/gpu"
)

// gpus holds this machine's GPUs that a row's cells can use.
type gpus struct {
	devices []gpu.Device
	// runtime runs the tests of a container row.
	runtime *docker.Runtime
}

// findGPUs finds the GPUs that the row can use, if the configuration has a gpu-test. enumerated is the output
// of an installed row's own rocm_agent_enumerator.
func (r *runState) findGPUs(ctx context.Context, row *row, enumerated []string) {
	if r.recipe.GPUTest == "" {
		return
	}
	if row.Installed {
		row.gpus.devices = gpu.Devices(enumerated)
		return
	}
	devices := gpu.Devices(gpu.Enumerate(ctx))
	if len(devices) == 0 {
		return
	}
	runtime, err := docker.Find(ctx)
	if err != nil {
		row.info.Notes = append(row.info.Notes, "gpu-test needs Docker or Podman to give a container this machine's GPU: "+err.Error())
		return
	}
	row.gpus = gpus{devices, &runtime}
}

// hasGPU reports whether the cell's code runs on a GPU that the row can use.
func (row *row) hasGPU(cell plan.Cell) bool {
	return slices.ContainsFunc(row.gpus.devices, func(d gpu.Device) bool { return d.Runs(targetOf(cell)) })
}

// testsOnGPU reports whether gpu-test follows the build, if that passes.
func (b build) testsOnGPU() bool { return len(b.cells) == 1 && b.row.hasGPU(b.cells[0]) }

// gpuTest runs the gpu-test step in the tree that the attempt built, if the attempt passed and the machine has
// the cell's GPU. request is the one that the attempt was made with.
func (r *runState) gpuTest(ctx context.Context, b build, a *attempt, request runner.Request) results.GPUTest {
	switch {
	case r.recipe.GPUTest == "":
		return ""
	case !a.passed() || !b.testsOnGPU():
		return results.GPUTestNotRun
	}
	cell := b.cells[0]
	r.Recorder.CellActivity(cell.ID, "waiting for a GPU")
	lease, err := gpu.Acquire(ctx, b.row.gpus.devices, targetOf(cell))
	if err != nil {
		r.failOnError(a, err)
		return results.GPUTestNotRun
	}
	defer lease.Release()
	r.Recorder.CellActivity(cell.ID, job.StepGPUTest)

	request.Job.Steps, request.Job.Artifacts = []job.Step{newStep(job.StepGPUTest, r.recipe.GPUTest)}, nil
	request.Job.Variables = maps.Clone(request.Job.Variables)
	maps.Copy(request.Job.Variables, lease.Variables())
	if !b.row.Installed {
		// The compiler cache is the engine's, and stays there.
		settings := *request.Job.Cell
		settings.CompilerCache, request.Job.Cell = false, &settings
		request.GPURuntime = b.row.gpus.runtime
	}
	built := *a
	r.runJob(ctx, b.row, a, request)
	if errors.Is(a.broken, gpu.ErrNoDeviceFile) {
		*a = built
		a.Report.Notes = append(a.Report.Notes, "gpu-test was not run: "+gpu.ErrNoDeviceFile.Error())
		return results.GPUTestNotRun
	}
	a.Report.Artifacts, a.Report.Notes = built.Report.Artifacts, built.Report.Notes
	switch {
	case a.broken != nil:
		return results.GPUTestNotRun
	case !a.passed():
		return results.GPUTestFailed
	default:
		return results.GPUTestPassed
	}
}
