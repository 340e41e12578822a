package recipe

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/makefile"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/text/shell"
)

const makeBuild = `make -j"$JOBS" ${KEEP_GOING:+-k}`

// targetFlags matches flags that name targets, and nothing else.
var targetFlags = regexp.MustCompile(`^(--(offload-arch|amdgpu-target)=gfx\S+\s*)+$`)

// makeTrial is what make would do with some arguments.
type makeTrial struct {
	*makefile.Trace
	project *makefile.Project
	call    makefile.Call
	choices choices
}

// with is the trial with one more choice. The simulation gets simulated, and the real build the choice's arguments.
func (t makeTrial) with(c choice, simulated ...string) makeTrial {
	t.call.Variables, t.call.Goals = maps.Clone(t.call.Variables), slices.Clone(t.call.Goals)
	t.call.Parse(simulated)
	t.choices = t.choices.plus(c)
	t.Trace = t.project.Make(t.call)
	return t
}

func (t makeTrial) withValue(v *makefile.Variable, simulated, value string, why purpose) makeTrial {
	arg := shell.Argument{Text: v.Name + "=" + value, Expand: value != simulated}
	return t.with(choose(arg, why, v.At).setting(v.Name, value), v.Name+"="+simulated)
}

// unset returns the variables that neither the user nor an earlier choice has set.
func (t makeTrial) unset() []*makefile.Variable {
	return slices.DeleteFunc(slices.Clone(t.Variables), func(v *makefile.Variable) bool {
		_, given := t.call.Variables[v.Name]
		_, inEnv := t.call.Env[v.Name]
		return given || inEnv && !v.Assigned
	})
}

func (t makeTrial) evidence() evidence {
	found := none
	for _, c := range t.Commands {
		switch hip := c.CompilesHIP(); {
		case hip && !strings.Contains(c.Words[0], makefile.Unknown):
			return certain
		case hip:
			found = likely
		case len(c.Targets()) > 0 || slices.Contains(c.Words, "-fopenmp-targets=amdgcn-amd-amdhsa"):
			found = max(found, mentioned)
		}
	}
	return found
}

func (t makeTrial) opaque() bool {
	return t.Incomplete || slices.ContainsFunc(t.Commands, makefile.Command.MayHideABuild)
}

func (r *Reader) startMake(dir string, request Request) makeTrial {
	call := makefile.Call{Dir: dir, Variables: map[string]string{}, Env: request.environment()}
	return makeTrial{Trace: r.make.Make(call), project: r.make, call: call}
}

// hipMakefiles returns the files in dir with names such as Makefile.hip.
func (r *Reader) hipMakefiles(dir string) []string {
	var names []string
	for _, e := range r.files.List(dir) {
		if name := e.Name(); tree.NamesHIP(name) && tree.HasWord(name, "makefile", "gnumakefile") && !tree.HasWord(name, "am", "in") {
			names = append(names, name)
		}
	}
	return names
}

func (r *Reader) readMake(dir string, request Request) []Recipe {
	hasMakefile := r.files.First(dir, makefile.Names...) != ""
	if !hasMakefile && len(r.hipMakefiles(dir)) == 0 {
		return nil
	}
	start := r.startMake(dir, request)
	var trials []makeTrial
	if start.evidence() == none && (!request.MayLackDeviceCode || !hasMakefile) {
		trials = r.makeSwitches(start)
	}
	if len(trials) == 0 && hasMakefile {
		trials = []makeTrial{start}
	}
	var recipes []Recipe
	for _, t := range trials {
		t = t.withROCm().withTarget()
		recipe := newRecipe(t.choices.line(makeBuild), t.choices, t.evidence())
		recipe.opaque, recipe.folders = t.opaque(), t.Folders
		recipes = append(recipes, recipe)
	}
	return recipes
}

// strayCompilers counts the HIP compiles whose compiler has a fixed path outside the row's ROCm.
func (t makeTrial) strayCompilers() int {
	count := 0
	for _, c := range t.Commands {
		program := c.Words[0]
		if c.CompilesHIP() && path.IsAbs(program) && !strings.HasPrefix(program, makefile.ROCmRoot) && !strings.Contains(program, makefile.Unknown) {
			count++
		}
	}
	return count
}

// withROCm sets the variables through which the Makefile calls a compiler in a fixed place.
func (t makeTrial) withROCm() makeTrial {
	for _, v := range t.unset() {
		stray := t.strayCompilers()
		if stray == 0 {
			break
		}
		within, value := inRowROCm(v.Default)
		if value == "" && (v.Default != "" || !tree.NamesHIP(v.Name) || !tree.HasWord(v.Name, placeWords...)) {
			continue
		}
		if other := t.withValue(v, makefile.ROCmRoot+within, cmp.Or(value, "$ROCM_PATH"), findsROCm); other.strayCompilers() < stray && other.evidence() >= t.evidence() {
			t = other
		}
	}
	return t
}

// targets returns the targets that the commands name, except the cell's and those that a program detects.
func (t makeTrial) targets() []string {
	var targets []string
	for _, c := range t.Commands {
		for _, target := range c.Targets() {
			if target != cellTarget && target != "native" && (!strings.Contains(target, makefile.Unknown) || targetName.MatchString(target)) {
				targets = append(targets, strings.ReplaceAll(target, makefile.Unknown, ""))
			}
		}
	}
	return targets
}

// withTarget overrides the variable that holds the Makefile's own target. A Makefile that names none
// is left alone, since hipcc then takes the cell's.
func (t makeTrial) withTarget() makeTrial {
	if len(t.targets()) == 0 && len(t.Errors) == 0 || t.evidence() == none {
		return t
	}
	for _, v := range t.unset() {
		if value, inEnv := t.call.Env[v.Name]; inEnv && value != cellTarget {
			continue
		}
		trial, value := trialTarget, "$GFX"
		switch {
		case targetFlags.MatchString(v.Default) && !v.Appended:
			trial, value = "--offload-arch="+trial, "--offload-arch="+value
		case !targetList.MatchString(v.Default) && !isTargetOption(v.Name):
			continue
		}
		other := t.withValue(v, trial, value, takesTarget)
		if slices.Contains(other.targets(), "gfx"+trialTarget) {
			other = t.withValue(v, trialTarget[len("gfx"):], "${GFX#gfx}", takesTarget)
		}
		if slices.ContainsFunc(other.targets(), func(target string) bool { return strings.HasPrefix(target, trialTarget) }) {
			return other
		}
	}
	return t
}
