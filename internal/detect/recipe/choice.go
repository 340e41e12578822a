package recipe

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/text/shell"
)

// What the commands say for the row's compilers. They also work where the variables are not set.
const (
	rocmCXX   = "${ROCM_CXX:-hipcc}"
	rocmClang = "${ROCM_CLANG:-clang++}"
)

// purpose is why an argument was added to a build.
type purpose int

const (
	turnsHIPOn purpose = iota
	turnsGPUOn
	turnsCUDAOff
	addsPrograms
	takesTarget
	findsROCm
	setsCompiler
)

// purposeWords complete a sentence that starts with the argument.
var purposeWords = map[purpose]string{
	turnsHIPOn: "turns HIP on", turnsGPUOn: "turns the GPU code on", turnsCUDAOff: "turns CUDA off",
	addsPrograms: "gives the build HIP code to compile", takesTarget: "passes the cell's target", findsROCm: "points the build at the row's ROCm",
}

// choice is something that gfxmatrix adds to a build command.
type choice struct {
	purpose purpose
	args    []shell.Argument
	// inEnv says that args are variables, which go before the command.
	inEnv bool
	// name and value are those of the option that is set. For a goal of make, value is empty.
	name, value string
	// reason is a sentence for the user.
	reason string
}

// choose makes the choice of one argument, which the project declares at a place.
func choose(arg shell.Argument, why purpose, at tree.Place) choice {
	return choice{purpose: why, args: []shell.Argument{arg}, reason: arg.String() + " " + purposeWords[why] + " (" + at.String() + ")."}
}

func (c choice) setting(name, value string) choice {
	c.name, c.value = name, value
	return c
}

func (c choice) asVariable() choice {
	c.inEnv = true
	return c
}

// choices are all that gfxmatrix adds to one build, in order.
type choices []choice

func (cs choices) plus(c ...choice) choices { return slices.Concat(cs, c) }

func (cs choices) last() choice { return cs[len(cs)-1] }

func (cs choices) has(why purpose) bool { return len(cs.without(why)) < len(cs) }

func (cs choices) without(why purpose) choices {
	return slices.DeleteFunc(slices.Clone(cs), func(c choice) bool { return c.purpose == why })
}

// split returns the variables that go before the command, and the arguments that follow it.
func (cs choices) split() (variables, args []shell.Argument) {
	for _, c := range cs {
		if c.inEnv {
			variables = append(variables, c.args...)
		} else {
			args = append(args, c.args...)
		}
	}
	return variables, args
}

// line is a command with the choices, followed by the user's own arguments.
func (cs choices) line(command string, own ...shell.Argument) string {
	variables, args := cs.split()
	return shell.Line(variables, command, slices.Concat(args, own)...)
}

func (cs choices) reasons() []string {
	var reasons []string
	for _, c := range cs {
		reasons = append(reasons, c.reason)
	}
	return reasons
}

// words returns each choice as it stands in the command.
func (cs choices) words() []string {
	var words []string
	for _, c := range cs {
		words = append(words, strings.TrimSpace(shell.Line(nil, "", c.args...)))
	}
	return words
}

// inRowROCm translates a path into /opt/rocm, or the path of a hipcc, for any row. It returns the path
// within the simulated ROCm, and the value for the real command. That is empty for any other path.
func inRowROCm(fixed string) (within, value string) {
	m := usualROCm.FindStringSubmatch(fixed)
	switch program := path.Base(fixed); {
	case program == "hipcc" && (m != nil || path.IsAbs(fixed) && !strings.ContainsAny(fixed, " \t")):
		return "/bin/hipcc", rocmCXX
	case m == nil:
		return "", ""
	case strings.HasSuffix(program, "clang++"):
		return "/bin/clang++", rocmClang
	}
	within = strings.TrimSuffix(m[1], "/")
	return within, "$ROCM_PATH" + within
}
