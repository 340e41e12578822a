package app

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/gfxmatrix/gfxmatrix/internal/runner/engine"
	"github.com/gfxmatrix/gfxmatrix/internal/ui/words"
	"github.com/gfxmatrix/gfxmatrix/matrix/plan"
)

const (
	gigabyte = 1_000_000_000
	// Below leastSpace a build hardly fits; comfortableSpace holds AMD's complete image and a build.
	leastSpace, comfortableSpace = 1 * gigabyte, 30 * gigabyte
)

// Health is how one check went.
type Health string

// A Warning is about something that this project's run can do without.
const (
	Healthy Health = "ok"
	Warning Health = "warning"
	Problem Health = "problem"
)

// Check is one thing that was looked at. Unless it is healthy, Detail says what to do.
type Check struct {
	Subject, Detail string
	Health          Health
}

// Doctor checks what a run of the project needs. Without a project it checks for the default rows.
func Doctor(ctx context.Context, project Project) []Check {
	rows := []plan.Row{{}}
	configuration := Check{Subject: "configuration", Health: Healthy}
	if p, err := project.Plan(); err != nil {
		configuration.Health, configuration.Detail = Warning, err.Error()
		if _, err := os.Stat(filepath.Join(project.folder(), "gfxmatrix.yaml")); err == nil || project.Config != "" {
			configuration.Health = Problem
		}
	} else {
		rows, configuration.Detail = p.Rows, words.Count(len(p.Cells), "cell")+" on "+words.Count(len(p.Rows), "row")
	}
	needs := func(kind func(plan.Row) bool) Health {
		if slices.ContainsFunc(rows, kind) {
			return Problem
		}
		return Warning
	}

	checks := []Check{
		configuration,
		checkEngine(ctx, needs(func(row plan.Row) bool { return !row.Installed })),
		checkSpace("disk", project.folder()),
		checkSpace("temporary disk", os.TempDir()),
		checkProgram("hipcc", "hipcc", needs(func(row plan.Row) bool { return row.Installed && row.Path == "" }),
			"a host row needs it; install ROCm or Debian's hipcc package"),
	}
	for _, row := range rows {
		if row.Path != "" {
			checks = append(checks, checkProgram("row "+row.Name, filepath.Join(row.Path, "bin", "hipcc"), Problem,
				"set the row's path to a ROCm installation"))
		}
	}
	return append(checks, checkProgram("ccache", "ccache", Warning, "install it to make host and path rows faster"))
}

func checkEngine(ctx context.Context, otherwise Health) Check {
	version, err := engine.Check(ctx)
	if err != nil {
		return Check{"engine", err.Error(), otherwise}
	}
	return Check{"engine", "Dagger " + version, Healthy}
}

func checkSpace(subject, dir string) Check {
	var disk syscall.Statfs_t
	if err := syscall.Statfs(dir, &disk); err != nil {
		return Check{subject, fmt.Sprintf("%s: %v", dir, err), Problem}
	}
	free := float64(disk.Bavail) * float64(disk.Bsize)
	detail := fmt.Sprintf("%.1f GB free in %s", free/gigabyte, dir)
	switch {
	case free < leastSpace:
		return Check{subject, detail + ": free some space", Problem}
	case free < comfortableSpace:
		return Check{subject, detail + ": AMD's complete image unpacks to 26 GB; for that, free some space or use a remote engine", Warning}
	default:
		return Check{subject, detail, Healthy}
	}
}

func checkProgram(subject, program string, otherwise Health, remedy string) Check {
	found, err := exec.LookPath(program)
	if err != nil {
		return Check{subject, fmt.Sprintf("%s was not found: %s", program, remedy), otherwise}
	}
	return Check{subject, found, Healthy}
}
