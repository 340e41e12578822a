package matrix

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

var (
	// keepGoingOption matches a step whose last command has the option with which make and ninja go on after an error.
	keepGoingOption = regexp.MustCompile(`(\s-k ?0?|--keep-going|MAKEFLAGS=["']?-?k["']?|KEEP_GOING:\+[^}]*)([ }][^\n;&]*)?\s*(\(exit \$\?\)\s*)?$`)
	// severalCommands matches a step in which one command's failure keeps the next from running.
	severalCommands = regexp.MustCompile(`(\n|;|&&)\s*[^\s(]`)
)

// build runs a granted build, and returns those that are needed in its place.
func (r *run) build(ctx context.Context, granted *request) []build {
	if len(granted.build.cells) > 1 {
		return apart(granted.build.row, r.buildFused(ctx, granted))
	}
	r.buildCell(ctx, granted)
	return nil
}

// buildCell tries one cell until it passes or may not be retried.
func (r *run) buildCell(ctx context.Context, granted *request) {
	b := granted.build
	cell := b.cells[0]
	earlier := b.row.newResult(cell)
	retries := newRetrier(r.plan)
	for number, jobs := 1, granted.jobs; ; number++ {
		a, result := r.attemptCell(ctx, b, earlier, jobs, logName(cell.ID, number))
		if ctx.Err() != nil {
			a.discard()
			return
		}
		deciding := a.deciding(cell.ID, b.row.known)
		addAttempt(&result, r.record(a, logName(cell.ID, number), deciding))
		delay, again := retries.next(deciding.Cause)
		if !again {
			r.conclude(ctx, b.row, a, &result)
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

// attemptCell builds, tests and verifies a cell. The result is base with what was found. It builds again,
// as part of the same attempt, once the row has got something that the build lacked.
func (r *run) attemptCell(ctx context.Context, b build, base results.Cell, jobs int, logName string) (*attempt, results.Cell) {
	cell := b.cells[0]
	for fresh := false; ; {
		result, additions := base, b.row.additions.count()
		log := r.followBuild(b, logName)
		a, request := r.runBuild(ctx, b, runner.Request{Jobs: jobs, Fresh: fresh, Log: log})
		if a.broken == nil {
			if f := r.verify(r.readBuilt(a), cell, &result); f != nil {
				a.fail(*f)
			}
		}
		result.GPUTest = r.gpuTest(ctx, b, a, request)
		log.close()
		switch {
		case a.passed() || ctx.Err() != nil:
			return a, result
		case a.Cached && !fresh:
			// The engine took it for a pass, but a red cell is always built anew.
			fresh = true
		case !r.installMissing(ctx, b.row, a, additions):
			blameMissingTools(b.row, a)
			r.advise(b.row, cell, a, result.Targets)
			return a, result
		}
		a.discard()
	}
}

func (r *run) followBuild(b build, logName string) *liveLog {
	show := func(activity string) {
		for _, cell := range b.cells {
			r.Recorder.CellActivity(cell.ID, activity)
		}
	}
	show(job.StepBuild)
	return r.followLog(b.cells[0].ID, logName, func(mark string) { show(job.StepBuild + " " + mark) })
}

// runBuild completes a request with the build's job, and runs it.
func (r *run) runBuild(ctx context.Context, b build, request runner.Request) (*attempt, runner.Request) {
	var ids []string
	for _, cell := range b.cells {
		ids = append(ids, cell.ID)
	}
	request.Title, request.Job, request.Secrets, request.Source = strings.Join(ids, ", "), r.buildJob(b), r.Secrets, r.Source
	// The failures of a fused build are thrown away, so it stops at the first.
	request.KeepGoing = len(b.cells) == 1 && r.keepsGoing(b.row)
	a := r.newAttempt(job.StepBuild)
	r.runJob(ctx, b.row, a, request)
	return a, request
}

// baselineHolder is a Recorder that may excuse failures after they have been judged here.
type baselineHolder interface {
	HasBaseline() bool
}

// keepsGoing is true even where the run stops at the first red cell, if a build's first failure may be an
// excused one: that must not hide the next.
func (r *run) keepsGoing(row *row) bool {
	holder, may := r.Recorder.(baselineHolder)
	return r.StopAfter == nil || len(row.known) > 0 || may && holder.HasBaseline()
}

// buildFused builds several targets at once. It finishes the cells that this proves, and returns the
// rest, to be built apart: a failure of the whole says nothing of any one of them.
func (r *run) buildFused(ctx context.Context, granted *request) []plan.Cell {
	b := granted.build
	log := r.followBuild(b, logName(b.cells[0].ID, 1))
	a, request := r.runBuild(ctx, b, runner.Request{Jobs: granted.jobs, Log: log})
	log.close()
	defer a.discard()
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
		own := *a
		result.Fused, result.GPUTest = true, r.gpuTest(ctx, b, &own, request)
		addAttempt(&result, r.record(&own, logName(cell.ID, 1), results.Failure{}))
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
	cell.Notes = append(cell.Notes, a.Report.Notes...)
	if err := r.saveArtifacts(a, cell); err != nil {
		r.failOnError(a, err)
	}
	for _, tried := range cell.Attempts {
		cell.Seconds += tried.Seconds
	}
	switch {
	case !a.passed():
		cell.Incomplete = r.stoppedEarly(row, a)
		judge.Fail(cell, a.failures(), row.known)
		r.keepCrashes(ctx, row, a, cell)
	case len(cell.Attempts) > 1:
		cell.Status, cell.Cached = results.Flaky, a.Cached
	default:
		cell.Status, cell.Cached = results.Pass, a.Cached
	}
}

// stoppedEarly reports whether the step that failed may have left work undone that would have failed too.
func (r *run) stoppedEarly(row *row, a *attempt) bool {
	record := a.Report.Failed()
	switch {
	case record == nil:
		return false
	case record.TimedOut:
		return true
	case record.Name == job.StepTest:
		return severalCommands.MatchString(r.plan.Test)
	case record.Name == job.StepGPUTest:
		return severalCommands.MatchString(r.plan.GPUTest)
	case a.Report.Unreached, slices.ContainsFunc(a.faults, func(f diagnose.Fault) bool { return f.Cause == results.ConfigureError }):
		return true
	default:
		script := r.buildScript(row)
		return !keepGoingOption.MatchString(script) || !r.keepsGoing(row) && strings.Contains(script, "KEEP_GOING")
	}
}
