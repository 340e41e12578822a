package record

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// Rerun describes a run with `--rerun-failed` or `--cell`, which goes on from the folder's results.
//
// Such a run has two sets of results. Its own are the cells that it was asked for, and give the printed
// report and the exit code. The folder's add the earlier results of the cells that it left alone or
// could not build.
type Rerun struct {
	Inputs plan.Inputs
	// OnlyFailed keeps the earlier cells that need no new build.
	OnlyFailed bool
	// Partial says that flags chose some of the cells, so the folder keeps the others.
	Partial bool
}

// earlierResults is what a rerun takes over from the previous run.
type earlierResults struct {
	folder *output.Folder
	// widerPlan says that the previous run's plan has cells that this run's lacks.
	widerPlan bool
	// outdated counts the cells that `--rerun-failed` builds because their inputs changed.
	outdated int
	// reused holds the cells whose earlier result stands unless their row's toolchain has changed. The
	// value is the cell as it was planned, not yet built.
	reused map[string]results.Cell
	// others holds the earlier cells that only the folder's results have.
	others []results.Cell
	// fallbacks holds the earlier results of the cells that are built again, in case the new build cannot
	// start.
	fallbacks map[string]results.Cell
	// reproducers are the earlier ones whose files are in place. Those of a cell that is built again
	// are set aside, so that a new one can have the same folder.
	reproducers, setAside []results.Reproducer
}

// takeOver sorts the folder's earlier cells into those to reuse, to build again and to leave alone.
func takeOver(folder *output.Folder, run *results.Run, o Options) *earlierResults {
	e := &earlierResults{folder: folder, reused: map[string]results.Cell{}, fallbacks: map[string]results.Cell{}}
	previous, rerun := folder.Previous, o.Rerun
	if rerun == nil || previous == nil || previous.Project != run.Project {
		return e
	}
	e.widerPlan = rerun.Partial && (previous.Shard != nil || len(previous.MissingShards) > 0)
	index, known := indexByID(run.Cells), knownFor(previous, o.Policy.Known)
	for i, entry := range known {
		run.Known[i].Cells = entry.Cells
	}
	rebuilt := map[string]bool{}
	for _, cell := range previous.Cells {
		i, planned := index[cell.ID]
		wasSettled := settled(cell)
		cell = rejudged(cell, known)
		cell.Outdated = hasVerdict(cell) && (planned && cell.Inputs != run.Cells[i].Inputs || !rerun.Inputs.SharedBy(cell.Inputs) ||
			!planned && builtByAnother(cell, rowOf(previous, cell)))
		e.widerPlan = e.widerPlan || !planned && rerun.Partial
		switch {
		case planned && rerun.OnlyFailed && wasSettled && settled(cell) && !cell.Outdated:
			e.reused[cell.ID] = run.Cells[i]
			cell.Index, cell.Rerun, cell.Shell = run.Cells[i].Index, run.Cells[i].Rerun, run.Cells[i].Shell
			run.Cells[i], run.Rows = cell, withRowOf(run.Rows, cell, previous)
		case planned:
			rebuilt[cell.ID] = true
			if rerun.OnlyFailed && cell.Outdated {
				e.outdated++
			}
			if hasVerdict(cell) {
				e.fallbacks[cell.ID] = cell
			}
		case !rerun.Partial:
			// The configuration no longer has this cell.
		case rerun.OnlyFailed && (!cell.Outdated || !settled(cell)):
			// `--rerun-failed` stays red while any cell in the folder is.
			run.Cells, run.Rows = append(run.Cells, cell), withRowOf(run.Rows, cell, previous)
		default:
			e.others = append(e.others, cell)
		}
	}
	if e.widerPlan {
		sortLike(previous.Cells, run.Cells)
	}
	e.sortReproducers(run, rebuilt)
	return e
}

// knownFor returns the known entries with the earlier cells added that they apply to. The plan may lack
// such a cell, because only the earlier run's flags brought it in.
func knownFor(previous *results.Run, entries []plan.Known) []plan.Known {
	known := slices.Clone(entries)
	for i, entry := range known {
		var ids []string
		for _, cell := range previous.Cells {
			if entry.AppliesTo(cell, rowOf(previous, cell).Version) {
				ids = append(ids, cell.ID)
			}
		}
		known[i].Cells = union(entry.Cells, ids)
	}
	return known
}

