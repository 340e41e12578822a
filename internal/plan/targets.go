package plan

import (
	"github.com/gfxmatrix/gfxmatrix/internal/config"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

// targetPattern is one value of gfx: a target, or a family of them.
type targetPattern struct {
	// name is the canonical id of a target, and a family's name as it was typed.
	name string
	// family is nil for a single target.
	family *gfx.Family
}

func (p targetPattern) matches(column string) bool {
	if p.family == nil {
		return p.name == column
	}
	target, err := gfx.Parse(column)
	return err == nil && p.family.Has(target)
}

// targets are the canonical ids that the pattern stands for.
func (p targetPattern) targets() []string {
	if p.family == nil {
		return []string{p.name}
	}
	var ids []string
	for _, target := range p.family.Targets {
		ids = append(ids, target.String())
	}
	return ids
}

// targetPatterns reads the values of gfx. It refuses a target that is named twice. Families may overlap.
func targetPatterns(texts []config.Text) ([]targetPattern, error) {
	var patterns []targetPattern
	seen := duplicates{}
	// IsName keeps the words of a product together.
	for _, t := range config.Split(texts, gfx.IsName) {
		if family, isFamily, err := gfx.ParseFamily(t.Value); err != nil {
			return nil, t.At.Errorf("%v", err)
		} else if isFamily {
			patterns = append(patterns, targetPattern{t.Value, &family})
			continue
		}
		target, err := gfx.Parse(t.Value)
		if err != nil {
			return nil, t.At.Errorf("%v", err)
		}
		if err := seen.add("target", target.String(), t); err != nil {
			return nil, err
		}
		patterns = append(patterns, targetPattern{name: target.String()})
	}
	return patterns, nil
}

// targetAxis returns the columns that a list gives, each once.
func targetAxis(texts []config.Text) ([]string, error) {
	patterns, err := targetPatterns(texts)
	var columns []string
	seen := map[string]bool{}
	for _, p := range patterns {
		for _, id := range p.targets() {
			if !seen[id] {
				seen[id], columns = true, append(columns, id)
			}
		}
	}
	return columns, err
}
