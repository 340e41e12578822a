package judge

import (
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Verdict says what the run comes to. It is green only when every cell is accounted for. A shard
// may be green with nothing built, since the merge judges the whole.
func Verdict(r *results.Run) results.Verdict {
	built, complete := false, len(r.MissingShards) == 0 && !r.Interrupted
	for i := range r.Cells {
		switch cell := &r.Cells[i]; {
		case turnsRed(r, cell):
			return results.Red
		case cell.Outdated:
			complete = false
		case cell.Status.Passed() || cell.Status.Failed():
			built = true
		case cell.Status != results.Unsupported:
			complete = false
		}
	}
	if complete && (built || r.Shard != nil) {
		return results.Green
	}
	return results.NoVerdict
}

func turnsRed(r *results.Run, cell *results.Cell) bool {
	return cell.Status.Red() && (!r.Compared || !cell.Excused())
}
