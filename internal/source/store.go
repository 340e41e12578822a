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
	// projectFile holds the path of a store's project, and is written at each use.
	projectFile = "project"
	keptFor     = 7 * 24 * time.Hour
)

// store is a folder, held by one run at a time, with a copy of a project and the index of that copy.
type store struct {
	dir     string
	release func()
}

// openStore takes the first of a project's stores that no other run holds. A user without a cache
// folder in which locks work gets one that lasts for this run.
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
			if err = os.WriteFile(filepath.Join(dir, projectFile), []byte(project), 0o600); err == nil {
				return &store{dir: resolveExisting(dir), release: lock.Release}, nil
			}
			lock.RemoveFolder()
		}
	}
	dir, err := scratch.New()
	return &store{dir: dir, release: func() { scratch.Remove(dir) }}, err
}

// own names the folders that must not be copied, should they lie in the project.
func (s *store) own() []string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return []string{s.dir}
	}
	return []string{s.dir, filepath.Join(cache, "gfxmatrix")}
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
	used, err := os.Stat(filepath.Join(dir, projectFile))
	if err != nil {
		// Another run is just making the store, or was killed while it removed it.
		made, err := os.Stat(dir)
		return err == nil && time.Since(made.ModTime()) > time.Minute
	}
	project, _ := os.ReadFile(filepath.Join(dir, projectFile))
	_, err = os.Stat(string(project))
	return len(project) > 0 && errors.Is(err, os.ErrNotExist) || time.Since(used.ModTime()) > keptFor
}
