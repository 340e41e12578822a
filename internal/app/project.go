package app

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/plan/size"
	"github.com/gfxmatrix/gfxmatrix/internal/source"
)

// Project is what to build.
type Project struct {
	// Dir and Config are as the user typed them; either may be empty.
	Dir, Config string
	plan.Selection
}

func (p Project) folder() string { return cmp.Or(p.Dir, ".") }

// planned is a project's plan, and the files from which it was made.
type planned struct {
	*plan.Plan
	listing *source.Listing
}

// Plan reads the configuration, lists the source and plans the run.
func (p Project) Plan(ctx context.Context) (*plan.Plan, error) {
	loaded, err := p.load(ctx, nil)
	if err != nil {
		return nil, err
	}
	return loaded.Plan, nil
}

// PlanWithSize also estimates what the plan's rows download.
func (p Project) PlanWithSize(ctx context.Context) (*plan.Plan, size.Estimate, error) {
	loaded, err := p.load(ctx, nil)
	if err != nil {
		return nil, size.Estimate{}, err
	}
	return loaded.Plan, size.Of(loaded.Plan, loaded.listing.FS()), nil
}

// load is Plan for a command that goes on to build. It leaves the paths in except out of the source.
// If the build uses other parts of the project's repository, the source is that whole repository.
func (p Project) load(ctx context.Context, except []string) (planned, error) {
	config, err := plan.ReadConfig(p.folder(), p.Config)
	if err != nil {
		return planned{}, err
	}
	options := sourceOptions(config.Ignore, config.KeepGit, except)
	var loaded planned
	if loaded.listing, err = source.List(ctx, p.folder(), options); err != nil {
		return planned{}, sourceError(err)
	}
	if loaded.Plan, err = config.Plan(loaded.listing.FS(), p.Selection); err != nil {
		return planned{}, err
	}
	if loaded.Repository != "" {
		loaded.listing, err = source.List(ctx, loaded.Repository, options)
	}
	return loaded, sourceError(err)
}

// sourceOptions leaves what gfxmatrix itself wrote out of the source.
func sourceOptions(ignore []string, keepGit bool, except []string) source.Options {
	return source.Options{Ignore: append(slices.Clone(ignore), output.DefaultFolder+"/"), KeepGit: keepGit, Except: except, Written: output.Written}
}

// sourceError blames the machine for an error of the source package, unless the project is at fault.
func sourceError(err error) error {
	if _, badInput := errors.AsType[source.InputError](err); err == nil || badInput {
		return err
	}
	return machineError{err}
}
