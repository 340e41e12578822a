package matrix

import (
	"context"

	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// crashes holds a run's distinct compiler crashes.
type crashes struct{}

// keepCrashes is given a judged cell, while its last attempt's files still exist.
func (r *run) keepCrashes(_ context.Context, _ *row, _ *attempt, _ *results.Cell) {}

// investigate follows the cells' verdicts.
func (r *run) investigate(_ context.Context) {}
