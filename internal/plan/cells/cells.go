// Package cells expands a configuration and a selection into rows and cells: the axes multiplied
// out, exclude and include, ids, tiers, shards, and the cells that known applies to.
package cells

import (
	"maps"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
)

// Cell is one build.
type Cell struct {
	ID   string
	Row  *Row
	GFX  string
	Axes map[string]string
}

// Selection holds the flags that narrow or replace the file's matrix, as they were typed.
type Selection struct {
	ROCm, GFX, Cells []string
	Tier             string
}

// Grid is the selected part of a matrix.
type Grid struct {
	Cells []*Cell
	// Axes names the custom axes, in the order of the configuration.
	Axes  []string
	Known []Known
	// Whole is false when a tier or --cell left cells out.
	Whole bool
	// NamedTargets are the targets of Cells that the user asked for one by one. It is empty unless Whole.
	NamedTargets []string
}

// Expand makes the cells. An error names the line or the flag that is at fault.
func Expand(c *config.File, project config.Folder, s Selection) (*Grid, error) {
	m, err := newMatrix(c, project)
	if err != nil {
		return nil, err
	}
	own, err := m.ownCells()
	if err != nil {
		return nil, err
	}
	tiers, err := m.tiers(c.Tiers, own)
	if err != nil {
		return nil, err
	}
	g, err := m.selectCells(own, tiers, s)
	if err != nil {
		return nil, err
	}
	if g.Known, err = m.knownFailures(c.Known, own, g.Cells); err != nil {
		return nil, err
	}
	for _, a := range m.axes {
		g.Axes = append(g.Axes, a.name)
	}
	return g, nil
}

// Rows lists the rows that have one of the cells, in the order of their first cells.
func Rows(cells []*Cell) []*Row {
	var rows []*Row
	seen := map[*Row]bool{}
	for _, c := range cells {
		if !seen[c.Row] {
			seen[c.Row], rows = true, append(rows, c.Row)
		}
	}
	return rows
}

