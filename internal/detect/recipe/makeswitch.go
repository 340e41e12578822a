package recipe

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/makefile"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/text/shell"
)

var (
	trueWords = []string{"1", "yes", "true", "on", "y"}
	offWords  = []string{"", "0", "no", "false", "off", "n", "auto"}
	// choreWords are in the names of goals that do something other than build the project.
	choreWords = []string{"clean", "distclean", "run", "test", "check", "install", "profile", "debug", "tidy", "lint", "format", "o"}
)

// makeSwitches returns the different ways to make a Makefile compile HIP. It tries one kind of switch
// after another, and stops at the first kind that works.
func (r *Reader) makeSwitches(t makeTrial) []makeTrial {
	for _, candidates := range []func(makeTrial) []makeTrial{makeTrial.byVariable, makeTrial.byGoal, r.byFile, r.byAnyName, r.byCompiler} {
		found := slices.DeleteFunc(candidates(t), func(f makeTrial) bool { return f.evidence() < likely })
		found = prefer(found, func(f makeTrial) bool { return len(f.Errors) == 0 })
		found = prefer(found, func(f makeTrial) bool {
			c := f.choices.last()
			return slices.Contains(hipValues, c.name) || slices.Contains(hipValues, c.value) || c.value != "" && isPlainSwitch(c.name)
		})
		var distinct []makeTrial
		for _, f := range found {
			if !slices.ContainsFunc(distinct, func(other makeTrial) bool { return sameCommands(f.Commands, other.Commands) }) {
				distinct = append(distinct, f)
			}
		}
		if len(distinct) > 0 {
			return distinct
		}
	}
	return nil
}

func sameCommands(a, b []makefile.Command) bool {
	return slices.EqualFunc(a, b, func(a, b makefile.Command) bool { return slices.Equal(a.Words, b.Words) })
}

// switchValues are the values of v that may turn HIP on.
func switchValues(v *makefile.Variable) []string {
	values := hipValuesAmong(v.Values)
	if v.Tested && isSwitchName(v.Name) {
		on := slices.IndexFunc(v.Values, func(value string) bool { return slices.Contains(trueWords, strings.ToLower(value)) })
		if on >= 0 {
			return append(values, v.Values[on])
		}
		return append(values, "1")
	}
	return values
}

func (t makeTrial) byVariable() []makeTrial {
	var found []makeTrial
	budget := maxTrials
	for _, v := range t.unset() {
		values := switchValues(v)
		if len(values) == 0 && tree.HasWord(v.Name, choiceWords...) && !v.Appended && !strings.ContainsAny(v.Default, " $") && !tree.HasWord(v.Name, "target") {
			// The value may be part of a file's name, as in include config/$(BACKEND).mk.
			values = hipValues
		}
		for _, value := range values {
			if budget--; budget < 0 {
				return found
			}
			if other := t.withValue(v, value, value, turnsHIPOn); other.evidence() >= likely {
				found = append(found, other)
				break
			}
		}
		if v.Tested && v.Default == "" && tree.NamesHIP(v.Name) && tree.HasWord(v.Name, placeWords...) {
			found = append(found, t.withValue(v, makefile.ROCmRoot, "$ROCM_PATH", findsROCm))
		}
	}
	return found
}

func (t makeTrial) byGoal() []makeTrial {
	var found []makeTrial
	for _, goal := range slices.Sorted(maps.Keys(t.Targets)) {
		if (tree.NamesHIP(goal) || goal == "all") && !tree.HasWord(goal, choreWords...) && !tree.IsSource(goal) && len(found) < maxTrials {
			found = append(found, t.withGoal(goal))
		}
	}
	return found
}

func (t makeTrial) withGoal(goal string) makeTrial {
	reason := fmt.Sprintf("The goal %s compiles HIP, and make's default goal does not.", goal)
	return t.with(choice{purpose: turnsHIPOn, args: []shell.Argument{shell.Literal(goal)}, name: goal, reason: reason}, goal)
}

// byAnyName tries each variable that a conditional tests, and then each goal, whatever their names.
func (r *Reader) byAnyName(t makeTrial) []makeTrial {
	if t.opaque() || !r.mentionsHIP(t.call.Dir) {
		return nil
	}
	var found []makeTrial
	budget := maxTrials
	try := func(trial func() makeTrial) bool {
		if budget--; budget < 0 {
			return false
		}
		other := trial()
		works := other.evidence() >= likely && other.RunsWhatItBuilt() == nil
		if works {
			found = append(found, other)
		}
		return works
	}
	for _, v := range t.unset() {
		for _, value := range append(slices.Clip(v.Values), "1", "0") {
			if v.Tested && value != v.Default && try(func() makeTrial { return t.withValue(v, value, value, turnsHIPOn) }) {
				break
			}
		}
	}
	if len(found) > 0 {
		return found
	}
	for _, goal := range slices.Sorted(maps.Keys(t.Targets)) {
		if !tree.HasWord(goal, choreWords...) && !strings.HasPrefix(goal, ".") && !strings.Contains(goal, makefile.Unknown) {
			try(func() makeTrial { return t.withGoal(goal) })
		}
	}
	// Drop each goal that is a prerequisite of another.
	return slices.DeleteFunc(slices.Clone(found), func(f makeTrial) bool {
		return slices.ContainsFunc(found, func(other makeTrial) bool {
			return slices.Contains(t.Targets[other.choices.last().name], f.choices.last().name)
		})
	})
}

func (r *Reader) byFile(t makeTrial) []makeTrial {
	var found []makeTrial
	for _, name := range r.hipMakefiles(t.call.Dir) {
		args := []shell.Argument{shell.Literal("-f"), shell.Literal(name)}
		found = append(found, t.with(choice{purpose: turnsHIPOn, args: args, reason: name + " is the Makefile that compiles HIP."}, "-f", name))
	}
	return found
}

// byCompiler is for a Makefile that leaves it to the user to name the compiler for its HIP sources.
func (r *Reader) byCompiler(t makeTrial) []makeTrial {
	if _, chosen := t.call.Env["CXX"]; chosen || t.Variable("CXX") != nil && t.Variable("CXX").Assigned {
		return nil
	}
	for _, c := range t.Commands {
		if i := slices.IndexFunc(c.Words, func(word string) bool { return r.files.IsHIP(c.Path(word)) }); i >= 0 {
			reason := fmt.Sprintf("hipcc is the C++ compiler, since %s is HIP code and the Makefile names none.", c.Path(c.Words[i]))
			return []makeTrial{t.with(cxxChoice(reason), "CXX=hipcc")}
		}
	}
	return nil
}

// MakeSwitches returns the variables and goals of the Makefile in dir that look as if they turned HIP on.
func (r *Reader) MakeSwitches(dir string) []Switch {
	t := r.startMake(dir, Request{})
	var switches []Switch
	for _, v := range t.unset() {
		// A variable that holds a program, a library or a version is not a switch, even with HIP in its name.
		mayBeOff := isPlainSwitch(v.Name) || slices.Contains(offWords, strings.ToLower(v.Default))
		if values := switchValues(v); len(values) > 0 && (mayBeOff || tree.NamesHIP(values[0])) {
			switches = append(switches, Switch{Argument: shell.Literal(v.Name + "=" + values[0]), At: v.At})
		}
	}
	for _, f := range t.byGoal() {
		if f.evidence() >= likely {
			switches = append(switches, Switch{Argument: f.choices.last().args[0], IsGoal: true})
		}
	}
	return switches
}
