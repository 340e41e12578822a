// Package axes finds the axes that it takes to tell a run's cells apart.
package axes

import (
	"maps"
	"slices"
)

// Point is a cell's place in the matrix.
type Point struct {
	ROCm, GFX string
	Values    map[string]string
}

// Names returns the declared axes, then each further key that separates points which those before
// it do not. A key that only rides along with a row or a target, as `include` adds them, is no axis.
func Names(declared []string, points []Point) []string {
	group := make([]int, len(points))
	split := func(value func(Point) string) int {
		type subgroup struct {
			parent int
			value  string
		}
		numbers := map[subgroup]int{}
		for i, p := range points {
			key := subgroup{group[i], value(p)}
			if _, ok := numbers[key]; !ok {
				numbers[key] = len(numbers)
			}
			group[i] = numbers[key]
		}
		return len(numbers)
	}

	split(func(p Point) string { return p.ROCm })
	groups := split(func(p Point) string { return p.GFX })
	for _, name := range declared {
		groups = split(func(p Point) string { return p.Values[name] })
	}

	keys := map[string]bool{}
	for _, p := range points {
		for key := range p.Values {
			keys[key] = true
		}
	}
	names := slices.Clone(declared)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if groups == len(points) {
			break
		}
		if n := split(func(p Point) string { return p.Values[key] }); n > groups {
			groups, names = n, append(names, key)
		}
	}
	return names
}