// product multiplies the axes out, the first changing slowest, and applies exclude.
func (m *matrix) product(rows []*Row, targets []string) []*Cell {
	var cells []*Cell
	for _, r := range rows {
		for _, target := range targets {
			cells = append(cells, &Cell{Row: r, GFX: target, Axes: map[string]string{}})
		}
	}
	for _, a := range m.axes {
		var longer []*Cell
		for _, c := range cells {
			for _, value := range a.values {
				axes := maps.Clone(c.Axes)
				axes[a.name] = value
				longer = append(longer, &Cell{Row: c.Row, GFX: c.GFX, Axes: axes})
			}
		}
		cells = longer
	}
	for _, s := range m.excludes {
		excluded := s.pick(cells)
		cells = slices.DeleteFunc(cells, func(c *Cell) bool {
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
func (m *matrix) ownCells() ([]*Cell, error) {
	product := m.product(m.rows, m.targets)
	var added []*Cell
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
		maps.DeleteFunc(same.Axes, func(_, value string) bool { return value == "" })
		if err := seen.add("cell", m.id(same), config.Text{Value: m.id(c), At: a.at}); err != nil {
			return nil, err
		}
		added, m.typedTargets = append(added, c), append(m.typedTargets, a.typedTargets...)
	}
	if len(product)+len(added) == 0 {
		return nil, m.at.Errorf("the matrix is empty: no cell is left to build")
	}
	return m.identify(slices.Concat(product, added), m.at)
}

// selectCells applies all of the selection but the shard.
func (m *matrix) selectCells(own []*Cell, tiers []tier, s Selection) (g *Grid, err error) {
	all := own
	rocm, gfx := flagValues("--rocm", s.ROCm), flagValues("--gfx", s.GFX)
	if len(rocm)+len(gfx) > 0 {
		if all, err = m.withAxes(rocm, gfx); err != nil {
			return nil, err
		}
	}
	g = &Grid{}
	if g.Cells, err = m.inTier(all, tiers, s.Tier); err != nil {
		return nil, err
	}
	if g.Cells, err = withIDs(g.Cells, config.Split(flagValues("--cell", s.Cells), nil)); err != nil {
		return nil, err
	}
	if g.Whole = len(g.Cells) == len(all); g.Whole {
		g.NamedTargets = m.namedTargets(gfx, all)
	}
	return g, nil
}

// namedTargets returns the targets of cells that --gfx, or else the file, names outside a family.
func (m *matrix) namedTargets(flag []config.Text, cells []*Cell) []string {
	typed := flag
	if len(flag) == 0 {
		typed = m.typedTargets
	}
	pending := map[string]bool{}
	for _, t := range typed {
		patterns, _ := targetPatterns([]config.Text{t}) // Their mistakes were reported when the cells were made.
		for _, p := range patterns {
			pending[p.name] = p.family == nil
		}
	}
	var named []string
	for _, c := range cells {
		if pending[c.GFX] {
			pending[c.GFX], named = false, append(named, c.GFX)
		}
	}
	return named
}

// flagValues takes an empty value for an absent one, as a workflow passes an input that is not set.
func flagValues(flag string, values []string) []config.Text {
	var texts []config.Text
	for _, value := range values {
		if value = strings.TrimSpace(value); value != "" {
			texts = append(texts, config.Text{Value: value, At: config.Place{Source: flag}})
		}
	}
	return texts
}

// withAxes expands the matrix with its rows, its targets or both replaced.
func (m *matrix) withAxes(rocm, gfx []config.Text) (cells []*Cell, err error) {
	rows, targets := m.rows, m.targets
	var flags []string
	if len(rocm) > 0 {
		var configs []config.Row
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
	at := config.Place{Source: strings.Join(flags, " and ")}
	if err := m.checkSize(len(rows), len(targets), at); err != nil {
		return nil, err
	}
	product := m.product(rows, targets)
	var added []*Cell
	for _, a := range m.includes {
		if a.merge(product) || a.row == nil {
			continue
		}
		if (len(rocm) == 0 || slices.Contains(rows, a.row)) && (len(gfx) == 0 || slices.Contains(targets, a.gfx[0].name)) {
			added = append(added, a.newCell())
		}
	}
	switch {
	case len(product)+len(added) > 0:
		return m.identify(slices.Concat(product, added), at)
	case len(rows) == 0 || len(targets) == 0:
		return nil, at.Errorf("the matrix is empty: rocm and gfx each need a value")
	default:
		return nil, at.Errorf("the matrix is empty: exclude in %s removes every selected cell", m.at.Source)
	}
}

func (m *matrix) identify(cells []*Cell, at config.Place) ([]*Cell, error) {
	if len(cells) > maxCells {
		return nil, at.Errorf("the matrix has %d cells with those of include; the limit is 10,000", len(cells))
	}
	seen := map[string]bool{}
	for _, c := range cells {
		c.ID = m.id(c)
		if seen[c.ID] {
			return nil, at.Errorf("two cells have the id %q; rename a row or a value", c.ID)
		}
		seen[c.ID] = true
	}
	return cells, nil
}

// withIDs keeps the plan's order, whatever that of ids.
func withIDs(cells []*Cell, ids []config.Text) ([]*Cell, error) {
	if len(ids) == 0 {
		return cells, nil
	}
	wanted := map[string]bool{}
	for _, c := range cells {
		wanted[c.ID] = false
	}
	for _, id := range ids {
		if _, exists := wanted[id.Value]; !exists {
			return nil, id.Unknown("cell", idsOf(cells))
		}
		wanted[id.Value] = true
	}
	return slices.DeleteFunc(slices.Clone(cells), func(c *Cell) bool { return !wanted[c.ID] }), nil
}

func idsOf(cells []*Cell) []string {
	ids := make([]string, len(cells))
	for i, c := range cells {
		ids[i] = c.ID
	}
	return ids
}
