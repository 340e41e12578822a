package source

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
	"github.com/gfxmatrix/gfxmatrix/internal/fsutil/scratch"
)

const (
	// projectPathFile holds the path of a store's project, and is written at each use.
	projectPathFile = "project"
	maxUnused       = 7 * 24 * time.Hour
)

// store is a folder with a copy of a project and an index of that copy. One run uses it at a time.
type store struct {
	dir     string
	release func()
}

// openStore locks the first of a project's stores that no other run is using. Without a cache folder in
// which locks work, it creates a temporary store.
func openStore(project string) (*store, error) {
	if cache, err := os.UserCacheDir(); err == nil {
		stores := filepath.Join(cache, "gfxmatrix", "sources")
		removeUnused(stores)
		err = fsutil.ErrLocked
		for n := 0; errors.Is(err, fsutil.ErrLocked); n++ {
			dir := filepath.Join(stores, fmt.Sprintf("%.8x-%d", sha256.Sum256([]byte(project)), n))
			var lock *scratch.Lock
			if lock, err = scratch.LockFolder(dir); err != nil {
				continue
			}
			if err = os.WriteFile(filepath.Join(dir, projectPathFile), []byte(project), 0o600); err == nil {
				return &store{dir: fsutil.ResolveExisting(dir), release: lock.Release}, nil
			}
			lock.RemoveFolder()
		}
	}
	dir, err := scratch.New()
	return &store{dir: dir, release: func() { scratch.Remove(dir) }}, err
}

// removeUnused removes the stores whose project is gone, or has not been built for a while.
func removeUnused(stores string) {
	entries, _ := os.ReadDir(stores) // There are none before the first run.
	for _, entry := range entries {
		dir := filepath.Join(stores, entry.Name())
		if !unused(dir) {
			continue
		}
		if lock, err := scratch.LockFolder(dir); err == nil {
			lock.RemoveFolder()
		}
	}
}

func unused(dir string) bool {
	used, err := os.Stat(filepath.Join(dir, projectPathFile))
	if err != nil {
		// Another run is just making the store, or was killed while it removed it.
		made, err := os.Stat(dir)
		return err == nil && time.Since(made.ModTime()) > time.Minute
	}
	project, _ := os.ReadFile(filepath.Join(dir, projectPathFile))
	_, err = os.Stat(string(project))
	return len(project) > 0 && errors.Is(err, os.ErrNotExist) || time.Since(used.ModTime()) > maxUnused
}
