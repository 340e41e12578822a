package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/output/record"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
	"github.com/gfxmatrix/gfxmatrix/internal/source"
	"github.com/gfxmatrix/gfxmatrix/reports/live"
)

// Request is a run as the user asked for it.
type Request struct {
	Project
	Out, Baseline, CacheDir      string
	RerunFailed, Fresh, FailFast bool
	// Secret looks up one of the caller's variables.
	Secret func(name string) (value string, set bool)
	// Progress shows the cells as they run, and problems that do not change the verdict.
	Progress io.Writer
	Display  live.Options
	// Copied is set in the Dagger module, where Dir and Config are a copy of the caller's project.
	Copied *Original
	// upgrade is set by Upgrade, whose two rows are compared with each other.
	upgrade *results.Upgrade
}

// Original is the project as it is on the caller's machine.
type Original struct {
	Project
	// Prefix is the project's folder within its repository.
	Prefix string
}

// Run builds the matrix and writes the output folder. Once building has started it returns the results,
// even with an error. After `--cell` they lack the other cells, which only the folder keeps.
func Run(ctx context.Context, r Request) (run *results.Run, err error) {
	defer func() {
		if run == nil {
			err = errors.Join(err, markOutdated(r.Out, "run"))
		}
	}()
	options := record.Options{Started: time.Now(), BisectCommand: r.bisectCommand}
	p, err := r.load(ctx, r.ownFiles())
	if err != nil {
		return nil, err
	}
	if r.Baseline != "" {
		// Read it first: it may be the file that this run replaces.
		if options.Baseline, err = output.Read(r.Baseline); err != nil {
			return nil, fmt.Errorf("--baseline: %w", err)
		}
	}
	s, err := openSession(ctx, r, p.Plan)
	if err != nil {
		return nil, err
	}
	defer s.close(ctx)
	if err := s.openOutput(); err != nil {
		return nil, err
	}
	if err := s.snapshot(ctx, p); err != nil {
		return nil, s.mask(err)
	}

	inputs := p.Inputs(s.source.Digest)
	planned := r.newRun(p.Plan)
	planned.Project, planned.Source, planned.Notes = r.prefix(p), s.describeSource(), slices.Concat(p.Notes, s.source.Notes)
	for i, cell := range p.Cells {
		planned.Cells[i].Inputs = inputs.Of(cell)
	}
	planned.Upgrade = r.upgrade
	planned.Fresh = r.Fresh || record.FailedFresh(s.folder.Previous, planned)
	s.options.Fresh, s.options.HasBaseline = planned.Fresh, options.Baseline != nil
	options.Policy, options.Rerun = p.Policy, r.rerun(inputs)
	if err := s.startRecord(planned, options); err != nil {
		return nil, err
	}
	s.say(slices.Concat(p.BuildReasons, s.record.Summary())...)
	s.build(ctx, p.Plan)
	return planned, s.mask(errors.Join(s.finish(ctx), unknownTarget(planned)))
}

// rerun is nil unless the run goes on from the folder's earlier results.
func (r Request) rerun(inputs plan.Inputs) *record.Rerun {
	if !r.RerunFailed && len(r.Cells) == 0 {
		return nil
	}
	selected := len(r.ROCm)+len(r.Images)+len(r.GFX)+len(r.Cells) > 0 || r.Tier != ""
	return &record.Rerun{Inputs: inputs, OnlyFailed: r.RerunFailed && !r.Fresh, Partial: selected && r.Shard == ""}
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

// newRun returns the results of a plan of which nothing is built yet.
func (r Request) newRun(p *plan.Plan) *results.Run {
	run := &results.Run{Schema: results.Schema, Version: Version(), Plan: p.Digest, Shard: p.Shard, Axes: p.Axes, NamedTargets: p.NamedTargets}
	if p.Shard != nil {
		run.ShardCells = len(p.Cells)
	}
	for _, row := range p.Rows {
		run.Rows = append(run.Rows, results.Row{Name: row.Name, Source: DescribeRow(row)})
	}
	for _, cell := range p.Cells {
		unbuilt := results.Cell{
			ID: cell.ID, ROCm: cell.ROCm, GFX: cell.GFX, Axes: cell.Axes, Index: cell.Index,
			Status: results.Skipped, Evidence: "the run ended before this cell was built",
		}
		unbuilt.Rerun, unbuilt.Shell = r.commandFor("run", unbuilt), r.commandFor("shell", unbuilt)
		run.Cells = append(run.Cells, unbuilt)
	}
	for _, entry := range p.Known {
		run.Known = append(run.Known, results.KnownEntry{Entry: entry.Entry, Reason: entry.Reason, Cells: entry.Cells})
	}
	return run
}

// unknownTarget reports a target as a typo if neither gfxmatrix nor any row's compiler knows it.
func unknownTarget(run *results.Run) error {
	for _, id := range judge.UnbuiltTargets(run) {
		if target, err := gfx.Parse(id); err == nil && !target.Known() {
			return fmt.Errorf("no row's compiler has the target %q, and gfxmatrix does not know it%s", id, gfx.Suggestion(target.Processor))
		}
	}
	return nil
}
