package judge_test

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/codeobject"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

// The cell of these tests is for own. other is a GPU that own's code does not run on.
const own, other = "gfx1030", "gfx90a"

// build writes the facts of a build, a command at a time. The project has every source that a command
// names, except those under /tmp. A file's name stands in for the digest of its device code.
type build struct {
	judge.Facts
	policy plan.Policy
}

func newBuild() *build {
	return &build{policy: plan.Policy{Verify: plan.VerifyAlways}, Facts: judge.Facts{
		Target: gfx.Target{Processor: own}, Project: judge.Project{Root: "/src", Workdir: ".", Files: map[string][]string{}},
		Steps: []string{job.StepBuild}, KeepsGoing: true, Report: &job.Report{Steps: []job.StepRecord{{Name: job.StepBuild, ReachedEnd: true}}},
		Code: map[string]judge.Code{}, Artifacts: map[string]judge.Code{}, Diagnose: failuresOf,
	}}
}

// failuresOf takes a failed command's output for its cause.
func failuresOf(c *job.Command) []diagnose.Failure {
	file := strings.TrimPrefix(c.Sources[0].Path, "/src/")
	return []diagnose.Failure{{Command: c, Failure: results.Failure{Cause: results.Cause(c.Output), Signature: file + " is broken", Source: file}}}
}

func (b *build) step() *job.StepRecord { return &b.Report.Steps[0] }

func (b *build) last() *job.Command { return &b.step().Commands[len(b.step().Commands)-1] }

// has adds a file to the project, and returns the path at which the build sees it.
func (b *build) has(file string) string {
	if path.IsAbs(file) {
		return file
	}
	b.Project.Files[path.Base(file)] = append(b.Project.Files[path.Base(file)], file)
	return "/src/" + file
}

// prebuilt puts a file with one unit in the tree, without a command that makes it.
func (b *build) prebuilt(name string, targets ...string) *job.DeviceFile {
	var code judge.Code
	for _, target := range targets {
		code.Objects = append(code.Objects, codeobject.Object{Target: target, CodeObjectVersion: 5, Kernels: []codeobject.Kernel{{Name: name}}})
	}
	b.Code[name] = code
	b.Report.DeviceFiles = append(b.Report.DeviceFiles, job.DeviceFile{Name: name, Code: name, Final: path.Ext(name) != ".o"})
	return &b.Report.DeviceFiles[len(b.Report.DeviceFiles)-1]
}

func (b *build) compile(source, object string, targets ...string) {
	b.prebuilt(object, targets...)
	b.step().Commands = append(b.step().Commands, job.Command{
		Targets: targets, Sources: []job.Source{{Path: b.has(source), Device: true, Object: "/src/" + object, Code: object}},
	})
}

// compileHostCode compiles a file that has no kernels.
func (b *build) compileHostCode(source string, targets ...string) {
	b.step().Commands = append(b.step().Commands, job.Command{Targets: targets, Sources: []job.Source{{Path: b.has(source), Device: len(targets) > 0}}})
}

func (b *build) failToCompile(source string, targets ...string) {
	b.compileHostCode(source, targets...)
	b.last().Exit.Code, b.last().Output = 1, string(results.CompileError)
}

// archive joins the units of some files, as ar does.
func (b *build) archive(name string, inputs ...string) {
	b.prebuilt(name)
	var code judge.Code
	for unit, input := range inputs {
		for _, object := range b.Code[input].Objects {
			object.Unit = unit
			code.Objects = append(code.Objects, object)
		}
	}
	b.Code[name] = code
}

func (b *build) link(name string, inputs ...string) {
	b.archive(name, inputs...)
	b.step().Commands = append(b.step().Commands, job.Command{Linked: "/src/" + name})
}

// stop ends the step in failure, of which its log shows the last command's.
func (b *build) stop() {
	b.step().Exit.Code, b.StepFailures = 2, failuresOf(b.last())
}

