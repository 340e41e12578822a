package matrix

import (
	"io"
	"os"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/advice"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

const (
	// Advice reads the project, so only a cell's first failures get it. A project's first red has few.
	mostAdvised = 5
	logEndBytes = 64 << 10
)

// advise replaces a hint where the project's own files show what to write.
func (r *run) advise(row *row, cell plan.Cell, a *attempt, found []string) {
	for i := range a.faults[:min(len(a.faults), mostAdvised)] {
		fault := &a.faults[i]
		aboutTheFile := fault.Cause == results.WrongTarget && fault.Hint != noDeviceCodeHint && fault.Hint != otherTargetsHint
		if fault.Step != job.StepBuild || fault.Cause.Status() != results.Fail || aboutTheFile {
			continue
		}
		hint, location := advice.For(advice.Input{
			Source: r.Source, Workdir: r.plan.Workdir, Build: r.buildScript(row), DefaultBuild: r.plan.DefaultBuild, Target: cell.GFX,
			Compiles: a.Report.Compiles, Found: found, Failure: fault.Failure, Command: fault.Command, Log: a.logEnd(),
		})
		if hint != "" {
			fault.Hint = r.masker.Mask(hint)
		}
		if location != nil {
			fault.Location = location
		}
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
