//go:build prebuilt

package binary

import "embed"

// prebuilt holds the agent for each processor. scripts/dist.sh builds them.
//
//go:embed prebuilt
var prebuilt embed.FS
