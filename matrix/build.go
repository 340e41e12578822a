package matrix

import (
	"context"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/matrix/plan"
	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// build runs a granted build, and returns those that may start now.
func (r *run) build(ctx context.Context, granted *request) []build {
	b := granted.build
	if len(b.cells) == 1 {
		r.buildCell(ctx, granted)
		return b.followers
	}
	return append(apart(b.row, r.buildFused(ctx, granted)), b.followers...)
}

// buildCell tries one cell until it passes or may not be retried.
func (r *run) buildCell(ctx context.Context, granted *request) {
	b := granted.build
	cell := b.cells[0]
	earlier := b.row.newResult(cell)
	retries := newRetrier(r.plan)
	jobs, fresh := granted.jobs, false
	for number := 1; ; {
		a, result := r.attemptCell(ctx, b, earlier, jobs, fresh)
		if ctx.Err() != nil {
			a.discard()
			return
		}
		if a.failure != nil && a.Cached && !fresh {
			// The engine took it for a pass, but a red cell is always built anew.
			a.discard()
			fresh = true
			continue
		}
		addAttempt(&result, r.record(a, logName(cell.ID, number)))
		delay, again := retries.next(a.failure)
		if !again {
			r.conclude(ctx, b.row, a, &result)
			a.discard()
			r.finish(result)
			return
		}
		a.discard()
		earlier.Attempts = result.Attempts
		number++

		r.Recorder.CellActivity(cell.ID, "retry")
		granted.release()
		if sleep(ctx, delay) != nil || granted.rejoin(ctx, retries.starved) != nil {
			return
		}
		switch {
		case a.failure.Cause == results.OutOfMemory:
			jobs = max(1, jobs/2)
		case !retries.starved:
			jobs = granted.jobs
		}
	}
}

// attemptCell builds, tests and verifies a cell once. The result is base with what was found.
func (r *run) attemptCell(ctx context.Context, b build, base results.Cell, jobs int, fresh bool) (*attempt, results.Cell) {
	cell := b.cells[0]
	a, spec := r.startBuild(ctx, b, jobs, fresh)
	if a.passed() {
		a.failure = r.verify(r.readBuilt(a), cell, &base)
	}
	if r.plan.GPUTest != "" {
		base.GPUTest = results.GPUTestNotRun
	}
	if a.passed() && b.row.hasGPU(cell) {
		base.GPUTest = r.gpuTest(ctx, b, a, spec)
	}
	kind := diagnose.Build
	if strings.HasSuffix(a.step, "test") {
		kind = diagnose.Test
	}
	r.diagnose(a, kind)
	blameMissingTool(b.row, a)
	return a, base
}

func (r *run) startBuild(ctx context.Context, b build, jobs int, fresh bool) (*attempt, runner.Spec) {
	var ids []string
	for _, cell := range b.cells {
		r.Recorder.CellActivity(cell.ID, "build")
		ids = append(ids, cell.ID)
	}
	spec := runner.Spec{
		Title: strings.Join(ids, ", "), Script: "cell.sh", Env: r.buildVariables(b), Secrets: r.Secrets,
		Jobs: jobs, Source: r.Source, Fresh: fresh,
	}
	a := r.newAttempt("build")
	a.run(ctx, b.row.env, spec)
	return a, spec
}

func (r *run) gpuTest(ctx context.Context, b build, a *attempt, spec runner.Spec) results.GPUTest {
	r.Recorder.CellActivity(b.cells[0].ID, "gpu-test")
	r.gpu.Lock()
	defer r.gpu.Unlock()
	spec.Env["GFXMATRIX_GPU_TEST"] = r.plan.GPUTest
	if a.run(ctx, b.row.env, spec); a.passed() {
		return results.GPUTestPassed
	}
	return results.GPUTestFailed
}

// blameMissingTool keeps the project from being blamed for a tool that this machine lacks, and that
// a container would have been given.
func blameMissingTool(row *row, a *attempt) {
	if a.failure == nil || !strings.Contains(a.failure.Evidence, "not found") {
		return
	}
	for _, tool := range row.missingTools {
		if strings.Contains(a.failure.Evidence, " "+tool+": ") {
			a.failure.Cause, a.failure.Hint = results.Toolchain, "Install "+tool+" on this machine."
		}
	}
}

// buildFused builds several targets at once. It finishes the cells that this proves, and returns the
// rest, to be built apart: a failure of the whole says nothing of any one of them.
func (r *run) buildFused(ctx context.Context, granted *request) []plan.Cell {
	b := granted.build
	a, _ := r.startBuild(ctx, b, granted.jobs, false)
	defer a.discard()
	r.diagnose(a, diagnose.Build)
	var built built
	if a.passed() {
		built = r.readBuilt(a)
	}
	return slices.DeleteFunc(slices.Clone(b.cells), func(cell plan.Cell) bool {
		result := b.row.newResult(cell)
		if !a.passed() || ctx.Err() != nil || r.verify(built, cell, &result) != nil || r.unproven(built, result) {
			r.Recorder.CellActivity(cell.ID, "")
			return false
		}
		result.Fused = true
		if r.plan.GPUTest != "" {
			result.GPUTest = results.GPUTestNotRun
		}
		own := *a
		addAttempt(&result, r.record(&own, cell.ID))
		r.conclude(ctx, b.row, &own, &result)
		r.finish(result)
		return true
	})
}

// unproven reports whether a fused build may have left the cell's target out. With verify: never that
// is no failure, but only a build of its own shows that the cell compiles.
func (r *run) unproven(built built, cell results.Cell) bool {
	return r.plan.Verify == plan.VerifyNever && len(built.made) > 0 && len(cell.CodeObjectVersions) == 0
}

// conclude gives a cell the status of its last attempt, and keeps that attempt's files.
func (r *run) conclude(ctx context.Context, row *row, a *attempt, cell *results.Cell) {
	if notes := a.read("notes"); notes != "" {
		cell.Notes = append(cell.Notes, strings.Split(r.masker.Mask(notes), "\n")...)
	}
	if err := r.saveArtifacts(a, cell); err != nil && a.failure == nil {
		a.failure = r.infrastructureFailure(a.step, err)
	}
	for _, tried := range cell.Attempts {
		cell.Seconds += tried.Seconds
	}
	switch {
	case a.failure != nil:
		r.fail(cell, *a.failure)
		if cell.Cause == results.CompilerCrash {
			r.keepCrash(ctx, row, a, cell)
		}
	case len(cell.Attempts) > 1:
		cell.Status, cell.Cached = results.Flaky, a.Cached
	default:
		cell.Status, cell.Cached = results.Pass, a.Cached
	}
}
