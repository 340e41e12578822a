package judge

import (
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

// Verdict says what the run comes to. It is green only when every cell is accounted for, and every
// target that the user named was built. A shard may be green with nothing built, since the merge
// judges the whole.
func Verdict(r *results.Run) results.Verdict {
	built, complete := false, len(r.MissingShards) == 0 && !r.Interrupted
	for i := range r.Cells {
		switch cell := &r.Cells[i]; {
		case TurnsRed(r, cell):
			return results.Red
		case cell.Outdated, HidesBreaks(r, cell):
			complete = false
		case cell.Status.Passed() || cell.Status.Failed():
			built = true
		case cell.Status != results.Unsupported:
			complete = false
		}
	}
	if complete && (built || r.Shard != nil) && len(UnbuiltTargets(r)) == 0 {
		return results.Green
	}
	return results.NoVerdict
}

// TurnsRed reports whether a cell makes its run red. Against a baseline, that includes a cell that
// passed there and that its row can no longer build. A blocking warning does so too.
func TurnsRed(r *results.Run, cell *results.Cell) bool {
	if cell.Status == results.Unsupported {
		return cell.Change == results.NewFailure
	}
	return cell.Status.Red() && (!r.Compared || !cell.Excused()) || BlockingWarning(cell) != nil
}

// UnbuiltTargets lists the targets that no row can build, among those that the user named and those
// that gfxmatrix has never heard of. One shard of several cannot tell, and lists none.
func UnbuiltTargets(r *results.Run) []string {
	if r.Shard != nil && r.Shard.Count > 1 || len(r.MissingShards) > 0 {
		return nil
	}
	var targets []string
	possible := map[string]bool{}
	for i := range r.Cells {
		cell := &r.Cells[i]
		if _, seen := possible[cell.GFX]; !seen {
			targets = append(targets, cell.GFX)
		}
		possible[cell.GFX] = possible[cell.GFX] || cell.Status != results.Unsupported
	}
	return slices.DeleteFunc(targets, func(id string) bool {
		target, err := gfx.Parse(id)
		return possible[id] || !slices.Contains(r.NamedTargets, id) && (err != nil || target.Known())
	})
}
