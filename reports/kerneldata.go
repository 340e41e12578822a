package reports

import (
	"bufio"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// maxPageKernelName limits a kernel's name in the page's table, in columns.
const maxPageKernelName = 2000

// cellKernels is what kernels.js shows of one cell.
type cellKernels struct {
	Index  int    `json:"index"`
	Target string `json:"target"`
	Row    string `json:"row"`
	Axes   string `json:"axes"`
	// Figures has these numbers for each kernel, one kernel after the other: the index of its name, its
	// wavefront size, VGPRs, SGPRs, AGPRs, VGPR spills, SGPR spills, LDS, scratch and occupancy.
	Figures []int `json:"figures"`
	// Changes holds the kernels that differ from the baseline, by the index of their name.
	Changes map[int]pageChange `json:"changes"`
}

type pageChange struct {
	// Rank orders the changes. It is positive for a kernel that got worse, and highest for the worst.
	Rank int    `json:"rank"`
	Text string `json:"text"`
}

// writeKernelData writes a line of JSON for each cell that has kernels, and a last line with their names.
// Each name is written once, since most cells have the same kernels.
func writeKernelData(out *bufio.Writer, run *results.Run) error {
	fmt.Fprint(out, `<script type="application/jsonl" id="kernel-data">`)
	defer fmt.Fprint(out, "</script>\n")
	names, indexes := []string{}, map[string]int{}
	indexOf := func(name string) int {
		name = results.StableName(name)
		if _, known := indexes[name]; !known {
			indexes[name], names = len(names), append(names, words.CutName(words.Line(name), maxPageKernelName))
		}
		return indexes[name]
	}
	encoder := json.NewEncoder(out)
	for i := range run.Cells {
		if cell := &run.Cells[i]; len(cell.Kernels) > 0 {
			if err := encoder.Encode(kernelsOf(cell, i, indexOf)); err != nil {
				return err
			}
		}
	}
	return encoder.Encode(names)
}

func kernelsOf(cell *results.Cell, index int, indexOf func(name string) int) cellKernels {
	c := cellKernels{Index: index, Target: prose(cell.GFX), Row: prose(cell.ROCm), Axes: prose(settings(cell)), Changes: map[int]pageChange{}}
	target, _ := gfx.Parse(cell.GFX) // A target that cannot be read has no known occupancy.
	occupancy := target.Occupancy()
	for _, k := range cell.AllKernels() {
		c.Figures = append(c.Figures, indexOf(k.Name), k.WavefrontSize, k.VGPRs, k.SGPRs, k.AGPRs, k.VGPRSpills, k.SGPRSpills,
			k.LDS, k.Scratch, occupancy(k.WavefrontSize, k.VGPRs, k.SGPRs))
	}
	for i, change := range slices.Backward(cell.WorseKernels) {
		c.Changes[indexOf(change.Name)] = pageChange{len(cell.WorseKernels) - i, change.Describe()}
	}
	if comparison := cell.KernelComparison; comparison != nil {
		for _, change := range comparison.Neutral {
			c.Changes[indexOf(change.Name)] = pageChange{0, change.Describe()}
		}
		for _, change := range comparison.Better {
			c.Changes[indexOf(change.Name)] = pageChange{-1, change.Describe()}
		}
	}
	return c
}
