package check

import (
	"fmt"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// xnackOnly finds code for a plain target, such as gfx90a, that loads only with xnack on. GPUs up to
// gfx10 run with it off, unless the user sets HSA_XNACK=1.
func xnackOnly(units []Unit, target gfx.Target) []results.Warning {
	if target.XNACK != gfx.Any || target.Generation() > 10 {
		return nil
	}
	withXNACKOff := target
	withXNACKOff.XNACK = gfx.Off
	affected := slices.DeleteFunc(slices.Clone(units), func(unit Unit) bool {
		return len(unit.CodeFor(target)) == 0 || len(unit.CodeFor(withXNACKOff)) > 0 || unit.hasSPIRV()
	})
	if len(affected) == 0 {
		return nil
	}
	return []results.Warning{{
		Check:     results.XNACK,
		Signature: "only xnack+ code is built",
		Message: fmt.Sprintf("the %s code in %s is built only for xnack+: the GPU runs with xnack off by default, and then finds no code to load",
			target.Processor, words.List(fileNames(affected), maxNamedFiles)),
		Hint: "Build for the plain target, which runs with xnack on or off, or add its xnack- form. " +
			"If the code needs HSA_XNACK=1, write the target with :xnack+ in gfx.",
	}}
}
