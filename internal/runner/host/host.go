// Package host is the runner for toolchains that are installed on this machine. It needs no engine.
package host

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
	"github.com/gfxmatrix/gfxmatrix/internal/fsutil/scratch"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/binary"
)

// Runner runs jobs as processes of this machine.
type Runner struct {
	// Scratch is a folder for temporary files, and Cache the one for the compiler cache.
	Scratch, Cache string
}

type environment struct {
	agent, row, cache string
}

// Open makes a folder for the files that preparing the row creates.
func (r Runner) Open(ctx context.Context, _ plan.Row, _ string) (runner.Environment, error) {
	if runtime.GOOS != "linux" {
		return nil, runner.Unusable("ROCm is installed only on Linux: build a release row such as --rocm 6.2")
	}
	if err := scratch.CheckExecutable(r.Scratch); err != nil {
		return nil, runner.Unusable(err.Error())
	}
	agent, err := binary.For(ctx, runtime.GOARCH, r.Scratch)
	if err != nil {
		return nil, err
	}
	row, err := os.MkdirTemp(r.Scratch, "row-")
	if err != nil {
		return nil, err
	}
	e := &environment{agent: agent, row: row, cache: r.Cache}
	return e, os.Mkdir(e.temporaryFolder(), 0o755)
}

func (e *environment) temporaryFolder() string { return filepath.Join(e.row, "tmp") }

func (e *environment) Image() string { return "" }

func (e *environment) Run(ctx context.Context, request runner.Request) (runner.Outcome, error) {
	order, err := e.prepare(ctx, request)
	outcome := runner.Outcome{Root: order.Places.Source}
	if err != nil {
		return outcome, err
	}
	command := e.command(ctx, request, e.agent, job.CommandRun)
	// A new session detaches the job from the terminal, so it cannot prompt and does not get Ctrl-C.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	var stderr bytes.Buffer
	command.Stdout, command.Stderr = request.Log, &stderr
	// The agent stops the job when its input closes, so it stops even if gfxmatrix is killed.
	input, err := command.StdinPipe()
	if err != nil {
		return outcome, err
	}
	command.Cancel = input.Close
	if err := command.Start(); err != nil {
		return outcome, err
	}
	if err := errors.Join(json.NewEncoder(input).Encode(order), command.Wait()); err != nil {
		return outcome, fmt.Errorf("the agent failed: %w\n%s", err, &stderr)
	}
	outcome.Report, err = runner.ReadReport(request.Dir)
	return outcome, err
}

// prepare returns the job's order, and copies its source unless an earlier job with the same Dir has.
func (e *environment) prepare(ctx context.Context, request runner.Request) (job.Order, error) {
	order := job.Order{
		Job:     request.Job,
		Attempt: job.Attempt{Jobs: request.Jobs, KeepGoing: request.KeepGoing},
		Places: job.Places{
			Source: filepath.Join(request.Dir, "src"), Output: runner.OutputIn(request.Dir),
			Scratch: filepath.Join(request.Dir, "agent"), Row: e.row, Cache: e.cache,
		},
	}
	if _, err := os.Stat(order.Places.Source); err == nil || request.Source == "" {
		return order, nil
	}
	return order, fsutil.Copy(ctx, request.Source, order.Places.Source)
}

// command runs a program with the caller's environment, except for two kinds of variables: those that
// gfxmatrix sets for each cell, and those that point back to the caller, such as an outer make's job
// server or a git hook's repository.
func (e *environment) command(ctx context.Context, request runner.Request, args ...string) *exec.Cmd {
	dropped := []string{
		"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "MAKEOVERRIDES", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE",
		"GFX", "WAVEFRONT_SIZE", "JOBS", "HIPCXX", "BASH_ENV", "CDPATH",
	}
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(dropped, name) || strings.HasPrefix(name, "MATRIX_") || strings.HasPrefix(name, "GFXMATRIX_")
	})
	command.Env = append(command.Env, "TMPDIR="+e.temporaryFolder())
	for name, value := range request.Secrets {
		command.Env = append(command.Env, name+"="+value)
	}
	return command
}
