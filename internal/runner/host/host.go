// Package host is the Runner for toolchains that are installed on this machine. It needs no engine.
package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/gfxmatrix/gfxmatrix/internal/project/source"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/scripts"
	"github.com/gfxmatrix/gfxmatrix/matrix/plan"
)

// Runner runs jobs as processes of this machine.
type Runner struct {
	// Scratch is a folder for temporary files, and Cache the one for the compiler cache.
	Scratch, Cache string
}

type environment struct {
	scripts string
	// variables are those of every job.
	variables map[string]string
}

// Open gives the row a folder for what preparing it leaves.
func (r Runner) Open(_ context.Context, row plan.Row, _ string) (runner.Environment, error) {
	dir, err := os.MkdirTemp(r.Scratch, "row-")
	if err != nil {
		return nil, err
	}
	e := &environment{scripts: filepath.Join(dir, "scripts"), variables: inherited()}
	maps.Copy(e.variables, map[string]string{
		"GFXMATRIX_INSTALLED": "yes",
		"GFXMATRIX_ROCM":      row.Path,
		"GFXMATRIX_SCRIPTS":   e.scripts,
		"GFXMATRIX_ROW":       dir,
		"GFXMATRIX_CCACHE":    r.Cache,
		"TMPDIR":              filepath.Join(dir, "tmp"),
	})
	return e, errors.Join(os.Mkdir(e.variables["TMPDIR"], 0o755), scripts.Write(e.scripts))
}

// inherited is the caller's environment, less what would speak for a cell or lead back to the caller:
// an outer make's job server, or the repository of a git hook.
func inherited() map[string]string {
	dropped := []string{
		"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "MAKEOVERRIDES", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE",
		"GFX", "WAVEFRONT_SIZE", "JOBS", "HIPCXX", "BASH_ENV", "CDPATH",
	}
	variables := map[string]string{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if !slices.Contains(dropped, name) && !strings.HasPrefix(name, "MATRIX_") && !strings.HasPrefix(name, "GFXMATRIX_") {
			variables[name] = value
		}
	}
	return variables
}

func (e *environment) Image() string { return "" }

func (e *environment) Run(ctx context.Context, spec runner.Spec) (runner.Outcome, error) {
	src, out := filepath.Join(spec.Dir, "src"), filepath.Join(spec.Dir, "out")
	outcome := runner.Outcome{Root: src}
	_, err := os.Stat(src)
	if err != nil && spec.Source != "" {
		if err := source.Copy(ctx, spec.Source, src); err != nil {
			return outcome, err
		}
	}
	if err := errors.Join(os.MkdirAll(src, 0o755), os.MkdirAll(out, 0o755)); err != nil {
		return outcome, err
	}

	variables := maps.Clone(e.variables)
	variables["GFXMATRIX_SRC"], variables["GFXMATRIX_OUT"] = src, out
	maps.Copy(variables, spec.Env)
	maps.Copy(variables, spec.Secrets)
	if spec.Jobs > 0 {
		variables["JOBS"] = strconv.Itoa(spec.Jobs)
	}
	err = e.start(ctx, spec.Script, src, variables)
	if _, noStatus := os.Stat(filepath.Join(out, "status")); noStatus == nil {
		return outcome, nil
	}
	return outcome, err
}

func (e *environment) start(ctx context.Context, script, dir string, variables map[string]string) error {
	command := exec.CommandContext(ctx, "bash", filepath.Join(e.scripts, "host.sh"), script)
	command.Dir = dir
	for name, value := range variables {
		command.Env = append(command.Env, name+"="+value)
	}
	// A session of its own keeps the job from the terminal: its prompts and its Ctrl-C.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	var complaints bytes.Buffer
	command.Stderr = &complaints
	lifeline, err := command.StdinPipe()
	if err != nil {
		return err
	}
	command.Cancel = lifeline.Close
	switch err := command.Run(); {
	case errors.Is(err, exec.ErrNotFound):
		return runner.Unusable("there is no bash on PATH: install it, since every step runs in bash")
	case err != nil:
		return fmt.Errorf("%s: %w\n%s", script, err, &complaints)
	default:
		return nil
	}
}
