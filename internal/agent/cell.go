package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cache"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/collect"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/experiment"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/shim"
)

// runSteps runs the job's steps until one fails, and collects what they made.
func (r *jobRun) runSteps(ctx context.Context) error {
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
		stopWatching := cache.Watch(settings.Cache)
		defer stopWatching()
	}
	built := true
	for _, step := range r.Job.Steps {
		if err := r.runStep(ctx, step, workdir, settings); err != nil {
			return err
		}
		if record := r.report.Failed(); record != nil && record.DiskFull {
			// Remove what was built: it cannot be trusted, and the report needs the space.
			before.RemoveNew()
			r.maskCommands()
			return nil
		}
		if step.Name == job.StepBuild {
			built = !r.failed()
			if err := r.collectBuild(before); err != nil {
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
	r.maskCommands()
	if !settings.KeepTree {
		r.spentTree = before
	}
	return err
}

// collectBuild adds to the report what the build step left in the tree.
func (r *jobRun) collectBuild(before *collect.Tree) (err error) {
	commands := r.report.Step(job.StepBuild).Commands
	r.report.Unreached = r.failed() && before.HasUnreachedTarget(commands)
	r.report.DeviceFiles, err = before.DeviceFiles(filepath.Join(r.output, job.DeviceCodeFolder), commands, shim.UnrecordedOutputs(r.Places.Scratch))
	return err
}

func (r *jobRun) shimSettings() shim.Settings {
	if r.Job.Cell == nil {
		return shim.Settings{}
	}
	settings := shim.Settings{Cell: *r.Job.Cell, Row: r.Places.Row, Crashes: filepath.Join(r.output, job.CrashFolder)}
	settings.Cache = cache.Settings{
		Toolchain: r.Job.Toolchain.Fingerprint, Secrets: r.Job.Secrets, Session: rand.Text(),
		Source: r.Places.Source, Scratch: r.Places.Scratch, Row: r.Places.Row,
	}
	if r.Job.Cell.Facts {
		settings.Analyzer = ownHash()
	}
	if !r.Job.Cell.CompilerCache {
		return settings
	}
	if err := cache.Open(r.Places.Cache); err != nil {
		r.note("built without a compiler cache: " + err.Error())
		return settings
	}
	settings.Cache.Dir = r.Places.Cache
	return settings
}

// ownHash identifies this agent, so that it uses no facts that another version has cached. If the agent
// cannot read its own file, the result matches no other.
func ownHash() string {
	path, _ := os.Executable()
	program, err := os.ReadFile(path)
	if err != nil {
		return rand.Text()
	}
	return fmt.Sprintf("%x", sha256.Sum256(program))
}

func (r *jobRun) runStep(ctx context.Context, step job.Step, workdir string, settings shim.Settings) error {
	if step.Name != job.StepBuild {
		settings.Analyzer = ""
	}
	env, shell, err := r.enterStep(step.Name, settings)
	if err != nil {
		return err
	}
	reachedEnd := filepath.Join(r.Places.Scratch, step.Name+"-reached-end")
	command := bash(shell.shellCode() + markLastCommands(step, reachedEnd))
	command.Dir, command.Env = workdir, env.list()
	if err := r.step(ctx, step.Name, command); err != nil || r.Job.Cell == nil {
		return err
	}
	record := r.report.Step(step.Name)
	record.ReachedEnd, record.Commands = os.Remove(reachedEnd) == nil, shim.TakeRecords(r.Places.Scratch)
	if step.Name == job.StepBuild && !record.TimedOut && !record.DiskFull && !record.OutOfMemory && r.Job.Cell.Investigate > 0 {
		experiment.Run(ctx, record.Commands, experiment.Settings{Env: shim.Bypass(command.Env), Scratch: r.Places.Scratch, Limit: r.Job.Cell.Investigate})
	}
	if step.Name != job.StepBuild && !record.Exit.Failed() {
		record.Commands = nil // What a passing test compiles says nothing about the build.
	}
	return r.maskCrashes(settings.Crashes)
}

// markLastCommands returns the step's script, changed to create a file just before its last command.
// The change keeps every line in its place.
func markLastCommands(step job.Step, file string) string {
	script := step.Script
	for _, offset := range slices.Backward(step.LastCommands) {
		script = script[:offset] + ">>" + shim.Quote(file) + " && " + script[offset:]
	}
	return script
}

// enterStep tells the shims which step is about to run. It returns the step's exported variables, and the
// shell variables that only its own code sees.
func (r *jobRun) enterStep(name string, settings shim.Settings) (env, shell environment, err error) {
	toolchain := r.Job.Toolchain
	var version string
	if toolchain.Fingerprint == "" {
		toolchain, version = r.toolchainForSetup()
	}
	env = r.environment(toolchain)
	env.setDefault("ROCM_VERSION", version)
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
	if name == job.StepBuild {
		settings.SimulateGPU, settings.DeviceCode = true, filepath.Join(r.output, job.DeviceCodeFolder)
	}
	return env, shell, errors.Join(r.separateOwnCCache(env), shim.Activate(settings, r.Places.Scratch, env, r.Job.Env))
}

// passTarget gives the cell's flags to hipcc, and puts them in $HIPFLAGS. That variable is normally not
// exported, because it would silently replace a Makefile's `HIPFLAGS ?=` default.
func (r *jobRun) passTarget(env, shell environment) {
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
func (r *jobRun) separateOwnCCache(env environment) error {
	file := filepath.Join(r.Places.Scratch, "ccache-key")
	env.add("CCACHE_EXTRAFILES", ":", file)
	return os.WriteFile(file, fmt.Appendf(nil, "%q %q %q", r.Job.Toolchain.Fingerprint, r.Job.Variables, r.Job.Env), 0o644)
}

// maskCommands takes the secrets out of the report's commands and file names.
func (r *jobRun) maskCommands() {
	mask := func(texts ...*string) {
		for _, text := range texts {
			*text = r.masker.Mask(*text)
		}
	}
	for _, step := range r.report.Steps {
		for i := range step.Commands {
			command := &step.Commands[i]
			mask(&command.Output, &command.Dir, &command.Source, &command.Linked, &command.Located)
			for j := range command.Experiments {
				mask(&command.Experiments[j].Output)
			}
			for j := range command.Args {
				mask(&command.Args[j])
			}
			for j := range command.Sources {
				mask(&command.Sources[j].Path, &command.Sources[j].Object)
				mask(command.Sources[j].Facts.Texts()...)
			}
		}
	}
	for i := range r.report.DeviceFiles {
		mask(&r.report.DeviceFiles[i].Name)
	}
}

// maskCrashes takes the secrets out of the files that were saved for reproducers.
func (r *jobRun) maskCrashes(crashes string) error {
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

func (r *jobRun) collectArtifacts(workdir string) error {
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
