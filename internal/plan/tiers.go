package plan

import (
	"cmp"
	"errors"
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
	// outdated says that an entry names a value which the matrix no longer has. That is an error only
	// when the tier is selected, so that changing the rows does not break every other command.
	outdated error
}

// tiers checks every tier, whether or not it is asked for, against the file's own cells.
func (m *matrix) tiers(table config.Table[config.Tier], own []*gridCell) ([]tier, error) {
	if len(table.Entries) == 0 {
		return nil, nil
	}
	present := domain{rows: rowsOf(own), axes: m.keys}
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
			s, err := m.selectorOf(what, present.resolveWords(entry.Table, m.toolchains), present)
			if _, isOutdated := errors.AsType[noMatchError](err); isOutdated {
				t.outdated = cmp.Or(t.outdated, err)
				continue
			} else if err != nil {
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

// resolveWords replaces "rocm: oldest", "rocm: newest" and "gfx: first" with the values that they stand
// for. A tier that uses them stays valid when the rows and the targets change.
func (d domain) resolveWords(entry config.Table[config.List[config.Text]], named *toolchains) config.Table[config.List[config.Text]] {
	byAge := slices.Clone(d.rows)
	if !slices.ContainsFunc(byAge, func(r *gridRow) bool { return r.version == nil }) {
		slices.SortStableFunc(byAge, func(a, b *gridRow) int { return a.version.Compare(b.version) })
	}
	meanings := map[string]map[string]string{
		"rocm": {"oldest": byAge[0].exactName(), "newest": byAge[len(byAge)-1].exactName()},
		"gfx":  {"first": d.targets[0]},
	}
	entry.Entries = slices.Clone(entry.Entries)
	for i, c := range entry.Entries {
		values := slices.Clone(c.Value.Items)
		for j, word := range values {
			if value, found := meanings[c.Key.Value][strings.ToLower(word.Value)]; found && !named.has(word.Value) {
				values[j].Value = value
			}
		}
		entry.Entries[i].Value.Items = values
	}
	return entry
}

// exactName matches only this row, where the name 6.2 would match every 6.2.x.
func (r *gridRow) exactName() string {
	if r.Release && releaseNumber.MatchString(r.Name) {
		return r.Version
	}
	return r.Name
}

// inTier keeps the cells of the named tier, in their order. With no name it keeps all.
func (m *matrix) inTier(cells []*gridCell, tiers []tier, name string) ([]*gridCell, error) {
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
	if tiers[i].outdated != nil {
		return nil, tiers[i].outdated
	}
	wanted := map[*gridCell]bool{}
	for _, s := range tiers[i].entries {
		for _, c := range s.pick(cells) {
			wanted[c] = true
		}
	}
	if len(wanted) == 0 {
		return nil, flag.At.Errorf("tier %s has none of the cells that exclude, --rocm and --gfx leave", flag.Value)
	}
	return slices.DeleteFunc(slices.Clone(cells), func(c *gridCell) bool { return !wanted[c] }), nil
}
