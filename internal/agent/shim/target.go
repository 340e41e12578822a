package shim

import (
	"slices"
	"strings"
)

// CodeObjectFlag is followed by the code object version to build.
const CodeObjectFlag = "-mcode-object-version="

const offloadFlag = "--offload-arch="

// withTarget replaces --offload-arch=native with the cell's targets, and adds the cell's code object version.
// A target that the build chose by itself stays as it is, so that a wrong one is reported.
func (s Settings) withTarget(args []string, askedForGPU bool) []string {
	var changed []string
	for _, arg := range args {
		asked, isTarget := strings.CutPrefix(arg, offloadFlag)
		answered := len(changed)
		for _, target := range s.Targets {
			// A build that asked for the GPU may have got its name without the features, so they are put back.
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
