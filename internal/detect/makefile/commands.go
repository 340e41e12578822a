package makefile

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	targetFlag = regexp.MustCompile(`^--(offload-arch|amdgpu-target|cuda-gpu-arch)=(.*)`)
	// otherBuild matches the commands that may hide a whole build.
	otherBuild = regexp.MustCompile(`^(cmake|ninja|meson|configure|cargo|scons|pip3?|docker|.*\.(sh|bash|py))$`)
	compiler   = regexp.MustCompile(`^(cc|CC|gcc|nvcc|hipcc|mpicc|mpicxx|.*clang.*|.*\+\+.*)$`)
	// nonBuilders may name a compiler without running it.
	nonBuilders = []string{"echo", "printf", "which", "command", "test", "["}
)

// Program is the name of the command's program, without its folder.
func (c Command) Program() string { return path.Base(strings.ReplaceAll(c.Words[0], Unknown, "")) }

// CompilesHIP reports whether the command runs hipcc, or makes another compiler compile HIP.
func (c Command) CompilesHIP() bool {
	if slices.Contains(nonBuilders, c.Program()) {
		return false
	}
	text := " " + strings.ReplaceAll(strings.Join(c.Words, " "), Unknown, "") + " "
	return strings.Contains(text, " hipcc ") || strings.Contains(text, "/hipcc ") ||
		strings.Contains(text, " -x hip ") || strings.Contains(text, " -xhip ") ||
		strings.Contains(c.Program(), "clang") && strings.Contains(text, ".hip ") ||
		len(c.Targets()) > 0 && !strings.Contains(text, " -fopenmp")
}

// Targets returns what the command gives to --offload-arch and its older spellings.
func (c Command) Targets() []string {
	var targets []string
	for _, word := range c.Words {
		if m := targetFlag.FindStringSubmatch(word); m != nil {
			targets = append(targets, m[2])
		}
	}
	return targets
}

// MayHideABuild reports whether the command runs a script, another build system or an unknown program.
func (c Command) MayHideABuild() bool {
	return !slices.Contains(nonBuilders, c.Program()) && (strings.Contains(c.Words[0], Unknown) ||
		slices.ContainsFunc(c.Words[:min(len(c.Words), 3)], func(word string) bool { return otherBuild.MatchString(path.Base(word)) }))
}

// RunsWhatItBuilt returns the first command that runs a program which an earlier one linked, or nil.
func (t *Trace) RunsWhatItBuilt() *Command {
	built := map[string]bool{}
	for i, c := range t.Commands {
		program := c.Words[0]
		if launcher := slices.Contains([]string{"mpirun", "mpiexec", "srun"}, program); launcher {
			program = c.Words[max(0, slices.IndexFunc(c.Words, func(word string) bool { return built[c.Path(word)] }))]
		}
		if built[c.Path(program)] {
			return &t.Commands[i]
		}
		if !compiler.MatchString(c.Program()) && !c.CompilesHIP() {
			continue
		}
		built[c.Path("a.out")] = true
		if o := slices.Index(c.Words, "-o"); o >= 0 && o+1 < len(c.Words) {
			built[c.Path(c.Words[o+1])] = true
		}
	}
	return nil
}
