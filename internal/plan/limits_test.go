package plan

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// The limits, as docs/configuration.md states them.
const maxFileSize, maxValue = 1 << 20, 100_000

// numbered joins format, filled in with each number below count.
func numbered(format string, count int) string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ", ")
}

var tenThousandCells = fmt.Sprintf("rocm: [%s]\ngfx: [%s]\naxes: {a: [%s], b: [%s]}\n",
	numbered("6.%d", 10), numbered("gfx103%d", 10), numbered("%d", 10), numbered("%d", 10))

func TestUpToTheLimits(t *testing.T) {
	p := planOf(t, tenThousandCells+strings.Repeat("#", maxFileSize-len(tenThousandCells)))
	expect(t, "cells", len(p.Cells), maxCells)
	expectSafeIDs(t, p)
	deep := strings.Repeat("(", maxValue)
	expect(t, "build", planOf(t, "build: "+deep).Builds[0].Script, deep)
}

func TestPastTheLimits(t *testing.T) {
	bomb := "env:\n  a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 10; i++ {
		bomb += fmt.Sprintf("  a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for want, config := range map[string]string{
		"has 12000 cells; the limit is 10,000":    "axes: {a: [" + numbered("%d", 1000) + "]}",
		"has 1.2e+31 cells; the limit is 10,000":  "axes: {" + numbered("a%d: [0,1,2,3,4,5,6,7,8,9]", 30) + "}",
		"has 10001 cells with those of include":   tenThousandCells + "include: {rocm: 7.0, gfx: gfx90a}",
		"larger than the limit of 1 MiB":          strings.Repeat("#", maxFileSize+1),
		"aliases expand the configuration":        bomb,
		"holds an alias of itself":                "env: &a {b: *a}",
		"nested more than 32 deep":                "gfx: " + strings.Repeat("[", 99) + strings.Repeat("]", 99),
		"past the limit of 32 custom axes":        "axes: {" + numbered("a%d: 1", 33) + "}",
		"longer than the limit of 1000 bytes":     "axes: {a: " + strings.Repeat("x", 1001) + "}",
		"build is longer than the limit":          "build: " + strings.Repeat("x", maxValue+1),
		"env: A is longer than the limit":         "env: {A: " + strings.Repeat("x", maxValue+1) + "}",
		"known has 1001 entries":                  "known: [" + numbered("{match: m%d}", 1001) + "]",
		"rules has 1001 entries":                  "rules: [" + numbered("{match: m%d}", 1001) + "]",
		"more than the limit of 100 patterns":     "artifacts: x" + strings.Repeat("{a,b}", 60),
		"expected a whole number from 1 to 100, ": "retry: {attempts: 101}",
	} {
		t.Run(want, func(t *testing.T) {
			dir := makeProject(t, config)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := Load(dir, "", Selection{})
			runtime.ReadMemStats(&after)
			expectError(t, err, defaultFile, want)
			if used := after.TotalAlloc - before.TotalAlloc; used > 32<<20 {
				t.Errorf("allocated %d MiB before refusing", used>>20)
			}
		})
	}
	_, err := Load(makeProject(t, tenThousandCells), "", Selection{ROCm: []string{numbered("7.%d", 11)}})
	expectError(t, err, "--rocm: the matrix has 11000 cells")
}

func BenchmarkPlan10000Cells(b *testing.B) {
	for _, test := range []struct {
		name, config string
		Selection
	}{
		{name: "product", config: tenThousandCells},
		{name: "shard", config: tenThousandCells, Selection: Selection{Shard: "7/64"}},
		{name: "rules", config: tenThousandCells + "include: [" + numbered("{a: 1, k: %d}", 100) + "]\nknown: [" + numbered("{rocm: '<6.5', match: m%d}", 100) + "]"},
		{name: "includes", config: "rocm: []\ninclude: [" + numbered("{rocm: 6.2, gfx: gfx90a, n: %d}", maxCells) + "]"},
	} {
		b.Run(test.name, func(b *testing.B) {
			dir := makeProject(b, test.config)
			b.ReportAllocs()
			for b.Loop() {
				mustLoad(b, dir, test.Selection)
			}
		})
	}
}
