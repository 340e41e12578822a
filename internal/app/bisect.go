package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/gfxmatrix/gfxmatrix/images"
	"github.com/gfxmatrix/gfxmatrix/internal/app/bisect"
	"github.com/gfxmatrix/gfxmatrix/matrix/plan"
	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// Bisect builds the request's one target on releases from one to another, and keeps all that it
// tried in the output folder.
func Bisect(ctx context.Context, r Request, from, to string) (bisect.Result, error) {
	releases, err := releasesBetween(from, to)
	if err != nil {
		return bisect.Result{}, err
	}
	r.ROCm = releases
	whole, err := r.Plan()
	if err != nil {
		return bisect.Result{}, err
	}
	for _, cell := range whole.Cells {
		if cell.GFX != whole.Cells[0].GFX {
			return bisect.Result{}, fmt.Errorf("--gfx takes one target here, not both %s and %s", whole.Cells[0].GFX, cell.GFX)
		}
	}
	s, err := openSession(ctx, r, whole)
	if err != nil {
		return bisect.Result{}, err
	}
	defer s.close(ctx)
	record, err := startRecord(s.folder, r.newRun(&plan.Plan{Axes: whole.Axes}), nil, time.Now())
	if err != nil {
		return bisect.Result{}, err
	}
	found, err := bisect.Search(releases, func(release string) ([]results.Cell, error) {
		p := onRelease(whole, release)
		if len(p.Cells) == 0 {
			return []results.Cell{{Status: results.Skipped, Evidence: "the configuration excludes it"}}, nil
		}
		record.extend(r.newRun(p))
		s.build(ctx, p, record)
		return record.run.Cells[len(record.run.Cells)-len(p.Cells):], ctx.Err()
	})
	return found, errors.Join(err, record.finish(ctx), unknownTarget(record.run))
}

// onRelease is the part of a plan for one release, whose row the configuration may spell otherwise.
func onRelease(whole *plan.Plan, release string) *plan.Plan {
	p := *whole
	p.Rows, p.Cells = nil, nil
	for _, row := range whole.Rows {
		if name, err := semver.NewVersion(row.Name); err != nil || !name.Equal(semver.MustParse(release)) {
			continue
		}
		p.Rows = append(p.Rows, row)
		for _, cell := range whole.Cells {
			if cell.ROCm == row.Name {
				p.Cells = append(p.Cells, cell)
			}
		}
	}
	return &p
}

// releasesBetween has its ends as they were typed, and calls X.Y.0 just X.Y, as AMD does.
func releasesBetween(from, to string) ([]string, error) {
	first, err := semver.NewVersion(from)
	if err != nil {
		return nil, fmt.Errorf("--from %q is not a release such as 6.0.2", from)
	}
	last, err := semver.NewVersion(to)
	if err != nil {
		return nil, fmt.Errorf("--to %q is not a release such as 6.4", to)
	}
	if !first.LessThan(last) {
		return nil, fmt.Errorf("--from %s must be an earlier release than --to %s", from, to)
	}
	releases := []string{from}
	for _, release := range images.Releases() {
		if v := semver.MustParse(release); v.GreaterThan(first) && v.LessThan(last) {
			releases = append(releases, strings.TrimSuffix(release, ".0"))
		}
	}
	return append(releases, to), nil
}
