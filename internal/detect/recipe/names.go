package recipe

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
)

var (
	declaresProject = regexp.MustCompile(`(?im)^\s*(project|cmake_minimum_required)\s*\(`)
	// usualROCm matches a path in the place where AMD installs ROCm, and gives the part within it.
	usualROCm  = regexp.MustCompile(`^(?:\$\(wildcard )?/opt/rocm[\w.-]*(?:/hip\b)?(/[\w./+-]*)?\)?$`)
	targetName = regexp.MustCompile(`\bgfx[0-9a-f]{3,4}\b`)
	// targetList matches targets and nothing else, with or without the gfx.
	targetList = regexp.MustCompile(`^"?((gfx)?[0-9][0-9a-f]{2,3}(:\w+[+-])*[\s,;]*)+"?$`)

	// hipValues are tried, in this order, where a project does not show which values it takes.
	hipValues = []string{"hip", "HIP", "rocm", "ROCM", "amd", "AMD"}
	// choiceWords are in the names of options that choose between ways to use a GPU.
	choiceWords = []string{"backend", "backends", "model", "device", "gpu", "platform", "runtime", "vendor", "accelerator", "accel", "api", "offload", "impl", "lang", "language", "target", "compute"}
	placeWords  = []string{"dir", "path", "home", "root", "prefix", "install"}
)

// isSwitchName reports whether a name may be that of an option which turns HIP on.
func isSwitchName(name string) bool {
	return tree.NamesHIP(name) && !tree.HasWord(name, "cpu", "nvcc", "nvidia", "spirv", "no", "disable", "without") &&
		!tree.HasWord(name, placeWords...) && !isTargetOption(name)
}

// isPlainSwitch reports whether a name ends in HIP or ROCm, as USE_HIP does and USE_HIP_GRAPHS does not.
func isPlainSwitch(name string) bool {
	words := slices.DeleteFunc(tree.Words(name), func(word string) bool {
		return slices.Contains([]string{"enable", "enabled", "support", "backend", "build", "on"}, word)
	})
	return len(words) > 0 && slices.Contains([]string{"hip", "rocm", "hipblas"}, words[len(words)-1])
}

// isGPUSwitch reports whether a name ends in GPU, as in enable-gpu.
func isGPUSwitch(name string) bool { return lastWord(name) == "gpu" }

// isTargetOption reports whether a name may be that of an option which takes AMD's targets.
func isTargetOption(name string) bool {
	return tree.HasWord(name, "arch", "archs", "arches", "architecture", "architectures", "target", "targets", "gfx", "gpuarch", "hiparch", "sm") &&
		!tree.HasWord(name, "cuda", "nvidia", "nv", "nvcc", "intel", "sycl", "cpu", "host", "flag", "flags")
}

// isGPUTargetOption is a stricter isTargetOption, for build systems that are not simulated.
func isGPUTargetOption(name string) bool {
	return isTargetOption(name) && (tree.NamesHIP(name) || tree.HasWord(name, "gpu", "offload", "gfx"))
}

// hipValuesAmong keeps the values that name HIP, the plainest first.
func hipValuesAmong(values []string) []string {
	found := slices.DeleteFunc(slices.Clone(values), func(value string) bool {
		return !tree.NamesHIP(value) || strings.ContainsAny(value, " /;\x00") || strings.HasPrefix(value, "-") || tree.HasWord(value, "cpu", "nvcc", "nvidia", "cuda")
	})
	rank := func(value string) int {
		if i := slices.Index(hipValues, strings.ToLower(value)); i >= 0 {
			return i
		}
		return len(hipValues) + len(value)
	}
	slices.SortStableFunc(found, func(a, b string) int { return rank(a) - rank(b) })
	return found
}

func lastWord(name string) string {
	words := append([]string{""}, tree.Words(name)...)
	return words[len(words)-1]
}
