// Package engine is the Runner for containers, on whichever Dagger engine the SDK finds or starts.
package engine

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"dagger.io/dagger"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

// ROCm exists for no other platform.
const platform = "linux/amd64"

// Runner runs jobs in containers. It connects when the first row needs it to, and must be closed.
type Runner struct {
	// Scratch is a folder for temporary files.
	Scratch string
	// Cache, if set, is a folder of ours from which the compiler cache is restored, and to which it
	// is saved. Without it the cache lives in the engine alone.
	Cache string

	once       sync.Once
	connection *connection
	logs       liveLogs
	err        error
	cache      compilerCache
	source     projectSource
	gpuImages  gpuImages
}

// Open pulls or builds the row's image.
func (r *Runner) Open(ctx context.Context, row plan.Row, source string) (runner.Environment, error) {
	r.once.Do(func() { r.connection, r.err = connect(ctx) })
	if r.err != nil {
		return nil, r.err
	}
	e := &environment{runner: r, row: row.Name, planned: row, source: source}
	err := r.connection.persist(ctx, func(s *session) error {
		_, err := e.restore(ctx, s)
		return err
	})
	if err != nil {
		return nil, err
	}
	return e, nil
}

// openImage gives the row's image with the agent in it. A second call gives the same image, even if
// its tag has moved.
func (e *environment) openImage(ctx context.Context) (container *dagger.Container, err error) {
	r, first := e.runner, e.container == nil
	err = r.connection.do(ctx, e.row+": image", func(ctx context.Context) (err error) {
		if container, err = r.base(e.planned, e.source).Sync(ctx); err != nil || !first {
			return err
		}
		if e.user, err = container.User(ctx); err != nil || e.planned.Dockerfile != "" {
			return err
		}
		if e.image, err = withDigest(ctx, e.planned.Image, container); err == nil {
			e.planned.Image = e.image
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

func (r *Runner) base(row plan.Row, source string) *dagger.Container {
	if row.Dockerfile == "" {
		return r.connection.Container(dagger.ContainerOpts{Platform: platform}).From(row.Image)
	}
	files := r.connection.readAnew(filepath.Join(source, row.Context))
	name, err := filepath.Rel(row.Context, row.Dockerfile)
	if err != nil || !filepath.IsLocal(name) {
		name = "gfxmatrix.Dockerfile"
		files = files.WithFile(name, r.connection.Host().File(filepath.Join(source, row.Dockerfile), dagger.HostFileOpts{NoCache: true}))
	}
	options := dagger.DirectoryDockerBuildOpts{Dockerfile: name, Platform: platform}
	for _, arg := range slices.Sorted(maps.Keys(row.Args)) {
		options.BuildArgs = append(options.BuildArgs, dagger.BuildArg{Name: arg, Value: row.Args[arg]})
	}
	return files.DockerBuild(options)
}

// Close saves the compiler cache, unless ctx has ended, and leaves the engine.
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
