package results

import (
	"fmt"

	"github.com/gfxmatrix/gfxmatrix/internal/text/yamltext"
)

// Figure is a cost of a kernel that a budget can limit. Its value is its key in an entry of budgets.
type Figure string

// The figures.
const (
	FigureScratch   Figure = "scratch"
	FigureSpills    Figure = "spills"
	FigureOccupancy Figure = "occupancy"
	FigureVGPRs     Figure = "vgprs"
	FigureLDS       Figure = "lds"
)

// Figures lists every figure, with those that matter most to a kernel's speed first.
func Figures() []Figure {
	return []Figure{FigureScratch, FigureSpills, FigureOccupancy, FigureVGPRs, FigureLDS}
}

// Exceeds reports whether a value is past a limit. The limit of occupancy is a minimum, and the others
// are maximums. An occupancy of 0 is unknown, and so is past no limit.
func (f Figure) Exceeds(value, limit int) bool {
	if f == FigureOccupancy {
		return value > 0 && value < limit
	}
	return value > limit
}

// Allowance is the budget under which a kernel would pass.
type Allowance struct {
	// Kernel is a pattern that matches the kernel, and no other of its cell.
	Kernel string         `json:"kernel"`
	Limits map[Figure]int `json:"limits"`
}

// Entry returns the allowance as an entry of budgets for these targets, in YAML on one line.
func (a Allowance) Entry(targets []string) string {
	gfx := yamltext.List(targets)
	if len(targets) == 1 {
		gfx = yamltext.Scalar(targets[0])
	}
	entry := fmt.Sprintf("{kernel: %s, gfx: %s", yamltext.Scalar(a.Kernel), gfx)
	for _, figure := range Figures() {
		if limit, set := a.Limits[figure]; set {
			entry += fmt.Sprintf(", %s: %d", figure, limit)
		}
	}
	return entry + "}"
}

// BudgetUse says how many of a cell's kernels an entry of budgets matches.
type BudgetUse struct {
	// Entry is the entry in words, with its place in the configuration.
	Entry   string `json:"entry"`
	Kernels int    `json:"kernels"`
}
