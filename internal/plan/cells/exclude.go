package cells

import (
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/plan/config"
)

func (m *matrix) setExcludes(entries config.List[config.Exclusion]) error {
	if err := entries.AtMost(maxCells, "exclude"); err != nil {
		return err
	}
	for _, e := range entries.Items {
		var s selector
		for _, c := range e.Entries {
			if c.Key.Value == "reason" {
				continue
			}
			if err := checkKey(c.Key, m.axes, "reason"); err != nil {
				return err
			}
			if err := m.narrow(&s, c); err != nil {
				return err
			}
			if err := m.checkExcludes(s, c.Key); err != nil {
				return err
			}
		}
		if s.empty() {
			return e.At.Errorf("this entry of exclude names no rocm, gfx or axis, so it would remove every cell")
		}
		m.excludes = append(m.excludes, s)
	}
	return nil
}

// checkExcludes refuses a value of key that is not on its axis. The matrix is a full product, so an
// entry matches a cell if each of its values is.
func (m *matrix) checkExcludes(s selector, key config.Text) error {
	switch key.Value {
	case "rocm":
		for _, pattern := range s.rocm {
			if !slices.ContainsFunc(m.rows, pattern.matches) {
				return matchesNothing("exclude", key, pattern.name, m.toolchains.names)
			}
		}
		return nil
	case "gfx":
		return checkValues("exclude", key, s.gfx, m.targets)
	default:
		return checkValues("exclude", key, find(s.axes, key.Value).values, find(m.axes, key.Value).values)
	}
}
