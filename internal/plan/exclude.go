package plan

import (
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
)

func (m *matrix) setExcludes(entries config.List[config.Filter]) error {
	if err := entries.AtMost(maxCells, "exclude"); err != nil {
		return err
	}
	for _, e := range entries.Items {
		s, err := m.selectorOf("exclude", e.Table, domain{m.rows, m.targets, m.axes})
		if err != nil {
			return err
		}
		if s.empty() {
			return e.At.Errorf("this entry of exclude names no rocm, gfx or axis, so it would remove every cell")
		}
		m.excludes = append(m.excludes, s)
	}
	return nil
}

// domain holds the values that an entry may name.
type domain struct {
	rows    []*gridRow
	targets []string
	axes    []axis
}

// selectorOf reads an entry of exclude or of a tier, which messages call what. A value outside the
// domain is refused, since it is most likely mistyped.
func (m *matrix) selectorOf(what string, entry config.Table[config.List[config.Text]], d domain) (selector, error) {
	var s selector
	for _, c := range entry.Entries {
		if c.Key.Value == "reason" {
			continue
		}
		if err := checkKey(c.Key, d.axes, "reason"); err != nil {
			return s, err
		}
		if err := m.narrow(&s, c); err != nil {
			return s, err
		}
		if err := d.check(what, s, c.Key); err != nil {
			return s, err
		}
	}
	return s, nil
}

func (d domain) check(what string, s selector, key config.Text) error {
	switch key.Value {
	case "rocm":
		for _, pattern := range s.rocm {
			if !slices.ContainsFunc(d.rows, pattern.matches) {
				var names []string
				for _, r := range d.rows {
					names = append(names, r.Name)
				}
				return matchesNothing(what, key, pattern.name, names)
			}
		}
	case "gfx":
		for _, pattern := range s.gfx {
			if !slices.ContainsFunc(d.targets, pattern.matches) {
				return matchesNothing(what, key, pattern.name, d.targets)
			}
		}
	default:
		return checkValues(what, key, find(s.axes, key.Value).values, find(d.axes, key.Value).values)
	}
	return nil
}
