package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Machines with different releases of gfxmatrix must still agree.
func TestShards(t *testing.T) {
	dir := makeProject(t, "rocm: [6.1, 6.2, 6.3]\ngfx: [gfx908, gfx942]\ninclude: {rocm: 6.2, gfx: gfx950}")
	for shard, want := range map[string]string{
		"1/2":   "6.2_gfx908 6.2_gfx942 6.2_gfx950",
		"2/2":   "6.1_gfx908 6.1_gfx942 6.3_gfx908 6.3_gfx942",
		"3 / 3": "6.3_gfx908 6.3_gfx942",
		"2/4":   "6.2_gfx908",
		"3/4":   "6.2_gfx942 6.2_gfx950",
		"7/9":   "6.3_gfx942",
	} {
		expectCells(t, mustLoad(t, dir, Selection{Shard: shard}), want)
	}
	empty := mustLoad(t, dir, Selection{Shard: "8/2000000000"})
	expect(t, "cells", empty.Cells, []Cell{})
	expect(t, "rows", empty.Rows, []Row{})
}

func TestShardsPartitionAnyPlan(t *testing.T) {
	dir := makeProject(t, "")
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.IntRange(1, 5), 1, 5).Draw(t, "cells of each row")
		var entries []string
		for row, size := range sizes {
			for n := range size {
				entries = append(entries, fmt.Sprintf("{rocm: 6.%d, gfx: gfx90a, n: %d}", row, n))
			}
		}
		entries = rapid.Permutation(entries).Draw(t, "order")
		files{defaultFile: "rocm: []\ninclude: [" + strings.Join(entries, ", ") + "]"}.writeTo(t, dir)
		whole := mustLoad(t, dir, Selection{})
		count := rapid.IntRange(1, len(entries)+2).Draw(t, "shards")

		var joined []Cell
		pulls, busy := 0, 0
		for index := 1; index <= count; index++ {
			shard := mustLoad(t, dir, Selection{Shard: fmt.Sprintf("%d/%d", index, count)})
			expect(t, "shard", shard.Shard, &results.Shard{Index: index, Count: count})
			expect(t, "digest", shard.Digest, whole.Digest)
			for _, c := range shard.Cells {
				if !slices.ContainsFunc(shard.Rows, func(r Row) bool { return r.Name == c.ROCm }) {
					t.Errorf("shard %d lacks the row of %s", index, c.ID)
				}
			}
			joined = append(joined, shard.Cells...)
			pulls += len(shard.Rows)
			busy += min(len(shard.Cells), 1)
		}
		slices.SortFunc(joined, func(a, b Cell) int { return cmp.Compare(a.Index, b.Index) })
		expect(t, "the cells of all shards", joined, whole.Cells)
		expect(t, "shards with work", busy, min(count, len(entries)))
		expect(t, "images pulled, against the fewest possible", pulls, max(len(sizes), busy))
	})
}
