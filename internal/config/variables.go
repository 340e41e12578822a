package config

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
)

func checkVariable(key string, name Text) error {
	if !variableName.MatchString(name.Value) {
		// What follows an equals sign may be a secret's value.
		shown, _, assigns := strings.Cut(name.Value, "=")
		if assigns {
			shown += "=..."
		}
		return name.At.Errorf("%s: %.80q is not a variable's name, which has only letters, digits and _", key, shown)
	}
	if key != "args" && cellVariable.MatchString(name.Value) {
		return name.At.Errorf("%s: %s is set by gfxmatrix; choose another name", key, name.Value)
	}
	return nil
}

func checkValue(key string, e Entry[Text]) error {
	name, value := e.Key.Value, e.Value.Value
	if len(value) > maxValue {
		return e.Key.At.Errorf("%s: %s is longer than the limit of %d bytes", key, name, maxValue)
	}
	for _, reference := range variableReference.FindAllStringSubmatch(value, -1) {
		if reference[1] == name {
			return e.Key.At.Errorf("%s: %s refers to itself, but values are literal; export it in the step that needs it", key, name)
		}
	}
	return nil
}

// Variables returns base with the table's variables on top. It never changes base.
func Variables(key string, t Table[Text], base map[string]string) (map[string]string, error) {
	if len(t.Entries) == 0 {
		return base, nil
	}
	merged := map[string]string{}
	maps.Copy(merged, base)
	for _, e := range t.Entries {
		if err := checkVariable(key, e.Key); err != nil {
			return nil, err
		}
		if err := checkValue(key, e); err != nil {
			return nil, err
		}
		merged[e.Key.Value] = e.Value.Value
	}
	return merged, nil
}

// SecretNames checks and returns the value of secrets.
func (c *File) SecretNames() ([]string, error) {
	inEnv := map[string]Place{}
	env := slices.Clone(c.Env.Entries)
	for _, r := range c.ROCm.Items {
		env = append(env, r.Env.Entries...)
	}
	for _, e := range env {
		inEnv[e.Key.Value] = e.Key.At
	}
	names := Split(c.Secrets.Items, nil)
	for _, name := range names {
		if err := checkVariable("secrets", name); err != nil {
			return nil, err
		}
		if at, ok := inEnv[name.Value]; ok {
			return nil, name.At.Errorf("secrets: %s is also set by env on line %d", name.Value, at.Line)
		}
	}
	return distinct(Values(names)), nil
}

// PackageNames checks and returns the value of packages.
func (c *File) PackageNames() ([]string, error) {
	names := Split(c.Packages.Items, nil)
	for _, name := range names {
		if !packageName.MatchString(name.Value) {
			return nil, name.At.Errorf("packages: %.80q is not a package, such as libboost-dev or cmake=3.22.1-1", name.Value)
		}
	}
	return distinct(Values(names)), nil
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
