package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/app/bisect"
	"github.com/gfxmatrix/gfxmatrix/internal/fsutil/scratch"
	"github.com/gfxmatrix/gfxmatrix/internal/judge/pattern"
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
	s, record, err := startBisect(ctx, r, whole)
	if err != nil {
		return bisect.Result{}, err
	}
	defer s.close(ctx)
	if err := s.snapshot(ctx, whole); err != nil {
		return bisect.Result{}, s.mask(err)
	}
	record.run.Source = s.describeSource()
	found, err := bisect.Search(r.ROCm, func(release string) ([]results.Cell, error) {
		p := onRow(whole.Plan, release)
		if len(p.Cells) == 0 {
			return []results.Cell{{Status: results.Skipped, Evidence: "the configuration excludes it"}}, nil
		}
		record.extend(r.newRun(p))
		s.build(ctx, p, record)
		return record.run.Cells[len(record.run.Cells)-len(p.Cells):], ctx.Err()
	})
	return found, s.mask(errors.Join(err, record.finish(ctx), unknownTarget(record.run)))
}

// startBisect opens a session with results that have no cell yet. It turns the investigation of
// crashes off, since that would take minutes in each build.
func startBisect(ctx context.Context, r Request, p planned) (*session, *record, error) {
	p.Investigate = 0
	s, err := openSession(ctx, r, p.Plan)
	if err != nil {
		return nil, nil, err
	}
	record := newRecord(s.folder, r.newRun(&plan.Plan{Grid: plan.Grid{Axes: p.Axes}}), time.Now())
	record.run.Project = r.prefix(p)
	if err := record.start(); err != nil {
		s.close(ctx)
		return nil, nil, err
	}
	return s, record, nil
}

// onRow is the part of a plan for one row, whose name the configuration may spell otherwise.
func onRow(whole *plan.Plan, name string) *plan.Plan {
	p, release := *whole, pattern.Release(name)
	p.Rows = slices.DeleteFunc(slices.Clone(whole.Rows), func(row plan.Row) bool {
		other := pattern.Release(row.Name)
		return !strings.EqualFold(row.Name, name) && (release == nil || other == nil || !other.Equal(release))
	})
	p.Cells = slices.DeleteFunc(slices.Clone(whole.Cells), func(cell plan.Cell) bool {
		return len(p.Rows) == 0 || cell.ROCm != p.Rows[0].Name
	})
	return &p
}

// commitAxis tells the builds of one cell apart in the results of a search over commits.
const commitAxis = "commit"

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
	first, last, err := r.resolveEnds(ctx, repository, good, bad)
	if err != nil {
		return bisect.CommitResult{}, err
	}
	s, record, err := startBisect(ctx, r, p)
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
			// As when the project's folder or a submodule's commit is not there: others may do.
			return results.Cell{Status: results.Skipped, Evidence: s.masker.Mask(err.Error())}, ctx.Err()
		}
		return s.buildAt(ctx, commit, *p.Plan, record), ctx.Err()
	})
	return found, s.mask(errors.Join(err, record.finish(ctx)))
}

// resolveEnds finds the commits to search between. If good has moved on since bad branched off, as
// a main branch does, the search starts where they parted.
func (r Request) resolveEnds(ctx context.Context, repository bisect.Repository, good, bad string) (first, last bisect.Commit, err error) {
	named, err := repository.Resolve(ctx, good)
	if err != nil {
		return first, last, fmt.Errorf("--good: %w", err)
	}
	if last, err = repository.Resolve(ctx, bad); err != nil {
		return first, last, fmt.Errorf("--bad: %w", err)
	}
	switch first, err = repository.Base(ctx, named, last); {
	case err != nil:
	case first == last:
		err = fmt.Errorf("--good %s must be an earlier commit than --bad %s", good, bad)
	case first != named:
		fmt.Fprintf(r.Progress, "The good commit does not lead to the bad one, so the search starts where they parted, at %s.\n", first.Short())
	}
	return first, last, err
}

// buildAt builds a plan's one cell from the latest snapshot, under an id that names the commit. The
// commit is an axis only in the results: the build must not see a variable that it otherwise lacks.
func (s *session) buildAt(ctx context.Context, commit bisect.Commit, p plan.Plan, record *record) results.Cell {
	more, cell := s.request.newRun(&p), p.Cells[0]
	cell.ID += "@" + commit.Short()
	p.Cells = []plan.Cell{cell}
	result := &more.Cells[0]
	result.ID, result.Axes = cell.ID, map[string]string{commitAxis: commit.Short()}
	maps.Copy(result.Axes, cell.Axes)
	record.extend(more)
	s.build(ctx, &p, record)
	return *record.cell(cell.ID)
}
