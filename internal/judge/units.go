package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/rocm/codeobject"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

// unit is the device code of one translation unit: an object for each of its targets.
type unit []codeobject.Object

func unitsOf(code Code) []unit {
	var units []unit
	for i, object := range code.Objects {
		if i == 0 || object.Unit != code.Objects[i-1].Unit {
			units = append(units, nil)
		}
		units[len(units)-1] = append(units[len(units)-1], object)
	}
	return units
}

// key is equal for a unit in an object file and the same unit in what was linked from it.
func (u unit) key() string {
	var key strings.Builder
	for _, object := range u {
		fmt.Fprintf(&key, "%s %d %s\n", object.Target, object.CodeObjectVersion, object.Opaque)
		for _, kernel := range object.Kernels {
			key.WriteString(kernel.Name + "\n")
		}
	}
	return key.String()
}

// mayServe reports whether the unit has code for the target, or intermediate code that may become that.
func (u unit) mayServe(target gfx.Target) bool {
	return len(forTarget(u, target)) > 0 || undecided(u, target) != ""
}

// without returns the units less one for each of the others that has the same key.
func without(units, others []unit) []unit {
	if len(others) == 0 {
		return units
	}
	count := map[string]int{}
	for _, other := range others {
		count[other.key()]++
	}
	return slices.DeleteFunc(slices.Clone(units), func(u unit) bool {
		key := u.key()
		count[key]--
		return count[key] >= 0
	})
}

// forTarget returns the finished code that runs on a target.
func forTarget(objects []codeobject.Object, target gfx.Target) []codeobject.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(object codeobject.Object) bool {
		found, err := gfx.Parse(object.Target)
		return err != nil || object.Opaque != "" || !target.MetBy(found)
	})
}

// undecided says why it cannot be told whether some of the objects run on a target. It is empty if that can be told of all.
func undecided(objects []codeobject.Object, target gfx.Target) string {
	for _, object := range objects {
		// Intermediate code that names another processor cannot become this one's.
		if found, err := gfx.Parse(object.Target); object.Opaque != "" && (err != nil || target.MetBy(found)) {
			return object.Opaque
		}
	}
	return ""
}

func targetsIn(objects []codeobject.Object) []string {
	var targets []string
	for _, object := range objects {
		if object.Target != "" {
			targets = append(targets, object.Target)
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

// CodeObjectVersions lists the versions that the objects have, in ascending order.
func CodeObjectVersions(objects []codeobject.Object) []int {
	var versions []int
	for _, object := range objects {
		versions = append(versions, object.CodeObjectVersion)
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}
