// Package doctor checks the engine, the disk and the toolchains, and says what to do about each problem.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/sourcegraph/conc/iter"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/plan/size"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/docker"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/engine"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/gpu"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

const (
	gigabyte = 1_000_000_000
	// minSpace is the free space that even a small build needs.
	minSpace = 1 * gigabyte
)

// Health is the result of one check.
type Health string

// A Warning is about something that this project's run can do without.
const (
	Healthy Health = "ok"
	Warning Health = "warning"
	Problem Health = "problem"
)

// Check is one line of the report. Unless it is healthy, Detail says what to do.
type Check struct {
	Subject, Detail string
	Health          Health
}

// Project is the project to check for.
type Project struct {
	Dir string
	// Plan is nil if the project could not be planned, and Err then says why.
	Plan *plan.Plan
	Err  error
	Size size.Estimate
	// Configured says that there is a configuration file.
	Configured bool
}

// Checks looks at what a run of the project needs. Without a plan it assumes a container row.
func Checks(ctx context.Context, project Project) []Check {
	rows := []plan.Row{{}}
	var notes, gpus []Check
	configuration := Check{Subject: "configuration", Health: Healthy}
	if p := project.Plan; p == nil {
		configuration.Health, configuration.Detail = Warning, project.Err.Error()
		if project.Configured {
			configuration.Health = Problem
		}
	} else {
		rows, configuration.Detail = p.Rows, words.Count(len(p.Cells), "cell")+" on "+words.Count(len(p.Rows), "row")
		for _, note := range p.Notes {
			notes = append(notes, Check{"configuration", note, Warning})
		}
		if p.GPUTest != "" {
			gpus = append(gpus, checkGPUs(ctx, rows))
		}
		if download := project.Size.String(); download != "" {
			notes = append(notes, Check{"download", download, Healthy})
		}
	}
	// A missing tool is a problem only if some row needs it.
	needs := func(kind func(plan.Row) bool) Health {
		if slices.ContainsFunc(rows, kind) {
			return Problem
		}
		return Warning
	}

	containers := checkContainers(ctx, rows, needs(func(row plan.Row) bool { return !row.Installed }))
	checks := slices.Concat([]Check{configuration}, notes, containers, []Check{
		checkSpace("disk", project.Dir, project.Size.Total().InEngine()),
		checkSpace("temporary disk", os.TempDir(), 0),
		checkProgram("hipcc", hipCompilers, needs(func(row plan.Row) bool { return row.Installed && row.Path == "" }),
			"a host row needs it; install ROCm or Debian's hipcc package"),
	})
	checks = append(checks, gpus...)
	for _, row := range rows {
		if row.Path == "" {
			continue
		}
		var compilers []string
		for _, name := range []string{"bin/hipcc", "bin/amdclang++", "llvm/bin/clang++", "lib/llvm/bin/clang++", "bin/clang++"} {
			compilers = append(compilers, filepath.Join(row.Path, name))
		}
		checks = append(checks, checkProgram("row "+row.Name, compilers, Problem, "set the row's path to a ROCm installation"))
	}
	return checks
}

// hipCompilers are the programs that a host row can use.
var hipCompilers = []string{"hipcc", "amdclang++"}

// checkGPUs only warns, since a run without a GPU still builds.
func checkGPUs(ctx context.Context, rows []plan.Row) Check {
	var targets []string
	for _, device := range gpu.Devices(gpu.Enumerate(ctx)) {
		targets = append(targets, device.Target.Processor)
	}
	if len(targets) == 0 {
		return Check{"gpu", "none was found, so gpu-test will be shown as not run", Warning}
	}
	found := strings.Join(targets, ", ")
	if !slices.ContainsFunc(rows, func(row plan.Row) bool { return !row.Installed }) {
		return Check{"gpu", found, Healthy}
	}
	runtime, err := docker.Find(ctx)
	if err != nil {
		return Check{"gpu", found + ", but gpu-test of a container row needs Docker or Podman: " + err.Error(), Warning}
	}
	return Check{"gpu", found + ", through " + runtime.Program, Healthy}
}

// checkContainers checks the engine, and that each row's image exists. It pulls nothing.
func checkContainers(ctx context.Context, rows []plan.Row, withoutEngine Health) []Check {
	containers := &engine.Runner{}
	defer func() { _ = containers.Close(ctx) }() // It can only fail to save a cache, and there is none.
	version, err := containers.Version(ctx)
	if err != nil {
		return []Check{{"engine", err.Error(), withoutEngine}}
	}
	withImage := slices.DeleteFunc(slices.Clone(rows), func(row plan.Row) bool { return row.Image == "" })
	images := iter.Map(withImage, func(row *plan.Row) Check {
		image, err := containers.Resolve(ctx, *row)
		if hinted, is := errors.AsType[runner.HintedError](err); is {
			return Check{"row " + row.Name, hinted.Hint, Problem}
		} else if err != nil {
			return Check{"row " + row.Name, words.Line(err.Error()), Problem}
		}
		return Check{"row " + row.Name, image, Healthy}
	})
	return append([]Check{{"engine", "Dagger " + version, Healthy}}, images...)
}

// checkSpace warns if the rows' images would not fit. images is their size in GB.
func checkSpace(subject, dir string, images int) Check {
	var disk syscall.Statfs_t
	if err := syscall.Statfs(dir, &disk); err != nil {
		return Check{subject, fmt.Sprintf("%s: %v", dir, err), Problem}
	}
	free := float64(disk.Bavail) * float64(disk.Bsize)
	detail := fmt.Sprintf("%.1f GB free in %s", free/gigabyte, dir)
	switch {
	case free < minSpace:
		return Check{subject, detail + ": free some space", Problem}
	case free < float64(minSpace+images*gigabyte):
		return Check{subject, fmt.Sprintf("%s: unless the engine has the images or another disk, they need about %d GB; "+
			"free some space, build fewer rows at a time or use a remote engine", detail, images), Warning}
	default:
		return Check{subject, detail, Healthy}
	}
}

// checkProgram looks for any of the programs. If none is there, it names the first.
func checkProgram(subject string, programs []string, ifMissing Health, remedy string) Check {
	for _, program := range programs {
		if found, err := exec.LookPath(program); err == nil {
			return Check{subject, found, Healthy}
		}
	}
	return Check{subject, fmt.Sprintf("%s was not found: %s", programs[0], remedy), ifMissing}
}
