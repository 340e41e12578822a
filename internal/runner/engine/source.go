package engine

import (
	"context"
	"sync"

	"dagger.io/dagger"
	"golang.org/x/sync/errgroup"
)

// partsAtOnce limits concurrent uploads, because the engine opens all the files of a part at once.
const partsAtOnce = 3

// projectSource is the project's files, and their copy in the engine.
type projectSource struct {
	mu    sync.Mutex
	dir   string
	parts []string
	// sent is the engine's copy, which is valid only in the session sentIn.
	sent   *dagger.Directory
	sentIn *session
}

// UseSource sets the folder that holds the project, which is uploaded again on its next use. If parts is
// not empty, those folders are uploaded instead, and the engine overlays them in order.
func (r *Runner) UseSource(dir string, parts []string) {
	r.source.mu.Lock()
	defer r.source.mu.Unlock()
	r.source.dir, r.source.parts, r.source.sentIn = dir, parts, nil
}

// directory uploads a job's source. It returns an empty directory if dir is empty.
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
			layers[i], err = c.uncachedDirectory(folder).Sync(ctx)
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

// uncachedDirectory reads a folder that may have changed. By default the engine reads a path only once in
// a session.
func (c *connection) uncachedDirectory(folder string) *dagger.Directory {
	return c.Host().Directory(folder, dagger.HostDirectoryOpts{NoCache: true})
}
