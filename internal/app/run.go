package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
	"github.com/gfxmatrix/gfxmatrix/internal/source"
	"github.com/gfxmatrix/gfxmatrix/reports/live"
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
	// noOutput is for a command that writes no results, and so leaves Out alone.
	noOutput bool
}

// Original is the project as its owner knows it.
type Original struct {
	Project
	// Prefix is the project's folder within its repository.
	Prefix string
}

// Run builds the matrix and writes the output folder. Once anything was built it returns the
// results, also beside an error. They lack the earlier results that the folder merely keeps.
func Run(ctx context.Context, r Request) (*results.Run, error) {
	started := time.Now()
	loaded, err := r.load(ctx, r.ownFiles())
	if err != nil {
		return nil, err
	}
	p := loaded.Plan
	if err := r.reachesRows(p); err != nil {
		return nil, err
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

	if err := s.snapshot(ctx, loaded); err != nil {
		return nil, s.mask(err)
	}
	run := r.newRun(p)
	run.Project, run.Source, run.Notes = r.prefix(loaded), s.describeSource(), slices.Concat(p.Notes, s.source.Notes)
	in := newInputs(p, *run.Source)
	for i, cell := range p.Cells {
		run.Cells[i].Inputs = in.of(cell)
	}
	rerun := r.newRerun(run, s.folder.Previous, p, in)
	record := newRecord(s.folder, run, started)
	record.baseline, record.policy, record.rerun = baseline, p.Policy, rerun
	if err := record.start(); err != nil {
		return nil, err
	}
	s.say(slices.Concat(p.BuildReasons, rerun.describe())...)
	s.build(ctx, p, record)
	err = record.finish(ctx)
	return run, s.mask(errors.Join(err, unknownTarget(run)))
}

// reachesRows refuses the rows that the caller of a Dagger module could only build by itself.
func (r Request) reachesRows(p *plan.Plan) error {
	if i := slices.IndexFunc(p.Rows, func(row plan.Row) bool { return row.Installed }); i >= 0 && r.Copied != nil {
		return fmt.Errorf("the row %q is a toolchain on your machine, which a Dagger module cannot reach: "+
			"build it with the CLI, `gfxmatrix run`, or choose other rows with --rocm", p.Rows[i].Name)
	}
	return nil
}

// prefix is the path of the source within its repository.
func (r Request) prefix(p planned) string {
	switch {
	case p.Repository != "":
		return ""
	case r.Copied != nil:
		return r.Copied.Prefix
	}
	_, prefix := source.Repository(p.listing.Dir())
	return prefix
}

// newRun is the results of a plan of which nothing is built yet.
func (r Request) newRun(p *plan.Plan) *results.Run {
	original := r.Project
	if r.Copied != nil {
		original = r.Copied.Project
	}
	run := &results.Run{
		Schema: results.Schema, Version: Version(), Plan: p.Digest, Shard: p.Shard, Axes: p.Axes,
	}
	run.NamedTargets = p.NamedTargets
	if p.Shard != nil {
		run.ShardCells = len(p.Cells)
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

// rerunCommand repeats the flags without which the cell would not be in the plan. A tier is not
// among them, since it only picks from the cells that are there without it.
func (p Project) rerunCommand(cell plan.Cell) string {
	command := []string{"gfxmatrix", "run"}
	if p.folder() != "." {
		command = append(command, p.Dir)
	}
	if p.Config != "" {
		command = append(command, "--config", p.Config)
	}
	switch {
	case slices.ContainsFunc(p.Images, func(image string) bool { return image != "" }):
		// The name of a row from --image depends on the other images, so all the rows are repeated.
		for _, rows := range p.ROCm {
			command = append(command, "--rocm", rows)
		}
		for _, image := range p.Images {
			command = append(command, "--image", image)
		}
	case len(p.ROCm) > 0:
		command = append(command, "--rocm", cell.ROCm)
	}
	if len(p.GFX) > 0 {
		command = append(command, "--gfx", cell.GFX)
	}
	return shellescape.QuoteCommand(append(command, "--cell", cell.ID))
}

// unknownTarget takes a name for a typo when neither gfxmatrix nor any row's compiler has it.
func unknownTarget(run *results.Run) error {
	for _, id := range judge.UnbuiltTargets(run) {
		if target, err := gfx.Parse(id); err == nil && !target.Known() {
			return fmt.Errorf("no row's compiler has the target %q, and gfxmatrix does not know it%s", id, gfx.Suggestion(target.Processor))
		}
	}
	return nil
}
