package judge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// maxShards bounds the list of missing shards that a damaged file could ask for.
const maxShards = 1 << 20

// Part is the results of one shard. Name is what errors call it, such as its folder.
type Part struct {
	Name string
	Run  *results.Run
}

// Merge joins the shards of one plan and concludes the whole. Shards that it is not given go to
// MissingShards. It changes none of the parts, but the result shares their cells' lists and maps.
func Merge(parts []Part) (*results.Run, error) {
	if len(parts) == 0 {
		return nil, errors.New("there are no results to merge")
	}
	if len(parts) == 1 && parts[0].Run.Shard == nil {
		whole := *parts[0].Run
		whole.Cells = slices.Clone(whole.Cells)
		Conclude(&whole)
		return &whole, nil
	}
	if err := checkParts(parts); err != nil {
		return nil, err
	}

	parts = slices.SortedFunc(slices.Values(parts), func(a, b Part) int {
		return cmp.Compare(a.Run.Shard.Index, b.Run.Shard.Index)
	})
	first := parts[0].Run
	merged := &results.Run{
		Schema: results.Schema, Version: first.Version, Plan: first.Plan, Project: first.Project,
		Axes: first.Axes, Compared: first.Compared, MissingShards: missingShards(parts),
		NamedTargets: first.NamedTargets, Source: first.Source, Started: first.Started,
	}
	for _, part := range parts {
		// Shards run side by side, so the slowest is the time that the whole took.
		merged.Seconds = max(merged.Seconds, part.Run.Seconds)
		if part.Run.Started.Before(merged.Started) {
			merged.Started = part.Run.Started
		}
		merged.Interrupted = merged.Interrupted || part.Run.Interrupted
		merged.Cells = append(merged.Cells, part.Run.Cells...)
		merged.Rows = append(merged.Rows, part.Run.Rows...)
		merged.Reproducers = append(merged.Reproducers, part.Run.Reproducers...)
		merged.Notes = union(merged.Notes, part.Run.Notes)
		// Shards of one plan list the same known entries in the same order.
		for i, entry := range part.Run.Known {
			if i == len(merged.Known) {
				merged.Known = append(merged.Known, entry)
			} else {
				merged.Known[i].Cells = union(merged.Known[i].Cells, entry.Cells)
			}
		}
	}
	slices.SortStableFunc(merged.Cells, func(a, b results.Cell) int { return cmp.Compare(a.Index, b.Index) })
	joinRows(merged)
	joinReproducers(merged)
	Conclude(merged)
	return merged, nil
}

func checkParts(parts []Part) error {
	first := parts[0]
	shardOwners, cellOwners := map[int]string{}, map[string]string{}
	for _, part := range parts {
		if err := checkPart(part, first); err != nil {
			return err
		}
		shard := part.Run.Shard
		if owner, ok := shardOwners[shard.Index]; ok {
			return fmt.Errorf("%s and %s are both shard %d/%d: give each shard once", owner, part.Name, shard.Index, shard.Count)
		}
		shardOwners[shard.Index] = part.Name
		for i := range part.Run.Cells {
			id := part.Run.Cells[i].ID
			if owner, ok := cellOwners[id]; ok {
				return fmt.Errorf("%s and %s both hold the cell %q, so they are not shards of one plan", owner, part.Name, id)
			}
			cellOwners[id] = part.Name
		}
	}
	return checkNoGap(parts)
}

// checkNoGap finds a lost cell in shards that do not say how many cells they should hold. With all
// shards at hand, the cells' indexes leave no number out.
func checkNoGap(parts []Part) error {
	if len(parts) < parts[0].Run.Shard.Count {
		return nil
	}
	held, planned := 0, 0
	for _, part := range parts {
		held += len(part.Run.Cells)
		for i := range part.Run.Cells {
			planned = max(planned, part.Run.Cells[i].Index+1)
		}
	}
	if held < planned {
		return fmt.Errorf("the shards hold %s, but their plan has at least %d: run the shards again", words.Count(held, "cell"), planned)
	}
	return nil
}

