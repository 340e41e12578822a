package shim

import (
	"slices"
	"strings"
)

// CodeObjectFlag is followed by the code object version to build.
const CodeObjectFlag = "-mcode-object-version="

const offloadFlag = "--offload-arch="

// withTarget answers a command's own questions about the GPU, and gives HIP code the cell's code object
// version. A target that the build chose by itself stays as it is, so that it shows as a wrong one.
func (s Settings) withTarget(args []string, askedForGPU bool) []string {
	var changed []string
	for _, arg := range args {
		asked, isTarget := strings.CutPrefix(arg, offloadFlag)
		answered := len(changed)
		for _, target := range s.Targets {
			// CMake cuts the features off what the enumerator tells it.
			cut := askedForGPU && strings.HasPrefix(target.ID, asked+":")
			if isTarget && s.SimulateGPU && (asked == "native" || cut) {
				changed = append(changed, offloadFlag+target.ID)
			}
		}
		if len(changed) == answered {
			changed = append(changed, arg)
		}
	}
	hasFlag := func(prefix string) bool {
		return slices.ContainsFunc(changed, func(arg string) bool { return strings.HasPrefix(arg, prefix) })
	}
	if s.CodeObjectVersion != "" && hasFlag(offloadFlag) && !hasFlag(CodeObjectFlag) {
		changed = slices.Insert(changed, 1, CodeObjectFlag+s.CodeObjectVersion)
	}
	return changed
}
