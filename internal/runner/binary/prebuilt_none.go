//go:build !prebuilt

package binary

import "embed"

// prebuilt is empty outside a release's archives.
var prebuilt embed.FS
