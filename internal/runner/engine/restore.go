package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"dagger.io/dagger"

	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
	"github.com/gfxmatrix/gfxmatrix/internal/fsutil/scratch"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

// restore returns the row's container in the given session. In a new session it opens the image and
// repeats the jobs that changed it, which normally come from the engine's cache.
func (e *environment) restore(ctx context.Context, s *session) (*dagger.Container, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.session == s {
		return e.container, nil
	}
	if e.container != nil {
		e.runner.cache.forgetCopier()
	}
	container, err := e.openImage(ctx)
	for _, request := range e.kept {
		if err != nil {
			break
		}
		if request.Dir, err = os.MkdirTemp(e.runner.Scratch, "restore-"); err != nil {
			break
		}
		_, container, err = e.runIn(ctx, container, request)
		if err == nil && container == nil {
			err = runner.Unusable(fmt.Sprintf("the connection to the Dagger engine dropped, and %s failed when it was done again: "+
				"go on with --rerun-failed", request.Title))
		}
		scratch.Remove(request.Dir)
	}
	if err == nil {
		e.container, e.session = container, s
	}
	return container, err
}

// forgetCopier drops a copier from a session that has ended. The next image that is opened replaces it.
func (c *compilerCache) forgetCopier() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.copier = nil
}

// remember keeps a job for restore. It copies the job's source, because that is deleted when the job ends.
func (e *environment) remember(ctx context.Context, request runner.Request) error {
	if request.Source != "" {
		dir, err := os.MkdirTemp(e.runner.Scratch, "kept-")
		if err != nil {
			return err
		}
		kept := filepath.Join(dir, "source")
		if err := fsutil.Copy(ctx, request.Source, kept); err != nil {
			return err
		}
		request.Source = kept
	}
	request.Log = nil
	e.kept = append(e.kept, request)
	return nil
}
