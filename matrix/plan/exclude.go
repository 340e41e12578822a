package plan

import "slices"

func (m *matrix) setExcludes(entries list[exclusion]) error {
	if err := entries.atMost(maxCells, "exclude"); err != nil {
		return err
	}
	for _, e := range entries.items {
		var s selector
		for _, c := range e.entries {
			if c.key.value == "reason" {
				continue
			}
			if err := checkKey(c.key, m.axes, "reason"); err != nil {
				return err
			}
			if err := m.narrow(&s, c); err != nil {
				return err
			}
			if err := m.checkExcludes(s, c.key); err != nil {
				return err
			}
		}
		if s.empty() {
			return e.at.errorf("this entry of exclude names no rocm, gfx or axis, so it would remove every cell")
		}
		m.excludes = append(m.excludes, s)
	}
	return nil
}

// checkExcludes refuses a value of key that is not on its axis. The matrix is a full product, so an
// entry matches a cell if each of its values is.
func (m *matrix) checkExcludes(s selector, key text) error {
	switch key.value {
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
		return checkValues("exclude", key, find(s.axes, key.value).values, find(m.axes, key.value).values)
	}
}