// rejudged marks an earlier cell as kept, judges it by today's known entries, and forgets its baseline.
func rejudged(cell results.Cell, known []plan.Known) results.Cell {
	if len(cell.Failures) > 0 {
		judge.SetStatus(&cell, cell.Failures, known)
	}
	judge.ForgetBaseline(&cell)
	cell.Kept, cell.RebuildError, cell.Bisect = hasVerdict(cell), "", ""
	return cell
}

func hasVerdict(cell results.Cell) bool { return settled(cell) || cell.Status.Red() }

// settled reports whether a cell's status gives `--rerun-failed` no reason to build it.
func settled(cell results.Cell) bool {
	return cell.Status.Passed() || cell.Status == results.Unsupported || cell.Status == results.Known
}

// toolchainOf hashes a row's image and compiler. It is empty if the row could not be prepared.
func toolchainOf(row results.Row) string {
	if row.Fingerprint == "" {
		return ""
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(row.Image+" "+row.Fingerprint)))
}

func builtByAnother(cell results.Cell, row results.Row) bool {
	return row.Fingerprint != "" && cell.Toolchain != "" && cell.Toolchain != toolchainOf(row)
}

// checkToolchain compares the row's earlier cells with its toolchain as it is now, and marks those of
// another toolchain as out of date. A reused cell stands only if its toolchain is confirmed. Otherwise
// it goes back to skipped, and its id is returned.
func (e *earlierResults) checkToolchain(run *results.Run, row results.Row) (reopened []string) {
	mark := func(cell *results.Cell) {
		cell.Outdated = cell.Outdated || cell.Kept && cell.ROCm == row.Name && builtByAnother(*cell, row)
	}
	for i := range e.others {
		mark(&e.others[i])
	}
	for id, cell := range e.fallbacks {
		mark(&cell)
		e.fallbacks[id] = cell
	}
	for i := range run.Cells {
		cell := &run.Cells[i]
		mark(cell)
		unbuilt, reused := e.reused[cell.ID]
		if !reused || cell.ROCm != row.Name || cell.Toolchain != "" && cell.Toolchain == toolchainOf(row) {
			continue
		}
		delete(e.reused, cell.ID)
		e.fallbacks[cell.ID] = *cell
		e.folder.SetAside(output.FilesOf(&results.Run{Cells: []results.Cell{*cell}, Reproducers: e.setAsideReproducersOf(run, cell.ID)}))
		*cell, reopened = unbuilt, append(reopened, cell.ID)
	}
	return reopened
}

func (e *earlierResults) summary() []string {
	var lines []string
	if e.outdated > 0 {
		lines = append(lines, fmt.Sprintf("The source or the configuration has changed, which puts %s out of date.",
			words.Count(e.outdated, "cell")))
	}
	if len(e.others) > 0 {
		lines = append(lines, fmt.Sprintf("The output folder keeps the results of %s; `gfxmatrix report` shows them all.",
			words.Count(len(e.others), "other cell")))
	}
	return lines
}

// clearFolder removes the previous run's files, except those that the results still refer to. The files
// of the cells that are built again can be restored until the run ends.
func (e *earlierResults) clearFolder(run *results.Run) error {
	recoverable := &results.Run{Reproducers: e.setAside}
	for _, cell := range e.fallbacks {
		recoverable.Cells = append(recoverable.Cells, cell)
	}
	return e.folder.Clear(output.FilesOf(e.combinedWith(run)), output.FilesOf(recoverable)...)
}

// fallBack keeps a cell's earlier result and files in the folder if the engine, the network or the
// row's toolchain failed, since the new result then says nothing about the code.
func (e *earlierResults) fallBack(cell *results.Cell) {
	old, found := e.fallbacks[cell.ID]
	if !found || cell.Status != results.Error || cell.Cause != results.Network && cell.Cause != results.Toolchain {
		return
	}
	old.Attempts, old.Artifacts, old.RebuildError = slices.Clone(old.Attempts), slices.Clone(old.Artifacts), cell.Evidence
	for _, name := range output.CellFiles(&old) {
		*name = e.folder.Restore(*name)
	}
	e.others = append(e.others, old)
	cell.Notes = append(cell.Notes, fmt.Sprintf("the output folder keeps the earlier result (%s) and its log", old.Status))
}

