package recipe

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/cmake"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/text/shell"
)

// perTarget matches the name of an option that stands for one target.
var perTarget = regexp.MustCompile(`^(\w*)(gfx|GFX)[0-9][0-9a-fA-F]{2,3}$`)

// withTarget passes the cell's target to a project that has an option of its own for it.
func (t cmakeTrial) withTarget(switched bool, request Request) cmakeTrial {
	choosesTarget := slices.ContainsFunc(request.CMakeArgs, func(arg shell.Argument) bool {
		name, value, _ := strings.Cut(arg.Text, "=")
		return isTargetOption(name) || targetName.MatchString(value)
	})
	if choosesTarget || t.evidence() == none && !t.isGivenASwitch() || t.choices.has(takesTarget) {
		return t
	}
	if v, name := t.perTargetOption(); v != nil {
		arg := shell.Expanded("-D" + name + "=ON")
		return t.with(v.Name, "ON", choose(arg, takesTarget, v.At))
	}
	var byName []cmakeTrial
	for _, v := range t.Variables {
		if t.given(v.Name) || v.Type == "BOOL" || !isTargetOption(v.Name) && !targetList.MatchString(v.Default) || strings.Contains(v.Default, cellTarget) {
			continue
		}
		arg := shell.Expanded("-D" + v.Name + "=$GPU_TARGETS")
		other := t.with(v.Name, trialTarget, choose(arg, takesTarget, v.At))
		bareNumber := targetList.MatchString(v.Default) && !targetName.MatchString(v.Default)
		if other.targets("gfx"+trialTarget) || bareNumber && !other.targets(trialTarget) {
			arg = shell.Expanded("-D" + v.Name + "=${GFX#gfx}")
			other = t.with(v.Name, trialTarget[len("gfx"):], choose(arg, takesTarget, v.At))
		}
		// Where the cell's target gets through without the option, the project is left as it is.
		needed := switched && !t.targets(cellTarget) || len(other.Errors) < len(t.Errors) || t.targetsAnother()
		if needed && other.targets(trialTarget) {
			return other
		}
		if !other.targets(trialTarget) && plainlyTakesTarget(v) {
			byName = append(byName, other)
		}
	}
	// The option may reach the compiler through code that is not followed. If it does not, it does no harm.
	return append(byName, t)[0]
}

// plainlyTakesTarget reports whether v is a declared option with a name such as APP_HIP_ARCH, or one such
// as APP_ARCH whose default is a target of AMD's.
func plainlyTakesTarget(v *cmake.Variable) bool {
	return v.Type == "STRING" && isTargetOption(v.Name) && !tree.HasWord(v.Name, "default", "supported", "known", "all", "test", "tests") &&
		(tree.NamesHIP(v.Name) && v.Default == "" || targetList.MatchString(v.Default) && (tree.NamesHIP(v.Name) || targetName.MatchString(v.Default)))
}

func (t cmakeTrial) targets(name string) bool {
	return slices.ContainsFunc(t.Events, func(e cmake.Event) bool { return e.Kind == cmake.Target && strings.Contains(e.Text, name) })
}

// targetsAnother reports whether the project chooses a target that is not the cell's, or an empty one.
func (t cmakeTrial) targetsAnother() bool {
	return slices.ContainsFunc(t.Events, func(e cmake.Event) bool {
		return e.Kind == cmake.Target && !strings.Contains(e.Text, cellTarget) &&
			(targetName.MatchString(e.Text) || e.Sure && strings.HasSuffix(e.Text, "="))
	})
}

// perTargetOption finds a family of options such as ARCH_GFX90A and ARCH_GFX942, none of them on. It
// returns one of them, and the name of the cell's.
func (t cmakeTrial) perTargetOption() (*cmake.Variable, string) {
	families := map[string]int{}
	for _, v := range t.Variables {
		if m := perTarget.FindStringSubmatch(v.Name); m != nil && v.Type == "BOOL" && !tree.HasWord(m[1], "test", "tests", "skip", "disable", "no") {
			if t.given(v.Name) {
				return nil, ""
			}
			if cmake.IsOff(v.Default) {
				families[m[1]]++
			}
		}
	}
	for _, v := range t.Variables {
		if m := perTarget.FindStringSubmatch(v.Name); m != nil && families[m[1]] > 1 {
			if m[2] == "GFX" {
				return v, m[1] + "${" + processorVariable + "^^}"
			}
			return v, m[1] + "${" + processorVariable + "}"
		}
	}
	return nil, ""
}
