package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/gfxmatrix/gfxmatrix/internal/judge/pattern"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Upgrade builds the project on two rows, and compares the second with the first. With an empty from it
// chooses the first among the configuration's rows. Otherwise it is like Run.
func Upgrade(ctx context.Context, r Request, from, to string) (*results.Run, error) {
	var err error
	if r.upgrade, err = r.upgradeRows(ctx, from, to); err != nil {
		return nil, errors.Join(err, markOutdated(r.Out, "upgrade"))
	}
	r.ROCm = []string{r.upgrade.From, r.upgrade.To}
	return Run(ctx, r)
}

func (r Request) upgradeRows(ctx context.Context, from, to string) (*results.Upgrade, error) {
	target, err := r.oneRow(ctx, to)
	if err != nil {
		return nil, err
	}
	var origin plan.Row
	if from == "" {
		origin, err = r.currentRow(ctx, target)
	} else {
		origin, err = r.oneRow(ctx, from)
	}
	if err != nil {
		return nil, err
	}
	if sameRow(origin, target) {
		return nil, fmt.Errorf("--from %s is the row to upgrade to; name the one that the project uses today", from)
	}
	return &results.Upgrade{From: origin.Name, To: target.Name}, nil
}

// oneRow returns the row that a release or a name stands for.
func (r Request) oneRow(ctx context.Context, name string) (plan.Row, error) {
	r.ROCm = []string{name}
	p, err := r.Plan(ctx)
	if err != nil {
		return plan.Row{}, err
	}
	if len(p.Rows) != 1 {
		return plan.Row{}, fmt.Errorf("upgrade takes one release or row at each end, and %q gives %d", name, len(p.Rows))
	}
	return p.Rows[0], nil
}

// currentRow returns the configuration's row that an upgrade starts from.
func (r Request) currentRow(ctx context.Context, target plan.Row) (plan.Row, error) {
	p, err := r.Plan(ctx)
	if err != nil {
		return plan.Row{}, err
	}
	row, found := newestBefore(p.Rows, target)
	if !found {
		return plan.Row{}, fmt.Errorf("%s is the project's only row; name the one to compare it with, as in --from 6.4", target.Name)
	}
	return row, nil
}

// newestBefore chooses among the rows other than the target. It takes the newest release that is not newer
// than the target, or else the last row with no known release, or else the oldest of the newer ones.
func newestBefore(rows []plan.Row, target plan.Row) (plan.Row, bool) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row plan.Row) bool { return sameRow(row, target) })
	if len(rows) == 0 {
		return plan.Row{}, false
	}
	unknown := semver.New(0, 0, 0, "", "")
	slices.SortStableFunc(rows, func(a, b plan.Row) int { return cmp.Or(releaseOf(a), unknown).Compare(cmp.Or(releaseOf(b), unknown)) })
	chosen := rows[0]
	for _, row := range rows {
		if releaseOf(target) == nil || !cmp.Or(releaseOf(row), unknown).GreaterThan(releaseOf(target)) {
			chosen = row
		}
	}
	return chosen, true
}

func releaseOf(row plan.Row) *semver.Version {
	return cmp.Or(pattern.Release(row.Name), pattern.Release(row.Version))
}

// sameRow also holds for two spellings of one release, such as 6.2 and 6.2.0.
func sameRow(a, b plan.Row) bool {
	return a.Name == b.Name || a.Release && b.Release && a.Version == b.Version
}
