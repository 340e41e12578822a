// Package judge decides what a run's facts come to: each cell's failures and status, the findings
// across the grid, the comparison with a baseline, and the verdict. It reads no file and runs nothing.
package judge

import (
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/check"
	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/codeobject"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

// Facts are what is known about one attempt at a cell.
type Facts struct {
	Target gfx.Target
	// CodeObjectVersion is the one that the cell asks for, or 0.
	CodeObjectVersion int
	Project           Project
	// Steps names the steps that the job was to run. TestsOnGPU says that gpu-test follows if all is well.
	Steps      []string
	TestsOnGPU bool
	// KeepsGoing says that the build's last command goes on after an error, as `make -k` does.
	KeepsGoing bool

	Report *job.Report
	// Code holds the device code that the report refers to, by digest.
	Code map[string]Code
	// Artifacts holds the device code of each artifact that has any, by the artifact's name.
	Artifacts map[string]Code

	// StepFailures are the failures of the step that failed, as its records and its log show them.
	StepFailures []diagnose.Failure
	// LogFailures are the failures that the log of a successful build shows. They are read only if clang
	// ran past the shims, since the records then do not tell of every compile.
	LogFailures []diagnose.Failure
	// Diagnose lists the failures of one failed command.
	Diagnose func(*job.Command) []diagnose.Failure
	// Kernels are all that the build compiled for the target.
	Kernels []results.Kernel
	// Problems are what the checks found, and SkippedChecks the checks that could not run.
	Problems      []results.Warning
	SkippedChecks []results.SkippedCheck
}

// Code is the device code of one file.
type Code struct {
	Objects []codeobject.Object
	// Units holds the same objects with what the host code registers. A unit's File has only the member of an archive.
	Units []check.Unit
	// Damage says how the file is cut short or corrupt. Such a file has no objects.
	Damage string
}

// Outcome is what the facts of an attempt come to.
type Outcome struct {
	// Failures are those of the steps, the compiles and the checks. Mismatches are failures too.
	Failures   []diagnose.Failure
	Mismatches []Mismatch
	// Incomplete says that there may be more failures, in work that was never reached.
	Incomplete bool

	Warnings      []results.Warning
	SkippedChecks []results.SkippedCheck
	Notes         []string
	Budgets       []results.BudgetUse
	// Targets lists every target that the build made code for, and Objects is the code for the cell's.
	Targets []string
	Objects []codeobject.Object
	// Unverified says why the cell's target could not be proven.
	Unverified string
}

// Failed reports whether the attempt has any failure, excused or not.
func (o *Outcome) Failed() bool { return len(o.Failures)+len(o.Mismatches) > 0 }

// Cell judges one attempt at a cell. The outcome depends on no other cell, so a cell that is built
// alone gets the same one as in a whole run.
func Cell(f Facts, policy plan.Policy) Outcome {
	o := Outcome{Failures: slices.Concat(f.StepFailures, f.overlookedCompiles(), f.unrecordedCompiles())}
	// A real break decides before a fault of the network, which would be retried.
	if first := slices.IndexFunc(o.Failures, func(failure diagnose.Failure) bool { return failure.Cause != results.Network }); first > 0 && first == len(f.StepFailures) {
		o.Failures = slices.Concat(o.Failures[first:], o.Failures[:first])
	}
	f.verify(policy.Verify, &o)

	var failed []results.Failure
	failed, o.Warnings = BySeverity(f.Problems, policy.Checks)
	for _, failure := range failed {
		o.Failures = append(o.Failures, diagnose.Failure{Failure: failure})
	}
	f.checkBudgets(policy.Budgets, &o)
	o.SkippedChecks = slices.DeleteFunc(slices.Clone(f.SkippedChecks), func(skipped results.SkippedCheck) bool {
		return policy.Checks.Of(skipped.Check) == results.SeverityOff
	})
	o.Incomplete = o.Failed() && f.leftWorkUndone(o.Failures)
	return o
}

// BySeverity makes each problem that a check found a failure, a warning or nothing.
func BySeverity(problems []results.Warning, severities results.Severities) (failures []results.Failure, warnings []results.Warning) {
	for _, problem := range problems {
		switch severities.Of(problem.Check) {
		case results.SeverityWarn:
			warnings = append(warnings, problem)
		case results.SeverityFail:
			failure := results.Failure{
				Step: job.StepBuild, Cause: results.LaunchError, Check: problem.Check, Kernel: problem.Kernel,
				Signature: problem.Signature, Evidence: problem.Message, Location: problem.Location, Hint: problem.Hint,
			}
			if problem.Check == results.KernelRegression {
				failure.Cause = results.OverBudget
			}
			failures = append(failures, failure)
		case results.SeverityOff:
		}
	}
	return failures, warnings
}

// commands returns the records of the build step.
func (f *Facts) commands() []job.Command {
	if build := f.Report.Step(job.StepBuild); build != nil {
		return build.Commands
	}
	return nil
}

// buildFailed reports whether the build step itself ended in failure.
func (f *Facts) buildFailed() bool {
	failed := f.Report.Failed()
	return failed != nil && failed.Name == job.StepBuild
}
