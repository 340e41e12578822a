package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/codeobject"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// Mismatch is a wrong-target failure, with the facts that advice on it needs.
type Mismatch struct {
	results.Failure
	Kind MismatchKind
	// File is the source that lacks the target. It is empty where the whole build does.
	File string
	// Found lists the targets that were built in its place. DefaultTarget says that the compiler chose them.
	Found         []string
	DefaultTarget bool
}

// MismatchKind says in what way a build's output does not fit its cell.
type MismatchKind int

// The kinds of mismatch.
const (
	// NoDeviceCode means that the build compiled no device code at all.
	NoDeviceCode MismatchKind = iota
	// OtherTarget means that the build, or one of its sources, was compiled for other GPUs only.
	OtherTarget
	// BadFile means that a built file is damaged, has another code object version, or holds prebuilt code for other GPUs.
	BadFile
)

// maxNamedFiles bounds the files that one message lists.
const maxNamedFiles = 3

// verifier holds a build's device code against the cell's target.
type verifier struct {
	*Facts
	compiled
	outcome *Outcome
	// accounted holds the keys of the units that need no further failure: they have one, or are for another GPU on purpose.
	accounted map[string]bool
	// sources maps the key of each compiled unit to the files that it may have come from.
	sources map[string][]string
}

// verify adds to the outcome what the build compiled, and a mismatch for each part that lacks the cell's target.
func (f *Facts) verify(mode plan.Verify, o *Outcome) {
	v := verifier{Facts: f, compiled: f.compiled(), outcome: o, accounted: map[string]bool{}, sources: map[string][]string{}}
	o.Targets, o.Objects = targetsIn(v.objects), forTarget(v.objects, f.Target)
	hasTarget := unit(v.objects).mayServe(f.Target)
	switch {
	case f.buildFailed() && (mode == plan.VerifyNever || len(v.objects) == 0):
	case mode == plan.VerifyNever:
		o.Unverified = "verify is never"
	case len(v.objects) == 0 && len(o.Failures) > len(f.StepFailures):
		// The compiles that failed explain why there is no code.
	case len(v.objects) == 0 && mode == plan.VerifyIfBuilt:
		o.Unverified = "the build made no device code"
	case len(v.objects) == 0:
		v.noDeviceCode()
	case !hasTarget && (!v.triedTarget || len(o.Failures) == 0):
		v.wholeBuildLacksTarget()
	default:
		v.checkSources()
		if len(o.Objects) == 0 {
			o.Unverified = undecided(v.objects, f.Target)
		}
		if !f.buildFailed() && v.checkVersion("the build", o.Objects) {
			v.checkFiles()
		}
	}
}

func (v *verifier) noDeviceCode() {
	evidence := "the build made no device code"
	var prebuilt []string
	for _, file := range v.Report.DeviceFiles {
		if len(v.Code[file.Code].Objects) > 0 {
			prebuilt = append(prebuilt, file.Name)
		}
	}
	if len(prebuilt) > 0 {
		evidence += "; the code in " + words.List(prebuilt, maxNamedFiles) + " was not compiled by this build"
	}
	v.fail(Mismatch{Kind: NoDeviceCode}, evidence, "no device code",
		"Have the build compile the project's kernels. If it has none to compile, set verify: if-built.")
}

func (v *verifier) wholeBuildLacksTarget() {
	m := Mismatch{Kind: OtherTarget, Found: targetsIn(v.objects)}
	var files []string
	for _, c := range v.compiles {
		m.DefaultTarget = m.DefaultTarget || c.defaultTarget
		files = append(files, c.file)
	}
	evidence, signature := v.lacksTarget("the build", m.Found)
	slices.Sort(files)
	v.fail(m, evidence+" ("+words.List(slices.Compact(files), maxNamedFiles)+")", signature, passTargetHint)
}

const passTargetHint = `Pass the target on: --offload-arch="$GFX" for hipcc, or -DCMAKE_HIP_ARCHITECTURES="$GPU_TARGETS" for CMake.`

// checkSources fails each source that was compiled for other GPUs only.
func (v *verifier) checkSources() {
	byFile := map[string][]compile{}
	for _, c := range v.compiles {
		onPurpose := isForOtherGPU(c.file+" "+c.object, targetsIn(c.objects()), v.Target)
		c.mustFit = c.mustFit && !onPurpose
		byFile[c.file] = append(byFile[c.file], c)
		for _, u := range c.units {
			key := u.key()
			v.sources[key] = append(v.sources[key], c.file)
			v.accounted[key] = v.accounted[key] || onPurpose
		}
	}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		m := Mismatch{Kind: OtherTarget, File: file}
		var objects []codeobject.Object
		mustFit := false
		for _, c := range byFile[file] {
			objects, m.DefaultTarget = append(objects, c.objects()...), m.DefaultTarget || c.defaultTarget
			mustFit = mustFit || c.mustFit
		}
		// A source that also failed to compile has its failure already.
		if !mustFit || unit(objects).mayServe(v.Target) || v.failed[file] && len(v.outcome.Failures) > 0 {
			continue
		}
		for _, c := range byFile[file] {
			for _, u := range c.units {
				v.accounted[u.key()] = true
			}
		}
		if m.Found, m.Source = targetsIn(objects), file; v.Project.has(file) {
			m.Location = &results.Location{File: file}
		}
		evidence, signature := v.lacksTarget(file, m.Found)
		v.fail(m, evidence, signature, passTargetHint)
	}
}

