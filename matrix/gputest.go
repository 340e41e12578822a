package matrix

import (
	"context"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/job"
	"github.com/gfxmatrix/gfxmatrix/matrix/plan"
	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// hasGPU reports whether the cell's code runs on a GPU that the row lists.
func (row *row) hasGPU(cell plan.Cell) bool {
	return slices.ContainsFunc(row.gpus, func(gpu gfx.Target) bool { return gpu.MetBy(targetOf(cell)) })
}

// gpuTest goes on from a cell's attempt, which was made with this request, if that passed and the
// cell's GPU is there.
func (r *run) gpuTest(ctx context.Context, b build, a *attempt, request runner.Request) results.GPUTest {
	switch {
	case r.plan.GPUTest == "":
		return ""
	case !a.passed() || len(b.cells) > 1 || !b.row.hasGPU(b.cells[0]):
		return results.GPUTestNotRun
	}
	r.Recorder.CellActivity(b.cells[0].ID, job.StepGPUTest)
	r.gpu.Lock()
	defer r.gpu.Unlock()
	request.Job.Steps, request.Job.Artifacts = []job.Step{{Name: job.StepGPUTest, Script: r.plan.GPUTest}}, nil
	built := a.Report
	r.runJob(ctx, b.row, a, request)
	a.Report.Artifacts, a.Report.Notes = built.Artifacts, built.Notes
	if !a.passed() {
		return results.GPUTestFailed
	}
	return results.GPUTestPassed
}
