package app

import (
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// commandFor returns a gfxmatrix command for one cell, to show to the user. It repeats the flags without
// which the cell would not be in the plan. --tier is not one of them, since it only removes cells.
func (r Request) commandFor(verb string, cell results.Cell, more ...string) string {
	p := r.Project
	if r.Copied != nil {
		p = r.Copied.Project
	}
	command := []string{"gfxmatrix", verb}
	if p.folder() != "." {
		command = append(command, p.Dir)
	}
	if p.Config != "" {
		command = append(command, "--config", p.Config)
	}
	switch {
	case slices.ContainsFunc(p.Images, func(image string) bool { return image != "" }):
		// The name of a row from --image depends on the other images, so all the rows are repeated.
		for _, rows := range p.ROCm {
			command = append(command, "--rocm", rows)
		}
		for _, image := range p.Images {
			command = append(command, "--image", image)
		}
	case len(p.ROCm) > 0:
		command = append(command, "--rocm", cell.ROCm)
	}
	if len(p.GFX) > 0 {
		command = append(command, "--gfx", cell.GFX)
	}
	return shellescape.QuoteCommand(slices.Concat(command, []string{"--cell", cell.ID}, more))
}

func (r Request) bisectCommand(cell results.Cell, good string) string {
	const shortHash = 10
	return r.commandFor("bisect", cell, "--good", good[:min(len(good), shortHash)])
}
