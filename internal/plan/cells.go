package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
)

// gridCell is a Cell while the matrix is being expanded.
type gridCell struct {
	Cell
	row *gridRow
}

func newCell(row *gridRow, target string, axes map[string]string) *gridCell {
	return &gridCell{Cell{ROCm: row.Name, GFX: target, Axes: axes}, row}
}

// expansion is the part of a matrix that a selection keeps, before sharding.
type expansion struct {
	cells []*gridCell
	// whole is false when a tier or --cell left cells out.
	whole        bool
	namedTargets []string
	known        []Known
	notes        []string
}

// expand makes the cells of a selection.
func (m *matrix) expand(c *config.File, s Selection) (*expansion, error) {
	own, err := m.ownCells()
	if err != nil {
		return nil, err
	}
	tiers, err := m.tiers(c.Tiers, own)
	if err != nil {
		return nil, err
	}
	e, err := m.selectCells(own, tiers, s)
	if err != nil {
		return nil, err
	}
	for _, t := range tiers {
		if t.outdated != nil {
			e.notes = append(e.notes, t.outdated.Error())
		}
	}
	e.known, err = m.knownFailures(c.Known, own, e.cells)
	return e, err
}

// rowsOf lists the rows that have one of the cells, in the order of their first cells.
func rowsOf(cells []*gridCell) []*gridRow {
	var rows []*gridRow
	seen := map[*gridRow]bool{}
	for _, c := range cells {
		if !seen[c.row] {
			seen[c.row], rows = true, append(rows, c.row)
		}
	}
	return rows
}

// product multiplies the axes out, the first changing slowest, and applies exclude.
func (m *matrix) product(rows []*gridRow, targets []string) []*gridCell {
	var cells []*gridCell
	for _, r := range rows {
		for _, target := range targets {
			cells = append(cells, newCell(r, target, map[string]string{}))
		}
	}
	for _, a := range m.axes {
		var longer []*gridCell
		for _, c := range cells {
			for _, value := range a.values {
				axes := maps.Clone(c.Axes)
				axes[a.name] = value
				longer = append(longer, newCell(c.row, c.GFX, axes))
			}
		}
		cells = longer
	}
	for _, s := range m.excludes {
		excluded := s.pick(cells)
		cells = slices.DeleteFunc(cells, func(c *gridCell) bool {
			// pick keeps the order of cells, so c can only be the first of those still to remove.
			if len(excluded) == 0 || excluded[0] != c {
				return false
			}
			excluded = excluded[1:]
			return true
		})
	}
	return cells
}

// ownCells expands the matrix as the file has it, with no flags. It also decides which entries of
// include make a new cell.
func (m *matrix) ownCells() ([]*gridCell, error) {
	product := m.product(m.rows, m.targets)
	var added []*gridCell
	seen := duplicates{}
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
func (m *matrix) selectCells(own []*gridCell, tiers []tier, s Selection) (e *expansion, err error) {
	all := own
	rocm, images, gfx := flagValues("--rocm", s.ROCm), flagValues("--image", s.Images), flagValues("--gfx", s.GFX)
	if len(rocm)+len(images)+len(gfx) > 0 {
		if all, err = m.withAxes(rocm, images, gfx); err != nil {
			return nil, err
		}
	}
	e = &expansion{}
	if e.cells, err = m.inTier(all, tiers, s.Tier); err != nil {
		return nil, err
	}
	if e.cells, err = withIDs(e.cells, config.Split(flagValues("--cell", s.Cells), nil)); err != nil {
		return nil, err
	}
	if e.whole = len(e.cells) == len(all); e.whole {
		e.namedTargets = m.namedTargets(gfx, all)
	}
	return e, nil
}

// namedTargets returns the targets of cells that --gfx, or else the file, names outside a family.
func (m *matrix) namedTargets(flag []config.Text, cells []*gridCell) []string {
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

// flagValues skips empty values, since a workflow passes an unset input as an empty string.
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
func (m *matrix) withAxes(rocm, images, gfx []config.Text) (cells []*gridCell, err error) {
	rows, targets := m.rows, m.targets
	replacesRows := len(rocm)+len(images) > 0
	if replacesRows {
		if rows, err = m.toolchains.fromFlags(rocm, images); err != nil {
			return nil, err
		}
	}
	var flags []string
	for _, values := range [][]config.Text{rocm, images, gfx} {
		if len(values) > 0 {
			flags = append(flags, values[0].At.Source)
		}
	}
	if len(gfx) > 0 {
		if targets, err = targetAxis(gfx); err != nil {
			return nil, err
		}
	}
	at := config.Place{Source: strings.Join(flags, " and ")}
	if err := m.checkSize(len(rows), len(targets), at); err != nil {
		return nil, err
	}
	product := m.product(rows, targets)
	var added []*gridCell
	for _, a := range m.includes {
		if a.merge(product) || a.row == nil {
			continue
		}
		if (!replacesRows || slices.Contains(rows, a.row)) && (len(gfx) == 0 || slices.Contains(targets, a.gfx[0].name)) {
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

// identify gives each cell its id. at is the place that an error names.
func (m *matrix) identify(cells []*gridCell, at config.Place) ([]*gridCell, error) {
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

// withIDs returns the cells with these ids, in the plan's order. With no ids it returns all.
func withIDs(cells []*gridCell, ids []config.Text) ([]*gridCell, error) {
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
	return slices.DeleteFunc(slices.Clone(cells), func(c *gridCell) bool { return !wanted[c.ID] }), nil
}

func idsOf(cells []*gridCell) []string {
	ids := make([]string, len(cells))
	for i, c := range cells {
		ids[i] = c.ID
	}
	return ids
}
