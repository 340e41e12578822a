// Package engine is the Runner for containers, on whichever Dagger engine the SDK finds or starts.
package engine

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"dagger.io/dagger"

	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/matrix/plan"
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
}

// Open pulls or builds the row's image.
func (r *Runner) Open(ctx context.Context, row plan.Row, source string) (runner.Environment, error) {
	r.once.Do(func() { r.connection, r.err = connect(ctx) })
	if r.err != nil {
		return nil, r.err
	}
	e := &environment{runner: r, row: row.Name}
	err := r.connection.do(ctx, row.Name+": image", func(ctx context.Context) (err error) {
		if e.container, err = r.base(row, source).Sync(ctx); err != nil {
			return err
		}
		if e.user, err = e.container.User(ctx); err != nil || row.Dockerfile != "" {
			return err
		}
		// The engine gives the name under which it first saw this digest, which may be another's.
		known, err := e.container.ImageRef(ctx)
		name, _, _ := strings.Cut(row.Image, "@")
		_, digest, _ := strings.Cut(known, "@")
		e.image = name + "@" + digest
		return err
	})
	if err != nil {
		return nil, err
	}
	if e.container, err = r.withAgent(ctx, row.Name, e.container.WithUser("0:0")); err != nil {
		return nil, err
	}
	r.restoreCache(ctx, e.container)
	return e, nil
}

func (r *Runner) base(row plan.Row, source string) *dagger.Container {
	if row.Dockerfile == "" {
		return r.connection.Container(dagger.ContainerOpts{Platform: platform}).From(row.Image)
	}
	host := r.connection.Host()
	files := host.Directory(filepath.Join(source, row.Context))
	name, err := filepath.Rel(row.Context, row.Dockerfile)
	if err != nil || !filepath.IsLocal(name) {
		name = "gfxmatrix.Dockerfile"
		files = files.WithFile(name, host.File(filepath.Join(source, row.Dockerfile)))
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
	if err := r.saveCache(ctx); err != nil && ctx.Err() == nil {
		return fmt.Errorf("save the compiler cache: %w", err)
	}
	return nil
}
