package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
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
	// wholeRepository says that the listing is of the repository around the project.
	wholeRepository bool
	// failureNotes are added to each cell that fails.
	failureNotes []string
}

// Plan reads the configuration, lists the source and plans the run.
func (p Project) Plan(ctx context.Context) (*plan.Plan, error) {
	loaded, err := p.load(ctx, nil)
	if err != nil {
		return nil, err
	}
	return loaded.Plan, nil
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
	outside := source.FindOutside(p.folder())
	if outside == nil {
		return loaded, nil
	}
	workdir := path.Join(outside.Prefix, loaded.Workdir)
	if namesPaths(loaded.Plan) {
		loaded.failureNotes = []string{fmt.Sprintf("%s names %s, which is outside the project's folder and so not in the source: "+
			"if the build needs it, run from the repository's root, with `workdir: %s`", outside.At, outside.Path, workdir)}
		return loaded, nil
	}
	loaded.wholeRepository, loaded.Workdir = true, workdir
	reason := fmt.Sprintf("The source is the whole repository, since %s names %s.", outside.At, outside.Path)
	loaded.BuildReasons = slices.Insert(loaded.BuildReasons, 0, reason)
	loaded.listing, err = source.List(ctx, outside.Root, options)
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

// namesPaths reports whether the configuration may count on the project's folder being the top of the source.
func namesPaths(p *plan.Plan) bool {
	settings := p.Build
	for _, row := range p.Rows {
		if row.Dockerfile != "" {
			return true
		}
		settings += row.Build + strings.Join(slices.Collect(maps.Values(row.Env)), " ")
	}
	return !p.DefaultBuild || p.Test+p.GPUTest != "" || len(p.SetupFiles)+len(p.Ignore)+len(p.Artifacts) > 0 || strings.Contains(settings, "/src")
}
