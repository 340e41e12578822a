package matrix

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/codeobject"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

// clangDefault is the target of a HIP compile that names none.
const clangDefault = "gfx906"

// built is the device code that a build left.
type built struct {
	// made is from the files that the build wrote, and prebuilt from those that it may only have copied
	// from the source.
	made, prebuilt []codeobject.Object
	// artifacts are the named files that hold device code; each has to fit.
	artifacts []artifact
	// damaged says what is wrong with each file that is cut short or corrupt.
	damaged  []string
	compiles job.Compiles
	// partial says that the build failed, so that what it left proves no more than a wrong target.
	partial bool
}

type artifact struct {
	name    string
	objects []codeobject.Object
	damage  string
}

func (r *run) readBuilt(a *attempt) built {
	failed := a.Report.Failed()
	b := built{compiles: a.Report.Compiles, partial: failed != nil && failed.Name == job.StepBuild}
	for i, file := range a.Report.DeviceCode {
		objects, damage := r.readObjects(a.path(job.DeviceCodeFolder, strconv.Itoa(i)), file.Name)
		switch {
		case file.Prebuilt:
			b.prebuilt = append(b.prebuilt, objects...)
		case damage != "":
			b.damaged = append(b.damaged, damage)
		default:
			b.made = append(b.made, objects...)
		}
	}
	for _, name := range a.Report.Artifacts {
		if objects, damage := r.readObjects(a.path(job.ArtifactsFolder, name), name); len(objects) > 0 || damage != "" {
			b.artifacts = append(b.artifacts, artifact{name, objects, damage})
		}
	}
	return b
}

// readObjects takes a file in a format that is newer than ours for code that cannot be judged.
func (r *run) readObjects(file, name string) (objects []codeobject.Object, damage string) {
	objects, err := codeobject.Read(file)
	if err == nil || errors.Is(err, codeobject.ErrNotBinary) {
		return objects, ""
	}
	reason := r.masker.Mask(strings.ReplaceAll(err.Error(), file, name))
	if errors.Is(err, codeobject.ErrDamaged) {
		return nil, reason
	}
	return []codeobject.Object{{Opaque: reason}}, ""
}

// compiledFor says whether one of the build's compiles was for the cell's target, and else names the
// targets that they were for. It names none where they cannot be told.
func (b built) compiledFor(cell plan.Cell) (own bool, others []string) {
	others = b.compiles.Targets
	if b.compiles.DefaultTarget {
		// A configuration file of clang can give a target that no argument shows.
		if !slices.Contains(targetsIn(b.made), clangDefault) {
			return slices.ContainsFunc(others, func(name string) bool { return serves(name, cell) }), nil
		}
		others = append(slices.Clone(others), clangDefault)
	}
	for _, name := range others {
		if _, err := gfx.Parse(name); err != nil || serves(name, cell) {
			return err == nil, nil
		}
	}
	return false, others
}

func serves(name string, cell plan.Cell) bool {
	found, err := gfx.Parse(name)
	return err == nil && targetOf(cell).MetBy(found)
}

// verify notes in result what was built, and fails a cell whose target is not in it.
func (r *run) verify(b built, cell plan.Cell, result *results.Cell) *results.Failure {
	compiled, others := b.compiledFor(cell)
	if compiled {
		// A build that repeats itself makes the very code that the source came with.
		b.made = slices.Concat(b.made, b.prebuilt)
	}
	result.Targets = targetsIn(b.made)
	r.describeKernels(forTarget(b.made, cell), result)

	var f *results.Failure
	switch {
	case b.partial && (compiled || len(b.made) == 0 || r.plan.Verify == plan.VerifyNever):
		return nil
	case r.plan.Verify == plan.VerifyNever:
		result.Unverified = "verify is never"
		return nil
	case len(b.damaged) > 0 && len(forTarget(b.made, cell)) == 0:
		return damagedFile(b.damaged[0])
	case len(b.made) == 0 && len(others) == 0 && r.plan.Verify == plan.VerifyIfBuilt:
		result.Unverified = "the build made no device code"
		return nil
	case len(b.made) == 0 && len(others) == 0:
		return wrongTarget("the build made no device code", "no device code", noDeviceCodeHint)
	case len(others) > 0:
		// Whatever else is there for the cell's target was not compiled by this build.
		return otherTargets("the build", others, cell)
	}
	if result.Unverified, f = checkObjects("the build", b.made, cell); f != nil {
		return f
	}
	for _, damage := range b.damaged {
		result.Notes = append(slices.Clip(result.Notes), "a built file cannot be read: "+damage)
	}
	for _, named := range b.artifacts {
		if named.damage != "" {
			return damagedFile(named.damage)
		}
		unverified, f := checkObjects(named.name, named.objects, cell)
		if f != nil {
			return f
		}
		result.Unverified = cmp.Or(result.Unverified, unverified)
	}
	return nil
}

