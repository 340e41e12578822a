package judge

import (
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

// overlookedCompiles returns the failures of the compiles that the build went past: a file of the
// project failed to compile, and never compiled afterwards. They count whatever the step's exit
// status, since a loop or a script without `set -e` reports only its last command.
func (f *Facts) overlookedCompiles() []diagnose.Failure {
	commands := f.commands()
	lastSuccess, builtForCell := map[string]int{}, map[string]bool{}
	for i, command := range commands {
		for _, source := range command.Sources {
			if command.Counts() {
				lastSuccess[source.Path] = i
				builtForCell[source.Path] = builtForCell[source.Path] || f.namesTarget(command.Targets)
			}
		}
	}
	diagnosed, listed := map[*job.Command]bool{}, map[occurrence]bool{}
	for _, failure := range f.StepFailures {
		diagnosed[failure.Command], listed[occurrenceOf(failure.Failure)] = true, true
	}

	var failures []diagnose.Failure
	for i := range commands {
		command := &commands[i]
		if !command.Exit.Failed() || command.Trial || diagnosed[command] {
			continue
		}
		forOtherGPU := len(command.Targets) > 0 && !f.namesTarget(command.Targets)
		broken := slices.DeleteFunc(slices.Clone(command.Sources), func(source job.Source) bool {
			return !f.Project.owns(source) || lastSuccess[source.Path] > i ||
				forOtherGPU && (builtForCell[source.Path] || isForOtherGPU(f.Project.relative(source.Path), command.Targets, f.Target))
		})
		if len(broken) == 0 {
			continue
		}
		for _, failure := range f.Diagnose(command) {
			if at := occurrenceOf(failure.Failure); !listed[at] && f.isAbout(failure.Failure, broken, command.Sources) {
				listed[at] = true
				failures = append(failures, failure)
			}
		}
	}
	return failures
}

// unrecordedCompiles returns the failures of the overlooked compiles that no shim saw. Only the log
// shows them, so a file counts as made good if the build left an object with its name.
func (f *Facts) unrecordedCompiles() []diagnose.Failure {
	return slices.DeleteFunc(slices.Clone(f.LogFailures), func(failure diagnose.Failure) bool {
		recorded := func(c job.Command) bool {
			return strings.Contains(strings.ReplaceAll(c.Output, f.Project.Root+"/", ""), failure.Evidence)
		}
		madeGood := func(file job.DeviceFile) bool { return file.Unrecorded && stem(file.Name) == stem(failure.File()) }
		return failure.Cause != results.CompileError && failure.Cause != results.CompilerCrash ||
			slices.ContainsFunc(f.commands(), recorded) || slices.ContainsFunc(f.Report.DeviceFiles, madeGood)
	})
}

// isAbout reports whether a command's failure kept one of its broken sources from compiling.
func (f *Facts) isAbout(failure results.Failure, broken, all []job.Source) bool {
	// Host code that compiled and then did not link is how a script looks for a library.
	if failure.Cause == results.LinkError {
		return slices.ContainsFunc(broken, func(source job.Source) bool { return source.Device })
	}
	holdsIt := func(source job.Source) bool {
		return failure.Location != nil && failure.Location.File == f.Project.relative(source.Path)
	}
	return slices.ContainsFunc(broken, holdsIt) || !slices.ContainsFunc(all, holdsIt)
}

// namesTarget reports whether one of these target ids serves the cell.
func (f *Facts) namesTarget(ids []string) bool {
	return slices.ContainsFunc(ids, func(id string) bool {
		target, err := gfx.Parse(id)
		return err == nil && f.Target.MetBy(target)
	})
}

// occurrence is equal for two failures of a cell that are the same error at the same place.
type occurrence struct {
	cause           results.Cause
	signature, file string
	line, column    int
}

func occurrenceOf(f results.Failure) occurrence {
	o := occurrence{cause: f.Cause, signature: f.Signature, file: f.File()}
	if f.Location != nil {
		o.line, o.column = f.Location.Line, f.Location.Column
	}
	return o
}
