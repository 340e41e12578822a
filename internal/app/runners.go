package app

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/engine"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/host"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/replay"
)

// runners sends each row to the runner of its kind.
type runners struct {
	containers *engine.Runner
	// passes wraps containers, and answers from --cache-dir where it can.
	passes    *replay.Runner
	installed host.Runner
}

func (r runners) Open(ctx context.Context, row plan.Row, source string) (runner.Environment, error) {
	if row.Installed {
		return r.installed.Open(ctx, row, source)
	}
	return r.passes.Open(ctx, row, source)
}

// The folders in the cache folder.
const (
	containerCache = "ccache-containers"
	installedCache = "ccache-installed"
	storedPasses   = "passes"
	neededPackages = "packages"
)

// ownFiles are the caches and the baseline. They may lie in the project, but are no part of its source.
func (r Request) ownFiles() []string {
	var paths []string
	if r.CacheDir != "" {
		for _, name := range []string{containerCache, installedCache, storedPasses, neededPackages} {
			paths = append(paths, filepath.Join(r.CacheDir, name))
		}
	}
	if info, err := os.Stat(r.Baseline); err == nil && !info.IsDir() {
		paths = append(paths, r.Baseline)
	}
	return paths
}

// chooseRunners gives the runners their cache folders.
func (s *session) chooseRunners() error {
	// Without a home folder, the caches last only for this run.
	caches := s.options.Scratch
	if dir, err := os.UserCacheDir(); err == nil && os.MkdirAll(filepath.Join(dir, "gfxmatrix"), 0o755) == nil {
		caches = filepath.Join(dir, "gfxmatrix")
	}
	if s.request.CacheDir != "" {
		var err error
		if caches, err = filepath.Abs(s.request.CacheDir); err == nil {
			err = os.MkdirAll(caches, 0o755)
		}
		if err != nil {
			return fmt.Errorf("--cache-dir: %w", err)
		}
		s.runners.containers.Cache = filepath.Join(caches, containerCache)
		s.runners.passes.Dir = filepath.Join(caches, storedPasses)
	}
	s.runners.containers.Scratch = s.options.Scratch
	s.runners.passes.Containers, s.runners.passes.Scratch = s.runners.containers, s.options.Scratch
	s.runners.installed = host.Runner{Scratch: s.options.Scratch, Cache: filepath.Join(caches, installedCache)}
	s.options.Open = s.runners.Open
	if project, err := filepath.Abs(s.request.folder()); err == nil {
		s.options.Memory = filepath.Join(caches, neededPackages, fmt.Sprintf("%.8x", sha256.Sum256([]byte(project))))
	}
	return nil
}

// reachesRows refuses the rows that a Dagger module cannot build, because they are on the caller's machine.
func (r Request) reachesRows(p *plan.Plan) error {
	if i := slices.IndexFunc(p.Rows, func(row plan.Row) bool { return row.Installed }); i >= 0 && r.Copied != nil {
		return fmt.Errorf("the row %q is a toolchain on your machine, which a Dagger module cannot reach: "+
			"build it with the CLI, `gfxmatrix run`, or choose other rows with --rocm", p.Rows[i].Name)
	}
	return nil
}
