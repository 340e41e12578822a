package starter

import (
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
	"github.com/gfxmatrix/gfxmatrix/internal/plan/cells"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

const pullRequestTier = "pr"

// quickTier names the project's tier for each change: pr, or else the one with the fewest cells. For
// a project without tiers it returns the lines that would add some.
func quickTier(dir string) (name, suggested string, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", "", err
	}
	defer root.Close()
	c, err := config.Read(dir, "")
	if err != nil {
		return "", "", err
	}
	whole, err := cells.Expand(c, config.Folder{Root: root}, cells.Selection{})
	if err != nil {
		return "", "", err
	}
	fewest := math.MaxInt
	for _, e := range c.Tiers.Entries {
		if e.Key.Value == pullRequestTier {
			return pullRequestTier, "", nil
		}
		// Only a tier without cells fails here, and that is of no use.
		grid, err := cells.Expand(c, config.Folder{Root: root}, cells.Selection{Tier: e.Key.Value})
		if err == nil && len(grid.Cells) < fewest {
			name, fewest = e.Key.Value, len(grid.Cells)
		}
	}
	return name, suggestTiers(whole.Cells), nil
}

// suggestTiers picks what breaks most often: each wavefront size on the last row, and the first row,
// which is usually the oldest.
func suggestTiers(all []*cells.Cell) string {
	rows := cells.Rows(all)
	last := rows[len(rows)-1]
	bySize := map[int]string{}
	for _, c := range all {
		if target, err := gfx.Parse(c.GFX); err == nil && c.Row == last {
			bySize[target.WavefrontSize()] = strconv.Quote(c.GFX)
		}
	}
	entries := fmt.Sprintf("    - {rocm: %q, gfx: [%s]}\n", last.Name, strings.Join(slices.Sorted(maps.Values(bySize)), ", "))
	if first := all[0]; first.Row != last {
		entries += fmt.Sprintf("    - {rocm: %q, gfx: %q}\n", first.Row.Name, first.GFX)
	}
	return "# \"gfxmatrix run --tier pr\" builds a few cells, for each change.\ntiers:\n  " + pullRequestTier + ":\n" + entries + "  nightly: all\n"
}
