package matrix

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/secrets"
	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/libraries"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

// stepPull is the step that gets a row's image. The runner does it, not the agent.
const stepPull = "pull"

// row is a planned row, together with the result of preparing it. Once its cells start to build, only
// additions changes.
type row struct {
	plan.Row
	env       runner.Environment
	info      results.Row
	toolchain job.Toolchain
	scheduler *scheduler
	// known holds the plan's known entries, including those that match the version that the row reported.
	known []plan.Known
	// logs is the prefix of the names of the row's own logs.
	logs string
	// attempts lists the failed attempts to prepare the row. failures is set if the last of them failed too.
	attempts []results.Attempt
	failures []results.Failure

	missingTools []string
	gpus         gpus
	// refusals says why the compiler refused an empty kernel, by the flags that it was given.
	refusals  map[string]results.Failure
	additions additions
}

// stage is one part of preparing a row.
type stage struct {
	// name becomes part of the name of the stage's log. activity is shown while the stage runs.
	name, step, activity string
	run                  func(ctx context.Context, a *attempt, log *liveLog)
}

// prepare gets a row ready once, for all of its cells.
func (r *runState) prepare(ctx context.Context, planned plan.Row, cells []plan.Cell) *row {
	row := &row{Row: planned, known: r.policy.Known, logs: "prepare-" + cells[0].ID}
	row.info = results.Row{Name: row.Name, Version: declaredVersion(planned)}
	row.toolchain = job.Toolchain{Root: planned.Path, Pinned: planned.Path != ""}
	if row.Installed && len(r.recipe.Packages) > 0 {
		row.info.Notes = append(row.info.Notes, "packages are not installed on this machine: "+strings.Join(r.recipe.Packages, ", "))
	}
	defer r.Recorder.RowActivity(row.Name, "")
	for _, s := range r.stages(row, cells) {
		attempts, failures := r.runStage(ctx, row, s)
		row.attempts, row.failures = append(row.attempts, attempts...), failures
		if len(failures) > 0 || ctx.Err() != nil {
			break
		}
	}
	return row
}

// stages lists what a row needs, in order. Each is a layer of its own in the engine's cache, so that a
// change to a later one does not repeat an earlier one.
func (r *runState) stages(row *row, cells []plan.Cell) []stage {
	stages := []stage{r.pullStage(row)}
	if len(r.CACerts) > 0 {
		stages = append(stages, r.installStage(row, "certificates", job.Install{Certificates: true}))
	}
	if apt := row.Apt; apt != nil {
		repository := &job.Repository{URL: apt.Repository, Suite: apt.Suite, Keys: apt.Keys}
		stages = append(stages, r.installStage(row, "rocm", job.Install{Repository: repository, Packages: apt.Packages}))
	}
	stages = append(stages, r.installStage(row, "tools", job.Install{Tools: r.recipe.Tools}))
	if len(r.recipe.Packages) > 0 && !row.Installed {
		stages = append(stages, r.installStage(row, "packages", job.Install{Packages: r.recipe.Packages}))
	}
	if r.recipe.Setup != "" {
		stages = append(stages, r.setupStage(row))
	}
	return append(stages, r.probeStage(row, cells))
}

// runStage runs a stage, with the same retries as a cell gets. It returns the attempts that failed, and the
// failures of the last attempt.
func (r *runState) runStage(ctx context.Context, row *row, s stage) (failed []results.Attempt, failures []results.Failure) {
	retries := newRetrier(r.limits)
	for ctx.Err() == nil {
		r.Recorder.RowActivity(row.Name, s.activity)
		name := logName(row.logs+"."+s.name, len(failed)+1)
		a := r.newAttempt(s.step)
		log := r.followLog(row.Name, name, func(p progress) { r.Recorder.RowActivity(row.Name, s.activity+": "+p.text) })
		s.run(ctx, a, log)
		log.close()
		deciding := judge.Deciding("", a.reported(), nil)
		if !a.passed() && ctx.Err() == nil {
			failed = append(failed, r.record(a, name, deciding))
		}
		a.discard()
		delay, again := retries.next(deciding.Cause)
		if !again {
			return failed, a.reported()
		}
		r.Recorder.RowActivity(row.Name, fmt.Sprintf("%s: %s, retrying", s.activity, deciding.Cause))
		_ = sleep(ctx, delay) // The loop's condition sees the end of ctx.
	}
	return failed, nil
}

