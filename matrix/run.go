// Package matrix runs a plan: it prepares each row, schedules the cells, and retries what the
// infrastructure broke. It gathers the facts of each attempt, and leaves their meaning to package judge.
package matrix

import (
	"context"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/sourcegraph/conc"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/secrets"
	"github.com/gfxmatrix/gfxmatrix/internal/check"
	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

// rowsAtOnce limits how many rows are pulled and installed at once, since they compete for the network and the
// disk.
const rowsAtOnce = 2

// Options are what a run needs besides its plan.
type Options struct {
	// Open gets a row's image or toolchain. source is the folder with the project's files.
	Open     func(ctx context.Context, row plan.Row, source string) (runner.Environment, error)
	Recorder Recorder
	// Source is a folder with just the project's files. It must not change during the run.
	Source string
	// Scratch is a folder for the run's temporary files.
	Scratch string
	// Memory is a folder in which this project's runs note the packages that its builds asked for. It may
	// be empty. EarlierPackages are used for a row that has no such note.
	Memory          string
	EarlierPackages []string
	// CACerts holds further certificates to trust, as PEM.
	CACerts []byte
	Secrets map[string]string
	// StopAfter, if set, is asked about each finished cell; true skips all that have not finished.
	// Default builds then also stop at their first error, unless a failure may be excused.
	StopAfter func(results.Cell) bool
	// HasBaseline says that a baseline may excuse failures after the run.
	HasBaseline bool
	// Fresh runs setup and builds every cell, even if a cache holds its pass.
	Fresh bool
	// Keep, if set, is asked about each cell after RowReady for its row. True means that the caller has a
	// result that still holds for that row, so the cell is neither built nor reported.
	Keep func(cellID string) bool
}

// Recorder receives all that a run produces, from many goroutines.
type Recorder interface {
	// FollowLog takes the log of a cell or a row while it grows. A later Save of the same name replaces it.
	FollowLog(id, name string) io.WriteCloser
	// Save keeps a file, and returns its path: name, unless that is taken.
	Save(name string, content io.Reader, mode fs.FileMode) (string, error)
	// Unused returns name if no file has it yet, and otherwise a similar name that is free.
	Unused(name string) string
	// RowActivity and CellActivity say what is going on; empty means nothing.
	RowActivity(row, activity string)
	CellActivity(id, activity string)
	// CellProgress says how much of a cell's current activity is done.
	CellProgress(id string, percent int)
	RowReady(row results.Row)
	Reproducer(reproducer results.Reproducer)
	CellDone(cell results.Cell)
}

// runState is what all the rows and cells of a run share.
type runState struct {
	Options
	recipe     plan.Recipe
	policy     plan.Policy
	limits     plan.Limits
	masker     *secrets.Masker
	schedulers schedulers
	stop       context.CancelFunc
	// files indexes the source by base name, for placing diagnostics.
	files func() map[string][]string
	// definitions indexes the source by the names of its kernels, for placing what the checks find.
	definitions    func() check.Definitions
	exportHIPFlags func() bool
	crashes        crashes
	fallbacks      fallbackTrials
}

// Run builds the plan's cells and hands each to the Recorder as it finishes. A cell that fails is a
// result like any other. Once ctx ends, the unfinished cells are not reported.
func Run(ctx context.Context, p *plan.Plan, o Options) {
	building, stop := context.WithCancel(ctx)
	defer stop()
	r := newRunState(p, o)
	r.stop = stop
	r.buildRows(building, p.Grid)
	r.investigate(ctx)
}

func newRunState(p *plan.Plan, o Options) *runState {
	for _, row := range p.Rows {
		o.Secrets = secrets.WithPasswords(o.Secrets, row.AptMirror)
	}
	r := &runState{Options: o, recipe: p.Recipe, policy: p.Policy, limits: p.Limits, masker: secrets.NewMasker(o.Secrets)}
	r.definitions = sync.OnceValue(func() check.Definitions { return check.FindDefinitions(os.DirFS(o.Source)) })
	r.files = sync.OnceValue(func() map[string][]string { return indexFiles(o.Source) })
	r.exportHIPFlags = sync.OnceValue(func() bool { return needsHIPFlagsExported(o.Source, r.files()) })
	return r
}

func (r *runState) buildRows(ctx context.Context, grid plan.Grid) {
	cells := map[string][]plan.Cell{}
	for _, cell := range grid.Cells {
		cells[cell.ROCm] = append(cells[cell.ROCm], cell)
	}
	var rows conc.WaitGroup
	defer rows.Wait()
	preparing := make(chan struct{}, rowsAtOnce)
	for _, planned := range grid.Rows {
		if len(cells[planned.Name]) == 0 {
			continue
		}
		preparing <- struct{}{}
		rows.Go(func() {
			row := r.prepare(ctx, planned, cells[planned.Name])
			<-preparing
			if ctx.Err() == nil {
				r.buildRow(ctx, row, cells[planned.Name])
			}
		})
	}
}

// buildRow reports the cells that need no build, and schedules the others.
func (r *runState) buildRow(ctx context.Context, row *row, cells []plan.Cell) {
	r.Recorder.RowReady(row.info)
	var buildable []plan.Cell
	for _, cell := range cells {
		result := row.newResult(cell)
		refusal, refused := row.refusals[probeQuestion(cell)]
		switch {
		case r.Keep != nil && r.Keep(cell.ID):
			continue
		case len(row.failures) > 0:
			judge.SetStatus(&result, row.failures, row.known)
		case refused:
			judge.SetRefused(&result, refusal, row.known)
		default:
			buildable = append(buildable, cell)
			continue
		}
		r.finish(result)
	}
	if len(buildable) > 0 {
		r.installRemembered(ctx, row)
		r.buildAll(ctx, row.scheduler.request(r.arrange(row, buildable)))
	}
}

// buildAll starts each build when the scheduler grants it compiler jobs, and waits for all of them. If a fused
// build fails, its cells are queued again as separate builds.
func (r *runState) buildAll(ctx context.Context, requests []*request) {
	var builds conc.WaitGroup
	defer builds.Wait()
	for _, granted := range requests {
		if granted.wait(ctx) != nil {
			return
		}
		builds.Go(func() {
			next := granted.scheduler.request(r.build(ctx, granted))
			granted.release()
			r.buildAll(ctx, next)
		})
	}
}

func (r *runState) finish(cell results.Cell) {
	r.Recorder.CellDone(cell)
	if r.StopAfter != nil && r.StopAfter(cell) {
		r.stop()
	}
}
