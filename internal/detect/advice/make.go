package advice

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/makefile"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

const (
	plainMake = `make -j"$JOBS"`
	// maxGoals bounds the goals that are tried.
	maxGoals = 50
)

var (
	makeFailed = regexp.MustCompile(`\*\*\* \[(?:[^\]\n]*:\d+: )?([^\]\n]+)\]`)
	absentPath = regexp.MustCompile(`: (/[^\s:]+): (?:No such file or directory|(?:[cC]ommand )?not found)$`)
	noDevice   = regexp.MustCompile(`(?i)no ROCm-capable device|hipErrorNoDevice|/dev/kfd`)
)

func (a adviser) callsMake() bool { return a.callOf("make", "gmake") != nil }

// makeLine is the build's call of make, to which a hint adds arguments.
func (a adviser) makeLine() string {
	c := a.callOf("make", "gmake")
	if c == nil {
		return plainMake
	}
	return strings.Join(slices.DeleteFunc(c.Typed, func(word string) bool { return word == "${KEEP_GOING:+-k}" }), " ")
}

func (a adviser) makeCall() makefile.Call {
	call := makefile.Call{Dir: a.Workdir, Variables: map[string]string{}}
	if c := a.callOf("make", "gmake"); c != nil {
		call.Dir = path.Join(a.Workdir, c.Dir)
		call.Parse(c.Words[1:])
	}
	return call
}

// compilerVariable finds the make variable that names the compiler of a HIP source.
func (a adviser) compilerVariable() (string, tree.Place) {
	trace := makefile.Open(a.files).Make(a.makeCall())
	for _, c := range trace.Commands {
		if c.CompilesHIP() || !slices.ContainsFunc(c.Words, func(word string) bool {
			return a.files.IsHIP(c.Path(word)) || a.Command != nil && path.Base(word) == path.Base(a.Command.Source)
		}) {
			continue
		}
		if i := slices.IndexFunc(trace.Variables, func(v *makefile.Variable) bool { return v.Default == c.Words[0] }); i >= 0 {
			return trace.Variables[i].Name, trace.Variables[i].At
		}
	}
	return "", tree.Place{}
}

// absentProgram finds the make variable that holds the path of a program which this row does not have.
func (a adviser) absentProgram() (string, *results.Location) {
	m := absentPath.FindStringSubmatch(a.Failure.Evidence)
	if m == nil || !a.callsMake() {
		return "", nil
	}
	for _, v := range makefile.Open(a.files).Make(a.makeCall()).Variables {
		if program, _, _ := strings.Cut(v.Default, " "); program == m[1] {
			return fmt.Sprintf("%s sets %s to a program that this row does not have. To take it from PATH, set build: %s %[2]s=%[4]s",
				v.At, v.Name, a.makeLine(), shellescape.Quote(strings.Replace(v.Default, program, path.Base(program), 1))), locationOf(v.At)
		}
	}
	return "", nil
}

// runsWhatItBuilt explains a build that failed while running a program that it had just built. It
// suggests the make goals that only build.
func (a adviser) runsWhatItBuilt() (string, *results.Location) {
	if a.Command != nil {
		return "", nil
	}
	const cause = "the build step has no GPU"
	project, call := makefile.Open(a.files), a.makeCall()
	trace := project.Make(call)
	run := trace.RunsWhatItBuilt()
	if run == nil || !a.callsMake() || !a.failedIn(run.Target) {
		if noDevice.MatchString(a.Log) {
			return "The build runs a program that it built, but " + cause + ". Turn that part off, and move it to gpu-test.", nil
		}
		return "", nil
	}
	hint := fmt.Sprintf("The build runs %s, which it has just built, but %s. ", run.Words[0], cause)
	goals := buildOnly(project, call, trace)
	if len(goals) == 0 {
		return hint + "Move that line to a make target of its own, for gpu-test.", locationOf(run.At)
	}
	line := slices.DeleteFunc(strings.Fields(a.makeLine()), func(word string) bool { return slices.Contains(call.Goals, word) })
	return hint + fmt.Sprintf("To only build it, set build: %s %s", strings.Join(line, " "), shellescape.QuoteCommand(goals)), locationOf(run.At)
}

// failedIn reports whether make said that the recipe of a target failed.
func (a adviser) failedIn(target string) bool {
	return slices.ContainsFunc(makeFailed.FindAllStringSubmatch(a.Log, -1), func(m []string) bool { return path.Clean(m[1]) == target })
}

// buildOnly returns goals that compile all that the call does and run none of it, or nothing.
func buildOnly(project *makefile.Project, call makefile.Call, whole *makefile.Trace) []string {
	start := call.Goals
	if len(start) == 0 {
		start = []string{whole.Goal}
	}
	compiles := func(t *makefile.Trace) int {
		return len(slices.DeleteFunc(slices.Clone(t.Commands), func(c makefile.Command) bool { return !c.CompilesHIP() }))
	}
	try := func(goals ...string) (compiled int, runs bool) {
		call.Goals = goals
		trace := project.Make(call)
		return compiles(trace), trace.RunsWhatItBuilt() != nil
	}
	// Replace each goal that runs a program with its prerequisites, until none does.
	var goals []string
	seen := map[string]bool{}
	for queue := start; len(queue) > 0 && len(seen) < maxGoals; queue = queue[1:] {
		goal := path.Clean(queue[0])
		if seen[goal] {
			continue
		}
		seen[goal] = true
		if compiled, runs := try(goal); runs {
			queue = append(slices.Clip(queue), whole.Targets[goal]...)
		} else if compiled > 0 {
			goals = append(goals, goal)
		}
	}
	all := compiles(whole)
	if len(goals) != 1 {
		others := slices.Sorted(maps.Keys(whole.Targets))
		for _, goal := range others[:min(len(others), maxGoals)] {
			if compiled, runs := try(goal); !runs && compiled == all && !strings.HasPrefix(goal, ".") {
				return []string{goal}
			}
		}
	}
	return goals
}
