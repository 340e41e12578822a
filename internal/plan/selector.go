package plan

import (
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
	"github.com/gfxmatrix/gfxmatrix/internal/text/typo"
)

// selector picks the cells that agree with an entry of exclude, include, known or a tier on every key.
type selector struct {
	// An empty rocm or gfx matches every row or target.
	rocm []rowPattern
	gfx  []targetPattern
	axes []axis
}

// rowPattern matches a row by its name, and by its version if versions is set.
type rowPattern struct {
	name     string
	versions *semver.Constraints
}

func (p rowPattern) matches(r *gridRow) bool {
	return strings.EqualFold(p.name, r.Name) || p.versions != nil && r.version != nil && p.versions.Check(r.version)
}

func (p rowPattern) namesOneRow(t *toolchains) bool {
	return p.versions == nil || releaseNumber.MatchString(p.name) || t.has(p.name)
}

func (s selector) matchesRow(r *gridRow) bool {
	return len(s.rocm) == 0 || slices.ContainsFunc(s.rocm, func(p rowPattern) bool { return p.matches(r) })
}

func (s selector) matchesTarget(column string) bool {
	return len(s.gfx) == 0 || slices.ContainsFunc(s.gfx, func(p targetPattern) bool { return p.matches(column) })
}

// pick returns the cells that match.
func (s selector) pick(cells []*gridCell) []*gridCell {
	var picked []*gridCell
	// Comparing versions is slow, and a row's cells mostly follow one another.
	var last *gridRow
	rowMatches := false
	for _, c := range cells {
		if c.row != last {
			last, rowMatches = c.row, s.matchesRow(c.row)
		}
		if rowMatches && s.matchesTarget(c.GFX) && s.matchesAxes(c.Axes) {
			picked = append(picked, c)
		}
	}
	return picked
}

func (s selector) matchesAxes(values map[string]string) bool {
	for _, a := range s.axes {
		if value, ok := values[a.name]; !ok || !slices.Contains(a.values, value) {
			return false
		}
	}
	return true
}

func (s selector) empty() bool { return len(s.rocm)+len(s.gfx)+len(s.axes) == 0 }

// condition is one key of an entry.
type condition = config.Entry[config.List[config.Text]]

// narrow adds a condition on rocm, on gfx or on a custom axis.
func (m *matrix) narrow(s *selector, c condition) (err error) {
	before := len(s.rocm) + len(s.gfx)
	var values []string
	switch key := c.Key.Value; key {
	case "rocm":
		s.rocm, err = m.rowPatterns(c.Value.Items)
	case "gfx":
		s.gfx, err = targetPatterns(c.Value.Items)
	default:
		values, err = keyValues(key, c.Value.Items)
		s.axes = append(s.axes, axis{key, values})
	}
	if err == nil && len(s.rocm)+len(s.gfx)+len(values) == before {
		return c.Key.At.Errorf("%s has no value", c.Key.Value)
	}
	return err
}

func (m *matrix) rowPatterns(texts []config.Text) ([]rowPattern, error) {
	var patterns []rowPattern
	for _, whole := range texts {
		parts := []config.Text{whole}
		if !isRange(whole.Value) {
			parts = config.Split(parts, m.toolchains.has)
		}
		for _, t := range parts {
			t.Value = m.toolchains.resolve(t.Value)
			pattern := rowPattern{name: t.Value}
			versions, err := semver.NewConstraint(t.Value)
			switch {
			case err == nil && versionRange.MatchString(t.Value):
				pattern.versions = versions
			case m.toolchains.has(t.Value), identity(t.Value) == hostRow:
			case isRange(t.Value):
				return nil, notARange(t)
			default:
				return nil, m.toolchains.unknown(t)
			}
			patterns = append(patterns, pattern)
		}
	}
	return patterns, nil
}

// checkKey refuses a key that is not rocm, gfx, one of axes or one of others.
func checkKey(key config.Text, axes []axis, others ...string) error {
	valid := []string{"rocm", "gfx"}
	for _, a := range axes {
		valid = append(valid, a.name)
	}
	if valid = append(valid, others...); !slices.Contains(valid, key.Value) {
		return key.Unknown("key", valid)
	}
	return nil
}

// checkValues refuses a value that no cell has on an axis.
func checkValues(list string, key config.Text, values, valid []string) error {
	for _, value := range values {
		if !slices.Contains(valid, value) {
			return matchesNothing(list, key, value, valid)
		}
	}
	return nil
}

// noMatchError is for a well-formed value that no cell has.
type noMatchError struct{ error }

func matchesNothing(list string, key config.Text, value string, valid []string) error {
	if len(valid) == 0 {
		return noMatchError{key.At.Errorf("%s matches nothing: %s has no values", list, key.Value)}
	}
	return noMatchError{key.At.Errorf("%s matches nothing: no cell has %s %q%s", list, key.Value, value, typo.Choices(value, valid))}
}

// oneText is the value of a key such as reason.
func oneText(c condition) (config.Text, error) {
	switch len(c.Value.Items) {
	case 0:
		return config.Text{}, nil
	case 1:
		return c.Value.Items[0], nil
	default:
		return config.Text{}, c.Key.At.Errorf("%s takes one value, not a list", c.Key.Value)
	}
}
