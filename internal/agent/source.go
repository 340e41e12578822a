package agent

import "embed"

// Source holds this folder, so that gfxmatrix can build the agent on the user's machine.
//
//go:embed *
var Source embed.FS
