package app

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

const keptNote = "kept from an earlier run"

// rerun is what `--rerun-failed` and `--cell` keep of the results that the output folder held.
//
// Such a run has two sets of results. Its own are what it was asked for, and give the report that is
// printed and the exit code. The folder's are those, together with the earlier results of the cells
// that it left alone or could not build.
type rerun struct {
	earlier *results.Run
	// narrowed says that the earlier run's plan has cells that this run's lacks.
	narrowed bool
	// outdated counts the cells that `--rerun-failed` found out of date.
	outdated int
	// kept holds the earlier cells that only the folder's results have.
	kept []results.Cell
	// fallbacks holds the earlier verdicts of the cells that are built again, by id.
	fallbacks map[string]results.Cell
	// reproducers are the earlier ones whose files are in place. Those of a cell that is built again
	// are set aside, so that a new one can have the same folder.
	reproducers, setAside []results.Reproducer
}

// newRerun gives run the earlier cells that need no new build. Without `--rerun-failed` or `--cell`
// it keeps nothing.
func (r Request) newRerun(run, earlier *results.Run, p *plan.Plan, in inputs) *rerun {
	re := &rerun{earlier: earlier, fallbacks: map[string]results.Cell{}}
	if earlier == nil || earlier.Project != run.Project || !r.RerunFailed && len(r.Cells) == 0 {
		return re
	}
	selective := r.Shard == "" && (len(r.ROCm)+len(r.GFX)+len(r.Cells) > 0 || r.Tier != "")
	re.narrowed = selective && (earlier.Shard != nil || len(earlier.MissingShards) > 0)
	place := places(run.Cells)
	known := knownFor(p, earlier, place)
	for i, entry := range known {
		run.Known[i].Cells = entry.Cells
	}
	rebuilt := map[string]bool{}
	for _, cell := range earlier.Cells {
		i, planned := place[cell.ID]
		wasSettled := settled(cell)
		cell = carriedOver(cell, known)
		cell.Outdated = hasVerdict(cell) && (planned && cell.Inputs != run.Cells[i].Inputs || !in.sharedBy(cell))
		re.narrowed = re.narrowed || !planned && selective
		switch {
		case planned && r.RerunFailed && wasSettled && settled(cell) && !cell.Outdated:
			cell.Index, cell.Rerun = run.Cells[i].Index, run.Cells[i].Rerun
			run.Cells[i] = cell
			run.Rows = withRowOf(run.Rows, cell, earlier)
		case planned:
			rebuilt[cell.ID] = true
			if r.RerunFailed && cell.Outdated {
				re.outdated++
			}
			if hasVerdict(cell) {
				re.fallbacks[cell.ID] = cell
			}
		case !selective:
		case r.RerunFailed && (!cell.Outdated || !settled(cell)):
			// What is still red elsewhere in the folder keeps such a run red.
			run.Cells = append(run.Cells, cell)
			run.Rows = withRowOf(run.Rows, cell, earlier)
		default:
			re.kept = append(re.kept, cell)
		}
	}
	if re.narrowed {
		sortAs(earlier.Cells, run.Cells)
	}
	inUse := wanted(earlier.Reproducers, re.forFolder(run))
	for _, reproducer := range earlier.Reproducers {
		if !rebuilt[reproducer.Cell] && slices.ContainsFunc(inUse, func(r results.Reproducer) bool { return r.Folder == reproducer.Folder }) {
			re.reproducers = append(re.reproducers, reproducer)
		} else {
			re.setAside = append(re.setAside, reproducer)
		}
	}
	return re
}

// describe says, before the builds start, what becomes of the earlier results.
func (re *rerun) describe() []string {
	var lines []string
	if re.outdated > 0 {
		lines = append(lines, fmt.Sprintf("The source or the configuration has changed, which puts %s out of date.",
			words.Count(re.outdated, "cell")))
	}
	if len(re.kept) > 0 {
		lines = append(lines, fmt.Sprintf("The output folder keeps the results of %s; `gfxmatrix report` shows them all.",
			words.Count(len(re.kept), "other cell")))
	}
	return lines
}

// carriedOver judges an earlier cell by today's known entries, and forgets its baseline.
func carriedOver(cell results.Cell, known []plan.Known) results.Cell {
	if len(cell.Failures) > 0 {
		judge.SetStatus(&cell, cell.Failures, known)
	}
	judge.ForgetBaseline(&cell)
	cell.Notes = slices.DeleteFunc(slices.Clone(cell.Notes), func(note string) bool { return strings.HasPrefix(note, keptNote) })
	if hasVerdict(cell) {
		cell.Notes = append(cell.Notes, keptNote)
	}
	return cell
}

func hasVerdict(cell results.Cell) bool { return settled(cell) || cell.Status.Red() }

// settled reports whether `--rerun-failed` leaves a cell alone that is up to date.
func settled(cell results.Cell) bool {
	return cell.Status.Passed() || cell.Status == results.Unsupported || cell.Status == results.Known
}

// clear empties the folder of all that the earlier run left and this one has no use for.
func (re *rerun) clear(folder *output.Folder, run *results.Run) error {
	recoverable := &results.Run{Reproducers: re.setAside}
	for _, cell := range re.fallbacks {
		recoverable.Cells = append(recoverable.Cells, cell)
	}
	return folder.Clear(filesOf(re.forFolder(run)), filesOf(recoverable)...)
}

