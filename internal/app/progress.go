package app

import (
	"errors"
	"io"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/output/record"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports/live"
)

// recorder is the matrix.Recorder of a run. It hands files to the output folder, and results to the
// record and the live view.
type recorder struct {
	*output.Folder
	*live.View
	record *record.Record
	// failureNotes say what the source lacks, which may be why a cell fails.
	failureNotes []string
}

// FollowLog writes a log to the output folder as it grows, and to the view if that is verbose.
func (r recorder) FollowLog(id, name string) io.WriteCloser {
	file, lines := r.Grow(name), r.Follow(id)
	return followedLog{io.MultiWriter(file, lines), file, lines}
}

type followedLog struct {
	io.Writer
	file, lines io.Closer
}

func (l followedLog) Close() error { return errors.Join(l.file.Close(), l.lines.Close()) }

func (r recorder) RowReady(row results.Row) {
	reopened := r.record.SetRow(row)
	r.View.RowReady(row)
	r.Reopen(row, reopened)
}

func (r recorder) Reproducer(reproducer results.Reproducer) { r.record.SetReproducer(reproducer) }

func (r recorder) CellDone(cell results.Cell) {
	if cell.Status.Red() {
		cell.Notes = slices.Concat(cell.Notes, r.failureNotes)
	}
	r.View.CellDone(r.record.SetCell(cell))
}
