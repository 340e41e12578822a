package app

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/ui/live"
	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// Results are saved after every cell, so that a killed run loses none. Where they are so large that
// a save is slow, saving takes no more than a tenth of the time.
const (
	slowSave  = 20 * time.Millisecond
	saveShare = 10
)

// record keeps a run's results, in memory and on disk, while they come in.
type record struct {
	folder   *output.Folder
	baseline *results.Run
	started  time.Time

	mu       sync.Mutex
	run      *results.Run
	place    map[string]int
	nextSave time.Time
	lateSave *time.Timer
}

// startRecord replaces what the folder held, keeping the files that run refers to.
func startRecord(folder *output.Folder, run, baseline *results.Run, started time.Time) (*record, error) {
	r := &record{folder: folder, baseline: baseline, started: started, run: run, place: map[string]int{}}
	for i, cell := range run.Cells {
		r.place[cell.ID] = i
	}
	if err := errors.Join(folder.Clear(filesOf(run)), r.save()); err != nil {
		return nil, machineError{err}
	}
	return r, nil
}

func (r *record) cell(id string) *results.Cell { return &r.run.Cells[r.place[id]] }

// extend adds the rows and cells of another plan. Nothing may be running.
func (r *record) extend(more *results.Run) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.run.Rows = append(r.run.Rows, more.Rows...)
	for _, cell := range more.Cells {
		r.place[cell.ID] = len(r.run.Cells)
		r.run.Cells = append(r.run.Cells, cell)
	}
}

func (r *record) turnsRed(cell results.Cell) bool {
	alone := results.Run{Cells: []results.Cell{cell}}
	if r.baseline != nil && cell.Status.Red() {
		alone.Compare(r.baseline)
	}
	return alone.Verdict() == results.Red
}

func (r *record) save() error {
	began := time.Now()
	r.run.Seconds = began.Sub(r.started).Round(time.Millisecond).Seconds()
	if r.baseline != nil {
		r.run.Compare(r.baseline)
	} else {
		r.run.Conclude()
	}
	err := r.folder.SaveResults(r.run)
	if took := time.Since(began); took > slowSave {
		r.nextSave = began.Add(took * saveShare)
	}
	return err
}

// saveSoon leaves an error for the last save to report, if it lasts.
func (r *record) saveSoon() {
	switch wait := time.Until(r.nextSave); {
	case wait <= 0:
		_ = r.save()
	case r.lateSave == nil:
		r.lateSave = time.AfterFunc(wait, func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			if r.lateSave != nil {
				r.lateSave = nil
				_ = r.save()
			}
		})
	}
}

// finish writes the results and the reports. If ctx has ended, that is its error.
func (r *record) finish(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lateSave = nil
	r.run.Interrupted = ctx.Err() != nil
	if err := errors.Join(r.save(), saveReports(r.folder, r.run), ctx.Err()); err != nil {
		return machineError{err}
	}
	return nil
}

func setRow(run *results.Run, row results.Row) {
	i := slices.IndexFunc(run.Rows, func(other results.Row) bool { return other.Name == row.Name })
	if i < 0 {
		run.Rows = append(run.Rows, row)
		return
	}
	row.Source = run.Rows[i].Source
	run.Rows[i] = row
}

// recorder hands what a run produces to the record, and then to the view.
type recorder struct {
	record *record
	*live.View
}

func (r recorder) Save(name string, content io.Reader, mode fs.FileMode) (string, error) {
	return r.record.folder.Save(name, content, mode)
}

// FollowLog takes the log of a cell or a row while it is written. The log grows in the output folder
// until Save replaces it, and its lines are shown if the view is verbose. Writes never fail.
func (r recorder) FollowLog(id, name string) io.WriteCloser {
	file, lines := r.record.folder.Grow(name), r.Follow(id)
	return followedLog{io.MultiWriter(file, lines), file, lines}
}

type followedLog struct {
	io.Writer
	file, lines io.Closer
}

func (l followedLog) Close() error { return errors.Join(l.file.Close(), l.lines.Close()) }

func (r recorder) Unused(name string) string { return r.record.folder.Unused(name) }

func (r recorder) RowReady(row results.Row) {
	r.record.mu.Lock()
	defer r.record.mu.Unlock()
	setRow(r.record.run, row)
	r.View.RowReady(row)
}

// Reproducer replaces an earlier one of the same signature.
func (r recorder) Reproducer(reproducer results.Reproducer) {
	r.record.mu.Lock()
	defer r.record.mu.Unlock()
	run := r.record.run
	run.Reproducers = append(slices.DeleteFunc(run.Reproducers, func(earlier results.Reproducer) bool {
		return earlier.Signature == reproducer.Signature
	}), reproducer)
	r.record.saveSoon()
}

func (r recorder) CellDone(cell results.Cell) {
	r.record.mu.Lock()
	defer r.record.mu.Unlock()
	planned := r.record.cell(cell.ID)
	cell.Rerun = planned.Rerun
	*planned = cell
	r.record.saveSoon()
	r.View.CellDone(cell)
}