// judged lists the signatures of the failures. It ends in + if the cell is incomplete, and in ? if it is unverified.
func (b *build) judged() string {
	outcome := judge.Cell(b.Facts, b.policy)
	var parts []string
	for _, failure := range outcome.Failures {
		parts = append(parts, failure.Signature)
	}
	for _, mismatch := range outcome.Mismatches {
		parts = append(parts, mismatch.Signature)
	}
	text := strings.Join(parts, "; ")
	if outcome.Incomplete {
		text += "+"
	}
	if outcome.Unverified != "" {
		text += "?"
	}
	return text
}

type scenario struct {
	name, want string
	write      func(b *build)
}

// check runs each scenario after a.hip was compiled for the cell's target, unless bare is set.
func check(t *testing.T, bare bool, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		b := newBuild()
		if !bare {
			b.compile("a.hip", "a.o", own)
		}
		if s.write(b); b.judged() != s.want {
			t.Errorf("%s: got %q, want %q", s.name, b.judged(), s.want)
		}
	}
}

func TestFailedCompileCountsWhateverTheStepsStatus(t *testing.T) {
	const broken = "b.hip is broken"
	inLog := []diagnose.Failure{{Failure: results.Failure{Cause: results.CompileError, Signature: broken, Evidence: "b.hip:1: error", Source: "b.hip"}}}
	check(t, false, []scenario{
		{"the script went on", broken, func(b *build) { b.failToCompile("b.hip", own) }},
		{"host code too", "b.cpp is broken", func(b *build) { b.failToCompile("b.cpp") }},
		{"with verify: never", broken + "?", func(b *build) { b.failToCompile("b.hip", own); b.policy.Verify = plan.VerifyNever }},
		{"twice", broken, func(b *build) { b.failToCompile("b.hip", own); b.failToCompile("b.hip", own) }},
		{"made good", "", func(b *build) { b.failToCompile("b.hip", own); b.compile("b.hip", "b.o", own) }},
		{"made good too early", broken, func(b *build) { b.compile("b.hip", "b.o", own); b.failToCompile("b.hip", own) }},
		{"made good only in a trial", broken, func(b *build) {
			b.failToCompile("b.hip", own)
			b.compileHostCode("b.hip", own)
			b.last().Trial = true
		}},
		{"made good for another GPU", "b.hip has device code for gfx90a only", func(b *build) {
			b.failToCompile("b.hip", own)
			b.compile("b.hip", "b.o", other)
		}},
		{"past the shims", broken, func(b *build) { b.LogFailures = inLog }},
		{"past the shims, and made good", "", func(b *build) { b.LogFailures = inLog; b.prebuilt("b.o", own).Unrecorded = true }},
		{"before the network failed", broken + "; no route", func(b *build) {
			b.failToCompile("b.hip", own)
			b.step().Exit.Code, b.StepFailures = 6, []diagnose.Failure{{Failure: results.Failure{Cause: results.Network, Signature: "no route"}}}
		}},
		{"a trial", "", func(b *build) { b.failToCompile("b.hip", own); b.last().Trial = true }},
		{"a generated probe", "", func(b *build) { b.failToCompile("/tmp/probe.hip", own) }},
		{"hipified", "/tmp/b.hip is broken", func(b *build) { b.has("b.cu"); b.failToCompile("/tmp/b.hip", own) }},
		{"a test for a library", "", func(b *build) { b.failToCompile("has_mpi.c"); b.last().Output = string(results.LinkError) }},
		{"only for a further GPU", "", func(b *build) { b.failToCompile("a.hip", other) }},
		{"a file for another GPU", "", func(b *build) { b.failToCompile("gemm_gfx90a.hip", other) }},
		{"before the failure that stopped the step", "c.hip is broken; " + broken, func(b *build) {
			b.failToCompile("b.hip", own)
			b.failToCompile("c.hip", own)
			b.stop()
		}},
	})
}

