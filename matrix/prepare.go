package matrix

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/project/source"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/matrix/plan"
	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// row is a planned row and what preparing it came to. It does not change once its cells build.
type row struct {
	plan.Row
	env  runner.Environment
	info results.Row
	// logs starts the names of the row's own logs.
	logs string
	// attempts are those at preparing it that failed, and failure the one that ended it.
	attempts []results.Attempt
	failure  *failure

	compilerCache bool
	missingTools  []string
	// fingerprint sums the compiler, and headers the names of the headers that are installed.
	fingerprint, headers string
	gpus                 []gfx.Target
	// refusals holds, by the flags asked about, why the compiler refused an empty kernel.
	refusals map[string]diagnose.Diagnosis
}

// stage is one step of preparing a row.
type stage struct {
	step, activity string
	// project says that the stage does what the configuration asks, so its failure is the project's.
	project bool
	run     func(*attempt)
	// learn reads a passed attempt's files.
	learn func(*attempt)
}

// prepare gets a row ready once, for all of its cells.
func (r *run) prepare(ctx context.Context, planned plan.Row, cells []plan.Cell) *row {
	row := &row{Row: planned, logs: "prepare-" + cells[0].ID}
	row.info = results.Row{Name: row.Name, Version: declaredVersion(planned)}
	defer r.Recorder.RowActivity(row.Name, "")

	r.runStage(ctx, row, r.openStage(ctx, row))
	if len(r.CACerts) > 0 {
		r.runStage(ctx, row, r.certificateStage(ctx, row))
	}
	if row.Apt != nil {
		r.runStage(ctx, row, r.installStage(ctx, row, "rocm", row.Apt.Packages))
	}
	tools := r.installStage(ctx, row, "tools", r.plan.Tools)
	tools.learn = func(a *attempt) { r.learnMachine(row, a) }
	r.runStage(ctx, row, tools)
	r.installPackages(ctx, row)
	r.installCompilerCache(ctx, row)
	if r.plan.Setup != "" {
		r.runStage(ctx, row, r.setupStage(ctx, row))
	}
	r.runStage(ctx, row, r.probeStage(ctx, row, cells))
	return row
}

// runStage does nothing for a row that has failed.
func (r *run) runStage(ctx context.Context, row *row, s stage) {
	kind := diagnose.Toolchain
	if s.project {
		kind = diagnose.Build
	}
	retries := newRetrier(r.plan)
	for row.failure == nil && ctx.Err() == nil {
		r.Recorder.RowActivity(row.Name, s.activity)
		a := r.newAttempt(s.step)
		s.run(a)
		r.diagnose(a, kind)
		if a.passed() && s.learn != nil {
			s.learn(a)
		}
		if a.failure != nil && ctx.Err() == nil {
			row.attempts = append(row.attempts, r.record(a, logName(row.logs, len(row.attempts)+1)))
		}
		a.discard()
		delay, again := retries.next(a.failure)
		if !again {
			row.failure = a.failure
			return
		}
		r.Recorder.RowActivity(row.Name, fmt.Sprintf("%s: %s, retrying", s.activity, a.failure.Cause))
		_ = sleep(ctx, delay) // The loop's condition sees the end of ctx.
	}
}

func (r *run) openStage(ctx context.Context, row *row) stage {
	activity := "pulling " + row.Image
	switch {
	case row.Installed:
		activity = "finding the toolchain"
	case row.Dockerfile != "":
		activity = "building " + row.Dockerfile
	}
	return stage{step: "pull", activity: activity, run: func(a *attempt) {
		if row.env, a.broken = r.Runner.Open(ctx, row.Row, r.Source); a.broken == nil {
			row.info.Image = row.env.Image()
		}
	}}
}

func installJob(row *row, what string, names []string) runner.Spec {
	env := map[string]string{
		"GFXMATRIX_INSTALL":    what,
		"GFXMATRIX_NAMES":      strings.Join(names, " "),
		"GFXMATRIX_APT_MIRROR": row.AptMirror,
	}
	if row.Apt != nil {
		env["GFXMATRIX_APT_REPOSITORY"] = row.Apt.Repository
		env["GFXMATRIX_APT_SUITE"] = row.Apt.Suite
		env["GFXMATRIX_APT_KEYS"] = strings.Join(row.Apt.Keys, " ")
	}
	return runner.Spec{Title: row.Name + ": " + what, Script: "install.sh", Env: env, Keep: true}
}

func (r *run) installStage(ctx context.Context, row *row, what string, names []string) stage {
	return stage{step: "install", activity: "installing " + what, run: func(a *attempt) {
		a.run(ctx, row.env, installJob(row, what, names))
	}}
}

func (r *run) certificateStage(ctx context.Context, row *row) stage {
	return stage{step: "install", activity: "installing certificates", run: func(a *attempt) {
		spec := installJob(row, "certificates", nil)
		spec.Source = a.input(func(dir string) error {
			return os.WriteFile(filepath.Join(dir, "ca-certs.pem"), r.CACerts, 0o644)
		})
		a.run(ctx, row.env, spec)
	}}
}

func (r *run) installPackages(ctx context.Context, row *row) {
	switch {
	case len(r.plan.Packages) == 0:
	case row.Installed:
		row.info.Notes = append(row.info.Notes, "packages are not installed on this machine: "+strings.Join(r.plan.Packages, ", "))
	default:
		packages := r.installStage(ctx, row, "packages", r.plan.Packages)
		packages.project = true
		r.runStage(ctx, row, packages)
	}
}

// installCompilerCache gets one try, since the build can go on without it.
func (r *run) installCompilerCache(ctx context.Context, row *row) {
	if !r.plan.CompilerCache || row.compilerCache || row.failure != nil || ctx.Err() != nil {
		return
	}
	if !row.Installed {
		r.Recorder.RowActivity(row.Name, "installing ccache")
		a := r.newAttempt("install")
		defer a.discard()
		a.run(ctx, row.env, installJob(row, "tools", []string{"ccache"}))
		row.compilerCache = a.passed() && a.read("ccache") != ""
	}
	if !row.compilerCache {
		row.info.Notes = append(row.info.Notes, "built without a compiler cache: ccache is not installed")
	}
}

func (r *run) setupStage(ctx context.Context, row *row) stage {
	return stage{step: "setup", activity: "running setup", project: true, run: func(a *attempt) {
		spec := runner.Spec{Title: row.Name + ": setup", Script: "command.sh", Env: r.rowVariables(row), Secrets: r.Secrets, Keep: true}
		spec.Env["GFXMATRIX_STEP"], spec.Env["GFXMATRIX_COMMAND"] = "setup", r.plan.Setup
		spec.Source = a.input(func(dir string) error { return source.CopyMatching(ctx, r.Source, r.plan.SetupFiles, dir) })
		borrowed := r.slots.borrow()
		defer borrowed.release()
		spec.Jobs = borrowed.jobs
		a.run(ctx, row.env, spec)
	}}
}

// input makes a folder for the job's source, and has fill write it.
func (a *attempt) input(fill func(dir string) error) string {
	dir := filepath.Join(a.dir, "input")
	if a.broken == nil {
		a.broken = os.Mkdir(dir, 0o755)
	}
	if a.broken == nil {
		a.broken = fill(dir)
	}
	return dir
}

// newResult is a cell's result before it is built: it carries the failures on the way to its row.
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
