package results

// Verdict says what the run comes to. It is green only when every cell is accounted for. A shard
// may be green with nothing built, since the merge judges the whole.
func (r *Run) Verdict() Verdict {
	built, complete := false, len(r.MissingShards) == 0 && !r.Interrupted
	for i := range r.Cells {
		switch cell := &r.Cells[i]; {
		case r.turnsRed(cell):
			return Red
		case cell.Outdated:
			complete = false
		case cell.Status.Passed() || cell.Status.failed():
			built = true
		case cell.Status != Unsupported:
			complete = false
		}
	}
	if complete && (built || r.Shard != nil) {
		return Green
	}
	return NoVerdict
}

func (r *Run) turnsRed(cell *Cell) bool {
	return cell.Status.Red() && (!r.Compared || !cell.Excused())
}

// failed reports whether the cell shows a fault of the project or the compiler, tolerated or not.
func (s Status) failed() bool { return s.Red() || s == Known }
