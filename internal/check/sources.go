package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/codeobject"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// SourceChecks lists the checks that read the compiler's IR.
func SourceChecks() []results.Check {
	return []results.Check{results.ArgumentSize, results.LaunchLimits, results.WaveWidth}
}

// Sources runs the checks that read the compiler's IR, for one target. A problem that several instances
// of a template share is listed once.
func Sources(units []facts.Unit, target gfx.Target) ([]results.Warning, []results.SkippedCheck) {
	program := facts.NewProgram(units)
	var problems []facts.Problem
	for _, unit := range units {
		for _, device := range unit.Devices {
			if device.Processor == target.Processor {
				problems = append(problems, program.Problems(unit, device, target.MaxLDS())...)
			}
		}
	}
	// The order of a parallel build must not decide which instance is named.
	slices.SortStableFunc(problems, func(a, b facts.Problem) int {
		here, there := positionOf(a), positionOf(b)
		return cmp.Or(cmp.Compare(here.File, there.File), cmp.Compare(here.Line, there.Line), cmp.Compare(a.Kernel.Name, b.Kernel.Name))
	})
	var warnings []results.Warning
	lines := map[string][]int{}
	for _, problem := range problems {
		warning, at := describe(problem, target), positionOf(problem)
		warning.Kernel, warning.Location = codeobject.Demangle(problem.Kernel.Name), &results.Location{File: at.File, Line: at.Line, Column: at.Column}
		warning.Signature += " in " + at.File
		earlier := lines[warning.Signature]
		if slices.Contains(earlier, at.Line) {
			continue
		}
		// A signature has no line, so that it survives an edit. Its number tells it from others in the kernel.
		if lines[warning.Signature] = append(earlier, at.Line); len(earlier) > 0 {
			warning.Signature += fmt.Sprintf(" (%d)", len(earlier)+1)
		}
		warnings = append(warnings, warning)
	}
	return warnings, unreadSources(units)
}

// describe returns a warning without its kernel and its location.
func describe(problem facts.Problem, target gfx.Target) results.Warning {
	kernel := named{codeobject.FunctionName(problem.Kernel.Name), shortName(codeobject.Demangle(problem.Kernel.Name))}
	switch {
	case problem.Mismatch != nil:
		return argumentSize(kernel, *problem.Mismatch, target)
	case problem.Assumption != nil:
		return waveWidth(kernel, *problem.Assumption, problem.Refused, target)
	case problem.TooMuchLDS:
		return tooMuchLDS(kernel, problem.Kernel.LDS, problem.Launch.LDS, target)
	}
	return tooManyThreads(kernel, problem.Kernel.MaxThreads, *problem.Launch, target)
}

// named is a kernel's name for a signature, which all instances of a template share, and for a message.
type named struct{ template, instance string }

// positionOf falls back on the kernel's definition, and then on the source file alone.
func positionOf(problem facts.Problem) facts.Position {
	file := facts.Position{File: problem.Source}
	switch {
	case problem.Launch != nil:
		return cmp.Or(problem.Launch.Position, file)
	case problem.Assumption != nil:
		return cmp.Or(problem.Assumption.Position, problem.Kernel.Position, file)
	}
	return cmp.Or(problem.Kernel.Position, file)
}

// unreadSources says which sources the checks could not cover, grouped by the reason.
func unreadSources(units []facts.Unit) []results.SkippedCheck {
	unread := map[string][]string{}
	var unmeasured []string
	for _, unit := range units {
		if unit.Unread != "" {
			unread[unit.Unread] = append(unread[unit.Unread], unit.Source)
		}
		if unit.Unmeasured > 0 {
			unmeasured = append(unmeasured, unit.Source)
		}
	}
	list := func(files []string) string {
		return words.List(slices.Compact(slices.Sorted(slices.Values(files))), maxNamedFiles)
	}
	var skipped []results.SkippedCheck
	for _, reason := range slices.Sorted(maps.Keys(unread)) {
		for _, check := range SourceChecks() {
			skipped = append(skipped, results.SkippedCheck{Check: check, Reason: fmt.Sprintf("cannot read the IR of %s: %s", list(unread[reason]), reason)})
		}
	}
	if len(unmeasured) > 0 {
		skipped = append(skipped, results.SkippedCheck{
			Check: results.ArgumentSize, Reason: fmt.Sprintf("the host's IR of %s does not show the size of every kernel argument", list(unmeasured)),
		})
	}
	return skipped
}
