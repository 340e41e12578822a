package gfx

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// everyGPU names the family of every GPU that ROCm is built for.
const everyGPU = "all"

// families holds the processors of each family, by its normalized name. familyNames lists the names,
// for suggestions after a typo.
var families, familyNames = indexFamilies()

// indexFamilies puts each GPU in the families of its architecture (rdna3, rdna) and in TheRock's (gfx110X,
// gfx110X-all, gfx110X-dgpu, gfx1100-dgpu, dgpu-all).
func indexFamilies() (map[string][]string, []string) {
	index := map[string][]string{}
	var names []string
	for _, p := range processors {
		if p.kind == "" {
			continue
		}
		series := p.name[:len(p.name)-1] + "X"
		for _, name := range []string{
			p.architecture, strings.TrimRight(p.architecture, ".0123456789"), everyGPU,
			series, series + "-all", series + "-" + p.kind, p.name + "-all", p.name + "-" + p.kind, p.kind + "-all",
		} {
			key := normalized(name)
			if index[key] == nil {
				names = append(names, name)
			}
			index[key] = append(index[key], p.name)
		}
	}
	return index, names
}

// Family is a name for several targets, such as rdna3 or gfx94X:xnack+.
type Family struct {
	Targets []Target
	// everything is set for a plain "all".
	everything bool
}

// ParseFamily reads an architecture, one of TheRock's families or "all", in any case. Features apply
// to every member. It reports false for any other name.
func ParseFamily(s string) (Family, bool, error) {
	name, features, hasFeatures := strings.Cut(s, ":")
	key := normalized(strings.TrimSpace(name))
	family := Family{everything: key == everyGPU && !hasFeatures}
	for _, member := range families[key] {
		if hasFeatures {
			member += ":" + features
		}
		target, err := Parse(member)
		if err != nil {
			return Family{}, true, fmt.Errorf("family %q: %w", s, err)
		}
		family.Targets = append(family.Targets, target)
	}
	return family, len(family.Targets) > 0, nil
}

// Has reports whether a target belongs to the family. A feature that the family leaves open may
// have any setting, and "all" has every target, generic ones too.
func (f Family) Has(target Target) bool {
	return f.everything || slices.ContainsFunc(f.Targets, func(member Target) bool {
		return member.Processor == target.Processor &&
			cmp.Or(member.SRAMECC, target.SRAMECC) == target.SRAMECC && cmp.Or(member.XNACK, target.XNACK) == target.XNACK
	})
}
