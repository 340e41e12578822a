package inspect

import (
	"fmt"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/check"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/codeobject"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// Answer says whether one file will load on one target.
type Answer struct {
	GFX string `json:"gfx"`
	// Status is pass or fail.
	Status results.Status `json:"status"`
	// KernelCount counts the target's kernels.
	KernelCount   int                    `json:"kernel_count"`
	Failures      []results.Failure      `json:"failures,omitempty"`
	Warnings      []results.Warning      `json:"warnings,omitempty"`
	SkippedChecks []results.SkippedCheck `json:"skipped_checks,omitempty"`
	// Unverified says why some of the file's code could not be checked.
	Unverified string `json:"unverified,omitempty"`
}

// Check fills in the file's Targets. A file with no device code gets none.
func (f *File) Check(targets []gfx.Target, oldestRuntime string) {
	units := slices.Concat(f.units, f.loose)
	if len(units) == 0 || len(targets) == 0 {
		return
	}
	options := check.Options{OldestRuntime: oldestRuntime}
	// The comparisons take every target that the file has, so that the list changes no target's answer.
	var builds []check.Build
	for _, target := range targetsIn(f.units) {
		// A target that lacks a whole unit already fails, and would make that unit's kernels look special.
		if failures, unverified := f.lacking(target); len(failures) == 0 && unverified == "" {
			builds = append(builds, check.NewBuild(target, check.Kernels(f.units, target, options)))
		}
	}
	for _, target := range targets {
		answer := Answer{GFX: target.String(), Status: results.Pass, KernelCount: len(check.Kernels(units, target, options))}
		answer.Failures, answer.Unverified = f.lacking(target)
		problems, skipped := check.Files(units, target, options)
		own := check.NewBuild(target, check.Kernels(f.units, target, options))
		problems = slices.Concat(problems, check.EmptyKernels(own, builds, nil), check.UnusedKernels(own, builds))
		for _, problem := range problems {
			if (results.Severities{}).Of(problem.Check) == results.SeverityWarn {
				answer.Warnings = append(answer.Warnings, problem)
				continue
			}
			answer.Failures = append(answer.Failures, results.Failure{
				Cause: results.LaunchError, Check: problem.Check, Kernel: problem.Kernel,
				Signature: problem.Signature, Evidence: problem.Message, Hint: problem.Hint,
			})
		}
		if answer.SkippedChecks = skipped; len(answer.Failures) > 0 {
			answer.Status = results.Fail
		}
		f.Targets = append(f.Targets, answer)
	}
}

// Passed reports whether the checked files will load. That needs device code in at least one of them.
func Passed(files []File) bool {
	var answers []Answer
	for _, file := range files {
		answers = append(answers, file.Targets...)
	}
	return len(answers) > 0 && !slices.ContainsFunc(answers, func(answer Answer) bool { return answer.Status == results.Fail })
}

// lacking has a failure for each file with a unit that has no code for the target. Of a wheel's loose
// code objects one is enough, and none is needed if the wheel has other device code.
func (f *File) lacking(target gfx.Target) (failures []results.Failure, unverified string) {
	units := f.units
	if len(units) == 0 {
		all := check.Unit{File: f.Path}
		for _, unit := range f.loose {
			all.Objects = append(all.Objects, unit.Objects...)
		}
		units = []check.Unit{all}
	}
	var names []string
	without, count := map[string][]check.Unit{}, map[string]int{}
	for _, unit := range units {
		count[unit.File]++
		switch opaque := opaqueFor(unit, target); {
		case len(unit.CodeFor(target)) > 0:
		case opaque != "":
			unverified = opaque
		default:
			if without[unit.File] == nil {
				names = append(names, unit.File)
			}
			without[unit.File] = append(without[unit.File], unit)
		}
	}
	for _, name := range names {
		failures = append(failures, lacksTarget(name, without[name], count[name], target))
	}
	return failures, unverified
}

// opaqueFor says why code that may serve the target cannot be checked. It is empty if there is no such code.
func opaqueFor(unit check.Unit, target gfx.Target) string {
	for _, object := range unit.Objects {
		if found, err := gfx.Parse(object.Target); object.Opaque != "" && (err != nil || found.Processor == gfx.SPIRV || target.MetBy(found)) {
			return object.Opaque
		}
	}
	return ""
}

func lacksTarget(name string, without []check.Unit, units int, target gfx.Target) results.Failure {
	const maxNamedTargets = 12
	var found []string
	var example *codeobject.Kernel
	for _, unit := range without {
		for _, object := range unit.Objects {
			found = append(found, object.Target)
			if example == nil && len(object.Kernels) > 0 {
				example = &object.Kernels[0]
			}
		}
	}
	slices.Sort(found)
	has := words.List(slices.Compact(found), maxNamedTargets)
	failure := results.Failure{
		Cause: results.WrongTarget, Signature: fmt.Sprintf("%s has device code for %s only", name, has),
		Evidence: fmt.Sprintf("%s has device code for %s, but none for %s", name, has, target),
		Hint:     "Build it for this target too, with --offload-arch or CMake's GPU_TARGETS.",
	}
	if len(without) < units {
		failure.Evidence = fmt.Sprintf("%s has no %s code for %d of its %d source files, only %s", name, target, len(without), units, has)
		if example != nil {
			failure.Kernel = example.Name
			failure.Evidence += "; one of their kernels is " + words.CutName(example.Name, 120)
		}
	}
	return failure
}

// targetsIn lists the targets that the units have machine code for.
func targetsIn(units []check.Unit) []gfx.Target {
	var targets []gfx.Target
	for _, unit := range units {
		for _, object := range unit.Objects {
			if target, err := gfx.Parse(object.Target); err == nil && object.Opaque == "" && !slices.Contains(targets, target) {
				targets = append(targets, target)
			}
		}
	}
	return targets
}
