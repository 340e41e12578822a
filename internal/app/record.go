package app

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports/live"
)

// Results are saved after every cell, so that a killed run loses none. Where they are so large that
// a save is slow, saving takes no more than a tenth of the time.
const (
	slowSave  = 20 * time.Millisecond
	saveShare = 10
)

// record keeps a run's results, in memory and on disk, while they come in.
type record struct {
	folder  *output.Folder
	started time.Time
	// baseline is nil if there is none.
	baseline *results.Run
	// policy judges what only a comparison with the baseline shows.
	policy plan.Policy
	rerun  *rerun

	mu       sync.Mutex
	run      *results.Run
	place    map[string]int
	nextSave time.Time
	lateSave *time.Timer
}

func newRecord(folder *output.Folder, run *results.Run, started time.Time) *record {
	run.Started = started.UTC().Truncate(time.Second)
	return &record{folder: folder, started: started, rerun: &rerun{}, run: run}
}

// start replaces what the folder held, keeping the files that the results refer to.
func (r *record) start() error {
	r.place = places(r.run.Cells)
	if err := errors.Join(r.rerun.clear(r.folder, r.run), r.save()); err != nil {
		return machineError{err}
	}
	return nil
}

func (r *record) cell(id string) *results.Cell { return &r.run.Cells[r.place[id]] }

// extend adds the rows and cells of another plan. Nothing may be running.
func (r *record) extend(more *results.Run) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, row := range more.Rows {
		if !slices.ContainsFunc(r.run.Rows, func(other results.Row) bool { return other.Name == row.Name }) {
			r.run.Rows = append(r.run.Rows, row)
		}
	}
	for _, cell := range more.Cells {
		r.place[cell.ID] = len(r.run.Cells)
		r.run.Cells = append(r.run.Cells, cell)
	}
}

func (r *record) turnsRed(cell results.Cell) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return judge.Verdict(r.alone(cell)) == results.Red
}

// alone returns a run of one cell. It compares the cell with the baseline only where that could change
// whether it is red, since a comparison reads the whole baseline.
func (r *record) alone(cell results.Cell) *results.Run {
	run := &results.Run{Rows: r.run.Rows, Cells: []results.Cell{cell}}
	if r.baseline != nil && (cell.Status.Red() || r.regressionsFail()) {
		judge.Compare(run, r.baseline, r.policy)
	}
	return run
}

func (r *record) regressionsFail() bool {
	return r.policy.Checks.Of(results.KernelRegression) == results.SeverityFail
}

// conclude compares results with the baseline, if there is one, and works out their findings.
func (r *record) conclude(run *results.Run) *results.Run {
	if r.baseline != nil {
		judge.Compare(run, r.baseline, r.policy)
	} else {
		judge.Conclude(run)
	}
	return run
}

func (r *record) save() error {
	began := time.Now()
	r.run.Seconds = began.Sub(r.started).Round(time.Millisecond).Seconds()
	err := r.folder.SaveResults(r.conclude(r.rerun.forFolder(r.run)))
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
	// After an interrupt, the logs of the unfinished cells show how far they got.
	if !r.run.Interrupted {
		r.folder.DropUnsaved()
	}
	r.rerun.restoreReproducers(r.folder, r.run)
	saveErr := r.save()
	all := r.rerun.forFolder(r.run)
	if all != r.run {
		r.conclude(all)
		r.conclude(r.run)
	}
	if err := errors.Join(saveErr, saveReports(r.folder, all), ctx.Err()); err != nil {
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
	plan *plan.Plan
	// sourceNotes say what the checkout lacks, which may be why a cell fails.
	sourceNotes []string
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
	run := r.record.run
	setRow(run, row)
	// A row that declares no version may turn out to have one that a known entry names.
	for i, entry := range r.plan.KnownWith(map[string]string{row.Name: row.Version}) {
		if i < len(run.Known) && len(entry.Cells) > len(r.plan.Known[i].Cells) {
			run.Known[i].Cells = union(run.Known[i].Cells, entry.Cells)
		}
	}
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
	cell.Rerun, cell.Inputs, cell.Axes = planned.Rerun, planned.Inputs, planned.Axes
	if cell.Status.Red() {
		cell.Notes = slices.Concat(cell.Notes, r.sourceNotes)
	}
	r.record.rerun.fallBack(r.record.folder, &cell)
	*planned = cell
	r.record.saveSoon()
	if r.record.regressionsFail() {
		cell = r.record.alone(cell).Cells[0]
	}
	r.View.CellDone(cell)
}
