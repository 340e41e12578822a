package matrix

import (
	"context"
	"io"
	"io/fs"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

// PreparedRow is a row that is ready for builds.
type PreparedRow struct {
	runner.Environment
	// Build is the request with which a run would build the cell. It has no Dir yet.
	Build runner.Request
}

// RowProgress is told how the preparing of a row goes.
type RowProgress interface {
	RowActivity(row, activity string)
	RowReady(row results.Row)
}

// NotPrepared is the error for a row that cannot be had, or that cannot build the cell.
type NotPrepared struct{ results.Failure }

func (e NotPrepared) Error() string { return e.Evidence }

// PrepareRow prepares the row of the plan's first cell just as a run does, and builds nothing. It keeps
// no logs, and does not use o.Recorder.
func PrepareRow(ctx context.Context, p *plan.Plan, o Options, progress RowProgress) (*PreparedRow, error) {
	o.Recorder = progressOnly{progress}
	r, cell := newRunState(p, o), p.Cells[0]
	planned := p.Rows[slices.IndexFunc(p.Rows, func(row plan.Row) bool { return row.Name == cell.ROCm })]
	row := r.prepare(ctx, planned, p.Cells[:1])
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	progress.RowReady(row.info)
	if len(row.failures) > 0 {
		return nil, NotPrepared{row.failures[0]}
	}
	if refusal, refused := row.refusals[probeQuestion(cell)]; refused {
		return nil, NotPrepared{refusal}
	}
	r.installRemembered(ctx, row)
	request := r.buildRequest(build{row: row, cells: p.Cells[:1]}, runner.Request{Jobs: row.scheduler.capacity})
	return &PreparedRow{Environment: row.env, Build: row.complete(request)}, nil
}

// progressOnly is a Recorder that keeps nothing.
type progressOnly struct{ RowProgress }

func (progressOnly) FollowLog(_, _ string) io.WriteCloser                         { return discardedLog{io.Discard} }
func (progressOnly) Save(name string, _ io.Reader, _ fs.FileMode) (string, error) { return name, nil }
func (progressOnly) Unused(name string) string                                    { return name }
func (progressOnly) CellActivity(_, _ string)                                     {}
func (progressOnly) CellProgress(string, int)                                     {}
func (progressOnly) Reproducer(results.Reproducer)                                {}
func (progressOnly) CellDone(results.Cell)                                        {}

type discardedLog struct{ io.Writer }

func (discardedLog) Close() error { return nil }
