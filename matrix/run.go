// Package matrix runs a plan: it prepares each row, fans the cells out, retries what the
// infrastructure broke, and verifies what was built.
package matrix

import (
	"context"
	"io"
	"io/fs"
	"sync"

	"github.com/sourcegraph/conc"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/secrets"
	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// rowsAtOnce bounds the rows being pulled and installed, which compete for the network and the disk.
const rowsAtOnce = 2

// Options are what a run needs besides its plan.
type Options struct {
	Runner   Runner
	Recorder Recorder
	// Source is a folder with just the project's files. It must not change during the run.
	Source string
	// Scratch is a folder for the run's temporary files.
	Scratch string
	// CACerts holds further certificates to trust, as PEM.
	CACerts []byte
	Secrets map[string]string
	// StopAfter, if set, is asked about each finished cell; true skips all that have not finished.
	// Default builds then also stop at their first error.
	StopAfter func(results.Cell) bool
}

// Recorder receives all that a run produces, from many goroutines.
type Recorder interface {
	// Save keeps a file, and returns its path: name, unless that is taken.
	Save(name string, content io.Reader, mode fs.FileMode) (string, error)
	// Unused returns name, or a name like it, at which there is nothing yet.
	Unused(name string) string
	// RowActivity and CellActivity say what is going on; empty means nothing.
	RowActivity(row, activity string)
	CellActivity(id, activity string)
	RowReady(row results.Row)
	Reproducer(reproducer results.Reproducer)
	CellDone(cell results.Cell)
}

type run struct {
	Options
	plan       *plan.Plan
	masker     *secrets.Masker
	schedulers schedulers
	stop       context.CancelFunc
	// files indexes the source by base name, for placing diagnostics.
	files          func() map[string][]string
	exportHIPFlags func() bool
	crashes        crashes
}

// Run builds the plan's cells and hands each to the Recorder as it finishes. A cell that fails is a
// result like any other. Once ctx ends, the unfinished cells are not reported.
func Run(ctx context.Context, p *plan.Plan, o Options) {
	building, stop := context.WithCancel(ctx)
	defer stop()
	r := newRun(p, o)
	r.stop = stop
	r.buildRows(building)
	r.investigate(ctx)
}

func newRun(p *plan.Plan, o Options) *run {
	for _, row := range p.Rows {
		o.Secrets = secrets.WithPasswords(o.Secrets, row.AptMirror)
	}
	r := &run{Options: o, plan: p, masker: secrets.NewMasker(o.Secrets)}
	r.files = sync.OnceValue(func() map[string][]string { return indexFiles(o.Source) })
	r.exportHIPFlags = sync.OnceValue(func() bool { return needsHIPFlagsExported(o.Source, r.files()) })
	return r
}

func (r *run) buildRows(ctx context.Context) {
	cells := map[string][]plan.Cell{}
	for _, cell := range r.plan.Cells {
		cells[cell.ROCm] = append(cells[cell.ROCm], cell)
	}
	var rows conc.WaitGroup
	defer rows.Wait()
	preparing := make(chan struct{}, rowsAtOnce)
	for _, planned := range r.plan.Rows {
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

// buildRow settles the cells that need no build, and schedules the rest.
func (r *run) buildRow(ctx context.Context, row *row, cells []plan.Cell) {
	r.Recorder.RowReady(row.info)
	var buildable []plan.Cell
	for _, cell := range cells {
		result := row.newResult(cell)
		refusal, refused := row.refusals[probeQuestion(cell)]
		switch {
		case len(row.failures) > 0:
			judge.Fail(&result, row.failures, row.known)
		case refused && refusal.Cause == results.UnsupportedTarget:
			result.Status, result.Evidence = results.Unsupported, refusal.Evidence
		case refused:
			judge.Fail(&result, []results.Failure{refusal}, row.known)
		default:
			buildable = append(buildable, cell)
			continue
		}
		r.finish(result)
	}
	if len(buildable) > 0 {
		r.buildAll(ctx, row.scheduler.request(r.arrange(row, buildable)))
	}
}

// buildAll starts each build as it is granted compiler jobs, and returns when all have ended, along
// with those into which a fused one fell apart.
func (r *run) buildAll(ctx context.Context, requests []*request) {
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

func (r *run) finish(cell results.Cell) {
	r.Recorder.CellDone(cell)
	if r.StopAfter != nil && r.StopAfter(cell) {
		r.stop()
	}
}
