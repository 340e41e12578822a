package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/gfxmatrix/gfxmatrix/ci/internal/dagger"
	"github.com/gfxmatrix/gfxmatrix/internal/app"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Paths in the module's own working folder.
const (
	projectFolder = "gfxmatrix-project"
	outFolder     = "gfxmatrix-out"
	baselineFile  = "gfxmatrix-baseline/results.json"
)

// call holds the arguments that the module's functions share.
type call struct {
	workspace       *dagger.Workspace
	source          *dagger.Directory
	config          *dagger.File
	rocm, gfx, cell []string
	tier, shard     string
	baseline        *dagger.File
	failFast, fresh bool
	secretNames     []string
	secrets         []*dagger.Secret
}

func (c call) run(ctx context.Context) (*results.Run, error) {
	request, err := c.request(ctx)
	if err != nil {
		return nil, flatten(err)
	}
	return app.Run(ctx, request)
}

func (c call) request(ctx context.Context) (r app.Request, err error) {
	r = app.Request{Out: outFolder, FailFast: c.failFast, Fresh: c.fresh, Progress: os.Stderr}
	r.Selection = plan.Selection{ROCm: c.rocm, GFX: c.gfx, Cells: c.cell, Tier: c.tier, Shard: c.shard}
	r.Display.Verbose = true // Dagger shows a function's output in its own view, as it comes.
	if r.Secret, err = c.lookUpSecrets(ctx); err != nil {
		return r, err
	}
	if c.baseline != nil {
		r.Baseline = baselineFile
		if _, err := c.baseline.Export(ctx, baselineFile); err != nil {
			return r, err
		}
	}
	if c.config != nil {
		if r.Config, err = c.config.Name(ctx); err != nil {
			return r, err
		}
		if _, err := c.config.Export(ctx, r.Config); err != nil {
			return r, err
		}
	}
	r.Copied = &app.Original{Project: r.Project}
	if c.source != nil {
		r.Dir = projectFolder
		_, err = c.source.Export(ctx, projectFolder)
		return r, err
	}
	return r, fetchWorkspace(ctx, c.workspace, &r)
}

func (c call) lookUpSecrets(ctx context.Context) (func(string) (string, bool), error) {
	if len(c.secretNames) != len(c.secrets) {
		return nil, fmt.Errorf("--secret-names has %d values and --secrets has %d: give one name for each secret", len(c.secretNames), len(c.secrets))
	}
	values := map[string]string{}
	for i, name := range c.secretNames {
		var err error
		if values[name], err = c.secrets[i].Plaintext(ctx); err != nil {
			return nil, fmt.Errorf("the secret %s: %w", name, err)
		}
	}
	return func(name string) (string, bool) {
		value, given := values[name]
		return value, given
	}, nil
}

// flatten drops an error's chain and keeps its text. If the chain holds an error of the engine, Dagger
// shows only that one and loses the context around it.
func flatten(err error) error { return errors.New(err.Error()) }
