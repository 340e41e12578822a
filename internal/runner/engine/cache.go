package engine

import (
	"context"
	"crypto/rand"
	"os"
	"sync"

	"dagger.io/dagger"
)

// compilerCache is the state of moving the cache between a folder and the engine.
type compilerCache struct {
	mu sync.Mutex
	// carrier is an image in which the cache was restored, and so can be saved.
	carrier *dagger.Container
}

// cacheVolume is one for each folder, so that a saved cache holds no other project's objects.
func (r *Runner) cacheVolume() *dagger.CacheVolume {
	return r.connection.CacheVolume("gfxmatrix-compiles:" + r.Cache)
}

// restoreCache is tried in each row's image until one can do it. Builds go on without it.
func (r *Runner) restoreCache(ctx context.Context, image *dagger.Container) {
	r.cache.mu.Lock()
	defer r.cache.mu.Unlock()
	if r.Cache == "" || r.cache.carrier != nil || os.MkdirAll(r.Cache, 0o755) != nil {
		return
	}
	carrier := image.WithMountedCache(cachePath, r.cacheVolume()).WithEnvVariable("GFXMATRIX_NEVER_CACHED", rand.Text())
	_ = r.connection.do(ctx, "restore the compiler cache", func(ctx context.Context) error {
		_, err := carrier.
			WithMountedDirectory(outPath, r.connection.Host().Directory(r.Cache)).
			WithExec([]string{"cp", "-Ru", "--preserve=timestamps", outPath + "/.", cachePath}).
			Sync(ctx)
		if err == nil {
			r.cache.carrier = carrier
		}
		return err
	})
}

func (r *Runner) saveCache(ctx context.Context) error {
	if r.cache.carrier == nil {
		return nil
	}
	return r.connection.do(ctx, "save the compiler cache", func(ctx context.Context) error {
		// Wiping drops what the cache has evicted.
		_, err := r.cache.carrier.
			WithMountedDirectory(outPath, r.connection.Directory()).
			WithExec([]string{"cp", "-R", "--preserve=timestamps", cachePath + "/.", outPath}).
			Directory(outPath).
			Export(ctx, r.Cache, dagger.DirectoryExportOpts{Wipe: true})
		return err
	})
}
