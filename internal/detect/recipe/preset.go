package recipe

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/cmake"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/text/shell"
)

// NoPreset is the value of Request.Preset that keeps every preset from being chosen.
const NoPreset = "none"

var (
	// otherPresets are words in the names of presets that are for another platform or GPU.
	otherPresets = []string{"windows", "win", "win64", "msvc", "macos", "cuda", "nvidia", "nvcc", "sycl", "opencl", "openmp", "omp", "cpu"}
	// specialPresets are words in the names of presets that are not the ordinary build.
	specialPresets = []string{"debug", "dbg", "dev", "ci", "test", "tests", "coverage", "asan", "ubsan", "tsan", "sanitize", "tidy", "profile", "mpi"}
	oneGPU         = regexp.MustCompile(`(?i)gfx\d|mi\d{2}`)
)

// UnknownPreset is the error for a preset that the project does not have.
type UnknownPreset struct {
	// Valid are those that it has.
	Valid []string
}

func (e *UnknownPreset) Error() string { return "the project has no such preset" }

// namedPreset returns the preset that the request names, or nil if it names none.
func (r *Reader) namedPreset(dir string, request Request) (*cmake.Preset, error) {
	if request.Preset == "" {
		return nil, nil
	}
	presets, err := cmake.Presets(r.files, dir)
	unknown := &UnknownPreset{}
	for _, p := range presets {
		if p.Name == request.Preset {
			return &p, nil
		}
		unknown.Valid = append(unknown.Valid, p.Name)
	}
	switch {
	case request.Preset == NoPreset:
		return nil, nil
	case err != nil:
		return nil, err
	}
	return nil, unknown
}

// hipPreset returns the one preset that plainly is the project's ordinary HIP build, or nil.
func (r *Reader) hipPreset(dir string, request Request) *cmake.Preset {
	presets, _ := cmake.Presets(r.files, dir) // A broken file only means that none is chosen.
	presets = slices.DeleteFunc(presets, func(p cmake.Preset) bool { return !isHIPPreset(p) })
	presets = prefer(presets, func(p cmake.Preset) bool {
		return !tree.HasWord(p.Name, specialPresets...) && !oneGPU.MatchString(p.Name)
	})
	presets = prefer(presets, func(p cmake.Preset) bool { return strings.EqualFold(p.Definitions["CMAKE_BUILD_TYPE"], "Release") })
	presets = prefer(presets, func(p cmake.Preset) bool { return tree.NamesHIP(p.Name) })
	if len(presets) != 1 {
		return nil
	}
	if t := r.startCMake(dir, request, &presets[0]); t.evidence() == none && !t.isGivenASwitch() {
		return nil
	}
	return &presets[0]
}

func isHIPPreset(p cmake.Preset) bool {
	if tree.HasWord(p.Name, otherPresets...) {
		return false
	}
	for name, value := range p.Definitions {
		isSwitch := isSwitchName(name) && isPlainSwitch(name) && !cmake.IsOff(value) || slices.Contains(hipValues, value)
		if isSwitch || strings.HasPrefix(name, "CMAKE_HIP_") || name == cxxCompiler && strings.HasSuffix(value, "hipcc") {
			return true
		}
	}
	return tree.HasWord(p.Name, "hip", "rocm", "amdgpu")
}

// withCell overrides what a preset fixes for its author's machine: the targets, and the place of ROCm.
func (t cmakeTrial) withCell() cmakeTrial {
	for _, name := range slices.Sorted(maps.Keys(t.preset.Definitions)) {
		fixed := t.preset.Definitions[name]
		if t.definitions[name] != fixed || strings.HasPrefix(name, "ENV{") {
			continue
		}
		simulated, value, why := cellTarget, "$GPU_TARGETS", takesTarget
		switch within, inROCm := inRowROCm(fixed); {
		case targetList.MatchString(fixed) && targetName.MatchString(fixed):
		case inROCm == rocmClang || inROCm == rocmCXX || inROCm != "" && !strings.HasSuffix(name, "_COMPILER"):
			simulated, value, why = cmake.ROCmRoot+within, inROCm, findsROCm
		default:
			continue
		}
		arg := shell.Expanded("-D" + name + "=" + value)
		reason := fmt.Sprintf("%s %s, in place of the preset's %s.", arg, purposeWords[why], strings.ReplaceAll(fixed, cmake.Unknown, ""))
		t = t.with(name, simulated, choice{purpose: why, args: []shell.Argument{arg}, reason: reason})
	}
	return t
}
