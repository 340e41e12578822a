package matrix

import (
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/check"
	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/codeobject"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

// gatherFacts reads what a build's attempt left. The facts are the same for every cell of a fused build.
func (r *runState) gatherFacts(b build, a *attempt, request runner.Request) judge.Facts {
	facts := judge.Facts{
		Project:    judge.Project{Root: a.Root, Workdir: r.workdir(b), Files: r.files()},
		KeepsGoing: goesOnAfterErrors(r.buildScript(b), request.KeepGoing),
		Report:     &a.Report, StepFailures: a.failures,
		Code: map[string]judge.Code{}, Artifacts: map[string]judge.Code{},
		Diagnose: func(command *job.Command) []diagnose.Failure {
			failures := diagnose.Command(command, r.policy.Rules)
			for i := range failures {
				failures[i] = r.inProjectTerms(failures[i], job.StepBuild, a)
			}
			return failures
		},
	}
	for _, step := range request.Job.Steps {
		facts.Steps = append(facts.Steps, step.Name)
	}
	facts.TestsOnGPU, facts.LogFailures = b.testsOnGPU(), r.logFailures(a)
	saved, _ := os.ReadDir(a.path(job.DeviceCodeFolder)) // A build with no device code has no such folder.
	for _, entry := range saved {
		if !entry.IsDir() {
			facts.Code[entry.Name()] = r.readCode(a.path(job.DeviceCodeFolder, entry.Name()), check.UnitsOfCopy)
		}
	}
	for _, name := range a.Report.Artifacts {
		if code := r.readCode(a.path(job.ArtifactsFolder, name), check.UnitsOf); len(code.Objects) > 0 || code.Damage != "" {
			facts.Artifacts[name] = code
		}
	}
	return facts
}

// logFailures reads the log of a successful build in which clang ran past the shims.
func (r *runState) logFailures(a *attempt) []diagnose.Failure {
	build := a.Report.Step(job.StepBuild)
	if build == nil || build.Exit.Failed() || !slices.ContainsFunc(a.Report.DeviceFiles, func(f job.DeviceFile) bool { return f.Unrecorded }) {
		return nil
	}
	log, err := os.Open(a.path(job.LogFile))
	if err != nil {
		return nil // The attempt fails when its log cannot be saved.
	}
	defer log.Close()
	length := int64(math.MaxInt64)
	if test := a.Report.Step(job.StepTest); test != nil {
		length = test.LogOffset
	}
	failures, _ := diagnose.Explain(io.LimitReader(log, length), 0, nil)
	var inProject []diagnose.Failure
	for _, printed := range failures {
		// An error in a file that is not the project's comes from a test of the compiler.
		if failure := r.inProjectTerms(printed, job.StepBuild, a); failure.Location != nil || printed.Location == nil {
			inProject = append(inProject, failure)
		}
	}
	return inProject
}

// readCode takes a file in a format that is newer than ours for code that cannot be judged.
func (r *runState) readCode(file string, unitsOf func(path, name string, objects []codeobject.Object) []check.Unit) judge.Code {
	objects, err := codeobject.Read(file)
	if err == nil || errors.Is(err, codeobject.ErrNotBinary) {
		return judge.Code{Objects: objects, Units: unitsOf(file, "", objects)}
	}
	reason := r.masker.Mask(strings.TrimPrefix(err.Error(), file+": "))
	if errors.Is(err, codeobject.ErrDamaged) {
		return judge.Code{Damage: reason}
	}
	return judge.Code{Objects: []codeobject.Object{{Opaque: reason}}}
}

// judgeCell has the judge decide on one cell of a build. It gives the attempt the cell's failures,
// and the result all else that was found.
func (r *runState) judgeCell(b build, a *attempt, facts judge.Facts, cell plan.Cell, result *results.Cell) {
	facts.Target = targetOf(cell)
	facts.CodeObjectVersion, _ = strconv.Atoi(cell.Axes[codeObjectAxis]) // A cell without that axis gets 0.
	facts.Kernels = r.checkFiles(&facts)
	outcome := judge.Cell(facts, r.policy)

	a.failures = outcome.Failures
	for _, failure := range r.adviseMismatches(b, a, outcome.Mismatches) {
		a.fail(failure)
	}
	result.Incomplete, result.Unverified, result.Notes = outcome.Incomplete, outcome.Unverified, outcome.Notes
	result.Warnings, result.SkippedChecks = outcome.Warnings, outcome.SkippedChecks
	result.Targets, result.CodeObjectVersions = outcome.Targets, judge.CodeObjectVersions(outcome.Objects)
	result.CrossChecks = judge.NewCrossChecks(&outcome, r.policy.Checks)
	result.Budgets = outcome.Budgets
	result.SetKernels(facts.Kernels)
}