func TestEveryUnitHasTheTarget(t *testing.T) {
	lacks := func(file string) string { return file + " has device code for gfx90a only" }
	check(t, false, []scenario{
		{"one source of two", lacks("b.hip"), func(b *build) { b.compile("b.hip", "b.o", other); b.link("lib.so", "a.o", "b.o") }},
		{"also in a failed build", "c.hip is broken; " + lacks("b.hip"), func(b *build) {
			b.compile("b.hip", "b.o", other)
			b.failToCompile("c.hip", own)
			b.stop()
		}},
		{"both targets at once", "", func(b *build) { b.compile("b.hip", "b.o", other, own); b.link("lib.so", "a.o", "b.o") }},
		{"a generic target", "", func(b *build) { b.compile("b.hip", "b.o", "gfx10-3-generic") }},
		{"no kernels", "", func(b *build) { b.compileHostCode("main.cpp", other) }},
		{"linked once for each GPU", "", func(b *build) { b.compile("a.hip", "a2.o", other); b.link("lib.so", "a.o", "a2.o") }},
		{"a second library from the same source", lacks("lib2.a"), func(b *build) { b.compile("a.hip", "a2.o", other); b.archive("lib2.a", "a2.o") }},
		{"a second library that says so", "", func(b *build) { b.compile("a.hip", "a2.o", other); b.link("lib_gfx90a.so", "a2.o") }},
		{"a prebuilt object in a program", lacks("app"), func(b *build) { b.prebuilt("v.o", other); b.link("app", "a.o", "v.o") }},
		{"a prebuilt library that a program loads", lacks("libv.so"), func(b *build) { b.prebuilt("libv.so", other).Needed = true }},
		{"a prebuilt library that nothing loads", "", func(b *build) { b.prebuilt("libv.so", other) }},
		{"an artifact", lacks("kept.o"), func(b *build) { b.prebuilt("kept.o", other); b.Artifacts["kept.o"] = b.Code["kept.o"] }},
		{"a probe that was removed", "", func(b *build) {
			b.compile("/tmp/probe.hip", "probe.o", other)
			b.Report.DeviceFiles = b.Report.DeviceFiles[:1]
		}},
		{"a library that was cut short", "lib.so is damaged", func(b *build) { b.link("lib.so", "a.o"); b.Code["lib.so"] = judge.Code{Damage: "truncated"} }},
		{"a damaged file of the tests", "", func(b *build) { b.prebuilt("bad.so"); b.Code["bad.so"] = judge.Code{Damage: "truncated"} }},
		{"the code object version", "", func(b *build) { b.CodeObjectVersion = 5 }},
		{"another code object version", "the build has another code object version", func(b *build) { b.CodeObjectVersion = 4 }},
	})
}

func TestFileThatIsPlainlyForAnotherGPU(t *testing.T) {
	for file, plain := range map[string]bool{
		"gemm_gfx942.hip": true, "gfx942/gemm.hip": true, "GEMM_GFX94X.hip": true, "gemm_gfx9.hip": true, "mi300_gemm.hip": true, "cdna3/gemm.hip": true,
		"gemm.hip": false, "gemm_gfx908.hip": false, "gemm_gfx942_gfx1030.hip": false, "gemm_gfx10.hip": false, "semi300.hip": false, "gfx/gemm.hip": false,
	} {
		b := newBuild()
		b.compile("a.hip", "a.o", own)
		b.compile(file, "b.o", "gfx942")
		b.link("lib.so", "a.o", "b.o")
		if got := b.judged(); (got == "") != plain {
			t.Errorf("%s: got %q", file, got)
		}
	}
}