// combinedWith returns the results for the folder. That is run itself if there is nothing to add. It
// also gives run the earlier reproducers of its crashes.
func (e *earlierResults) combinedWith(run *results.Run) *results.Run {
	run.Reproducers = append(run.Reproducers, missingFrom(run, e.reproducers)...)
	if !e.widerPlan && len(e.others) == 0 {
		return run
	}
	all := *run
	all.Cells, all.Rows = slices.Clone(run.Cells), slices.Clone(run.Rows)
	index := indexByID(all.Cells)
	for _, cell := range e.others {
		if i, found := index[cell.ID]; found {
			cell.Index = all.Cells[i].Index
			all.Cells[i] = cell
		} else {
			all.Cells = append(all.Cells, cell)
		}
		all.Rows = withRowOf(all.Rows, cell, e.folder.Previous)
	}
	all.Reproducers = slices.Concat(run.Reproducers, missingFrom(&all, e.reproducers))
	if e.widerPlan {
		adoptPlan(&all, e.folder.Previous)
	}
	return &all
}

// adoptPlan copies the previous run's plan digest, shard, missing shards and order of cells, so that a
// rerun of one cell can still be merged.
func adoptPlan(run, previous *results.Run) {
	run.Plan, run.Shard, run.ShardCells, run.MissingShards = previous.Plan, previous.Shard, previous.ShardCells, previous.MissingShards
	run.NamedTargets = union(previous.NamedTargets, run.NamedTargets)
	sortLike(previous.Cells, run.Cells)
	for i := range run.Cells {
		if i < len(previous.Cells) {
			run.Cells[i].Index = previous.Cells[i].Index
		} else if i > 0 {
			run.Cells[i].Index = run.Cells[i-1].Index + 1
		}
	}
	firstCell := map[string]int{}
	for i := range slices.Backward(run.Cells) {
		firstCell[run.Cells[i].ROCm] = i
	}
	slices.SortStableFunc(run.Rows, func(a, b results.Row) int { return cmp.Compare(firstCell[a.Name], firstCell[b.Name]) })
}

// rowOf returns a cell's row, or the zero Row if the results lack it.
func rowOf(run *results.Run, cell results.Cell) results.Row {
	if i := rowIndex(run.Rows, cell.ROCm); i >= 0 {
		return run.Rows[i]
	}
	return results.Row{}
}

// withRowOf adds what the previous run knew of a cell's row, unless this run has probed that row.
func withRowOf(rows []results.Row, cell results.Cell, previous *results.Run) []results.Row {
	switch from, to := rowIndex(previous.Rows, cell.ROCm), rowIndex(rows, cell.ROCm); {
	case from < 0:
	case to < 0:
		rows = append(rows, previous.Rows[from])
	case rows[to].Fingerprint == "":
		rows[to] = previous.Rows[from]
	}
	return rows
}

// sortLike puts cells in the order of model, with the cells that model lacks last.
func sortLike(model, cells []results.Cell) {
	fromEnd := map[string]int{}
	for i := range model {
		fromEnd[model[i].ID] = len(model) - i
	}
	slices.SortStableFunc(cells, func(a, b results.Cell) int { return cmp.Compare(fromEnd[b.ID], fromEnd[a.ID]) })
}

// FailedFresh reports whether a cell of run failed in the previous run, with the same inputs, while no
// cached pass was allowed. The engine may still hold an older pass of that cell, which must not be used.
func FailedFresh(previous, run *results.Run) bool {
	if previous == nil || !previous.Fresh {
		return false
	}
	index := indexByID(run.Cells)
	return slices.ContainsFunc(previous.Cells, func(cell results.Cell) bool {
		i, planned := index[cell.ID]
		return planned && cell.Status.Red() && cell.Inputs == run.Cells[i].Inputs
	})
}
