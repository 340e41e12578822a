package check

import (
	"fmt"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

// tooManyThreads describes a launch whose block is larger than the kernel's launch bounds.
func tooManyThreads(kernel named, maxThreads int, launch facts.Launch, target gfx.Target) results.Warning {
	const hardwareLimit = 1024
	warning := results.Warning{
		Check:     results.LaunchLimits,
		Signature: "a launch of " + kernel.template + " has too many threads",
		Message: fmt.Sprintf("the host launches %s with %d threads in a block, but the %s code allows %d: the launch fails, and the kernel does not run",
			kernel.instance, launch.Threads(), target.Processor, maxThreads),
		Hint: "Make the block fit the kernel's __launch_bounds__. If they depend on the wavefront size, the host's compile does not know it: " +
			"take it from hipDeviceAttributeWarpSize at run time.",
	}
	if launch.Threads() > hardwareLimit {
		warning.Hint = "No AMD GPU runs more than 1024 threads in a block. Use smaller blocks, and more of them."
	}
	return warning
}

// tooMuchLDS describes a launch that needs more shared memory than the target gives a block.
func tooMuchLDS(kernel named, static, dynamic int, target gfx.Target) results.Warning {
	own := ""
	if static > 0 {
		own = fmt.Sprintf(" on top of the kernel's own %d", static)
	}
	return results.Warning{
		Check:     results.LaunchLimits,
		Signature: "a launch of " + kernel.template + " needs too much LDS",
		Message: fmt.Sprintf("the host launches %s with %d bytes of dynamic LDS%s, but %s has %d for a block: the launch fails, and the kernel does not run",
			kernel.instance, dynamic, own, target.Processor, target.MaxLDS()),
		Hint: "Use smaller tiles, or choose their size at run time from hipDeviceAttributeMaxSharedMemoryPerBlock.",
	}
}
