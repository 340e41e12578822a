package recipe

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/cmake"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
)

var (
	// numberedHIP finds the number in a help text such as "1 - CUDA, 2 - HIP".
	numberedHIP = regexp.MustCompile(`(?i)\b(\d+)\W{1,4}(?:hip|rocm)\b`)
	helpWord    = regexp.MustCompile(`\w+`)
	// programWords name what a library of headers can build, those that need the least first.
	programWords = [][]string{{"example", "examples", "samples"}, {"test", "tests", "testing"}, {"benchmark", "benchmarks"}}
)

// setting is a value to try for a variable.
type setting struct {
	variable *cmake.Variable
	value    string
}

// turnHIPOn returns each different way to make the trial compile HIP. It returns the trial itself if
// that compiles HIP already, or if no option helps.
func (r *Reader) turnHIPOn(t cmakeTrial) []cmakeTrial {
	var found []cmakeTrial
	if t.evidence() < certain {
		found = t.byName()
	}
	if len(found) == 0 && t.evidence() == none && r.mentionsHIP(t.dir) {
		found = t.byAnyOption()
	}
	if found = narrow(found); len(found) == 0 {
		found = []cmakeTrial{t}
	}
	for i, trial := range found {
		if !trial.Compiles && !trial.Incomplete || trial.evidence() < likely && !trial.named {
			found[i] = trial.withPrograms()
		}
	}
	return found
}

// byName tries the options whose names or values speak of HIP or of GPUs.
func (t cmakeTrial) byName() []cmakeTrial {
	budget := maxTrials
	found := t.trySwitches(t, &budget)
	// One option may turn on the GPU code, and a second choose its kind.
	for _, v := range t.Variables {
		if len(found) == 0 && budget > 0 && t.isOff(v) && (tree.HasWord(v.Name, "gpu", "accel", "accelerator", "device") || isPlainSwitch(v.Name)) {
			budget--
			first := t.withValue(v, "ON", turnsGPUOn)
			if found = first.trySwitches(t, &budget); len(found) == 0 && first.improvesOn(t) {
				found = append(found, first)
			}
		}
	}
	if len(found) == 0 {
		return t.byNameAlone()
	}
	return found
}

// byAnyOption flips each boolean option, whatever its name.
func (t cmakeTrial) byAnyOption() []cmakeTrial {
	var found []cmakeTrial
	budget := maxTrials
	for _, v := range t.Variables {
		if budget == 0 || v.Type != "BOOL" || t.given(v.Name) || slices.Contains(slices.Concat(programWords...), lastWord(v.Name)) {
			continue
		}
		budget--
		value := "OFF"
		if cmake.IsOff(v.Default) {
			value = "ON"
		}
		if other := t.withValue(v, value, turnsHIPOn); other.evidence() >= likely {
			found = append(found, other)
		}
	}
	return found
}

// narrow keeps the best of the trials that turn HIP on: those with the strongest evidence, then the
// plainest names, then the fewest errors, then a declared option.
func narrow(found []cmakeTrial) []cmakeTrial {
	if len(found) == 0 {
		return nil
	}
	best := slices.MaxFunc(found, func(a, b cmakeTrial) int { return cmp.Compare(a.evidence(), b.evidence()) }).evidence()
	found = prefer(found, func(f cmakeTrial) bool { return f.evidence() == best })
	found = prefer(found, func(f cmakeTrial) bool {
		c := f.choices.last()
		return isPlainSwitch(c.name) || c.value != "ON" && c.value != "OFF"
	})
	fewest := slices.MinFunc(found, func(a, b cmakeTrial) int { return len(a.Errors) - len(b.Errors) })
	found = prefer(found, func(f cmakeTrial) bool { return len(f.Errors) == len(fewest.Errors) })
	found = prefer(found, func(f cmakeTrial) bool {
		v := f.Variable(f.choices.last().name)
		return v != nil && v.Type != ""
	})
	// Two switches with the same effect count as one.
	var distinct []cmakeTrial
	for _, f := range found {
		if !slices.ContainsFunc(distinct, func(other cmakeTrial) bool { return slices.Equal(f.Events, other.Events) }) {
			distinct = append(distinct, f)
		}
	}
	return distinct
}

// byNameAlone takes the switches whose name or value plainly means HIP, such as USE_HIP. It is for a
// project where the simulation sees no HIP follow from any switch, as when only a macro selects it.
func (t cmakeTrial) byNameAlone() []cmakeTrial {
	var found []cmakeTrial
	for _, s := range t.namedSettings() {
		if t.isGivenASwitch() || t.evidence() > mentioned || len(found) >= maxListed {
			break
		}
		plain := s.value == "ON" && isPlainSwitch(s.variable.Name) || slices.Contains(hipValues[:4], s.value) && slices.Contains(s.variable.Values, s.value)
		if plain {
			other := t.withValue(s.variable, s.value, turnsHIPOn)
			other.named = true
			found = append(found, other)
		}
	}
	return found
}

