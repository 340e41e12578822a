package matrix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/crash"
	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/fsutil/scratch"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

// maxReducedLines is the longest reduced IR that a bug report includes as text.
const maxReducedLines = 200

var errNotCaptured = errors.New("the command that crashed was not captured, as it was not one of the row's C, C++ or HIP compilers or linkers")

// crashes holds a run's distinct compiler crashes.
type crashes struct {
	mu          sync.Mutex
	bySignature map[string]*sighting
}

// sighting is a crash in one cell.
type sighting struct {
	row     *row
	cell    string
	index   int
	known   bool
	project crash.Project
	// crash keeps its files in dir. It is nil if there is an err.
	crash *crash.Crash
	dir   string
	err   error

	reproducer *crash.Reproducer
	result     results.Reproducer
}

// compareSightings orders the sightings of one crash, with the best one to investigate first. The order does
// not depend on which cell finished first.
func compareSightings(a, b *sighting) int {
	last := func(condition bool) int {
		if condition {
			return 1
		}
		return 0
	}
	return cmp.Or(last(a.err != nil)-last(b.err != nil), last(a.known)-last(b.known), a.index-b.index)
}

// keepCrashes keeps the files of a cell's compiler crashes for investigate. It must run before the attempt's
// files are discarded.
func (r *runState) keepCrashes(row *row, a *attempt, cell *results.Cell) {
	for i := range cell.Failures {
		failure := &cell.Failures[i]
		at := slices.IndexFunc(a.failures, func(f diagnose.Failure) bool { return f.Signature == failure.Signature })
		if failure.Cause != results.CompilerCrash || at < 0 {
			continue
		}
		s := &sighting{row: row, cell: cell.ID, index: cell.Index, known: failure.Known, project: crash.Project{Root: a.Root, Files: os.DirFS(r.Source)}}
		s.result = results.Reproducer{Signature: failure.Signature, Cell: cell.ID}
		if s.err = r.takeCrash(a, a.failures[at], s); s.err == nil && failure.Location == nil {
			failure.Location = s.crash.Position(s.project)
		}
		r.crashes.add(s)
	}
	cell.Location = cell.Failures[0].Location
}

// takeCrash moves the files that the agent saved for a crash out of the attempt's folder. If several commands
// crashed in the same way, the agent saved only one, which may not be this failure's.
func (r *runState) takeCrash(a *attempt, failure diagnose.Failure, s *sighting) (err error) {
	signature := failure.Signature
	if failure.Command != nil {
		signature = crash.Signature(*failure.Command)
	}
	var commands []job.Command
	if step := a.Report.Step(failure.Step); step != nil {
		commands = step.Commands
	}
	i := slices.IndexFunc(commands, func(c job.Command) bool { return filepath.IsLocal(c.Crash) && crash.Signature(c) == signature })
	if i < 0 {
		return errNotCaptured
	}
	if s.dir, err = os.MkdirTemp(r.Scratch, "crash-"); err != nil {
		return err
	}
	saved := filepath.Join(s.dir, "saved")
	if err := os.Rename(a.path(job.CrashFolder, commands[i].Crash), saved); err != nil {
		return err
	}
	s.crash, err = crash.Load(commands[i], saved)
	return err
}

// add keeps one sighting of each signature.
func (c *crashes) add(s *sighting) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bySignature == nil {
		c.bySignature = map[string]*sighting{}
	}
	other := c.bySignature[s.result.Signature]
	if other == nil || compareSightings(s, other) < 0 {
		c.bySignature[s.result.Signature], s = s, other
	}
	if s != nil && s.dir != "" {
		scratch.Remove(s.dir)
	}
}