// checkObjects says whether objects serve a cell: yes, no, or that it cannot be told, and why.
func checkObjects(subject string, objects []codeobject.Object, cell plan.Cell) (unverified string, f *results.Failure) {
	own := forTarget(objects, cell)
	versions := versionsIn(own)
	wanted, _ := strconv.Atoi(cell.Axes[codeObjectAxis])
	switch {
	case len(own) > 0 && (wanted == 0 || slices.Contains(versions, wanted)):
		return "", nil
	case len(own) > 0:
		return "", wrongTarget(
			fmt.Sprintf("%s has code object version %d for %s, not %d", subject, versions[0], cell.GFX, wanted),
			subject+" has another code object version",
			`Do not fix -mcode-object-version in the build. hipcc and CMake's HIP language get it by themselves; give another compiler $HIPFLAGS.`)
	}
	for _, object := range objects {
		// Intermediate code that names another processor cannot become this one's.
		if found, err := gfx.Parse(object.Target); object.Opaque != "" && (err != nil || targetOf(cell).MetBy(found)) {
			return object.Opaque, nil
		}
	}
	return "", otherTargets(subject, targetsIn(objects), cell)
}

// These hints stand where the project's files suggest nothing better.
const (
	noDeviceCodeHint = "Build inside the source folder, and keep the results of an earlier build out of it with ignore."
	otherTargetsHint = `Pass the target on: --offload-arch="$GFX" for hipcc, or -DCMAKE_HIP_ARCHITECTURES="$GPU_TARGETS" for CMake.`
)

func otherTargets(subject string, targets []string, cell plan.Cell) *results.Failure {
	found := strings.Join(slices.Compact(slices.Sorted(slices.Values(targets))), ", ")
	return wrongTarget(
		fmt.Sprintf("%s has device code for %s, but none for %s", subject, found, cell.GFX),
		fmt.Sprintf("%s has device code for %s only", subject, found),
		otherTargetsHint)
}

func damagedFile(damage string) *results.Failure {
	name, _, _ := strings.Cut(damage, ": ")
	return wrongTarget(damage, name+" is damaged", "The file is cut short or corrupt, so it runs on no GPU. Look at the commands that write it.")
}

// wrongTarget's signature leaves the cell's own target out, so that one mistake is one finding.
func wrongTarget(evidence, signature, hint string) *results.Failure {
	return &results.Failure{Step: job.StepBuild, Cause: results.WrongTarget, Evidence: evidence, Signature: signature, Hint: hint}
}

// forTarget keeps the finished code that runs on the cell's target.
func forTarget(objects []codeobject.Object, cell plan.Cell) []codeobject.Object {
	column := targetOf(cell)
	return slices.DeleteFunc(slices.Clone(objects), func(object codeobject.Object) bool {
		found, err := gfx.Parse(object.Target)
		return err != nil || object.Opaque != "" || !column.MetBy(found)
	})
}

func targetsIn(objects []codeobject.Object) []string {
	var targets []string
	for _, object := range objects {
		if object.Target != "" {
			targets = append(targets, object.Target)
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

func versionsIn(objects []codeobject.Object) []int {
	var versions []int
	for _, object := range objects {
		versions = append(versions, object.CodeObjectVersion)
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}