func TestOnlyWhatTheBuildCompiledIsProof(t *testing.T) {
	const none = "no device code"
	check(t, true, []scenario{
		{"unpacked", none, func(b *build) { b.prebuilt("libv.so", own); b.compileHostCode("main.cpp", own) }},
		{"linked from a prebuilt object", none, func(b *build) { b.prebuilt("v.o", own); b.link("app", "v.o") }},
		{"linked by the command that compiles host code", none, func(b *build) {
			b.prebuilt("v.o", own)
			b.compile("main.cpp", "app", own)
			b.Code["app"], b.last().InputCode = b.Code["v.o"], []string{"v.o"}
		}},
		{"beside code for another GPU", "the build has device code for gfx90a only", func(b *build) {
			b.prebuilt("libv.so", own)
			b.compile("a.hip", "a.o", other)
		}},
		{"with verify: if-built", "?", func(b *build) { b.prebuilt("libv.so", own); b.policy.Verify = plan.VerifyIfBuilt }},
		{"compiled, and then removed", "", func(b *build) { b.compile("a.hip", "a.o", own); b.Report.DeviceFiles = nil }},
		{"compiled past the shims", "", func(b *build) { b.prebuilt("app", own).Unrecorded = true }},
		{"relocatable device code", "?", func(b *build) { b.compile("a.hip", "a.o", own); b.Code["a.o"].Objects[0].Opaque = "bitcode" }},
		{"relocatable device code, linked", "", func(b *build) {
			b.compile("a.hip", "a.o", own)
			b.link("app", "a.o")
			b.Code["a.o"].Objects[0].Opaque = "bitcode"
		}},
		{"the only source is broken", "a.hip is broken", func(b *build) { b.failToCompile("a.hip", own) }},
	})
}

func TestIncompleteComesFromWhatWasNeverReached(t *testing.T) {
	const broken = "b.hip is broken"
	failing := func(change func(b *build)) func(b *build) {
		return func(b *build) {
			b.failToCompile("b.hip", own)
			b.stop()
			change(b)
		}
	}
	check(t, false, []scenario{
		{"all was tried", broken, failing(func(b *build) { b.has("docs/example.cpp") })},
		{"a step", broken + "+", failing(func(b *build) { b.Steps = append(b.Steps, job.StepTest) })},
		{"gpu-test", broken + "+", failing(func(b *build) { b.TestsOnGPU = true })},
		{"an item of the step", broken + "+", failing(func(b *build) { b.step().ReachedEnd = false })},
		{"make without -k", broken + "+", failing(func(b *build) { b.KeepsGoing = false })},
		{"a source", broken + "+", failing(func(b *build) { b.has("lib/c.hip") })},
		{"the rest of a source", broken + "+", failing(func(b *build) { b.StepFailures[0].StoppedEarly = true })},
		{"a timeout", broken + "+", failing(func(b *build) { b.step().TimedOut = true })},
		{"a pass", "", func(b *build) { b.has("unused.hip"); b.KeepsGoing = false }},
	})
}

func TestSeverityDecidesWhatAProblemBecomes(t *testing.T) {
	b := newBuild()
	b.compile("a.hip", "a.o", own)
	for _, check := range []results.Check{results.MissingKernel, results.ArgumentSize, results.WaveWidth, results.XNACK} {
		b.Problems = append(b.Problems, results.Warning{Check: check, Signature: string(check)})
	}
	b.policy.Checks = results.Severities{results.ArgumentSize: results.SeverityOff, results.XNACK: results.SeverityFail}
	outcome := judge.Cell(b.Facts, b.policy)
	if b.judged() != "missing-kernel; xnack" || outcome.Failures[0].Cause != results.LaunchError || !slices.Equal(outcome.Warnings, b.Problems[2:3]) {
		t.Errorf("got %q and %v", b.judged(), outcome.Warnings)
	}
}

func BenchmarkCell(b *testing.B) {
	built, objects := newBuild(), []string{}
	for i := range 5000 {
		objects = append(objects, fmt.Sprintf("k%d.o", i))
		built.compile(fmt.Sprintf("k%d.hip", i), objects[i], own)
	}
	built.link("lib.so", objects...)
	for b.Loop() {
		judge.Cell(built.Facts, built.policy)
	}
}
