// Package record keeps a run's results while they come in, in memory and in the output folder. It also
// decides which results of the previous run still hold.
package record

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Results are saved after every cell, so that a killed run loses none. If a save takes longer than
// slowSave, later ones are spaced out so that saving takes at most a tenth of the time.
const (
	slowSave  = 20 * time.Millisecond
	saveShare = 10
)

// Options describe a run to its Record.
type Options struct {
	Started time.Time
	Policy  plan.Policy
	// Baseline is nil if there is none. BisectCommand is needed only with a baseline. It returns the
	// command that searches for the commit after good that broke a cell.
	Baseline      *results.Run
	BisectCommand func(cell results.Cell, good string) string
	// Rerun is nil if the run replaces all earlier results.
	Rerun *Rerun
}

// Record is the results of a run in progress. Its methods are safe for concurrent use.
type Record struct {
	folder  *output.Folder
	options Options

	mu      sync.Mutex
	run     *results.Run
	earlier *earlierResults
	// index gives the position of each cell in run, by its id.
	index    map[string]int
	nextSave time.Time
	lateSave *time.Timer
}

// Start replaces what the folder held with run, whose cells are all still skipped. A rerun first gives
// run the earlier results that it can use.
func Start(folder *output.Folder, run *results.Run, o Options) (*Record, error) {
	run.Started = o.Started.UTC().Truncate(time.Second)
	r := &Record{folder: folder, options: o, run: run, earlier: takeOver(folder, run, o)}
	r.index = indexByID(run.Cells)
	return r, errors.Join(r.earlier.clearFolder(run), r.save())
}

// Summary says, before the builds start, what becomes of the earlier results.
func (r *Record) Summary() []string { return r.earlier.summary() }

// Cell returns the current result of a cell.
func (r *Record) Cell(id string) results.Cell {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.run.Cells[r.index[id]]
}

// Extend adds more rows and cells, as bisect does for each step.
func (r *Record) Extend(more *results.Run) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, row := range more.Rows {
		if rowIndex(r.run.Rows, row.Name) < 0 {
			r.run.Rows = append(r.run.Rows, row)
		}
	}
	for _, cell := range more.Cells {
		r.index[cell.ID] = len(r.run.Cells)
		r.run.Cells = append(r.run.Cells, cell)
	}
}

// SetRow stores what a prepared row said about itself. If its toolchain is not the one that built a
// kept cell, that cell goes back to skipped. SetRow returns the ids of such cells.
func (r *Record) SetRow(row results.Row) (reopened []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := rowIndex(r.run.Rows, row.Name)
	row.Source = r.run.Rows[i].Source
	r.run.Rows[i] = row
	// A row that declares no version may turn out to have one that a known entry names.
	for _, entry := range r.options.Policy.Known {
		if ids := entry.CellsWith(map[string]string{row.Name: row.Version}); entry.Index < len(r.run.Known) && len(ids) > len(entry.Cells) {
			r.run.Known[entry.Index].Cells = union(r.run.Known[entry.Index].Cells, ids)
		}
	}
	reopened = r.earlier.checkToolchain(r.run, row)
	if r.options.Rerun != nil {
		r.saveSoon()
	}
	return reopened
}

// SetCell stores the result of a build, and returns it as it should be shown.
func (r *Record) SetCell(cell results.Cell) results.Cell {
	r.mu.Lock()
	defer r.mu.Unlock()
	planned := &r.run.Cells[r.index[cell.ID]]
	cell.Rerun, cell.Shell, cell.Inputs, cell.Axes = planned.Rerun, planned.Shell, planned.Inputs, planned.Axes
	cell.Toolchain = toolchainOf(r.run.Rows[rowIndex(r.run.Rows, cell.ROCm)])
	r.earlier.fallBack(&cell)
	*planned = cell
	r.saveSoon()
	if r.regressionsFail() {
		return r.alone(cell).Cells[0]
	}
	return cell
}

