package matrix

import (
	"path"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/check"
	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// checkFiles runs the checks of built files and of sources for the facts' target, and adds what they find to the facts.
// It returns the kernels that the build compiled for that target.
func (r *runState) checkFiles(facts *judge.Facts) []results.Kernel {
	options := check.Options{
		OldestRuntime: r.policy.OldestRuntime,
		Locate:        func(file, mangledName string) *results.Location { return r.definitions().Locate(file, mangledName) },
	}
	facts.Problems = slices.Concat(facts.Problems, r.deprecations(facts))
	own, prebuilt := facts.UnitsToCheck()
	problems, skipped := check.Files(slices.Concat(own, prebuilt), facts.Target, options)
	inSources, unread := check.Sources(facts.Report.SourceFacts(), facts.Target)
	problems, skipped = append(problems, inSources...), append(skipped, unread...)
	kernels := check.Kernels(own, facts.Target, options)

	// The agent cannot mask a secret that became part of a name in the code.
	for i := range problems {
		for _, text := range []*string{&problems[i].Signature, &problems[i].Message, &problems[i].Kernel} {
			*text = r.masker.Mask(*text)
		}
	}
	for i := range kernels {
		kernels[i].Name = r.masker.Mask(kernels[i].Name)
	}
	facts.Problems, facts.SkippedChecks = slices.Concat(facts.Problems, problems), slices.Concat(facts.SkippedChecks, skipped)
	return kernels
}

// wantsFacts reports whether any check that reads the compiler's IR is on.
func (r *runState) wantsFacts() bool {
	return slices.ContainsFunc(check.SourceChecks(), func(c results.Check) bool { return r.policy.Checks.Of(c) != results.SeverityOff })
}

// deprecations lists what the build's compilers say that ROCm will remove, and the project's own code uses.
func (r *runState) deprecations(facts *judge.Facts) []results.Warning {
	build := facts.Report.Step(job.StepBuild)
	if build == nil {
		return nil
	}
	return diagnose.Deprecations(build.Commands, func(printed results.Location) *results.Location {
		name, inside := strings.CutPrefix(path.Clean(printed.File), facts.Project.Root+"/")
		if printed.File = name; !inside || !slices.Contains(r.files()[path.Base(name)], name) {
			return nil
		}
		return &printed
	})
}
