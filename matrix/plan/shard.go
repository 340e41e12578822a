package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// keepShard drops the cells and rows of the other shards.
func (p *Plan) keepShard(typed string) error {
	if strings.TrimSpace(typed) == "" {
		return nil
	}
	before, after, _ := strings.Cut(typed, "/")
	index, indexErr := strconv.Atoi(strings.TrimSpace(before))
	count, countErr := strconv.Atoi(strings.TrimSpace(after))
	if indexErr != nil || countErr != nil || count < 1 {
		return fmt.Errorf("--shard: %q is not of the form I/N, such as 1/3", typed)
	}
	if index < 1 || index > count {
		return fmt.Errorf("--shard: %q is out of range: shards count from 1 to %d", typed, count)
	}
	p.Shard = &results.Shard{Index: index, Count: count}

	byRow := map[string][]Cell{}
	for _, c := range p.Cells {
		byRow[c.ROCm] = append(byRow[c.ROCm], c)
	}
	var rows [][]Cell
	for _, r := range p.Rows {
		rows = append(rows, byRow[r.Name])
	}
	var shards [][]Cell
	if count < len(rows) {
		shards = packRows(rows, count)
	} else {
		shards = splitRows(rows, min(count, len(p.Cells)))
	}
	p.Cells = []Cell{}
	if index <= len(shards) {
		p.Cells = shards[index-1]
	}
	slices.SortFunc(p.Cells, func(a, b Cell) int { return cmp.Compare(a.Index, b.Index) })
	kept := map[string]bool{}
	for _, c := range p.Cells {
		kept[c.ROCm] = true
	}
	p.Rows = slices.DeleteFunc(p.Rows, func(r Row) bool { return !kept[r.Name] })
	return nil
}

// packRows gives each row, the largest first, to the shard that has the fewest cells so far.
func packRows(rows [][]Cell, count int) [][]Cell {
	slices.SortStableFunc(rows, func(a, b []Cell) int { return cmp.Compare(len(b), len(a)) })
	shards := make([][]Cell, count)
	for _, cells := range rows {
		lightest := 0
		for i := range shards {
			if len(shards[i]) < len(shards[lightest]) {
				lightest = i
			}
		}
		shards[lightest] = append(shards[lightest], cells...)
	}
	return shards
}

// splitRows gives each row a shard, and each further shard to the row whose shards are fullest.
// count lies between the number of rows and that of cells.
func splitRows(rows [][]Cell, count int) [][]Cell {
	shares := slices.Repeat([]int{1}, len(rows))
	for range count - len(rows) {
		fullest := 0
		for i := range rows {
			if len(rows[i])*shares[fullest] > len(rows[fullest])*shares[i] {
				fullest = i
			}
		}
		shares[fullest]++
	}
	var shards [][]Cell
	for i, cells := range rows {
		for part := range shares[i] {
			shards = append(shards, cells[part*len(cells)/shares[i]:(part+1)*len(cells)/shares[i]])
		}
	}
	return shards
}
