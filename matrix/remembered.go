package matrix

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
)

// installRemembered gives a row the packages that its builds asked for in the last run, so that no build
// has to fail first. It repeats that run's installs one by one, because the engine has those cached.
// A failed install does not fail the row: a build that still needs the packages will ask for them.
func (r *runState) installRemembered(ctx context.Context, row *row) {
	if row.Installed || !r.recipe.InstallMissing {
		return
	}
	if r.Fresh {
		_ = os.Remove(r.memoryFile(row)) // The project may no longer need them.
		return
	}
	var installs [][]string
	content, _ := os.ReadFile(r.memoryFile(row)) // Most rows have none.
	if json.Unmarshal(content, &installs) != nil {
		installs = [][]string{r.EarlierPackages}
	}
	row.additions.mu.Lock()
	defer row.additions.mu.Unlock()
	for _, packages := range installs {
		if len(packages) > 0 {
			r.add(ctx, row, packages, time.Now())
		}
	}
}

// remember saves the row's installs for the next run. If it cannot, that run only takes longer.
func (r *runState) remember(row *row) {
	content, err := json.Marshal(row.additions.installs)
	if err == nil && r.Memory != "" && os.MkdirAll(r.Memory, 0o755) == nil {
		_ = fsutil.ReplaceWith(r.memoryFile(row), 0o644, content)
	}
}

// memoryFile is named after all that decides which packages the row already has, so a change to any of
// it starts anew.
func (r *runState) memoryFile(row *row) string {
	if r.Memory == "" {
		return ""
	}
	key := fmt.Appendf(nil, "%q %q %q %q %q %q", row.Name, row.Version, row.Image, row.Dockerfile, r.recipe.Packages, r.recipe.Setup)
	return filepath.Join(r.Memory, fmt.Sprintf("%.8x.json", sha256.Sum256(key)))
}
