package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/app/bisect"
	"github.com/gfxmatrix/gfxmatrix/internal/fsutil/scratch"
	"github.com/gfxmatrix/gfxmatrix/internal/output/record"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/source"
)

// BisectReleases builds the request's one target on releases and configured rows from one to another,
// and keeps all that it tried in the output folder.
func BisectReleases(ctx context.Context, r Request, from, to string) (bisect.Result, error) {
	// The configuration's own rows may all exclude the target, which is no obstacle between two releases.
	var configured []plan.Row
	own, planErr := r.Plan(ctx)
	if planErr == nil {
		configured = own.Rows
	}
	var err error
	if r.ROCm, err = bisect.Between(from, to, configured); err != nil {
		return bisect.Result{}, errors.Join(err, planErr)
	}
	whole, err := r.load(ctx, r.ownFiles())
	if err != nil {
		return bisect.Result{}, err
	}
	for _, cell := range whole.Cells {
		if cell.GFX != whole.Cells[0].GFX {
			return bisect.Result{}, fmt.Errorf("--gfx takes one target here, not both %s and %s", whole.Cells[0].GFX, cell.GFX)
		}
	}
	s, err := startBisect(ctx, r, whole)
	if err != nil {
		return bisect.Result{}, err
	}
	defer s.close(ctx)
	if err := s.snapshot(ctx, whole); err != nil {
		return bisect.Result{}, s.mask(err)
	}
	s.run.Source = s.describeSource()
	found, err := bisect.Search(r.ROCm, func(release string) ([]results.Cell, error) {
		step := whole.ForBisect(bisect.IsRow(release), "")
		if len(step.Cells) == 0 {
			return []results.Cell{{Status: results.Skipped, Evidence: "the configuration excludes it"}}, nil
		}
		return s.buildStep(ctx, step, nil), ctx.Err()
	})
	return found, s.mask(errors.Join(err, s.finish(ctx), unknownTarget(s.run)))
}

// startBisect opens a session whose results have no cells yet.
func startBisect(ctx context.Context, r Request, p planned) (*session, error) {
	s, err := openSession(ctx, r, p.Plan)
	if err != nil {
		return nil, err
	}
	run := &results.Run{Schema: results.Schema, Version: Version(), Axes: p.Axes, Project: r.prefix(p)}
	if err = s.openOutput(); err == nil {
		err = s.startRecord(run, record.Options{Started: time.Now()})
	}
	if err != nil {
		s.close(ctx)
		return nil, err
	}
	return s, nil
}

// buildStep adds the cells of one step of a search to the results, and builds them. They get moreAxes
// only in the results, since the build must not see a variable that it otherwise lacks.
func (s *session) buildStep(ctx context.Context, step *plan.Plan, moreAxes map[string]string) []results.Cell {
	more := s.request.newRun(step)
	for i := range more.Cells {
		axes := map[string]string{}
		maps.Copy(axes, moreAxes)
		maps.Copy(axes, more.Cells[i].Axes)
		// The id may name a commit, which `run` would not know.
		cell := more.Cells[i]
		cell.ID, _, _ = strings.Cut(cell.ID, commitMark+moreAxes[commitAxis])
		more.Cells[i].Axes = axes
		more.Cells[i].Rerun, more.Cells[i].Shell = s.request.commandFor("run", cell), s.request.commandFor("shell", cell)
	}
	s.record.Extend(more)
	s.build(ctx, step)
	for i, cell := range more.Cells {
		more.Cells[i] = s.record.Cell(cell.ID)
	}
	return more.Cells
}

// The builds of one cell in a search over commits differ in the axis commitAxis, and in an id that ends
// with commitMark and the commit.
const commitAxis, commitMark = "commit", "@"

// BisectCommits builds the request's one cell at commits from good to bad, and keeps all that it tried
// in the output folder. Every commit is built as the working tree's configuration says.
func BisectCommits(ctx context.Context, r Request, good, bad string) (bisect.CommitResult, error) {
	p, err := r.load(ctx, r.ownFiles())
	if err != nil {
		return bisect.CommitResult{}, err
	}
	if len(p.Cells) != 1 {
		return bisect.CommitResult{}, fmt.Errorf("--cell takes one cell here, not %d", len(p.Cells))
	}
	root, prefix := source.Repository(p.listing.Dir())
	if root == "" {
		return bisect.CommitResult{}, fmt.Errorf("--good needs a git repository, and %s is in none", r.folder())
	}
	repository := bisect.Repository(root)
	first, last, err := repository.Ends(ctx, good, bad, r.Progress)
	if err != nil {
		return bisect.CommitResult{}, err
	}
	s, err := startBisect(ctx, r, p)
	if err != nil {
		return bisect.CommitResult{}, err
	}
	defer s.close(ctx)
	found, err := bisect.SearchCommits(first, last, repository.History(ctx), func(commit bisect.Commit) (results.Cell, error) {
		checkout := filepath.Join(s.options.Scratch, "checkout")
		defer scratch.Remove(checkout)
		err := repository.Checkout(ctx, commit.Hash, checkout)
		if err == nil {
			p.listing, err = source.List(ctx, filepath.Join(checkout, prefix), sourceOptions(p.Ignore, p.KeepGit, nil))
		}
		if err == nil {
			err = s.snapshot(ctx, p)
		}
		if err != nil {
			// This commit may lack the project's folder or a submodule, so try others.
			return results.Cell{Status: results.Skipped, Evidence: s.masker.Mask(err.Error())}, ctx.Err()
		}
		step := p.ForBisect(bisect.IsRow(p.Cells[0].ROCm), commitMark+commit.Short())
		return s.buildStep(ctx, step, map[string]string{commitAxis: commit.Short()})[0], ctx.Err()
	})
	return found, s.mask(errors.Join(err, s.finish(ctx)))
}
