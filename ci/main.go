// Build a HIP project on ROCm releases by GPU targets, and say whose fault each failure is.
//
// From your project's folder, call `matrix` for the grid, or `report` for the logs, reports and
// reproducers. Both read gfxmatrix.yaml, and work without one.
package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/ci/internal/dagger"
	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports"
)

// Gfxmatrix builds a matrix of ROCm releases by GPU targets.
type Gfxmatrix struct{}

// Matrix builds the matrix and prints the grid. It fails unless the run is green.
// +cache="session"
func (*Gfxmatrix) Matrix(
	ctx context.Context,
	workspace *dagger.Workspace,
	// The project (default: the folder that you call from)
	// +optional
	source *dagger.Directory,
	// The configuration (default: gfxmatrix.yaml in the project, if there is one)
	// +optional
	config *dagger.File,
	// Build on these releases or named rows, such as 6.0.2,latest
	// +optional
	rocm []string,
	// Build for these targets, products or families, such as gfx90a,MI300X,rdna3
	// +optional
	gfx []string,
	// Build only the cells with these ids
	// +optional
	cell []string,
	// Build only part I/N of the plan, counted from 1
	// +optional
	shard string,
	// A results.json to compare with; only new failures are red
	// +optional
	baseline *dagger.File,
	// Stop at the first cell that makes the run red
	// +optional
	failFast bool,
	// The variable for each of --secrets, in the same order
	// +optional
	secretNames []string,
	// The values of the configuration's secrets, such as env://PIP_TOKEN
	// +optional
	secrets []*dagger.Secret,
	// Colour the grid; a module cannot see whether it prints to a terminal
	// +optional
	color bool,
	// Build only the cells of this tier of the configuration
	// +optional
	tier string,
	// Build every cell, even one that passed before; the compiler cache stays in use
	// +optional
	fresh bool,
) (string, error) {
	run, err := call{workspace, source, config, rocm, gfx, cell, tier, shard, baseline, failFast, fresh, secretNames, secrets}.run(ctx)
	if err != nil {
		return "", err
	}
	var grid strings.Builder
	if err := reports.Terminal(&grid, run, reports.TerminalOptions{Color: color, Folder: output.DefaultFolder}); err != nil {
		return "", err
	}
	if judge.Verdict(run) == results.Green {
		return grid.String(), nil
	}
	// A call that fails prints nothing but its error.
	return "", fmt.Errorf("the matrix is not green\n\n%s\n`dagger call report [the same flags] export --path %s` gives the logs and reproducers",
		grid.String(), output.DefaultFolder)
}

// Report builds the matrix and returns the output folder, red or green.
// +cache="session"
func (*Gfxmatrix) Report(
	ctx context.Context,
	workspace *dagger.Workspace,
	// The project (default: the folder that you call from)
	// +optional
	source *dagger.Directory,
	// The configuration (default: gfxmatrix.yaml in the project, if there is one)
	// +optional
	config *dagger.File,
	// Build on these releases or named rows, such as 6.0.2,latest
	// +optional
	rocm []string,
	// Build for these targets, products or families, such as gfx90a,MI300X,rdna3
	// +optional
	gfx []string,
	// Build only the cells with these ids
	// +optional
	cell []string,
	// Build only part I/N of the plan, counted from 1
	// +optional
	shard string,
	// A results.json to compare with; only new failures are red
	// +optional
	baseline *dagger.File,
	// Stop at the first cell that makes the run red
	// +optional
	failFast bool,
	// The variable for each of --secrets, in the same order
	// +optional
	secretNames []string,
	// The values of the configuration's secrets, such as env://PIP_TOKEN
	// +optional
	secrets []*dagger.Secret,
	// Build only the cells of this tier of the configuration
	// +optional
	tier string,
	// Build every cell, even one that passed before; the compiler cache stays in use
	// +optional
	fresh bool,
) (*dagger.Directory, error) {
	if _, err := (call{workspace, source, config, rocm, gfx, cell, tier, shard, baseline, failFast, fresh, secretNames, secrets}).run(ctx); err != nil {
		return nil, err
	}
	return dag.CurrentModule().Workdir(outFolder), nil
}
