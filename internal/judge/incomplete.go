package judge

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// StoppedEarly reports whether a step that failed was cut off, or never got to its last command.
func StoppedEarly(step *job.StepRecord) bool { return step.TimedOut || !step.ReachedEnd }

// leftWorkUndone reports whether a failed attempt never reached a step, a command of a step, or a
// source file. Other failures may hide there.
func (f *Facts) leftWorkUndone(failures []diagnose.Failure) bool {
	if f.TestsOnGPU || slices.ContainsFunc(f.Steps, func(name string) bool { return f.Report.Step(name) == nil }) ||
		slices.ContainsFunc(failures, func(failure diagnose.Failure) bool {
			return failure.StoppedEarly || failure.Command != nil && failure.Command.OutputCut || failure.Cause == results.ConfigureError
		}) {
		return true
	}
	if failed := f.Report.Failed(); failed != nil && StoppedEarly(failed) {
		return true
	}
	return f.buildFailed() && (!f.KeepsGoing || f.Report.Unreached || f.hasUncompiledSource())
}

// hasUncompiledSource reports whether the project has a source that no command tried to compile.
// Even `make -k` skips all that depends on a failed target. A file counts as a source if it ends in
// .hip, or lies beside a compiled file with the same ending.
func (f *Facts) hasUncompiledSource() bool {
	tried, kinds := map[string]bool{}, map[string]bool{}
	kindOf := func(file string) string { return path.Join(path.Dir(file), path.Ext(file)) }
	for _, command := range f.commands() {
		for _, source := range command.Sources {
			file := f.Project.relative(source.Path)
			tried[file], kinds[kindOf(file)] = true, true
		}
	}
	if len(tried) == 0 {
		return false // The compiler ran past the shims, so the records show nothing.
	}
	inWorkdir := func(file string) bool {
		return f.Project.Workdir == "." || strings.HasPrefix(file, f.Project.Workdir+"/")
	}
	for _, files := range f.Project.Files {
		for _, file := range files {
			if !tried[file] && (kinds[kindOf(file)] || path.Ext(file) == ".hip" && inWorkdir(file)) {
				return true
			}
		}
	}
	return false
}
