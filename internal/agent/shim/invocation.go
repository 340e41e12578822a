package shim

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/collect"
)

// CodeObjectFlag is followed by the code object version to build.
const CodeObjectFlag = "-mcode-object-version="

var (
	// offloadFlags name HIP's targets; OpenCL and OpenMP name theirs in processorFlags.
	offloadFlags   = []string{"--offload-arch=", "--cuda-gpu-arch=", "--amdgpu-target="}
	processorFlags = []string{"-mcpu=", "-march="}
	// A command with one of these flags compiles nothing.
	noCodeFlags = []string{"-E", "-M", "-MM", "-fsyntax-only", "-###", "--version"}
	// These flags have a value in the next argument that could pass for a source file.
	flagsWithValue = []string{"-o", "-MF", "-MT", "-MQ", "-include", "-imacros", "-Xclang", "-main-file-name"}
	hostEndings    = []string{".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".cu", ".cl", ".s", ".S", ".ll", ".i", ".ii"}
)

// invocation is what a compiler's arguments ask for.
type invocation struct {
	// sources are full paths. hip counts those that get device code.
	sources []string
	hip     int
	targets []string
	// trial says that a build system is only testing the compiler.
	trial, makesCode bool
}

func parse(args []string, dir string) invocation {
	in := invocation{makesCode: true, trial: collect.IsCompilerTest(dir)}
	hipcc := filepath.Base(args[0]) == "hipcc"
	language, hostOnly := "", false
	args = expandResponseFiles(args[1:])
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-x" && i+1 < len(args):
			i++
			language = args[i]
		case strings.HasPrefix(arg, "-x"):
			language = arg[len("-x"):]
		case slices.Contains(flagsWithValue, arg):
			i++
		case slices.Contains(noCodeFlags, arg):
			in.makesCode = false
		case arg == "--cuda-host-only" || arg == "--offload-host-only":
			hostOnly = true
		case arg == "-" || arg == os.DevNull:
			in.trial = true
		case strings.HasPrefix(arg, "-"):
			in.targets = append(in.targets, targetsOf(arg)...)
		default:
			in.addFile(arg, dir, language, hipcc)
		}
	}
	if hostOnly {
		in.hip, in.targets = 0, nil
	}
	return in
}

func (in *invocation) addFile(name, dir, language string, hipcc bool) {
	ending := filepath.Ext(name)
	known := ending == ".hip" || slices.Contains(hostEndings, ending)
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	if language == "none" {
		language = ""
	}
	if !known {
		// After -x any file is a source, but the word may as well be a flag's value.
		if info, err := os.Stat(name); language == "" || err != nil || !info.Mode().IsRegular() {
			return
		}
	}
	in.sources = append(in.sources, name)
	in.trial = in.trial || collect.IsCompilerTest(name)
	if strings.HasPrefix(language, "hip") || language == "" && (ending == ".hip" || hipcc && ending != ".c") {
		in.hip++
	}
}

func targetsOf(arg string) []string {
	for _, flag := range offloadFlags {
		if list, found := strings.CutPrefix(arg, flag); found {
			return strings.Split(list, ",")
		}
	}
	for _, flag := range processorFlags {
		if target, found := strings.CutPrefix(arg, flag); found && strings.HasPrefix(target, "gfx") {
			return []string{target}
		}
	}
	return nil
}

// expandResponseFiles reads @FILE well enough to find flags in it.
func expandResponseFiles(args []string) []string {
	var expanded []string
	for _, arg := range args {
		name, isFile := strings.CutPrefix(arg, "@")
		if !isFile {
			expanded = append(expanded, arg)
			continue
		}
		content, _ := os.ReadFile(name) // The compiler will complain of it.
		for word := range strings.FieldsSeq(string(content)) {
			expanded = append(expanded, strings.Trim(word, `"'`))
		}
	}
	return expanded
}

// source is the one file that the command compiles, if there is just one.
func (in invocation) source() string {
	if len(in.sources) != 1 {
		return ""
	}
	return in.sources[0]
}

// withTarget answers a command's own questions about the GPU, and gives HIP code the cell's code object
// version. A target that the build chose by itself stays as it is, so that it shows as a wrong one.
func (s Settings) withTarget(args []string, askedForGPU bool) []string {
	var changed []string
	for _, arg := range args {
		asked, isTarget := strings.CutPrefix(arg, offloadFlags[0])
		answered := len(changed)
		for _, target := range s.Targets {
			// CMake cuts the features off what the enumerator tells it.
			cut := askedForGPU && strings.HasPrefix(target.ID, asked+":")
			if isTarget && s.SimulateGPU && (asked == "native" || cut) {
				changed = append(changed, offloadFlags[0]+target.ID)
			}
		}
		if len(changed) == answered {
			changed = append(changed, arg)
		}
	}
	hasFlag := func(prefix string) bool {
		return slices.ContainsFunc(changed, func(arg string) bool { return strings.HasPrefix(arg, prefix) })
	}
	if s.CodeObjectVersion != "" && hasFlag(offloadFlags[0]) && !hasFlag(CodeObjectFlag) {
		changed = slices.Insert(changed, 1, CodeObjectFlag+s.CodeObjectVersion)
	}
	return changed
}
