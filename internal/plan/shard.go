package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// parseShard reads the value of --shard. It returns nil for an empty one.
func parseShard(typed string) (*results.Shard, error) {
	if strings.TrimSpace(typed) == "" {
		return nil, nil
	}
	before, after, _ := strings.Cut(typed, "/")
	index, indexErr := strconv.Atoi(strings.TrimSpace(before))
	count, countErr := strconv.Atoi(strings.TrimSpace(after))
	if indexErr != nil || countErr != nil || count < 1 {
		return nil, fmt.Errorf("--shard: %q is not of the form I/N, such as 1/3", typed)
	}
	if index < 1 || index > count {
		return nil, fmt.Errorf("--shard: %q is out of range: shards count from 1 to %d", typed, count)
	}
	return &results.Shard{Index: index, Count: count}, nil
}

// inShard returns the cells of one shard. A row is split only where there are more shards than
// rows, since each shard has to prepare the rows that it builds on.
func inShard(cells []*gridCell, shard results.Shard) []*gridCell {
	byRow := map[*gridRow][]*gridCell{}
	for _, c := range cells {
		byRow[c.row] = append(byRow[c.row], c)
	}
	var rows [][]*gridCell
	for _, r := range rowsOf(cells) {
		rows = append(rows, byRow[r])
	}
	var shards [][]*gridCell
	if shard.Count < len(rows) {
		shards = packRows(rows, shard.Count)
	} else {
		shards = splitRows(rows, min(shard.Count, len(cells)))
	}
	if shard.Index > len(shards) {
		return nil
	}
	return shards[shard.Index-1]
}

// packRows gives each row, the largest first, to the shard that has the fewest cells so far.
func packRows(rows [][]*gridCell, count int) [][]*gridCell {
	slices.SortStableFunc(rows, func(a, b []*gridCell) int { return cmp.Compare(len(b), len(a)) })
	shards := make([][]*gridCell, count)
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
func splitRows(rows [][]*gridCell, count int) [][]*gridCell {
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
	var shards [][]*gridCell
	for i, cells := range rows {
		for part := range shares[i] {
			shards = append(shards, cells[part*len(cells)/shares[i]:(part+1)*len(cells)/shares[i]])
		}
	}
	return shards
}