func checkPart(part, first Part) error {
	switch shard := part.Run.Shard; {
	case shard == nil:
		return fmt.Errorf("%s is not a shard: only runs made with --shard can be merged with others", part.Name)
	case shard.Index < 1 || shard.Index > shard.Count || shard.Count > maxShards:
		return fmt.Errorf("%s calls itself shard %d/%d, which no plan has", part.Name, shard.Index, shard.Count)
	case shard.Count != first.Run.Shard.Count:
		return fmt.Errorf("%s is a shard of another plan: it is one of %d, and %s is one of %d",
			part.Name, shard.Count, first.Name, first.Run.Shard.Count)
	case part.Run.Plan != first.Run.Plan:
		return fmt.Errorf("%s is a shard of another plan than %s: their configuration or selection differs", part.Name, first.Name)
	case digestOf(part.Run.Source) != digestOf(first.Run.Source):
		return fmt.Errorf("%s was built from another source (%s) than %s (%s): run all shards on the same files, "+
			"counting those that git does not track or ignore",
			part.Name, part.Run.Source, first.Name, first.Run.Source)
	case part.Run.ShardCells > 0 && part.Run.ShardCells != len(part.Run.Cells):
		return fmt.Errorf("%s holds %s, but shard %d/%d has %d: run that shard again",
			part.Name, words.Count(len(part.Run.Cells), "cell"), shard.Index, shard.Count, part.Run.ShardCells)
	case part.Run.Compared != first.Run.Compared:
		return fmt.Errorf("only one of %s and %s was compared with a baseline: give --baseline to every shard or to none",
			first.Name, part.Name)
	default:
		return nil
	}
}

func digestOf(s *results.Source) string {
	if s == nil {
		return ""
	}
	return s.Digest
}

func missingShards(parts []Part) []int {
	given := map[int]bool{}
	for _, part := range parts {
		given[part.Run.Shard.Index] = true
	}
	var missing []int
	for index := 1; index <= parts[0].Run.Shard.Count; index++ {
		if !given[index] {
			missing = append(missing, index)
		}
	}
	return missing
}

// joinRows leaves one of each row. A shard that could not prepare it knows less than one that could.
func joinRows(r *results.Run) {
	r.Rows = joinBy(r.Rows, func(row results.Row) string { return row.Name }, func(kept *results.Row, other results.Row) {
		notes := union(kept.Notes, other.Notes)
		if kept.Clang == "" && other.Clang != "" {
			*kept = other
		}
		kept.Notes = notes
	})
	position := positions(r, func(cell *results.Cell) string { return cell.ROCm })
	slices.SortStableFunc(r.Rows, func(a, b results.Row) int { return cmp.Compare(position(a.Name), position(b.Name)) })
}

// joinReproducers leaves the most useful one for each signature.
func joinReproducers(r *results.Run) {
	position := positions(r, func(cell *results.Cell) string { return cell.ID })
	byCell := func(a, b results.Reproducer) int { return cmp.Compare(position(a.Cell), position(b.Cell)) }
	slices.SortStableFunc(r.Reproducers, byCell)
	r.Reproducers = joinBy(r.Reproducers, func(p results.Reproducer) string { return p.Signature }, func(kept *results.Reproducer, other results.Reproducer) {
		if worth(other) > worth(*kept) {
			*kept = other
		}
	})
}

func worth(p results.Reproducer) int {
	switch {
	case p.Confirmed && (p.Reduced != "" || p.WorkaroundsTried > 0):
		return 3
	case p.Confirmed:
		return 2
	case slices.Contains(p.Files, results.ReproScript):
		return 1
	default:
		return 0
	}
}

// positions tells where the first cell with a key stands. A key that no cell has comes last.
func positions(r *results.Run, key func(*results.Cell) string) func(string) int {
	fromEnd := map[string]int{}
	for i := len(r.Cells) - 1; i >= 0; i-- {
		fromEnd[key(&r.Cells[i])] = len(r.Cells) - i
	}
	return func(k string) int { return len(r.Cells) - fromEnd[k] }
}

// joinBy keeps the first item of each key, and folds the later ones into it.
func joinBy[T any](items []T, key func(T) string, fold func(kept *T, other T)) []T {
	var joined []T
	at := map[string]int{}
	for _, item := range items {
		if i, ok := at[key(item)]; ok {
			fold(&joined[i], item)
			continue
		}
		at[key(item)] = len(joined)
		joined = append(joined, item)
	}
	return joined
}

func union(a, b []string) []string {
	if slices.Equal(a, b) {
		return a
	}
	return joinBy(slices.Concat(a, b), func(s string) string { return s }, func(*string, string) {})
}
