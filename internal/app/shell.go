package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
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
	if len(r.Cells) == 0 || len(p.Cells) != 1 {
		return chooseOneCell(p.Cells)
	}
	s, err := openSession(ctx, r, p)
	if err != nil {
		return err
	}
	defer s.close(ctx)
	if err := s.snapshot(ctx, loaded); err != nil {
		return s.mask(err)
	}

	s.options.EarlierPackages = earlierPackages(r.Out, p.Cells[0].ROCm)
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

func chooseOneCell(cells []plan.Cell) error {
	const maxListed = 100
	message := "choose one cell with --cell:"
	for _, cell := range cells[:min(len(cells), maxListed)] {
		message += "\n  " + cell.ID
	}
	if len(cells) > maxListed {
		message += fmt.Sprintf("\nand %d more, which `gfxmatrix plan` lists", len(cells)-maxListed)
	}
	return errors.New(message)
}

// earlierPackages returns what the run in out installed in a row because a build asked for it. That run
// may have been on another machine.
func earlierPackages(out, row string) []string {
	if run, err := output.Read(out); err == nil {
		if i := slices.IndexFunc(run.Rows, func(r results.Row) bool { return r.Name == row }); i >= 0 {
			return run.Rows[i].Packages
		}
	}
	return nil
}
