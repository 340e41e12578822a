package plan

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	variableName      = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	variableReference = regexp.MustCompile(`\$\{?(\w+)`)
	cellVariable      = regexp.MustCompile(`^(GFX|WAVEFRONT_SIZE|ROCM_VERSION|JOBS|MATRIX_.*|GFXMATRIX_.*)$`)
	// NAME[:ARCH][=VERSION]. None ends in a hyphen, which would tell apt to remove the package.
	packageName = regexp.MustCompile(`^[A-Za-z0-9][\w.+-]*[\w+](:[a-z0-9]+)?(=[0-9]([\w.+:~-]*[\w+~])?)?$`)
	axisName    = regexp.MustCompile(`^[A-Za-z0-9_][\w.-]*$`)
)

// AxisVariable is the variable in which a step sees a cell's value of an axis.
func AxisVariable(axis string) string {
	return "MATRIX_" + strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(axis))
}

func checkVariable(key string, name text) error {
	if !variableName.MatchString(name.value) {
		// What follows an equals sign may be a secret's value.
		shown, _, assigns := strings.Cut(name.value, "=")
		if assigns {
			shown += "=..."
		}
		return name.at.errorf("%s: %.80q is not a variable's name, which has only letters, digits and _", key, shown)
	}
	if key != "args" && cellVariable.MatchString(name.value) {
		return name.at.errorf("%s: %s is set by gfxmatrix; choose another name", key, name.value)
	}
	return nil
}

func checkValue(key string, e entry[text]) error {
	name, value := e.key.value, e.value.value
	if len(value) > maxValue {
		return e.key.at.errorf("%s: %s is longer than the limit of %d bytes", key, name, maxValue)
	}
	for _, reference := range variableReference.FindAllStringSubmatch(value, -1) {
		if reference[1] == name {
			return e.key.at.errorf("%s: %s refers to itself, but values are literal; export it in the step that needs it", key, name)
		}
	}
	return nil
}

// variables returns base with the table's variables on top. It never changes base.
func variables(key string, t table[text], base map[string]string) (map[string]string, error) {
	if len(t.entries) == 0 {
		return base, nil
	}
	merged := map[string]string{}
	maps.Copy(merged, base)
	for _, e := range t.entries {
		if err := checkVariable(key, e.key); err != nil {
			return nil, err
		}
		if err := checkValue(key, e); err != nil {
			return nil, err
		}
		merged[e.key.value] = e.value.value
	}
	return merged, nil
}

func secretNames(c *config) ([]string, error) {
	inEnv := map[string]place{}
	env := slices.Clone(c.Env.entries)
	for _, r := range c.ROCm.items {
		env = append(env, r.Env.entries...)
	}
	for _, e := range env {
		inEnv[e.key.value] = e.key.at
	}
	names := split(c.Secrets.items, nil)
	for _, name := range names {
		if err := checkVariable("secrets", name); err != nil {
			return nil, err
		}
		if at, ok := inEnv[name.value]; ok {
			return nil, name.at.errorf("secrets: %s is also set by env on line %d", name.value, at.line)
		}
	}
	return distinct(valuesOf(names)), nil
}

func packageNames(packages list[text]) ([]string, error) {
	names := split(packages.items, nil)
	for _, name := range names {
		if !packageName.MatchString(name.value) {
			return nil, name.at.errorf("packages: %.80q is not a package, such as libboost-dev or cmake=3.22.1-1", name.value)
		}
	}
	return distinct(valuesOf(names)), nil
}

// distinct keeps the first of each value.
func distinct[T comparable](values []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(values, func(value T) bool {
		repeated := seen[value]
		seen[value] = true
		return repeated
	})
}

// checkLabel is for the names and values that every cell repeats.
func checkLabel(t text) error {
	if len(t.value) > maxLabel {
		return t.at.errorf("%.40q... is longer than the limit of %d bytes", t.value, maxLabel)
	}
	return nil
}

// firsts notices a value that is given twice, perhaps in another spelling.
type firsts map[string]text

func (f firsts) add(what, identity string, t text) error {
	first, ok := f[identity]
	switch {
	case !ok:
		f[identity] = t
		return nil
	case first.value == t.value:
		return t.at.errorf("duplicate %s %q, first at %s", what, t.value, first.at)
	default:
		return t.at.errorf("duplicate %s %q: it is the same as %q at %s", what, t.value, first.value, first.at)
	}
}
