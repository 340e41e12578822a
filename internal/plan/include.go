package plan

import (
	"maps"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
)

// addition is an entry of include.
type addition struct {
	// selector has the entry's values on the matrix's axes. It fits the cells that agree with them.
	selector
	// values holds all of its keys besides rocm and gfx.
	values map[string]string
	// typedTargets is its gfx as the user wrote it.
	typedTargets []config.Text
	at           config.Place
	// row is set if the entry makes a cell in the file's own matrix.
	row *gridRow
}

func (m *matrix) setIncludes(entries config.List[config.Inclusion]) error {
	if err := entries.AtMost(maxCells, "include"); err != nil {
		return err
	}
	for _, e := range entries.Items {
		a := addition{values: map[string]string{}, at: e.At}
		for _, c := range e.Entries {
			if err := m.extend(&a, c); err != nil {
				return err
			}
		}
		if a.empty() {
			return e.At.Errorf("this entry of include adds nothing")
		}
		a.axes = slices.DeleteFunc(a.axes, func(key axis) bool { return find(m.axes, key.name) == nil })
		if len(a.gfx) == 0 || len(a.rocm) == 0 || !a.rocm[0].namesOneRow(m.toolchains) {
			m.includes = append(m.includes, a)
			continue
		}
		// An entry with one row and a gfx may make new cells, so a family is split into its targets.
		for _, target := range a.gfx[0].targets() {
			member := a
			member.gfx = []targetPattern{{name: target}}
			m.includes = append(m.includes, member.forEachWorkdir(m.workdirs)...)
		}
	}
	return nil
}

// forEachWorkdir repeats an entry that names no folder for each of them, since a new cell needs one.
func (a addition) forEachWorkdir(folders []string) []addition {
	if _, named := a.values[WorkdirAxis]; named || len(folders) == 0 {
		return []addition{a}
	}
	copies := make([]addition, len(folders))
	for i, folder := range folders {
		copies[i] = a
		copies[i].axes, copies[i].values = append(slices.Clip(a.axes), axis{WorkdirAxis, []string{folder}}), maps.Clone(a.values)
		copies[i].values[WorkdirAxis] = folder
	}
	return copies
}

// extend adds one key of an entry of include.
func (m *matrix) extend(a *addition, c condition) error {
	name := c.Key.Value
	if name == "reason" {
		return nil
	}
	if err := m.narrow(&a.selector, c); err != nil {
		return err
	}
	if name == "gfx" {
		a.typedTargets = c.Value.Items
	}
	given := find(a.axes, name)
	if len(a.rocm) > 1 || len(a.gfx) > 1 || given != nil && len(given.values) > 1 {
		return c.Key.At.Errorf("%s takes one value in include; write an entry for each", name)
	}
	if given == nil {
		return nil
	}
	if name == WorkdirAxis && len(m.workdirs) > 0 {
		if err := checkValues("include", c.Key, given.values, m.workdirs); err != nil {
			return err
		}
	}
	key := find(m.keys, name)
	if key == nil {
		var err error
		if key, err = m.addKey(c.Key); err != nil {
			return err
		}
	}
	a.values[name], key.values = given.values[0], append(key.values, given.values[0])
	return nil
}

// merge adds the entry's keys to the cells that it fits, and reports whether there are any.
func (a *addition) merge(product []*gridCell) bool {
	fitting := a.pick(product)
	for _, c := range fitting {
		maps.Copy(c.Axes, a.values)
	}
	return len(fitting) > 0
}

// chooseRow sets the row of an entry that fits no cell. Such an entry makes a new cell, so it must
// name one row and a target.
func (a *addition) chooseRow(t *toolchains) (err error) {
	const problem = "this entry of include fits no cell, so it makes a new one"
	switch {
	case len(a.rocm) == 0 && len(a.gfx) == 0:
		return a.at.Errorf("%s, and that needs rocm and gfx", problem)
	case len(a.rocm) == 0:
		return a.at.Errorf("%s, and that needs rocm too", problem)
	case len(a.gfx) == 0:
		return a.at.Errorf("%s, and that needs gfx too", problem)
	}
	name := a.rocm[0].name
	if !a.rocm[0].namesOneRow(t) {
		return a.at.Errorf("%s, and that needs one release in place of %q", problem, name)
	}
	a.row, err = t.row(shortRow(config.Text{Value: name, At: a.at}))
	return err
}

func (a *addition) newCell() *gridCell {
	return newCell(a.row, a.gfx[0].name, maps.Clone(a.values))
}
