package matrix

import (
	"context"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

// Runner gives rows a place to run. Retrying, diagnosing and verifying are not its business.
//
// Deprecated: its method returns a type that is internal to gfxmatrix, so no other program can
// implement it. Run the gfxmatrix command or the Dagger module instead.
type Runner interface {
	// Open gets the row's image or toolchain. source is the folder with the project's files.
	Open(ctx context.Context, row plan.Row, source string) (runner.Environment, error)
}
