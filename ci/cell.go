package main

import (
	"context"

	"github.com/gfxmatrix/gfxmatrix/ci/internal/dagger"
	"github.com/gfxmatrix/gfxmatrix/internal/app"
)

// Cell returns a cell's container, with its source and variables, as it is before the build.
//
// Add `terminal` for a shell in it.
// +cache="session"
func (*Gfxmatrix) Cell(
	ctx context.Context,
	workspace *dagger.Workspace,
	// The cell's id, as the grid's findings give it
	id string,
	// The project (default: the folder that you call from)
	// +optional
	source *dagger.Directory,
	// The configuration (default: gfxmatrix.yaml in the project, if there is one)
	// +optional
	config *dagger.File,
	// The releases or named rows of the run that had this cell
	// +optional
	rocm []string,
	// The targets, products or families of the run that had this cell
	// +optional
	gfx []string,
	// The variable for each of --secrets, in the same order
	// +optional
	secretNames []string,
	// The values of the configuration's secrets, such as env://PIP_TOKEN
	// +optional
	secrets []*dagger.Secret,
) (*dagger.Container, error) {
	request, err := call{
		workspace: workspace, source: source, config: config, rocm: rocm, gfx: gfx, cell: []string{id},
		secretNames: secretNames, secrets: secrets,
	}.request(ctx)
	var container string
	if err == nil {
		container, err = app.CellContainer(ctx, request)
	}
	if err != nil {
		return nil, flatten(err)
	}
	return dagger.Ref[*dagger.Container](dag, dagger.ID(container)), nil
}
