// Package engine runs jobs in containers on a Dagger engine, which it starts if the user names none.
package engine

import (
	"context"
	"fmt"
	"sync"

	"dagger.io/dagger"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

// ROCm exists for no other platform.
const platform = "linux/amd64"

// Runner runs jobs in containers. It connects to the engine on first use, and must be closed.
type Runner struct {
	// Scratch is a folder for temporary files.
	Scratch string
	// Cache, if set, is a folder from which the compiler cache is restored, and to which Close saves it.
	// Otherwise the cache exists only in the engine.
	Cache string

	once       sync.Once
	connection *connection
	logs       liveLogs
	err        error
	cache      compilerCache
	source     projectSource
	gpuImages  gpuImages
	// localImages holds a docker.Image for each name that Resolve found on this machine.
	localImages sync.Map
}

// connect connects to the engine on its first call.
func (r *Runner) connect(ctx context.Context) error {
	r.once.Do(func() { r.connection, r.err = connect(ctx) })
	return r.err
}

// Version returns the version of the engine.
func (r *Runner) Version(ctx context.Context) (string, error) {
	if err := r.connect(ctx); err != nil {
		return "", err
	}
	return r.connection.Version(ctx)
}

// Open pulls or builds the row's image.
func (r *Runner) Open(ctx context.Context, row plan.Row, source string) (runner.Environment, error) {
	err := r.connect(ctx)
	if err == nil && row.Dockerfile == "" {
		// After a reconnect the row must get the same image, even if its tag has moved.
		row.Image, err = r.Resolve(ctx, row)
	}
	if err != nil {
		return nil, err
	}
	e := &environment{runner: r, row: row.Name, planned: row, source: source}
	err = r.connection.withReconnect(ctx, func(s *session) error {
		_, err := e.restore(ctx, s)
		return err
	})
	if err != nil {
		return nil, err
	}
	return e, nil
}

// openImage returns the row's image with the agent in it.
func (e *environment) openImage(ctx context.Context) (container *dagger.Container, err error) {
	r, first := e.runner, e.container == nil
	err = r.connection.do(ctx, e.row+": image", func(ctx context.Context) (err error) {
		if container, err = r.loadImage(ctx, e.planned, e.source); err == nil && first {
			e.user, err = container.User(ctx)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if container, err = r.withAgent(ctx, e.row, container.WithUser("0:0")); err != nil {
		return nil, err
	}
	r.restoreCache(ctx, container)
	return container, nil
}

// Close saves the compiler cache, unless ctx has ended, and disconnects from the engine.
func (r *Runner) Close(ctx context.Context) error {
	if r.connection == nil {
		return nil
	}
	defer r.connection.close()
	r.logs.close()
	r.gpuImages.remove()
	if err := r.saveCache(ctx); err != nil && ctx.Err() == nil {
		return fmt.Errorf("save the compiler cache: %w", err)
	}
	return nil
}
