package plan

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Budget limits what some kernels may cost.
type Budget struct {
	// Kernel is a glob over the demangled name. It is empty for every kernel.
	Kernel string
	// GFX holds the targets and families that the entry names. It is empty for every target.
	GFX    []string
	Limits map[results.Figure]int
	// Place is the entry's file and line, and Entry describes it with that place. A plan's digest leaves
	// both out, since moving an entry changes no result.
	Place, Entry string `json:"-"`

	targets selector
}

// AppliesTo reports whether the budget holds for a target, which is given by its canonical id.
func (b Budget) AppliesTo(target string) bool { return b.targets.matchesTarget(target) }

// readBudgets checks the entries of budgets. Their targets need not be in the matrix, since a flag can add them.
func readBudgets(entries config.List[config.Budget]) ([]Budget, error) {
	if err := entries.AtMost(config.MaxRules, "budgets"); err != nil {
		return nil, err
	}
	var budgets []Budget
	for _, e := range entries.Items {
		limits, err := e.Limits()
		if err != nil {
			return nil, err
		}
		targets, err := targetPatterns(e.GFX.Items)
		if err != nil {
			return nil, err
		}
		if e.GFX.Given() && len(targets) == 0 {
			return nil, e.GFX.At.Errorf("gfx has no value")
		}
		b := Budget{
			Kernel: strings.TrimSpace(e.Kernel.Value), Limits: limits, targets: selector{gfx: targets},
			Place: config.Place{Source: filepath.Base(e.At.Source), Line: e.At.Line}.String(),
		}
		for _, target := range targets {
			b.GFX = append(b.GFX, target.name)
		}
		b.Entry = "every kernel (" + b.Place + ")"
		if b.Kernel != "" {
			b.Entry = fmt.Sprintf("kernel: %s (%s)", b.Kernel, b.Place)
		}
		budgets = append(budgets, b)
	}
	return budgets, nil
}
