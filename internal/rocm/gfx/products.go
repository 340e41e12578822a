package gfx

import (
	"regexp"
	"slices"
)

// notOnTheBox matches the names of chips, and a second spelling of a product.
var notOnTheBox = regexp.MustCompile(`^(Navi|Vega|Fiji|Polaris|AI PRO)\b`)

// Products returns the names under which the target's GPUs are sold, without the brand. For a generic
// target it returns the processors that run its code.
func (t Target) Products() []string {
	var names []string
	for _, p := range processors {
		switch t.Processor {
		case p.name:
			names = append(names, slices.DeleteFunc(slices.Clone(p.products), notOnTheBox.MatchString)...)
		case p.generic:
			names = append(names, p.name)
		}
	}
	return names
}
