package gfx

import "slices"

// extended lists the processors that add instructions to those of their generic target. Projects write
// kernels for these alone on purpose.
var extended = []string{"gfx906", "gfx950", "gfx1011", "gfx1012", "gfx1013", "gfx1251"}

// HasInstructionsOf reports whether the source of a kernel for another target should compile for this
// one too. That holds among siblings: the processors that one generic target covers, such as gfx1100,
// gfx1103 and gfx1151.
func (t Target) HasInstructionsOf(other Target) bool {
	return t.Processor == other.Processor || t.family() == other.family() && !slices.Contains(extended, other.Processor)
}

// family is the generic target that covers the processor, or else the processor itself.
func (t Target) family() string {
	if generic := byName[normalized(t.Processor)].generic; generic != "" {
		return generic
	}
	return t.Processor
}
