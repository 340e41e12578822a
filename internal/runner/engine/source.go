package engine

import (
	"context"
	"sync"

	"dagger.io/dagger"
	"golang.org/x/sync/errgroup"
)

// partsAtOnce bounds the files that the engine has open, since it opens all of a part's at once.
const partsAtOnce = 3

// projectSource is the project's files, and their copy in the engine.
type projectSource struct {
	mu    sync.Mutex
	dir   string
	parts []string
	// sent is the copy in the session sentIn.
	sent   *dagger.Directory
	sentIn *session
}

// UseSource names the folder that holds the project from now on. It is read anew, though it may have
// been read before. If there are parts, the engine gets those, and lays them over each other.
func (r *Runner) UseSource(dir string, parts []string) {
	r.source.mu.Lock()
	defer r.source.mu.Unlock()
	r.source.dir, r.source.parts, r.source.sentIn = dir, parts, nil
}

// directory gives the engine a job's source; an empty one if dir is empty.
func (r *Runner) directory(ctx context.Context, dir string) (*dagger.Directory, error) {
	c, source := r.connection, &r.source
	if dir == "" {
		return c.Directory(), nil
	}
	source.mu.Lock()
	defer source.mu.Unlock()
	s := c.newest.Load()
	switch {
	case dir != source.dir:
		return c.Host().Directory(dir), nil
	case source.sentIn == s:
		return source.sent, nil
	}
	folders := source.parts
	if len(folders) == 0 {
		folders = []string{dir}
	}
	sent, err := c.sendLayers(ctx, folders)
	if err == nil {
		source.sent, source.sentIn = sent, s
	}
	return sent, err
}

func (c *connection) sendLayers(ctx context.Context, folders []string) (*dagger.Directory, error) {
	layers := make([]*dagger.Directory, len(folders))
	var sending errgroup.Group
	sending.SetLimit(partsAtOnce)
	for i, folder := range folders {
		sending.Go(func() (err error) {
			layers[i], err = c.readAnew(folder).Sync(ctx)
			return err
		})
	}
	if err := sending.Wait(); err != nil || len(layers) == 1 {
		return layers[0], err
	}
	whole := layers[0]
	for _, layer := range layers[1:] {
		whole = whole.WithDirectory("/", layer)
	}
	return whole.Sync(ctx)
}

// readAnew is for a folder that may have changed, since the engine reads a path once in a session.
func (c *connection) readAnew(folder string) *dagger.Directory {
	return c.Host().Directory(folder, dagger.HostDirectoryOpts{NoCache: true})
}
