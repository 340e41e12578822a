package plan

import (
	"maps"
	"slices"
	"strings"
)

type cell struct {
	id   string
	row  *row
	gfx  string
	axes map[string]string
}

// product multiplies the axes out, the first changing slowest, and applies exclude.
func (m *matrix) product(rows []*row, targets []string) []*cell {
	var cells []*cell
	for _, r := range rows {
		for _, target := range targets {
			cells = append(cells, &cell{row: r, gfx: target, axes: map[string]string{}})
		}
	}
	for _, a := range m.axes {
		var longer []*cell
		for _, c := range cells {
			for _, value := range a.values {
				axes := maps.Clone(c.axes)
				axes[a.name] = value
				longer = append(longer, &cell{row: c.row, gfx: c.gfx, axes: axes})
			}
		}
		cells = longer
	}
	for _, s := range m.excludes {
		excluded := s.pick(cells)
		cells = slices.DeleteFunc(cells, func(c *cell) bool {
			// pick keeps the order, so only the first of what is left can be this cell.
			if len(excluded) == 0 || excluded[0] != c {
				return false
			}
			excluded = excluded[1:]
			return true
		})
	}
	return cells
}

// ownCells expands the matrix as the file has it, and so settles which includes make a cell.
func (m *matrix) ownCells() ([]*cell, error) {
	product := m.product(m.rows, m.targets)
	var added []*cell
	seen := firsts{}
	for i := range m.includes {
		a := &m.includes[i]
		if a.merge(product) {
			continue
		}
		if err := a.chooseRow(m.toolchains); err != nil {
			return nil, err
		}
		c := a.newCell()
		// Neither a step nor a report tells an empty value from an absent one.
		same := a.newCell()
		maps.DeleteFunc(same.axes, func(_, value string) bool { return value == "" })
		if err := seen.add("cell", m.id(same), text{m.id(c), a.at}); err != nil {
			return nil, err
		}
		added = append(added, c)
	}
	if len(product)+len(added) == 0 {
		return nil, m.at.errorf("the matrix is empty: no cell is left to build")
	}
	return m.identify(slices.Concat(product, added), m.at)
}

// selectedCells applies all of the selection but the shard.
func (m *matrix) selectedCells(own []*cell, s Selection) ([]*cell, error) {
	cells := own
	if rocm, gfx := flagValues("--rocm", s.ROCm), flagValues("--gfx", s.GFX); len(rocm)+len(gfx) > 0 {
		var err error
		if cells, err = m.withAxes(rocm, gfx); err != nil {
			return nil, err
		}
	}
	return withIDs(cells, split(flagValues("--cell", s.Cells), nil))
}

// flagValues takes an empty value for an absent one, as a workflow passes an input that is not set.
func flagValues(flag string, values []string) []text {
	var texts []text
	for _, value := range values {
		if value = strings.TrimSpace(value); value != "" {
			texts = append(texts, text{value, place{source: flag}})
		}
	}
	return texts
}

// withAxes expands the matrix with its rows, its targets or both replaced.
func (m *matrix) withAxes(rocm, gfx []text) (cells []*cell, err error) {
	rows, targets := m.rows, m.targets
	var flags []string
	if len(rocm) > 0 {
		var configs []rowConfig
		for _, name := range rocm {
			configs = append(configs, shortRow(name))
		}
		if rows, err = m.toolchains.axis(configs); err != nil {
			return nil, err
		}
		flags = append(flags, "--rocm")
	}
	if len(gfx) > 0 {
		if targets, err = targetAxis(gfx); err != nil {
			return nil, err
		}
		flags = append(flags, "--gfx")
	}
	at := place{source: strings.Join(flags, " and ")}
	if err := m.checkSize(len(rows), len(targets), at); err != nil {
		return nil, err
	}
	product := m.product(rows, targets)
	var added []*cell
	for _, a := range m.includes {
		if a.merge(product) || a.row == nil {
			continue
		}
		if (len(rocm) == 0 || slices.Contains(rows, a.row)) && (len(gfx) == 0 || slices.Contains(targets, a.gfx[0])) {
			added = append(added, a.newCell())
		}
	}
	switch {
	case len(product)+len(added) > 0:
		return m.identify(slices.Concat(product, added), at)
	case len(rows) == 0 || len(targets) == 0:
		return nil, at.errorf("the matrix is empty: rocm and gfx each need a value")
	default:
		return nil, at.errorf("the matrix is empty: exclude in %s removes every selected cell", m.at.source)
	}
}

func (m *matrix) identify(cells []*cell, at place) ([]*cell, error) {
	if len(cells) > maxCells {
		return nil, at.errorf("the matrix has %d cells with those of include; the limit is 10,000", len(cells))
	}
	seen := map[string]bool{}
	for _, c := range cells {
		c.id = m.id(c)
		if seen[c.id] {
			return nil, at.errorf("two cells have the id %q; rename a row or a value", c.id)
		}
		seen[c.id] = true
	}
	return cells, nil
}

// withIDs keeps the plan's order, whatever that of ids.
func withIDs(cells []*cell, ids []text) ([]*cell, error) {
	if len(ids) == 0 {
		return cells, nil
	}
	wanted := map[string]bool{}
	for _, c := range cells {
		wanted[c.id] = false
	}
	for _, id := range ids {
		if _, exists := wanted[id.value]; !exists {
			return nil, id.unknown("cell", idsOf(cells))
		}
		wanted[id.value] = true
	}
	return slices.DeleteFunc(slices.Clone(cells), func(c *cell) bool { return !wanted[c.id] }), nil
}

func idsOf(cells []*cell) []string {
	ids := make([]string, len(cells))
	for i, c := range cells {
		ids[i] = c.id
	}
	return ids
}
