package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/judge/known"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/project/source"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
	"github.com/gfxmatrix/gfxmatrix/internal/ui/live"
	"github.com/gfxmatrix/gfxmatrix/matrix/plan"
	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// Request is a run as the user asked for it.
type Request struct {
	Project
	Out, Baseline, CacheDir string
	RerunFailed, FailFast   bool
	// Secret looks up a variable of the caller.
	Secret func(name string) (value string, set bool)
	// Progress is told of cells as they run, and of what goes wrong without changing the verdict.
	Progress io.Writer
	Display  live.Options
	// Copied is set where Dir and Config are a copy of the caller's project.
	Copied *Original
}

// Original is the project as its owner knows it.
type Original struct {
	Project
	// Prefix is the project's folder within its repository.
	Prefix string
}

// Run builds the matrix and writes the output folder. Once anything was built it returns the
// results, also beside an error.
func Run(ctx context.Context, r Request) (*results.Run, error) {
	started := time.Now()
	p, err := r.Plan()
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(p.Rows, func(row plan.Row) bool { return row.Installed }); i >= 0 && r.Copied != nil {
		return nil, fmt.Errorf("the row %q is a toolchain on your machine, which a Dagger module cannot reach: "+
			"build it with the CLI, `gfxmatrix run`, or choose other rows with --rocm", p.Rows[i].Name)
	}
	var baseline *results.Run
	if r.Baseline != "" {
		// Read first: it may be the file that this run replaces.
		if baseline, err = output.Read(r.Baseline); err != nil {
			return nil, fmt.Errorf("--baseline: %w", err)
		}
	}
	s, err := openSession(ctx, r, p)
	if err != nil {
		return nil, err
	}
	defer s.close(ctx)

	run := r.newRun(p)
	if r.RerunFailed && s.folder.Previous != nil {
		r.keepSettled(run, s.folder.Previous, p)
	}
	record, err := startRecord(s.folder, run, baseline, started)
	if err != nil {
		return nil, err
	}
	s.build(ctx, p, record)
	err = record.finish(ctx)
	return run, errors.Join(err, unknownTarget(run))
}

func (r Request) original() Original {
	if r.Copied != nil {
		return *r.Copied
	}
	_, prefix := source.Repository(r.folder())
	return Original{r.Project, prefix}
}

// newRun is the results of a plan of which nothing is built yet.
func (r Request) newRun(p *plan.Plan) *results.Run {
	original := r.original()
	run := &results.Run{
		Schema: results.Schema, Version: Version(), Plan: p.Digest, Shard: p.Shard, Axes: p.Axes, Project: original.Prefix,
	}
	for _, row := range p.Rows {
		run.Rows = append(run.Rows, results.Row{Name: row.Name, Source: DescribeRow(row)})
	}
	for _, cell := range p.Cells {
		run.Cells = append(run.Cells, results.Cell{
			ID: cell.ID, ROCm: cell.ROCm, GFX: cell.GFX, Axes: cell.Axes, Index: cell.Index,
			Status: results.Skipped, Evidence: "the run ended before this cell was built", Rerun: original.rerunCommand(cell),
		})
	}
	for _, entry := range p.Known {
		run.Known = append(run.Known, results.KnownEntry{Entry: entry.Entry, Reason: entry.Reason, Cells: entry.Cells})
	}
	return run
}

// rerunCommand repeats the flags without which the cell would not be in the plan.
func (p Project) rerunCommand(cell plan.Cell) string {
	command := []string{"gfxmatrix", "run"}
	if p.folder() != "." {
		command = append(command, p.Dir)
	}
	if p.Config != "" {
		command = append(command, "--config", p.Config)
	}
	if len(p.ROCm) > 0 {
		command = append(command, "--rocm", cell.ROCm)
	}
	if len(p.GFX) > 0 {
		command = append(command, "--gfx", cell.GFX)
	}
	return shellescape.QuoteCommand(append(command, "--cell", cell.ID))
}

const keptNote = "kept from an earlier run, whose source and configuration may have been different"

// keepSettled takes over from the previous results the cells that need no new build. Where flags
// narrow the plan, the cells outside it stay as they were, whatever their status.
func (r Request) keepSettled(run, previous *results.Run, p *plan.Plan) {
	place := map[string]int{}
	for i, cell := range run.Cells {
		place[cell.ID] = i
	}
	narrowed := r.Shard == "" && len(r.ROCm)+len(r.GFX)+len(r.Cells) > 0
	keptRows, keptCells := map[string]bool{}, map[string]bool{}
	for _, cell := range previous.Cells {
		cell.Change, cell.NewSpills = "", nil
		if !slices.Contains(cell.Notes, keptNote) {
			cell.Notes = append(cell.Notes, keptNote)
		}
		switch i, planned := place[cell.ID]; {
		case planned && settled(cell, p):
			cell.Index = run.Cells[i].Index
			run.Cells[i] = cell
		case !planned && narrowed:
			run.Cells = append(run.Cells, cell)
		default:
			continue
		}
		keptRows[cell.ROCm], keptCells[cell.ID] = true, true
	}
	if narrowed {
		sortAs(previous.Cells, run.Cells)
	}
	for _, row := range previous.Rows {
		if keptRows[row.Name] {
			setRow(run, row)
		}
	}
	for _, reproducer := range previous.Reproducers {
		if keptCells[reproducer.Cell] {
			run.Reproducers = append(run.Reproducers, reproducer)
		}
	}
}

// sortAs puts cells in the order of earlier ones, and new ones last.
func sortAs(earlier, cells []results.Cell) {
	fromEnd := map[string]int{}
	for i, cell := range earlier {
		fromEnd[cell.ID] = len(earlier) - i
	}
	slices.SortStableFunc(cells, func(a, b results.Cell) int { return cmp.Compare(fromEnd[b.ID], fromEnd[a.ID]) })
}

// settled is false for a failure that the configuration has stopped tolerating.
func settled(cell results.Cell, p *plan.Plan) bool {
	if cell.Status == results.Known {
		_, tolerated := known.Find(p.Known, cell.ID, diagnose.Failure{Cause: cell.Cause, Evidence: cell.Evidence, Signature: cell.Signature})
		return tolerated
	}
	return cell.Status.Passed() || cell.Status == results.Unsupported
}

// unknownTarget takes a name for a typo when neither gfxmatrix nor any row's compiler has it. One
// shard cannot tell.
func unknownTarget(run *results.Run) error {
	if run.Shard != nil || len(run.MissingShards) > 0 {
		return nil
	}
	possible := map[string]bool{}
	for _, cell := range run.Cells {
		possible[cell.GFX] = possible[cell.GFX] || cell.Status != results.Unsupported
	}
	for _, cell := range run.Cells {
		if target, err := gfx.Parse(cell.GFX); err == nil && !possible[cell.GFX] && !target.Known() {
			return fmt.Errorf("no row's compiler has the target %q, and gfxmatrix does not know it; did you mean %q?",
				cell.GFX, gfx.Nearest(target.Processor))
		}
	}
	return nil
}
