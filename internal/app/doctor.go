package app

import (
	"context"
	"os"
	"path/filepath"

	"github.com/gfxmatrix/gfxmatrix/internal/app/doctor"
	"github.com/gfxmatrix/gfxmatrix/internal/config"
)

// Doctor checks what a run of the project needs.
func Doctor(ctx context.Context, p Project) []doctor.Check {
	_, noFile := os.Stat(filepath.Join(p.folder(), config.DefaultName))
	project := doctor.Project{Dir: p.folder(), Configured: noFile == nil || p.Config != ""}
	project.Plan, project.Size, project.Err = p.PlanWithSize(ctx)
	return doctor.Checks(ctx, project)
}
