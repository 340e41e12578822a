package cells

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
)

// A tier's name goes on command lines and into the names of a workflow's artifacts.
var tierName = regexp.MustCompile(`^\w[\w.-]{0,63}$`)

// tier is a named selection. It has the cells that match any of its entries.
type tier struct {
	name    string
	entries []selector
}

// tiers checks every tier, whether or not it is asked for, against the file's own cells.
func (m *matrix) tiers(table config.Table[config.Tier], own []*Cell) ([]tier, error) {
	if len(table.Entries) == 0 {
		return nil, nil
	}
	present := domain{rows: Rows(own), axes: m.keys}
	for _, c := range own {
		if !slices.Contains(present.targets, c.GFX) {
			present.targets = append(present.targets, c.GFX)
		}
	}
	var tiers []tier
	total := 0
	for _, e := range table.Entries {
		t := tier{name: e.Key.Value}
		what := "tier " + t.name
		switch total += len(e.Value.Items); {
		case !tierName.MatchString(t.name):
			return nil, e.Key.At.Errorf("%.80q cannot name a tier; use up to 64 letters, digits, - and _", t.name)
		case total > config.MaxRules:
			return nil, e.Key.At.Errorf("tiers have more than the limit of %d entries", config.MaxRules)
		case e.Value.All:
			t.entries = []selector{{}}
		case len(e.Value.Items) == 0:
			return nil, e.Key.At.Errorf("%s has no entries; write all, or a list such as [{gfx: gfx942}]", what)
		}
		for _, entry := range e.Value.Items {
			s, err := m.selectorOf(what, entry.Table, present)
			if err != nil {
				return nil, err
			}
			if s.empty() {
				return nil, entry.At.Errorf("this entry of %s names no rocm, gfx or axis; for every cell, write all", what)
			}
			t.entries = append(t.entries, s)
		}
		tiers = append(tiers, t)
	}
	return tiers, nil
}

// inTier keeps the cells of the named tier, in their order. With no name it keeps all.
func (m *matrix) inTier(cells []*Cell, tiers []tier, name string) ([]*Cell, error) {
	flag := config.Text{Value: strings.TrimSpace(name), At: config.Place{Source: "--tier"}}
	if flag.Value == "" {
		return cells, nil
	}
	if len(tiers) == 0 {
		return nil, flag.At.Errorf("there is no tier %.80q, since %s has no tiers", flag.Value, m.at.Source)
	}
	var names []string
	for _, t := range tiers {
		names = append(names, t.name)
	}
	i := slices.Index(names, flag.Value)
	if i < 0 {
		return nil, flag.Unknown("tier", names)
	}
	wanted := map[*Cell]bool{}
	for _, s := range tiers[i].entries {
		for _, c := range s.pick(cells) {
			wanted[c] = true
		}
	}
	if len(wanted) == 0 {
		return nil, flag.At.Errorf("tier %s has none of the cells that exclude, --rocm and --gfx leave", flag.Value)
	}
	return slices.DeleteFunc(slices.Clone(cells), func(c *Cell) bool { return !wanted[c] }), nil
}
