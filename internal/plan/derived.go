package plan

import "slices"

// ForBisect returns a plan for one step of a search: the cells of one row, with a suffix on their ids.
// It does not investigate crashes, since that would add minutes to every step.
func (p *Plan) ForBisect(isRow func(Row) bool, suffix string) *Plan {
	step := *p
	step.Rows, step.Cells, step.Whole, step.NamedTargets, step.Investigate = nil, nil, false, nil, 0
	i := slices.IndexFunc(p.Rows, isRow)
	if i < 0 {
		return &step
	}
	step.Rows = []Row{p.Rows[i]}
	for _, cell := range p.Cells {
		if cell.ROCm == p.Rows[i].Name {
			cell.ID += suffix
			step.Cells = append(step.Cells, cell)
		}
	}
	return &step
}

// ForTool returns a plan that prepares the first row with one more tool, and is not meant to be built.
// image, if set, pins the row's image, whose tag may have moved.
func (p *Plan) ForTool(tool, image string) *Plan {
	const anyTarget = "gfx90a" // Every release has it.
	only, row, cell := *p, p.Rows[0], p.Cells[0]
	if image != "" && row.Image != "" && row.Apt == nil {
		row.Image = image
	}
	cell.GFX, cell.Axes = anyTarget, nil
	only.Grid, only.GPUTest = Grid{Rows: []Row{row}, Cells: []Cell{cell}}, ""
	if p.Setup == "" {
		only.Secrets, only.Tools = nil, nil
	}
	only.Tools = append(slices.Clone(only.Tools), tool)
	return &only
}