func (r *runState) pullStage(row *row) stage {
	activity := "pulling " + row.Image
	switch {
	case row.Installed:
		activity = "finding the toolchain"
	case row.Dockerfile != "":
		activity = "building " + row.Dockerfile
	}
	return stage{name: stepPull, step: stepPull, activity: activity, run: func(ctx context.Context, a *attempt, _ *liveLog) {
		if a.broken == nil {
			row.env, a.broken = r.Open(ctx, row.Row, r.Source)
		}
		if a.broken != nil {
			r.failOnError(a, a.broken)
			return
		}
		row.info.Image = row.env.Image()
	}}
}

func (r *runState) installStage(row *row, what string, install job.Install) stage {
	return stage{name: what, step: job.StepInstall, activity: "installing " + what, run: func(ctx context.Context, a *attempt, log *liveLog) {
		r.install(ctx, row, a, log, what, install)
		if found := a.Report.Installed; found != nil && a.passed() {
			row.scheduler = r.schedulers.on(found.Machine, r.limits.Jobs)
			row.missingTools = append(row.missingTools, found.MissingTools...)
			row.info.Version = cmp.Or(firstGroup(versionFile, found.Release), row.info.Version)
			if found.Root != "" {
				row.toolchain = job.Toolchain{Root: found.Root, Pinned: true}
			}
		}
	}}
}

// install runs a job that installs packages. The job gets none of the project's secrets, so that changing a
// secret does not repeat the install.
func (r *runState) install(ctx context.Context, row *row, a *attempt, log io.Writer, what string, install job.Install) {
	install.AptMirror = row.AptMirror
	var cmakes []libraries.KitwareCMake
	install.Packages, cmakes = libraries.Resolve(install.Packages, row.info.Version)
	for _, cmake := range cmakes {
		install.CMakes = append(install.CMakes, job.CMake{Version: cmake.Version, URL: cmake.URL(), SHA256: cmake.SHA256})
	}
	request := runner.Request{
		Title: row.Name + ": " + what, Job: job.Job{Install: &install}, Secrets: secrets.WithPasswords(nil, row.AptMirror), Keep: true, Log: log,
	}
	if install.Certificates {
		request.Source = a.input(func(dir string) error {
			return os.WriteFile(filepath.Join(dir, job.CertificatesFile), r.CACerts, 0o644)
		})
	}
	r.runJob(ctx, row, a, request)
}

func (r *runState) setupStage(row *row) stage {
	return stage{name: job.StepSetup, step: job.StepSetup, activity: "running setup", run: func(ctx context.Context, a *attempt, log *liveLog) {
		borrowed := row.scheduler.borrow()
		defer borrowed.release()
		r.runJob(ctx, row, a, runner.Request{
			Title: row.Name + ": setup", Job: r.rowJob(row, job.Step{Name: job.StepSetup, Script: r.recipe.Setup}),
			Secrets: r.Secrets, Jobs: borrowed.jobs, Keep: true, Fresh: r.Fresh, Log: log,
			Source: a.input(func(dir string) error { return fsutil.CopyMatching(ctx, r.Source, r.recipe.SetupFiles, dir) }),
		})
		for i := range a.failures {
			a.failures[i].Hint = strings.TrimSpace("The row's setup failed; of the source it sees only setup-files. " + a.failures[i].Hint)
		}
	}}
}

// newResult returns a cell's result before it is built. It already lists the failed attempts to prepare the
// row.
func (row *row) newResult(cell plan.Cell) results.Cell {
	result := results.Cell{ID: cell.ID, ROCm: cell.ROCm, GFX: cell.GFX, Axes: cell.Axes, Index: cell.Index}
	for _, failed := range row.attempts {
		addAttempt(&result, failed)
	}
	return result
}

func addAttempt(cell *results.Cell, a results.Attempt) {
	cell.Attempts = append(slices.Clip(cell.Attempts), a)
	cell.Log = a.Log
}
