package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cache"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/collect"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/shim"
)

// runSteps runs the job's steps until one fails, and collects what they made.
func (r *run) runSteps(ctx context.Context) error {
	workdir := filepath.Join(r.Places.Source, r.Job.Workdir)
	if err := os.MkdirAll(workdir, 0o755); err != nil {
		return err
	}
	before, err := collect.Survey(r.Places.Source)
	if err != nil {
		return err
	}
	settings := r.shimSettings()
	if settings.Cache.Dir != "" {
		defer cache.Trim(settings.Cache.Dir)
	}
	built := true
	for _, step := range r.Job.Steps {
		if err := r.runStep(ctx, step, workdir, settings); err != nil {
			return err
		}
		if record := r.report.Failed(); record != nil && record.DiskFull {
			// The report needs room, and nothing that was built on a full disk can be trusted.
			before.RemoveNew()
			return nil
		}
		if step.Name == job.StepBuild {
			if record := r.report.Failed(); record != nil {
				built, r.report.Unreached = false, before.HasUnreachedTarget(record.Failed)
			}
			if r.report.DeviceCode, err = before.DeviceCode(filepath.Join(r.output, job.DeviceCodeFolder)); err != nil {
				return err
			}
		}
		if r.failed() {
			break
		}
	}
	if built {
		err = r.collectArtifacts(workdir)
	}
	if !settings.KeepTree {
		r.spentTree = before
	}
	return err
}

func (r *run) shimSettings() shim.Settings {
	if r.Job.Cell == nil {
		return shim.Settings{}
	}
	settings := shim.Settings{Cell: *r.Job.Cell, Row: r.Places.Row, Crashes: filepath.Join(r.output, job.CrashFolder)}
	if !r.Job.Cell.CompilerCache {
		return settings
	}
	if err := cache.Open(r.Places.Cache); err != nil {
		r.note("built without a compiler cache: " + err.Error())
		return settings
	}
	settings.Cache = cache.Settings{
		Dir: r.Places.Cache, Toolchain: r.Job.Toolchain.Fingerprint, Secrets: r.Job.Secrets,
		Source: r.Places.Source, Scratch: r.Places.Scratch, Row: r.Places.Row,
	}
	return settings
}

func (r *run) runStep(ctx context.Context, step job.Step, workdir string, settings shim.Settings) error {
	env, shell, err := r.enterStep(step.Name, settings)
	if err != nil {
		return err
	}
	command := bash(shell.shellCode() + step.Script)
	command.Dir, command.Env = workdir, env.list()
	if err := r.step(ctx, step.Name, command); err != nil || r.Job.Cell == nil {
		return err
	}
	failed, compiles := shim.TakeRecords(r.Places.Scratch)
	if step.Name == job.StepBuild {
		r.report.Compiles = compiles
	}
	if record := r.report.Failed(); record != nil {
		record.Failed = failed
		return r.maskRecords(failed, settings.Crashes)
	}
	return os.RemoveAll(settings.Crashes)
}

// enterStep returns the variables that a step exports and those that only its own code sees, and
// tells the shims which step it is.
func (r *run) enterStep(name string, settings shim.Settings) (env, shell environment, err error) {
	toolchain := r.Job.Toolchain
	if toolchain.Fingerprint == "" {
		// Setup runs before the probe, and may be what installs the toolchain.
		toolchain = r.locateToolchain()
	}
	env = r.environment(toolchain)
	shell = environment{"ROCM_CLANG": toolchain.Clang, "ROCM_CXX": toolchain.Clang, "KEEP_GOING": ""}
	if toolchain.Hipcc != "" {
		shell["ROCM_CXX"] = "hipcc"
	}
	if r.Attempt.KeepGoing {
		shell["KEEP_GOING"] = "yes"
	}
	for name := range r.Job.Env {
		delete(shell, name)
	}
	if r.Job.Cell == nil {
		return env, shell, nil
	}
	r.passTarget(env, shell)
	settings.SimulateGPU = name == job.StepBuild
	return env, shell, errors.Join(r.separateOwnCCache(env), shim.Activate(settings, r.Places.Scratch, env, r.Job.Env))
}

// passTarget gives the cell's flags to hipcc, and to steps that pass $HIPFLAGS on. Exported, that
// variable would silently replace a Makefile's `HIPFLAGS ?=` default.
func (r *run) passTarget(env, shell environment) {
	var flags []string
	for _, target := range r.Job.Cell.Targets {
		flags = append(flags, "--offload-arch="+target.ID)
	}
	if version := r.Job.Cell.CodeObjectVersion; version != "" {
		flag := shim.CodeObjectFlag + version
		flags = append(flags, flag)
		env.add("HIPCC_COMPILE_FLAGS_APPEND", " ", flag)
		env.add("HIPCC_LINK_FLAGS_APPEND", " ", flag)
	}
	if _, exported := env["HIPFLAGS"]; exported || r.Job.Cell.ExportHIPFlags {
		shell = env
	}
	shell.add("HIPFLAGS", " ", strings.Join(flags, " "))
}

// separateOwnCCache keeps a project that calls ccache by itself from getting another cell's objects:
// ccache sees neither the compiler behind a shim nor the variables that hipcc reads.
func (r *run) separateOwnCCache(env environment) error {
	file := filepath.Join(r.Places.Scratch, "ccache-key")
	env.add("CCACHE_EXTRAFILES", ":", file)
	return os.WriteFile(file, fmt.Appendf(nil, "%q %q %q", r.Job.Toolchain.Fingerprint, r.Job.Variables, r.Job.Env), 0o644)
}

func (r *run) maskRecords(commands []job.Command, crashes string) error {
	for i := range commands {
		command := &commands[i]
		command.Output, command.Dir, command.Source = r.masker.Mask(command.Output), r.masker.Mask(command.Dir), r.masker.Mask(command.Source)
		for j, arg := range command.Args {
			command.Args[j] = r.masker.Mask(arg)
		}
	}
	err := filepath.WalkDir(crashes, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return r.masker.MaskFile(name)
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (r *run) collectArtifacts(workdir string) error {
	found, notes, err := collect.Artifacts(r.Places.Source, workdir, r.Job.Artifacts)
	for _, note := range notes {
		r.note(note)
	}
	for _, artifact := range found {
		secret, readErr := r.masker.InFile(artifact.Path)
		if err = cmp.Or(err, readErr); err != nil {
			break
		}
		// Masking would corrupt a binary.
		if secret || r.masker.Mask(artifact.Name) != artifact.Name {
			r.note("the artifact " + artifact.Name + " was left out: it holds a secret")
			continue
		}
		r.artifacts, r.report.Artifacts = append(r.artifacts, artifact), append(r.report.Artifacts, artifact.Name)
	}
	return err
}
