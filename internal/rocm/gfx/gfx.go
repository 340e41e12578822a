// Package gfx knows AMD's GPU targets: their names, products, features and wavefront sizes.
package gfx

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/text/typo"
)

// Target is a processor and the features that it is built with. It is comparable.
type Target struct {
	Processor      string
	SRAMECC, XNACK Feature
}

// Feature is the setting of a target feature, as a target id writes it.
type Feature string

// The settings. Code built for Any runs with the feature on or off.
const (
	Any Feature = ""
	On  Feature = "+"
	Off Feature = "-"
)

var (
	// wellFormed matches a processor's name. One of its two groups holds the major number.
	wellFormed = regexp.MustCompile(`^gfx(?:([1-9][0-9]?)[0-9][0-9a-f]|([1-9][0-9]?)(?:-[0-9])?-generic)$`)
	fillers    = strings.NewReplacer(" ", "", "-", "", "_", "", "amd", "", "instinct", "", "radeon", "", "pro", "")
)

// Parse reads a target id or a product name, in any case. A well-formed name that is not in the
// table is accepted, since a newer compiler may have it.
func Parse(s string) (Target, error) {
	parts := strings.Split(s, ":")
	name := strings.ToLower(strings.TrimSpace(parts[0]))
	if p, ok := byName[normalized(name)]; ok {
		name = p.name
	} else if !wellFormed.MatchString(name) {
		return Target{}, fmt.Errorf("unknown target %q%s", s,
			cmp.Or(Suggestion(name), "; write a target (gfx90a), a product (MI300X) or a family (rdna3, gfx94X, all)"))
	}
	target := Target{Processor: name}
	for _, feature := range parts[1:] {
		if err := target.set(strings.ToLower(strings.TrimSpace(feature))); err != nil {
			return Target{}, fmt.Errorf("target %q: %w", s, err)
		}
	}
	return target, nil
}

// IsName reports whether s is the name of one known target, product or family. Callers use it to tell a
// product of several words, such as "RX 7900 XT", from a list of targets.
func IsName(s string) bool {
	name, features, _ := strings.Cut(s, ":")
	_, ok := byName[normalized(name)]
	return (ok || families[normalized(name)] != nil) && !strings.ContainsAny(features, " \t\n,;")
}

// Suggestion returns `; did you mean "x"?` for a name that is close to a known one, or that only lacks
// the "gfx". Otherwise it returns "".
func Suggestion(name string) string {
	if wellFormed.MatchString("gfx" + name) {
		return typo.Suggestion("gfx"+name, []string{"gfx" + name})
	}
	return typo.Suggestion(name, slices.Concat(names, familyNames))
}

// normalized drops case, spaces and words such as "Radeon", so that all spellings of a name are equal.
func normalized(name string) string { return fillers.Replace(strings.ToLower(name)) }

func (t *Target) set(feature string) error {
	p, known := byName[normalized(t.Processor)]
	var setting *Feature
	var present bool
	switch feature {
	case "sramecc+", "sramecc-":
		setting, present = &t.SRAMECC, p.sramecc
	case "xnack+", "xnack-":
		setting, present = &t.XNACK, p.xnack
	default:
		valid := []string{"xnack+", "xnack-", "sramecc+", "sramecc-"}
		return fmt.Errorf("unknown feature %q%s", feature, typo.Choices(feature, valid))
	}
	name, sign := feature[:len(feature)-1], feature[len(feature)-1:]
	if known && !present {
		return fmt.Errorf("%s has no %s feature", t.Processor, name)
	}
	if *setting != Any {
		return fmt.Errorf("%s is given twice", name)
	}
	*setting = Feature(sign)
	return nil
}

// String is the canonical target id, as compilers print it.
func (t Target) String() string {
	id := t.Processor
	if t.SRAMECC != Any {
		id += ":sramecc" + string(t.SRAMECC)
	}
	if t.XNACK != Any {
		id += ":xnack" + string(t.XNACK)
	}
	return id
}

// Known reports whether the processor is in the table.
func (t Target) Known() bool {
	_, ok := byName[normalized(t.Processor)]
	return ok
}

// WavefrontSize is the compiler's default: 64 up to gfx9, and 32 from gfx10. It is 0 for SPIR-V,
// which gets its size from the GPU that loads it.
func (t Target) WavefrontSize() int {
	if t.Processor == SPIRV {
		return 0
	}
	if t.Generation() >= 10 {
		return 32
	}
	return 64
}

// Generation is the major number of the processor: 9 for gfx90a, and 11 for gfx1103. It is 0 for SPIR-V.
func (t Target) Generation() int {
	match := wellFormed.FindStringSubmatch(t.Processor)
	if match == nil {
		return 0
	}
	major, _ := strconv.Atoi(cmp.Or(match[1], match[2]))
	return major
}

// MetBy reports whether code that was built for found runs on t. It must be for the same processor, or
// for a generic target that covers it, and no feature may be set to the opposite.
func (t Target) MetBy(found Target) bool {
	generic := byName[normalized(t.Processor)].generic
	covered := found.Processor == t.Processor || generic != "" && found.Processor == generic
	return covered && t.SRAMECC.agrees(found.SRAMECC) && t.XNACK.agrees(found.XNACK)
}

func (f Feature) agrees(other Feature) bool { return f == Any || other == Any || f == other }