// SetReproducer replaces any earlier reproducer of the same signature.
func (r *Record) SetReproducer(reproducer results.Reproducer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.run.Reproducers = append(slices.DeleteFunc(r.run.Reproducers, func(earlier results.Reproducer) bool {
		return earlier.Signature == reproducer.Signature
	}), reproducer)
	r.saveSoon()
}

// TurnsRed reports whether a finished cell makes the run red.
func (r *Record) TurnsRed(cell results.Cell) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return judge.Verdict(r.alone(cell)) == results.Red
}

// alone returns a run of one cell. It compares the cell with the baseline only where that could change
// whether it is red, since a comparison reads the whole baseline.
func (r *Record) alone(cell results.Cell) *results.Run {
	run := &results.Run{Rows: r.run.Rows, Cells: []results.Cell{cell}}
	if r.options.Baseline != nil && (!cell.Status.Passed() || r.regressionsFail()) {
		judge.Compare(run, r.options.Baseline, r.options.Policy)
	}
	return run
}

func (r *Record) regressionsFail() bool {
	return r.options.Policy.Checks.Of(results.KernelRegression) == results.SeverityFail
}

// Finish saves the final results. It returns those of the folder, which after a rerun may have more
// cells than the run's own.
func (r *Record) Finish(interrupted bool) (*results.Run, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lateSave, r.run.Interrupted = nil, interrupted
	// After an interrupt, the logs of the unfinished cells show how far they got.
	if !interrupted {
		r.folder.DropUnsaved()
	}
	r.earlier.restoreReproducers(r.run)
	err := r.save()
	all := r.earlier.combinedWith(r.run)
	if all != r.run {
		r.conclude(all)
		r.conclude(r.run)
	}
	return all, err
}

// conclude works out the findings, and compares with the baseline if there is one.
func (r *Record) conclude(run *results.Run) *results.Run {
	if run.Upgrade != nil {
		judge.CompareUpgrade(run, r.options.Policy)
		return run
	}
	baseline := r.options.Baseline
	if baseline == nil {
		judge.Conclude(run)
		return run
	}
	judge.Compare(run, baseline, r.options.Policy)
	good := commitOf(baseline)
	for i := range run.Cells {
		// On the baseline's own commit, an edit or a new toolchain is the cause, which bisect cannot find.
		if cell := &run.Cells[i]; cell.Change == results.NewFailure && cell.Status.Red() && !cell.NotInBaseline &&
			good != "" && commitOf(run) != "" && commitOf(run) != good {
			cell.Bisect = r.options.BisectCommand(*cell, good)
		}
	}
	return run
}

func commitOf(run *results.Run) string {
	if run.Source == nil {
		return ""
	}
	return run.Source.Commit
}

func (r *Record) save() error {
	began := time.Now()
	r.run.Seconds = began.Sub(r.options.Started).Round(time.Millisecond).Seconds()
	err := r.folder.SaveResults(r.conclude(r.earlier.combinedWith(r.run)))
	if took := time.Since(began); took > slowSave {
		r.nextSave = began.Add(took * saveShare)
	}
	return err
}

// saveSoon saves now, or once nextSave has come. It ignores errors, since Finish reports one that lasts.
func (r *Record) saveSoon() {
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

// MarkOutdated marks all of a folder's earlier results as out of date, with a note on why, so that none
// can be taken for a current pass. They still serve as a baseline, and for `--rerun-failed`.
func MarkOutdated(folder *output.Folder, note string) error {
	run := folder.Previous
	for i := range run.Cells {
		run.Cells[i].Outdated = hasVerdict(run.Cells[i])
	}
	run.Notes = union(run.Notes, []string{note})
	return folder.SaveResults(run)
}

func indexByID(cells []results.Cell) map[string]int {
	index := make(map[string]int, len(cells))
	for i := range cells {
		index[cells[i].ID] = i
	}
	return index
}

func rowIndex(rows []results.Row, name string) int {
	return slices.IndexFunc(rows, func(row results.Row) bool { return row.Name == name })
}

// union joins two lists, keeping the first of equal items.
func union(items, more []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(items, more), func(item string) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
