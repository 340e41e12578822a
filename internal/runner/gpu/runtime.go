package gpu

import "github.com/gfxmatrix/gfxmatrix/internal/runner/docker"

// Runtime is this machine's Docker or Podman.
type Runtime = docker.Runtime

// FindRuntime returns the first of docker and podman that works.
var FindRuntime = docker.Find
