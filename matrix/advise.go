package matrix

import (
	"io"
	"os"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/advice"
	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

const (
	// Advice reads the project, so only a cell's first failures get it. A project's first red has few.
	maxAdvised  = 5
	logEndBytes = 64 << 10
)

// advise replaces the hints of a failed build where the project's own files show what to write.
func (r *runState) advise(b build, a *attempt) {
	for i := range a.failures[:min(len(a.failures), maxAdvised)] {
		failure := &a.failures[i]
		if failure.Step == job.StepBuild && failure.Cause.Status() == results.Fail && failure.Cause != results.WrongTarget && failure.Check == "" {
			r.applyAdvice(&failure.Failure, b, a, advice.Input{Command: failure.Command, Log: a.logEnd()})
		}
	}
}

// adviseMismatches returns the failures for code that lacks the cell's target. Where it can, it points
// to the line that fixes the target.
func (r *runState) adviseMismatches(b build, a *attempt, mismatches []judge.Mismatch) (failures []results.Failure) {
	for i, m := range mismatches {
		// A fused build that fails is built again a cell at a time, so advice on it would be thrown away.
		if i < maxAdvised && m.Kind != judge.BadFile && len(b.cells) == 1 {
			r.applyAdvice(&m.Failure, b, a, advice.Input{Found: m.Found, DefaultTarget: m.DefaultTarget, File: m.File})
		}
		failures = append(failures, m.Failure)
	}
	return failures
}

func (r *runState) applyAdvice(failure *results.Failure, b build, a *attempt, in advice.Input) {
	in.Source, in.Workdir, in.Build, in.DefaultBuild = r.Source, r.workdir(b), r.buildScript(b), r.recipe.DefaultBuild
	in.Target, in.Failure = b.cells[0].GFX, *failure
	if step := a.Report.Step(job.StepBuild); step != nil {
		in.Commands = step.Commands
	}
	hint, location := advice.For(in)
	if hint != "" {
		failure.Hint = r.masker.Mask(hint)
	}
	if location != nil {
		failure.Location = location
	}
}

// logEnd is empty where the log cannot be read.
func (a *attempt) logEnd() string {
	log, err := os.Open(a.path(job.LogFile))
	if err != nil {
		return ""
	}
	defer log.Close()
	_, _ = log.Seek(-logEndBytes, io.SeekEnd) // A shorter log is read from its start.
	end, _ := io.ReadAll(log)
	return string(end)
}
