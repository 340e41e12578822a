package judge

import (
	"maps"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/check"
)

// UnitsToCheck picks the device code that the checks look at. Own is what the build compiled. Prebuilt
// is the other code in its programs, its artifacts and the libraries that they load, which has to run too.
func (f *Facts) UnitsToCheck() (own, prebuilt []check.Unit) {
	c := f.compiled()
	taken, compiledKeys := map[string]bool{}, map[string]bool{}
	for _, one := range c.compiles {
		if !one.mustFit || taken[one.digest] {
			continue
		}
		taken[one.digest] = true
		// A command that compiles and links several sources does not show which unit came from which.
		name := one.file
		if len(one.units) > 1 {
			name = one.object
		}
		numbers := map[int]bool{}
		for _, u := range one.units {
			numbers[u[0].Unit], compiledKeys[u.key()] = true, true
		}
		own = append(own, unitsNamed(name, f.Code[one.digest], func(u unit) bool { return numbers[u[0].Unit] })...)
	}
	isNew := func(u unit) bool { return !compiledKeys[u.key()] }
	for _, file := range f.Report.DeviceFiles {
		switch units := unitsNamed(file.Name, f.Code[file.Code], isNew); {
		case c.finishedByLink && c.written[file.Name]:
			own = append(own, units...)
		case file.Final && (c.written[file.Name] || file.Needed):
			prebuilt = append(prebuilt, units...)
		}
	}
	for _, u := range slices.Concat(own, prebuilt) {
		compiledKeys[unit(u.Objects).key()] = true
	}
	for _, name := range slices.Sorted(maps.Keys(f.Artifacts)) {
		prebuilt = append(prebuilt, unitsNamed(name, f.Artifacts[name], isNew)...)
	}
	return own, prebuilt
}

// unitsNamed returns the units of a file that pass a test, with the file's name before any member's.
func unitsNamed(name string, code Code, keep func(unit) bool) []check.Unit {
	var units []check.Unit
	for _, u := range code.Units {
		if keep(u.Objects) {
			u.File = name + u.File
			units = append(units, u)
		}
	}
	return units
}