// isGivenASwitch reports whether the user has set an option, or chosen a value, that names HIP.
func (t cmakeTrial) isGivenASwitch() bool {
	for name, value := range t.definitions {
		if !strings.HasPrefix(name, "ENV{") && (isPlainSwitch(name) || slices.Contains(hipValues, value)) {
			return true
		}
	}
	return false
}

// trySwitches returns, for each variable, the trial with the first value that improves on base.
func (t cmakeTrial) trySwitches(base cmakeTrial, budget *int) []cmakeTrial {
	var found []cmakeTrial
	done := map[string]bool{}
	for _, settings := range [][]setting{t.namedSettings(), t.guessedSettings()} {
		for _, s := range settings {
			if *budget <= 0 || done[s.variable.Name] {
				continue
			}
			*budget--
			if other := t.withValue(s.variable, s.value, turnsHIPOn); other.improvesOn(base) {
				found, done[s.variable.Name] = append(found, other), true
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

// improvesOn reports whether the trial has stronger evidence of HIP than base, and a new use of it.
// Stronger evidence alone is not enough: a project that finds HIP by itself needs no switch.
func (t cmakeTrial) improvesOn(base cmakeTrial) bool {
	return t.evidence() > base.evidence() && slices.ContainsFunc(t.Events, func(e cmake.Event) bool {
		return e.Kind != cmake.Target && e.Kind != cmake.Export && !slices.ContainsFunc(base.Events, func(old cmake.Event) bool {
			return old.Kind == e.Kind && old.Text == e.Text && old.At == e.At
		})
	})
}

// isOff reports whether v is an option that is off by default and has not been set.
func (t cmakeTrial) isOff(v *cmake.Variable) bool {
	return !t.given(v.Name) && (v.Type != "" || v.Tested) && cmake.IsOff(v.Default)
}

// namedSettings are the settings whose name, value or help text mentions HIP, the likeliest first.
func (t cmakeTrial) namedSettings() []setting {
	var plain, others []setting
	for _, v := range t.Variables {
		if t.given(v.Name) {
			continue
		}
		values := v.Values
		if v.Type == "STRING" && !tree.HasWord(v.Name, placeWords...) && !isTargetOption(v.Name) {
			values = slices.Concat(values, helpWord.FindAllString(v.Help, -1))
		}
		values = hipValuesAmong(values)
		if m := numberedHIP.FindStringSubmatch(v.Help); m != nil {
			if _, err := strconv.Atoi(v.Default); err == nil {
				values = m[1:]
			}
		}
		for _, value := range slices.Compact(values) {
			if value != v.Default {
				plain = append(plain, setting{v, value})
			}
		}
		switch {
		case !t.isOff(v) || !isSwitchName(v.Name):
		case isPlainSwitch(v.Name):
			plain = append(plain, setting{v, "ON"})
		default:
			others = append(others, setting{v, "ON"})
		}
	}
	return append(plain, others...)
}

// guessedSettings tries the usual names for HIP on options such as BACKEND. Their valid values are not
// seen where the project compares a copy of the option.
func (t cmakeTrial) guessedSettings() []setting {
	var settings []setting
	for _, v := range t.Variables {
		if !t.given(v.Name) && (v.Type == "STRING" || v.Type == "" && v.Tested) && tree.HasWord(v.Name, choiceWords...) {
			for _, value := range hipValues {
				settings = append(settings, setting{v, value})
			}
		}
	}
	return settings
}

// withPrograms turns on the examples or tests of a project that compiles no HIP without them.
func (t cmakeTrial) withPrograms() cmakeTrial {
	var found []cmakeTrial
	for _, words := range programWords {
		for _, v := range t.Variables {
			if len(found) >= maxListed || !t.isOff(v) || !slices.Contains(words, lastWord(v.Name)) {
				continue
			}
			if other := t.withValue(v, "ON", addsPrograms); other.Compiles && other.evidence() >= likely {
				found = append(found, other)
			}
		}
	}
	// With the HIP language, only some sources are HIP. Without it, hipcc takes all of them for that.
	found = prefer(found, func(f cmakeTrial) bool { return f.Find(cmake.Source) != nil || f.Find(cmake.Language) == nil })
	return append(found, t)[0]
}

// CMakeSwitches returns the options of the project in dir that look as if they turned HIP on.
func (r *Reader) CMakeSwitches(dir string) []Switch {
	t := r.startCMake(dir, Request{}, nil)
	var switches []Switch
	for _, s := range t.namedSettings() {
		switches = append(switches, Switch{Argument: definition(s.variable.Name, s.value), At: s.variable.At})
	}
	for _, v := range t.Variables {
		if t.isOff(v) && v.Type == "BOOL" && !tree.NamesHIP(v.Name) &&
			(tree.HasWord(v.Name, "gpu") || slices.Contains(slices.Concat(programWords...), lastWord(v.Name))) {
			switches = append(switches, Switch{Argument: definition(v.Name, "ON"), At: v.At})
		}
	}
	return switches
}
