package starter

import (
	"math"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
)

const pullRequestTier = "pr"

// suggestedTiers name no release and no target, so that they stay valid when the user changes those.
const suggestedTiers = `# "gfxmatrix run --tier pr" builds a few cells, for each change.
tiers:
  ` + pullRequestTier + `:
    - {rocm: newest}
    - {rocm: oldest, gfx: first}
  nightly: all
`

// quickTier names the project's tier for pull requests: pr, or else the one with the fewest cells. It
// is empty for a project without tiers.
func quickTier(dir string) (string, error) {
	c, err := plan.ReadConfig(dir, "")
	if err != nil {
		return "", err
	}
	if slices.Contains(c.Tiers(), pullRequestTier) {
		return pullRequestTier, nil
	}
	name, fewest := "", math.MaxInt
	for _, tier := range c.Tiers() {
		// A tier that cannot be planned is of no use to the workflow.
		if p, err := plan.Load(dir, "", plan.Selection{Tier: tier}); err == nil && len(p.Cells) < fewest {
			name, fewest = tier, len(p.Cells)
		}
	}
	return name, nil
}