// fallBack keeps a cell's earlier verdict and files in the folder if the engine, the network or the
// row's toolchain failed, since the new result then says nothing about the code.
func (re *rerun) fallBack(folder *output.Folder, cell *results.Cell) {
	old, found := re.fallbacks[cell.ID]
	if !found || cell.Status != results.Error || cell.Cause != results.Network && cell.Cause != results.Toolchain {
		return
	}
	old.Attempts, old.Artifacts = slices.Clone(old.Attempts), slices.Clone(old.Artifacts)
	for _, name := range cellFiles(&old) {
		*name = folder.Restore(*name)
	}
	old.Notes[len(old.Notes)-1] = keptNote + ", since the last one could not build it: " + cell.Evidence
	re.kept = append(re.kept, old)
	cell.Notes = append(cell.Notes, fmt.Sprintf("the output folder keeps the earlier result (%s) and its log", old.Status))
}

// restoreReproducers brings back those that were set aside, if their crash is still in the results
// and this run made no other.
func (re *rerun) restoreReproducers(folder *output.Folder, run *results.Run) {
	for _, reproducer := range wanted(re.setAside, re.forFolder(run)) {
		for _, name := range reproducer.Files {
			folder.Restore(path.Join(reproducer.Folder, name))
		}
		re.reproducers = append(re.reproducers, reproducer)
	}
	re.setAside = nil
}

// forFolder returns the results that the folder is to hold: run itself, if they are the same. It also
// gives run the earlier reproducers of its crashes.
func (re *rerun) forFolder(run *results.Run) *results.Run {
	run.Reproducers = append(run.Reproducers, wanted(re.reproducers, run)...)
	if !re.narrowed && len(re.kept) == 0 {
		return run
	}
	all := *run
	all.Cells, all.Rows = slices.Clone(run.Cells), slices.Clone(run.Rows)
	place := places(all.Cells)
	for _, cell := range re.kept {
		if i, found := place[cell.ID]; found {
			cell.Index = all.Cells[i].Index
			all.Cells[i] = cell
		} else {
			all.Cells = append(all.Cells, cell)
		}
		all.Rows = withRowOf(all.Rows, cell, re.earlier)
	}
	all.Reproducers = slices.Concat(run.Reproducers, wanted(re.reproducers, &all))
	if re.narrowed {
		re.placeInEarlierPlan(&all)
	}
	return &all
}

// placeInEarlierPlan leaves a shard a shard, and a merge that lacked a shard without it.
func (re *rerun) placeInEarlierPlan(run *results.Run) {
	earlier := re.earlier
	run.Plan, run.Shard, run.ShardCells, run.MissingShards = earlier.Plan, earlier.Shard, earlier.ShardCells, earlier.MissingShards
	sortAs(earlier.Cells, run.Cells)
	for i := range run.Cells {
		if i < len(earlier.Cells) {
			run.Cells[i].Index = earlier.Cells[i].Index
		} else if i > 0 {
			run.Cells[i].Index = run.Cells[i-1].Index + 1
		}
	}
	first := map[string]int{}
	for i := range slices.Backward(run.Cells) {
		first[run.Cells[i].ROCm] = i
	}
	slices.SortStableFunc(run.Rows, func(a, b results.Row) int { return cmp.Compare(first[a.Name], first[b.Name]) })
}

// wanted picks the reproducers of the run's crashes that the run has none for.
func wanted(reproducers []results.Reproducer, run *results.Run) []results.Reproducer {
	if len(reproducers) == 0 {
		return nil
	}
	crashes, place := map[string]bool{}, places(run.Cells)
	for i := range run.Cells {
		for _, f := range run.Cells[i].Failures {
			crashes[f.Signature] = true
		}
	}
	for _, reproducer := range run.Reproducers {
		delete(crashes, reproducer.Signature)
	}
	return slices.DeleteFunc(slices.Clone(reproducers), func(reproducer results.Reproducer) bool {
		_, hasCell := place[reproducer.Cell]
		return !hasCell || !crashes[reproducer.Signature]
	})
}

// withRowOf adds what the earlier run knew of a cell's row, unless this run has probed that row.
func withRowOf(rows []results.Row, cell results.Cell, earlier *results.Run) []results.Row {
	named := func(row results.Row) bool { return row.Name == cell.ROCm }
	switch from, to := slices.IndexFunc(earlier.Rows, named), slices.IndexFunc(rows, named); {
	case from < 0:
	case to < 0:
		rows = append(rows, earlier.Rows[from])
	case rows[to].Clang == "":
		rows[to] = earlier.Rows[from]
	}
	return rows
}

func places(cells []results.Cell) map[string]int {
	place := make(map[string]int, len(cells))
	for i := range cells {
		place[cells[i].ID] = i
	}
	return place
}

// sortAs puts cells in the order of earlier ones, and new ones last.
func sortAs(earlier, cells []results.Cell) {
	fromEnd := map[string]int{}
	for i := range earlier {
		fromEnd[earlier[i].ID] = len(earlier) - i
	}
	slices.SortStableFunc(cells, func(a, b results.Cell) int { return cmp.Compare(fromEnd[b.ID], fromEnd[a.ID]) })
}