// investigate reproduces and investigates each distinct crash, after all cells have their status. It writes
// all reproducers first, so that an interrupted investigation loses none.
func (r *runState) investigate(ctx context.Context) {
	sightings := slices.SortedFunc(maps.Values(r.crashes.bySignature), func(a, b *sighting) int {
		return cmp.Or(compareSightings(a, b), strings.Compare(a.result.Signature, b.result.Signature))
	})
	for _, s := range sightings {
		r.Recorder.RowActivity(s.row.Name, "reproducing a crash")
		s.result.Folder = r.Recorder.Unused("crashes/" + crash.Name(s.result.Signature))
		if err := r.reproduce(ctx, s); err != nil {
			s.result.Confirmed, s.result.Note = false, r.masker.Mask(err.Error())
		}
		r.Recorder.Reproducer(s.result)
		r.Recorder.RowActivity(s.row.Name, "")
	}
	equipped := map[*row]bool{}
	for _, s := range sightings {
		if s.result.Confirmed && !s.known && r.limits.Investigate > 0 && ctx.Err() == nil {
			r.Recorder.RowActivity(s.row.Name, "investigating a crash")
			if !equipped[s.row] {
				equipped[s.row] = true
				r.installReducer(ctx, s.row, func() bool { return s.reproducer.LacksReducer(ctx, crashRow{r, s.row}) })
			}
			r.investigateCrash(ctx, s)
			r.Recorder.Reproducer(s.result)
			r.Recorder.RowActivity(s.row.Name, "")
		}
		if s.dir != "" {
			scratch.Remove(s.dir)
		}
	}
}

func (r *runState) reproduce(ctx context.Context, s *sighting) (err error) {
	if s.err != nil {
		return s.err
	}
	origin := crash.Origin{Row: s.row.Name}
	if s.row.Apt == nil {
		origin.Image = s.row.info.Image
	}
	if s.reproducer, err = s.crash.Reproduce(ctx, crashRow{r, s.row}, origin); err != nil {
		return err
	}
	s.result.Confirmed, s.result.Note = s.reproducer.Doubt == "", r.masker.Mask(s.reproducer.Doubt)
	s.result.Location = s.crash.Position(s.project)
	for _, name := range slices.Sorted(maps.Keys(s.reproducer.Files)) {
		saved, err := r.saveFile(path.Join(s.result.Folder, name), s.reproducer.Files[name])
		if err != nil {
			return fmt.Errorf("the reproducer could not be saved: %w", err)
		}
		s.result.Files = append(s.result.Files, strings.TrimPrefix(saved, s.result.Folder+"/"))
	}
	return nil
}

// llvmToolsPackage is AMD's package with llvm-reduce, which AMD's images lack.
const llvmToolsPackage = "rocm-llvm-dev"

// installReducer tries once to get llvm-reduce for a container row with AMD's ROCm. Every cell has its
// verdict by now, so no build sees the package. The investigation does without it if the install fails.
func (r *runState) installReducer(ctx context.Context, row *row, isMissing func() bool) {
	if row.Installed || !r.recipe.InstallMissing || row.toolchain.Root == "/usr" || !isMissing() {
		return
	}
	a := r.newAttempt(job.StepInstall)
	defer a.discard()
	r.install(ctx, row, a, nil, llvmToolsPackage, job.Install{Packages: []string{llvmToolsPackage}})
}

func (r *runState) investigateCrash(ctx context.Context, s *sighting) {
	found := s.reproducer.Investigate(ctx, crashRow{r, s.row}, s.project, r.limits.Investigate)
	result := &s.result
	result.Location, result.Workarounds, result.WorkaroundsTried = found.Location, found.Workarounds, found.Tried
	result.Unfinished = r.masker.Mask(found.Unfinished)
	if found.Reduced == "" {
		return
	}
	saved, err := r.Recorder.Save(path.Join(result.Folder, crash.ReducedFile), strings.NewReader(found.Reduced), 0o644)
	if err != nil {
		result.Unfinished = "the reduced IR could not be saved: " + err.Error()
		return
	}
	result.Reduced, result.ReducedCommand = path.Base(saved), found.ReducedCommand
	result.Files = append(result.Files, result.Reduced)
	if strings.Count(found.Reduced, "\n") <= maxReducedLines {
		result.ReducedText = found.Reduced
	}
}

// crashRow runs a crash's scripts in a row, away from the project and its secrets.
type crashRow struct {
	run *runState
	row *row
}

func (c crashRow) Run(ctx context.Context, script, source string) (map[string]string, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	request := runner.Request{Title: c.row.Name + ": crash", Job: c.run.rowJob(c.row, job.Step{Name: job.StepBuild, Script: script}), Source: source}
	request.Job.Artifacts = []string{crash.OutFolder + "/*"}
	a := c.run.newAttempt(job.StepBuild)
	defer a.discard()
	if c.run.runJob(ctx, c.row, a, request); !a.passed() {
		return nil, cmp.Or(ctx.Err(), errors.New(a.failures[0].Evidence))
	}
	return crash.ReadOut(a.path(job.ArtifactsFolder))
}
