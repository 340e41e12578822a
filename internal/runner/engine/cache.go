package engine

import (
	"context"
	"os"
	"sync"

	"dagger.io/dagger"
)

// compilerCache tracks copying the compiler cache between Runner.Cache and its volume in the engine.
type compilerCache struct {
	mu sync.Mutex
	// copier is the container that restored the cache, and is used again to save it. It is nil until then.
	copier *dagger.Container
}

// cacheVolume returns the compiler cache's volume. Each cache folder has its own, so that a saved cache
// holds no other project's objects.
func (r *Runner) cacheVolume() *dagger.CacheVolume {
	return r.connection.CacheVolume("gfxmatrix-compiles:" + r.Cache)
}

// restoreCache copies the cache folder into the volume, using the given image's cp. It ignores errors: the
// next row's image is tried, and builds work without a cache.
func (r *Runner) restoreCache(ctx context.Context, image *dagger.Container) {
	r.cache.mu.Lock()
	defer r.cache.mu.Unlock()
	if r.Cache == "" || r.cache.copier != nil || os.MkdirAll(r.Cache, 0o755) != nil {
		return
	}
	copier := neverCached(image.WithMountedCache(cachePath, r.cacheVolume()))
	_ = r.connection.do(ctx, "restore the compiler cache", func(ctx context.Context) error {
		_, err := copier.
			WithMountedDirectory(outPath, r.connection.Host().Directory(r.Cache)).
			WithExec([]string{"cp", "-Ru", "--preserve=timestamps", outPath + "/.", cachePath}).
			Sync(ctx)
		if err == nil {
			r.cache.copier = copier
		}
		return err
	})
}

func (r *Runner) saveCache(ctx context.Context) error {
	if r.cache.copier == nil {
		return nil
	}
	return r.connection.do(ctx, "save the compiler cache", func(ctx context.Context) error {
		// Wipe deletes the entries that the cache has evicted since it was restored.
		_, err := r.cache.copier.
			WithMountedDirectory(outPath, r.connection.Directory()).
			WithExec([]string{"cp", "-R", "--preserve=timestamps", cachePath + "/.", outPath}).
			Directory(outPath).
			Export(ctx, r.Cache, dagger.DirectoryExportOpts{Wipe: true})
		return err
	})
}
