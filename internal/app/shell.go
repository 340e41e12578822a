package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/matrix"
)

// Shell runs a command, or else an interactive bash, in the request's one cell as its build would find
// it. It returns the command's exit status.
func Shell(ctx context.Context, r Request, command []string) (status int, err error) {
	err = beforeBuild(ctx, r, func(env runner.Environment, build runner.Request) (err error) {
		status, err = env.Shell(ctx, build, command)
		return err
	})
	return status, err
}

// CellContainer returns the engine's id for the container of the request's one cell, before its build.
func CellContainer(ctx context.Context, r Request) (id string, err error) {
	err = beforeBuild(ctx, r, func(env runner.Environment, build runner.Request) (err error) {
		id, err = env.ContainerID(ctx, build)
		return err
	})
	return id, err
}

// beforeBuild prepares the cell's row just as a run does, and stops where the run would build.
func beforeBuild(ctx context.Context, r Request, use func(runner.Environment, runner.Request) error) error {
	loaded, err := r.load(ctx, r.ownFiles())
	if err != nil {
		return err
	}
	p := loaded.Plan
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
	if err := s.snapshot(ctx, loaded); err != nil {
		return s.mask(err)
	}

	row, err := s.prepareRow(ctx, p)
	if failure, failed := errors.AsType[matrix.NotPrepared](err); failed {
		return machineError{fmt.Errorf("the cell %s cannot be built: %s\n%s", p.Cells[0].ID, failure.Evidence, failure.Hint)}
	} else if err != nil {
		return err
	}
	if row.Build.Dir, err = os.MkdirTemp(s.options.Scratch, "shell-"); err == nil {
		err = use(row.Environment, row.Build)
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
		if row.Name == p.Rows[0].Name {
			p.Packages = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.Packages, row.Packages))))
		}
	}
}