// checkFiles looks at the programs and libraries that the build made or loads, and at its artifacts.
func (v *verifier) checkFiles() {
	for _, file := range v.Report.DeviceFiles {
		code := v.Code[file.Code]
		units := unitsOf(code)
		// An archive or a copy has no record of its own, but holds units that do.
		holdsCompiled := slices.ContainsFunc(units, func(u unit) bool { return v.sources[u.key()] != nil })
		switch {
		case code.Damage != "" && v.written[file.Name]:
			v.damaged(file.Name, code.Damage)
		case code.Damage != "":
			v.outcome.Notes = append(v.outcome.Notes, "a built file cannot be read: "+file.Name+": "+code.Damage)
		case file.Final && (v.written[file.Name] || file.Needed || holdsCompiled):
			v.checkUnits(file.Name, units)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(v.Artifacts)) {
		code := v.Artifacts[name]
		if code.Damage != "" {
			v.damaged(name, code.Damage)
			continue
		}
		own := forTarget(code.Objects, v.Target)
		if v.checkUnits(name, unitsOf(code)); v.checkVersion(name, own) && len(own) == 0 {
			v.outcome.Unverified = cmp.Or(v.outcome.Unverified, undecided(code.Objects, v.Target))
		}
	}
}

// checkUnits fails a file in which some unit has no code for the cell's target. The runtime loads each
// unit by itself, so the others do not help.
func (v *verifier) checkUnits(name string, units []unit) {
	served := map[string]bool{}
	for _, u := range units {
		for _, source := range v.sources[u.key()] {
			served[source] = served[source] || u.mayServe(v.Target)
		}
	}
	var lacking []codeobject.Object
	var sources []string
	for _, u := range units {
		from := v.sources[u.key()]
		// A source that is linked once for each GPU picks its code at run time.
		if u.mayServe(v.Target) || v.accounted[u.key()] || slices.ContainsFunc(from, func(source string) bool { return served[source] }) ||
			isForOtherGPU(name, targetsIn(u), v.Target) {
			continue
		}
		v.accounted[u.key()] = true
		lacking, sources = append(lacking, u...), append(sources, from...)
	}
	if len(lacking) == 0 {
		return
	}
	m := Mismatch{Kind: OtherTarget, File: name, Found: targetsIn(lacking)}
	evidence, signature := v.lacksTarget(name, m.Found)
	if slices.Sort(sources); len(sources) > 0 {
		v.fail(m, evidence+" ("+words.List(slices.Compact(sources), maxNamedFiles)+")", signature, passTargetHint)
		return
	}
	m.Kind = BadFile
	v.fail(m, evidence+" (code that this build did not compile)", signature,
		"That code comes from a prebuilt object or library. Get one that has the target, or build it from its source.")
}

// checkVersion reports whether the cell's own code has the code object version that the cell asks for.
func (v *verifier) checkVersion(subject string, own []codeobject.Object) bool {
	versions := CodeObjectVersions(own)
	if len(own) == 0 || v.CodeObjectVersion == 0 || slices.Equal(versions, []int{v.CodeObjectVersion}) {
		return true
	}
	other := versions[slices.IndexFunc(versions, func(version int) bool { return version != v.CodeObjectVersion })]
	v.fail(Mismatch{Kind: BadFile},
		fmt.Sprintf("%s has code object version %d for %s, not %d", subject, other, v.Target, v.CodeObjectVersion),
		subject+" has another code object version",
		`Do not fix -mcode-object-version in the build. hipcc and CMake's HIP language get it by themselves; give another compiler $HIPFLAGS.`)
	return false
}

func (v *verifier) damaged(name, damage string) {
	v.fail(Mismatch{Kind: BadFile}, name+": "+damage, name+" is damaged",
		"The file is cut short or corrupt, so it runs on no GPU. Look at the commands that write it.")
}

// lacksTarget words a failure. The signature leaves the cell's own target out, so that one mistake is one finding.
func (v *verifier) lacksTarget(subject string, found []string) (evidence, signature string) {
	has := subject + " has device code for " + strings.Join(found, ", ")
	return has + ", but none for " + v.Target.String(), has + " only"
}

func (v *verifier) fail(m Mismatch, evidence, signature, hint string) {
	m.Step, m.Cause, m.Evidence, m.Signature, m.Hint = job.StepBuild, results.WrongTarget, evidence, signature, hint
	if !slices.ContainsFunc(v.outcome.Mismatches, func(other Mismatch) bool { return other.Signature == signature }) {
		v.outcome.Mismatches = append(v.outcome.Mismatches, m)
	}
}
