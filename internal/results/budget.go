package results

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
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
	text := func(value string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: value} }
	gfx := &yaml.Node{Kind: yaml.SequenceNode}
	for _, target := range targets {
		gfx.Content = append(gfx.Content, text(target))
	}
	if len(targets) == 1 {
		gfx = gfx.Content[0]
	}
	kernel := text(a.Kernel)
	kernel.Style = yaml.DoubleQuotedStyle
	entry := yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle, Content: []*yaml.Node{text("kernel"), kernel, text("gfx"), gfx}}
	for _, figure := range Figures() {
		if limit, set := a.Limits[figure]; set {
			entry.Content = append(entry.Content, text(string(figure)), text(strconv.Itoa(limit)))
		}
	}
	line, _ := yaml.Marshal(&entry) // It fails only on a kind of node that it does not know.
	return strings.TrimSpace(string(line))
}

// BudgetUse says how many of a cell's kernels an entry of budgets matches.
type BudgetUse struct {
	// Entry is the entry in words, with its place in the configuration.
	Entry   string `json:"entry"`
	Kernels int    `json:"kernels"`
}
