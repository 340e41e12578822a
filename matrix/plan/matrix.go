package plan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

const (
	defaultGFX = "gfx90a, gfx942, gfx1030, gfx1100"
	codeObject = "code-object"
)

// matrix is what the configuration says about cells, before any flag.
type matrix struct {
	toolchains *toolchains
	rows       []*row
	targets    []string
	axes       []axis
	// keys holds the further axes and then the keys that only include has, with all their values.
	keys     []axis
	excludes []selector
	includes []addition
	// clashing holds the parts of ids, in lower case, that several keys or values would be written as.
	clashing map[string]bool
	// at is the place to blame for the matrix as a whole.
	at place
}

type axis struct {
	name   string
	values []string
}

func newMatrix(c *config, project project) (*matrix, error) {
	toolchains, err := newToolchains(c, project)
	if err != nil {
		return nil, err
	}
	m := &matrix{toolchains: toolchains, at: place{source: c.file}}
	rows, targets := c.ROCm.items, c.GFX.items
	if !c.ROCm.given() {
		rows = []rowConfig{shortRow(text{value: defaultROCm})}
	}
	if !c.GFX.given() {
		targets = []text{{value: defaultGFX}}
	}
	if m.rows, err = toolchains.axis(rows); err != nil {
		return nil, err
	}
	if m.targets, err = targetAxis(targets); err != nil {
		return nil, err
	}
	if err := m.setAxes(c.Axes); err != nil {
		return nil, err
	}
	if err := m.checkSize(len(m.rows), len(m.targets), lastOf(m.at, c.ROCm.at, c.GFX.at, c.Axes.at)); err != nil {
		return nil, err
	}
	if err := m.setExcludes(c.Exclude); err != nil {
		return nil, err
	}
	if err := m.setIncludes(c.Include); err != nil {
		return nil, err
	}
	m.clashing = clashingParts(m.keys)
	switch {
	case len(m.rows) == 0:
		m.at = c.ROCm.at
	case len(m.targets) == 0:
		m.at = c.GFX.at
	default:
		m.at = lastOf(m.at, c.Exclude.at, c.Include.at)
	}
	return m, nil
}

func lastOf(places ...place) place {
	return slices.MaxFunc(places, func(a, b place) int { return a.line - b.line })
}

// splitTargets keeps a product's words together.
func splitTargets(texts []text) []text { return split(texts, gfx.IsName) }

func canonicalTarget(t text) (string, error) {
	target, err := gfx.Parse(t.value)
	if err != nil {
		return "", t.at.errorf("%v", err)
	}
	return target.String(), nil
}

func targetAxis(texts []text) ([]string, error) {
	return axisValues("target", splitTargets(texts), canonicalTarget)
}

func axisValues(what string, texts []text, canonical func(text) (string, error)) ([]string, error) {
	var values []string
	seen := firsts{}
	for _, t := range texts {
		value, err := canonical(t)
		if err != nil {
			return nil, err
		}
		if err := seen.add(what, value, t); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// keyValues reads the values of a further axis. Only those of code-object have a meaning to us.
func keyValues(key string, texts []text) ([]string, error) {
	if key != codeObject {
		return axisValues(key, texts, func(t text) (string, error) { return t.value, checkLabel(t) })
	}
	return axisValues(key, split(texts, nil), func(t text) (string, error) {
		version, err := strconv.Atoi(strings.TrimPrefix(strings.ToLower(t.value), "v"))
		if err != nil || version < 1 || version > maxCodeObject {
			return "", t.at.errorf("%s %q is not a version such as 4, 5 or 6", codeObject, t.value)
		}
		return strconv.Itoa(version), nil
	})
}

func (m *matrix) setAxes(axes table[list[text]]) error {
	for _, e := range axes.entries {
		key, err := m.addKey(e.key)
		if err != nil {
			return err
		}
		if key.values, err = keyValues(key.name, e.value.items); err != nil {
			return err
		}
		if len(key.values) == 0 {
			return e.key.at.errorf("axis %q has no values, so the matrix is empty", key.name)
		}
		m.axes = append(m.axes, axis{key.name, slices.Clone(key.values)})
	}
	return nil
}

func find(axes []axis, name string) *axis {
	if i := slices.IndexFunc(axes, func(a axis) bool { return a.name == name }); i >= 0 {
		return &axes[i]
	}
	return nil
}

// addKey returns a pointer that holds until the next call.
func (m *matrix) addKey(name text) (*axis, error) {
	if err := checkLabel(name); err != nil {
		return nil, err
	}
	variable := AxisVariable(name.value)
	switch lower := strings.ToLower(name.value); {
	case !axisName.MatchString(name.value):
		return nil, name.at.errorf("%q cannot name an axis; use letters, digits, - and _", name.value)
	case slices.Contains([]string{"rocm", "gfx", "reason", "cause", "match"}, lower):
		return nil, name.at.errorf("%q cannot name a further axis, since %s has a meaning of its own", name.value, lower)
	case variable == AxisVariable(codeObject) && name.value != codeObject:
		return nil, name.unknown("axis", []string{codeObject})
	case len(m.keys) == maxKeys:
		return nil, name.at.errorf("%q is past the limit of %d further axes", name.value, maxKeys)
	}
	for _, key := range m.keys {
		if AxisVariable(key.name) == variable {
			return nil, name.at.errorf("duplicate axis %q: it and %q would both be %s", name.value, key.name, variable)
		}
	}
	m.keys = append(m.keys, axis{name: name.value})
	return &m.keys[len(m.keys)-1], nil
}

// checkSize multiplies in floating point, which cannot overflow with so few axes.
func (m *matrix) checkSize(rows, targets int, at place) error {
	size := float64(rows) * float64(targets)
	for _, a := range m.axes {
		size *= float64(len(a.values))
	}
	if size > maxCells {
		return at.errorf("the matrix has %.15g cells; the limit is 10,000", size)
	}
	return nil
}
