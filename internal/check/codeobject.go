package check

import (
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/codeobject"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// formats lists what older runtimes cannot load, with the first ROCm release that can.
var formats = []struct {
	name       string
	firstROCm  *semver.Version
	isFormatOf func(codeobject.Object) bool
	hint       string
}{
	{"code object version 4", semver.MustParse("4.1"), hasVersion(4), "Compile with -mcode-object-version=3, or raise oldest-runtime."},
	{"code object version 5", semver.MustParse("5.2"), hasVersion(5), "Compile with -mcode-object-version=4, or raise oldest-runtime."},
	{"code object version 6", semver.MustParse("6.3"), hasVersion(6),
		"Compile with -mcode-object-version=5, or raise oldest-runtime. Generic targets need version 6."},
	{"a compressed bundle", semver.MustParse("6.2"), func(object codeobject.Object) bool { return object.Compressed },
		"Compile without --offload-compress, or raise oldest-runtime."},
}

func hasVersion(version int) func(codeobject.Object) bool {
	return func(object codeobject.Object) bool { return object.CodeObjectVersion == version }
}

// tooNewForRuntime finds device code in a format that the oldest runtime cannot load.
func tooNewForRuntime(units []Unit, target gfx.Target, oldestRuntime string) []results.Warning {
	oldest, err := semver.NewVersion(oldestRuntime)
	if err != nil { // None is set.
		return nil
	}
	var warnings []results.Warning
	for _, format := range formats {
		if !oldest.LessThan(format.firstROCm) {
			continue
		}
		affected := slices.DeleteFunc(slices.Clone(units), func(unit Unit) bool {
			return !slices.ContainsFunc(unit.CodeFor(target), format.isFormatOf)
		})
		if len(affected) == 0 {
			continue
		}
		warnings = append(warnings, results.Warning{
			Check:     results.CodeObject,
			Signature: format.name + " is too new for the oldest runtime",
			Message: fmt.Sprintf("the %s code in %s uses %s, which needs ROCm %s: it does not load on ROCm %s",
				target, words.List(fileNames(affected), maxNamedFiles), format.name, format.firstROCm.Original(), oldestRuntime),
			Hint: format.hint,
		})
	}
	return warnings
}
