package matrix

import (
	"context"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

// build runs one build. If it was a fused build that failed, it returns the separate builds that must replace
// it.
func (r *runState) build(ctx context.Context, granted *request) []build {
	if len(granted.build.cells) > 1 {
		return apart(granted.build.row, r.buildFused(ctx, granted))
	}
	r.buildCell(ctx, granted)
	return nil
}

// buildCell tries one cell until it passes or may not be retried.
func (r *runState) buildCell(ctx context.Context, granted *request) {
	b := granted.build
	cell := b.cells[0]
	earlier := b.row.newResult(cell)
	retries := newRetrier(r.limits)
	for number, jobs := 1, granted.jobs; ; number++ {
		a, result := r.attemptWithFallbacks(ctx, b, earlier, jobs, logName(cell.ID, number))
		if ctx.Err() != nil {
			a.discard()
			return
		}
		deciding := judge.Deciding(cell.ID, a.reported(), b.row.known)
		addAttempt(&result, r.record(a, logName(cell.ID, number), deciding))
		delay, again := retries.next(deciding.Cause)
		if !again {
			r.conclude(b.row, a, &result)
			a.discard()
			r.finish(result)
			return
		}
		a.discard()
		earlier.Attempts = result.Attempts

		r.Recorder.CellActivity(cell.ID, "retry")
		granted.release()
		if sleep(ctx, delay) != nil || granted.rejoin(ctx, retries.starved) != nil {
			return
		}
		switch {
		case deciding.Cause == results.OutOfMemory:
			jobs = max(1, jobs/2)
		case !retries.starved:
			jobs = granted.jobs
		}
	}
}

// attemptCell builds, tests and judges a cell, and returns a copy of base with the outcome. If the build
// lacked a package that the row can install, it installs that and builds again. That does not count as a new
// attempt.
func (r *runState) attemptCell(ctx context.Context, b build, base results.Cell, jobs int, logName string) (*attempt, results.Cell) {
	cell := b.cells[0]
	for fresh := r.Fresh; ; {
		result, additions := base, b.row.additions.count()
		log := r.followBuild(b, logName)
		a, request := r.runBuild(ctx, b, runner.Request{Jobs: jobs, Fresh: fresh, Log: log})
		if a.broken == nil {
			r.judgeCell(b, a, r.gatherFacts(b, a, request), cell, &result)
		}
		if result.GPUTest = r.gpuTest(ctx, b, a, request); result.GPUTest == results.GPUTestFailed {
			result.Incomplete = judge.StoppedEarly(a.Report.Failed())
		}
		log.close()
		switch {
		case a.passed() || ctx.Err() != nil:
			return a, result
		case a.Cached && !fresh:
			// The steps succeeded, so the engine cached them. But a red cell must never come from a cache.
			fresh = true
		case !r.installMissing(ctx, b.row, a, additions):
			blameMissingTools(b.row, a)
			r.advise(b, a)
			return a, result
		}
		a.discard()
	}
}

func (r *runState) followBuild(b build, logName string) *liveLog {
	show := func(p progress) {
		for _, cell := range b.cells {
			r.Recorder.CellActivity(cell.ID, strings.TrimSpace(job.StepBuild+" "+p.text))
			if p.total > 0 {
				r.Recorder.CellProgress(cell.ID, 100*p.done/p.total)
			}
		}
	}
	show(progress{})
	return r.followLog(b.cells[0].ID, logName, show)
}

// runBuild completes a request with the build's job, and runs it.
func (r *runState) runBuild(ctx context.Context, b build, request runner.Request) (*attempt, runner.Request) {
	request = r.buildRequest(b, request)
	a := r.newAttempt(job.StepBuild)
	r.runJob(ctx, b.row, a, request)
	return a, request
}

// buildRequest completes a request with the build's job.
func (r *runState) buildRequest(b build, request runner.Request) runner.Request {
	var ids []string
	for _, cell := range b.cells {
		ids = append(ids, cell.ID)
	}
	request.Title, request.Job, request.Secrets, request.Source = strings.Join(ids, ", "), r.buildJob(b), r.Secrets, r.Source
	// The failures of a fused build are thrown away, so it stops at the first.
	request.KeepGoing = len(b.cells) == 1 && r.keepsGoing(b.row)
	return request
}

// keepsGoing reports whether default builds go on after an error. Under --fail-fast they stop, unless a
// failure may be excused: an excused first error must not hide a second one.
func (r *runState) keepsGoing(row *row) bool {
	return r.StopAfter == nil || len(row.known) > 0 || r.HasBaseline
}

// buildFused builds several targets at once, and finishes the cells that pass. It returns the other cells,
// which need builds of their own, since a failed fused build does not show which target is at fault.
func (r *runState) buildFused(ctx context.Context, granted *request) []plan.Cell {
	b := granted.build
	log := r.followBuild(b, logName(b.cells[0].ID, 1))
	a, request := r.runBuild(ctx, b, runner.Request{Jobs: granted.jobs, Fresh: r.Fresh, Log: log})
	log.close()
	defer a.discard()
	var facts judge.Facts
	if a.passed() {
		facts = r.gatherFacts(b, a, request)
	}
	return slices.DeleteFunc(slices.Clone(b.cells), func(cell plan.Cell) bool {
		result, own := b.row.newResult(cell), *a
		if a.passed() {
			r.judgeCell(b, &own, facts, cell, &result)
		}
		// With verify: never a build that left the target out still passes, so the cell needs a build of its own.
		leftOut := r.policy.Verify == plan.VerifyNever && len(result.Targets) > 0 && len(result.CodeObjectVersions) == 0
		if !own.passed() || leftOut || ctx.Err() != nil {
			r.Recorder.CellActivity(cell.ID, "")
			return false
		}
		result.Fused, result.GPUTest = true, r.gpuTest(ctx, b, &own, request)
		addAttempt(&result, r.record(&own, logName(cell.ID, 1), results.Failure{}))
		r.conclude(b.row, &own, &result)
		r.finish(result)
		return true
	})
}

// conclude gives a cell the status of its last attempt, and keeps that attempt's files.
func (r *runState) conclude(row *row, a *attempt, cell *results.Cell) {
	cell.Notes = append(cell.Notes, a.Report.Notes...)
	if err := r.saveArtifacts(a, cell); err != nil {
		r.failOnError(a, err)
	}
	for _, tried := range cell.Attempts {
		cell.Seconds += tried.Seconds
	}
	judge.SetStatus(cell, a.reported(), row.known)
	if cell.Cached = a.passed() && a.Cached; !a.passed() {
		r.keepCrashes(row, a, cell)
	}
}
