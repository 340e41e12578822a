package check

import (
	"fmt"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// UnusedKernels finds the kernels that the host never registers, and that another target of the same
// build lacks. Such a kernel was written for some GPUs, but its launch is missing from the host's
// compile. An unregistered kernel that every target has is only dead code, and is common.
func UnusedKernels(build Build, others []Build) []results.Warning {
	var warnings []results.Warning
	for _, kernel := range build.suspects {
		if !kernel.Unregistered {
			continue
		}
		var lacking []string
		for _, other := range others {
			if _, has := other.works[kernel.Name]; !has {
				lacking = append(lacking, other.Target.String())
			}
		}
		if len(lacking) == 0 {
			continue
		}
		warnings = append(warnings, warningAbout(kernel, results.UnusedKernel, "is never registered",
			fmt.Sprintf("is built for %s and not for %s, but the host never registers it: it is never launched", build.Target, listTargets(lacking)),
			"The launch is probably inside an #if on a macro such as __gfx1100__, which the host's compile never defines. "+
				"Compile the launch for every target, and choose at run time by hipDeviceProp_t's gcnArchName."))
	}
	return warnings
}
