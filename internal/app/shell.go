package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/libraries"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/engine"
	"github.com/gfxmatrix/gfxmatrix/matrix"
	"github.com/gfxmatrix/gfxmatrix/reports/live"
)

// Shell runs a command, or else an interactive bash, in the request's one cell as its build would find
// it. It returns the command's exit status.
func Shell(ctx context.Context, r Request, command []string) (status int, err error) {
	err = beforeBuild(ctx, r, func(env runner.Environment, build runner.Request) (err error) {
		status, err = env.(runner.Shells).Shell(ctx, build, command)
		return err
	})
	return status, err
}

// CellContainer returns the engine's id for the container of the request's one cell, before its build.
func CellContainer(ctx context.Context, r Request) (id string, err error) {
	err = beforeBuild(ctx, r, func(env runner.Environment, build runner.Request) (err error) {
		id, err = env.(engine.Containers).ContainerID(ctx, build)
		return err
	})
	return id, err
}

// beforeBuild prepares the cell's row just as a run does, and stops where the run would build.
func beforeBuild(ctx context.Context, r Request, use func(runner.Environment, runner.Request) error) error {
	p, err := r.Plan()
	if err != nil {
		return err
	}
	if len(p.Cells) != 1 {
		return errors.New("give the id of one cell; `gfxmatrix plan` lists them")
	}
	if err := r.reachesRows(p); err != nil {
		return err
	}
	addEarlierPackages(p, r.Out)
	r.noOutput = true
	s, err := openSession(ctx, r, p)
	if err != nil {
		return err
	}
	defer s.close(ctx)
	if err := s.snapshot(ctx, r.sourceFolder(), p); err != nil {
		return s.mask(err)
	}

	preparing, stop := context.WithCancel(ctx)
	defer stop()
	held := &heldBuild{runners: s.runners, stop: stop}
	progress := &rowProgress{View: live.Start(r.Progress, r.newRun(p), r.Display)}
	options := s.options
	options.Runner, options.Recorder = held, progress
	matrix.Run(preparing, p, options)
	progress.Stop()
	switch cell := progress.cell; {
	case ctx.Err() != nil:
		return ctx.Err()
	case held.build == nil:
		return machineError{fmt.Errorf("the cell %s cannot be built: %s\n%s", cell.ID, cell.Evidence, cell.Hint)}
	}
	build := *held.build
	build.Log = nil
	if build.Dir, err = os.MkdirTemp(s.options.Scratch, "shell-"); err == nil {
		err = use(held.Environment, build)
	}
	if err != nil {
		return machineError{s.mask(err)}
	}
	return nil
}

// addEarlierPackages gives the row what the last run installed when a build asked for it, so that the
// build gets as far as it did there.
func addEarlierPackages(p *plan.Plan, out string) {
	run, err := output.Read(out)
	if err != nil || !p.InstallMissing {
		return
	}
	for _, row := range run.Rows {
		for _, note := range row.Notes {
			if row.Name == p.Rows[0].Name {
				p.Packages = slices.Compact(slices.Sorted(slices.Values(append(p.Packages, libraries.InNote(note)...))))
			}
		}
	}
}

// heldBuild is a runner that does every job but a cell's build. That one it keeps, and stops the run.
type heldBuild struct {
	runner.Environment
	runners runners
	stop    context.CancelFunc
	build   *runner.Request
}

func (h *heldBuild) Open(ctx context.Context, row plan.Row, source string) (_ runner.Environment, err error) {
	h.Environment, err = h.runners.Open(ctx, row, source)
	return h, err
}

func (h *heldBuild) Run(ctx context.Context, request runner.Request) (runner.Outcome, error) {
	if request.Job.Cell == nil {
		return h.Environment.Run(ctx, request)
	}
	h.build = &request
	h.stop()
	return runner.Outcome{}, ctx.Err()
}

// rowProgress shows a row being prepared. It keeps no files, and of the results only a cell that
// came to no build.
type rowProgress struct {
	*live.View
	cell results.Cell
}

func (*rowProgress) Save(name string, _ io.Reader, _ fs.FileMode) (string, error) { return name, nil }
func (*rowProgress) Unused(name string) string                                    { return name }
func (*rowProgress) Reproducer(results.Reproducer)                                {}
func (p *rowProgress) CellDone(cell results.Cell)                                 { p.cell = cell }
