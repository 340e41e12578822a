package matrix

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/rocm/codeobject"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
	"github.com/gfxmatrix/gfxmatrix/matrix/plan"
	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// mostKernels bounds the kernels that a cell lists besides those that spill.
const mostKernels = 100

// built is the device code that a build left.
type built struct {
	// made is from all files that the build wrote; it alone can prove a target.
	made []codeobject.Object
	// artifacts are the named files that hold device code; each has to fit.
	artifacts []artifact
}

type artifact struct {
	name    string
	objects []codeobject.Object
}

func (r *run) readBuilt(a *attempt) built {
	var b built
	names := strings.Split(a.read("device", "names"), "\x00")
	for i, name := range names[:len(names)-1] {
		b.made = append(b.made, r.readObjects(a.path("device", strconv.Itoa(i)), name)...)
	}
	if a.has("device", "partial") {
		b.made = append(b.made, codeobject.Object{Opaque: "the build made too much device code to read it all"})
	}
	for _, name := range a.artifacts() {
		if objects := r.readObjects(a.path("artifacts", name), name); len(objects) > 0 {
			b.artifacts = append(b.artifacts, artifact{r.masker.Mask(name), objects})
		}
	}
	return b
}

// readObjects takes a file that cannot be parsed for code that cannot be judged.
func (r *run) readObjects(file, name string) []codeobject.Object {
	objects, err := codeobject.Read(file)
	if err != nil && !errors.Is(err, codeobject.ErrNotBinary) {
		reason := strings.ReplaceAll(err.Error(), file, name)
		return []codeobject.Object{{Opaque: r.masker.Mask(reason)}}
	}
	return objects
}

// verify notes in result what was built, and fails a cell whose target is not in it.
func (r *run) verify(b built, cell plan.Cell, result *results.Cell) *failure {
	result.Targets = targetsIn(b.made)
	own := forTarget(b.made, cell)
	r.describeKernels(own, result)

	switch {
	case r.plan.Verify == plan.VerifyNever:
		result.Unverified = "verify is never"
		return nil
	case len(b.made) == 0 && r.plan.Verify == plan.VerifyIfBuilt:
		result.Unverified = "the build made no device code"
		return nil
	case len(b.made) == 0:
		return wrongTarget("the build made no device code", "no device code",
			"Build inside the source folder, and keep the results of an earlier build out of it with ignore. "+
				"If the kernels are compiled at run time, set verify: if-built.")
	}
	var f *failure
	if result.Unverified, f = judge("the build", b.made, cell); f != nil {
		return f
	}
	for _, named := range b.artifacts {
		unverified, f := judge(named.name, named.objects, cell)
		if f != nil {
			return f
		}
		result.Unverified = cmp.Or(result.Unverified, unverified)
	}
	return nil
}

// judge says whether objects serve a cell: yes, no, or that it cannot be told, and why.
func judge(subject string, objects []codeobject.Object, cell plan.Cell) (unverified string, f *failure) {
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
	found := strings.Join(targetsIn(objects), ", ")
	return "", wrongTarget(
		fmt.Sprintf("%s has device code for %s, but none for %s", subject, found, cell.GFX),
		fmt.Sprintf("%s has device code for %s only", subject, found),
		`Pass the target on: --offload-arch="$GFX" for hipcc, or -DCMAKE_HIP_ARCHITECTURES="$GPU_TARGETS" for CMake.`)
}

// wrongTarget's signature leaves the cell's own target out, so that one mistake is one finding.
func wrongTarget(evidence, signature, hint string) *failure {
	f := ownFailure("build", results.WrongTarget, evidence, hint)
	f.Signature = signature
	return f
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

// describeKernels lists each kernel once, though it is in an object and in what was linked from it.
func (r *run) describeKernels(objects []codeobject.Object, result *results.Cell) {
	var kernels []results.Kernel
	seen := map[results.Kernel]bool{}
	for _, object := range objects {
		for _, kernel := range object.Kernels {
			if !seen[kernel] {
				seen[kernel] = true
				kernel.Name = r.masker.Mask(kernel.Name)
				kernels = append(kernels, kernel)
			}
		}
	}
	slices.SortStableFunc(kernels, func(a, b results.Kernel) int { return strings.Compare(a.Name, b.Name) })
	result.CodeObjectVersions, result.KernelCount = versionsIn(objects), len(kernels)
	listed := 0
	result.Kernels = slices.Clone(slices.DeleteFunc(kernels, func(kernel results.Kernel) bool {
		if kernel.Spills() {
			return false
		}
		listed++
		return listed > mostKernels
	}))
}
