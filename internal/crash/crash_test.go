package crash

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/capture"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// localRow runs scripts on this machine.
type localRow struct{}

func (localRow) Run(ctx context.Context, script, source string) (map[string]string, error) {
	bash := exec.CommandContext(ctx, "bash", "-eo", "pipefail", "-c", script)
	bash.Dir = source
	if err := bash.Run(); err != nil {
		return nil, err
	}
	return ReadOut(source)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

const backendError = "fatal error: error in backend: unsupported libcall legalization"

// fakeClang lists one device job, prints a source for -E, and leaves all else to the test's own code.
const fakeClang = `#!/usr/bin/env bash
crash() { echo '` + backendError + `' >&2; exit 1; }
for word; do [[ $word != *.ll ]] || ir=$word; done
case " $* " in
*" -### "*) echo '"-fcuda-is-device" "-target-cpu" "gfx90a"' >&2; exit ;;
*" -E "*) echo 'int x;'; exit ;;
*" -print-prog-name="*) echo "$(dirname "$0")/llvm-reduce"; exit ;;
esac
`

var project = Project{Root: "/project", Files: fstest.MapFS{"src/ké (1).hip": {}, "k.hip": {}}}

// reproduce captures and reproduces a command of a fake clang that ends with the given code.
func reproduce(t *testing.T, code string, words ...string) *Reproducer {
	t.Helper()
	compiler, build, dir := filepath.Join(t.TempDir(), "clang++"), t.TempDir(), filepath.Join(t.TempDir(), "0")
	must(t, os.WriteFile(compiler, []byte(fakeClang+code), 0o755))
	must(t, os.WriteFile(filepath.Join(build, "it's.o"), nil, 0o644))
	failed := job.Command{Args: append([]string{compiler}, words...), Dir: build, Output: backendError + "\n", Exit: job.Exit{Code: 1}}
	if !capture.Save(failed, exec.Command(compiler), dir) {
		t.Fatal("nothing was saved")
	}
	failed.Dir = project.Root
	crash, err := Load(failed, dir)
	must(t, err)
	for _, source := range crash.sources() {
		source.Original = filepath.Join(project.Root, filepath.Base(source.Original))
	}
	r, err := crash.Reproduce(t.Context(), localRow{}, Origin{Row: "here"})
	must(t, err)
	return r
}

// argumentsOf runs a reproducer's script with another compiler, which prints its arguments.
func argumentsOf(t *testing.T, r *Reproducer) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "a folder")
	must(t, os.Mkdir(dir, 0o755))
	must(t, os.Link(r.Files[Script], filepath.Join(dir, Script)))
	printer := filepath.Join(dir, "other")
	must(t, os.WriteFile(printer, []byte("#!/bin/sh\nfor word; do case $word in */output) word=OUT; esac; printf '%s|' \"$word\"; done"), 0o755))
	script := exec.Command("sh", filepath.Join(dir, Script), "-O1")
	script.Env = append(os.Environ(), "COMPILER="+printer)
	printed, err := script.Output()
	must(t, err)
	return strings.ReplaceAll(string(printed), dir, "HERE")
}

func TestScriptIsTheSideThatCrashes(t *testing.T) {
	r := reproduce(t, `[[ $* != *host-only*--rocm-path=* ]] || crash`,
		"--rocm-path=/opt/rocm", "-Iinclude", "-Werror", "-fname=$(touch x) y", "-shared", "k.hip", "it's.o", "-o", "k.so")
	wantEqual(t, r.Doubt, "")
	wantEqual(t, argumentsOf(t, r),
		"-fname=$(touch x) y|-c|--offload-arch=gfx90a|--cuda-host-only|-nogpuinc|-x|hip|HERE/source.hipi|-fno-crash-diagnostics|-o|OUT|-O1|")
}

func TestScriptOfALinkHasItsInputs(t *testing.T) {
	r := reproduce(t, `[[ ! -f $2 ]] || crash`, "-fgpu-rdc", "it's.o", "-Wl,--just-symbols=it's.o,-s")
	wantEqual(t, r.Doubt, "")
	wantEqual(t, argumentsOf(t, r), "-fgpu-rdc|HERE/inputs/it's.o|-Wl,--just-symbols=HERE/inputs/it's.o,-s|-fno-crash-diagnostics|-o|OUT|-O1|")
}

func TestDoubtSaysWhatHappenedInstead(t *testing.T) {
	for code, doubt := range map[string]string{
		"true": "it compiles",
		"echo 'k.hip:1:1: error: oops' >&2; exit 1": "it fails with k.hip:1:1: error: oops",
		"echo 'LLVM ERROR: other' >&2; exit 1":      "another signature: other",
	} {
		if r := reproduce(t, code, "-c", "k.hip"); !strings.HasSuffix(r.Doubt, doubt) {
			t.Errorf("after %q the doubt is %q", code, r.Doubt)
		}
	}
}

func TestWorkaroundsMustBuildEverySide(t *testing.T) {
	r := reproduce(t, `case $* in
*-emit-llvm*) crash ;;
*host-only*-O0*) crash ;;
*-fbad*) [[ $* == *-O[01]* || $* == *-fno-unroll-loops* ]] || crash ;;
esac`, "-O3", "-fPIC", "-fbad", "-mllvm", "-amdgpu-function-calls=false", "-c", "k.hip")
	wantEqual(t, r.Investigate(t.Context(), localRow{}, project, time.Minute), Investigation{
		Location:    &results.Location{File: "k.hip"},
		Workarounds: []results.Workaround{{Flags: []string{}, Without: []string{"-fbad"}}, {Flags: []string{"-fno-unroll-loops"}}, {Flags: []string{"-O1"}}},
		Tried:       11,
	})
}

// emitsSample is code for the fake clang, which then crashes on IR for which a condition holds.
func emitsSample(t *testing.T, condition string) string {
	sample, err := filepath.Abs("reducer/testdata/module.ll")
	must(t, err)
	return `if [[ $* == *-emit-llvm* ]]; then cp '` + sample + `' "$ir"; elif [[ -z $ir ]] || { ` + condition + "; }; then crash; fi"
}

func TestOneInstructionNeedsNoLLVMReduce(t *testing.T) {
	r := reproduce(t, emitsSample(t, `grep -q udiv "$ir"`), "-O2", "-c", "k.hip")
	found := r.Investigate(t.Context(), localRow{}, project, time.Minute)
	wantEqual(t, found.Location, &results.Location{File: "src/ké (1).hip", Line: 4, Function: "helper"})
	wantEqual(t, found.Reduced, "target triple = \"amdgcn-amd-amdhsa\"\n\n"+
		"define i128 @reduced0(i128 %a0, i128 %a1) {\n  %result = udiv i128 %a0, %a1\n  ret i128 %result\n}\n")
	wantEqual(t, strings.TrimPrefix(found.ReducedCommand, r.crash.saved.Program),
		" --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O2 -Xclang -disable-llvm-passes -fno-crash-diagnostics -c reduced.ll -o reduced.o")
}

func TestSeveralInstructionsGiveTheFunctionOrWithLLVMReduceTheLine(t *testing.T) {
	r := reproduce(t, emitsSample(t, `grep -q zext "$ir" && grep -q fadd "$ir"`), "-c", "k.hip")
	found := r.Investigate(t.Context(), localRow{}, project, time.Minute)
	wantEqual(t, found.Location, &results.Location{File: "src/ké (1).hip", Line: 7, Function: "kernel"})
	wantEqual(t, found.Unfinished, "")
	wantEqual(t, r.LacksReducer(t.Context(), localRow{}), true)

	const reducer = `#!/usr/bin/env bash
[[ $1 == --test=* ]] || exit
cp input.ll reduced.ll
for word in zext call fadd store; do
	grep -v " $word " reduced.ll >try.ll
	if "${1#--test=}" try.ll; then mv try.ll reduced.ll; fi
done`
	must(t, os.WriteFile(filepath.Join(filepath.Dir(r.crash.saved.Program), "llvm-reduce"), []byte(reducer), 0o755))
	wantEqual(t, r.LacksReducer(t.Context(), localRow{}), false)
	found = r.Investigate(t.Context(), localRow{}, project, time.Minute)
	wantEqual(t, found.Location, &results.Location{File: "src/ké (1).hip", Line: 8, Function: "kernel"})
	if strings.Contains(found.Reduced, "store") || strings.Contains(found.Reduced, "!") || !strings.Contains(found.Reduced, "zext") {
		t.Errorf("the reduced IR is:\n%s", found.Reduced)
	}
}

func TestInvestigationKeepsWhatItHasWhenTimeIsUp(t *testing.T) {
	r := reproduce(t, `case $* in *-O1*) ;; *-O2*) exec sleep 5 ;; *) crash ;; esac`, "-O0", "-c", "k.hip")
	found := r.Investigate(t.Context(), localRow{}, project, 2*time.Second)
	wantEqual(t, found.Workarounds, []results.Workaround{{Flags: []string{"-O1"}}})
	wantEqual(t, found.Unfinished, "the investigation ran out of its 2s while trying workarounds; raise investigate to give it longer")
}

func TestPositionOfAFrontendCrash(t *testing.T) {
	for output, want := range map[string]*results.Location{
		"1.\tk.hip:9:3: current parser token 'x'\n2.\tk.hip:7:20: parsing function body 'k'\n3.\tk.hip:8:1: in compound statement ('{}')\n": {
			File: "k.hip", Line: 9, Column: 3, Function: "k"},
		"1.\t<eof> parser at end of file\n2.\t/project/k.hip:4:6: instantiating function definition 'f<int>'\n" +
			"3.\t/usr/include/x.h:1:1: instantiating function definition 'g<int>'\n": {File: "k.hip", Line: 4, Column: 6, Function: "f<int>"},
		"k.hip: In member function ‘int A::f(int)’:\nk.hip:6:1: internal compiler error: in expand\n": {File: "k.hip", Line: 6, Column: 1, Function: "A::f"},
		"1.\t<eof> parser at end of file\n2.\tCode generation\n":                                      nil,
	} {
		wantEqual(t, (&Crash{failed: job.Command{Dir: "/project", Output: output}}).Position(project), want)
	}
}

func TestNameIsSafeAndTellsSignaturesApart(t *testing.T) {
	a, b := Name("../x: Cannot select: FADD"), Name("y: Cannot select: FADD")
	if a == b || !strings.HasPrefix(a, "cannot-select-fadd-") || !filepath.IsLocal(Name("../..")) {
		t.Errorf("got %q, %q and %q", a, b, Name("../.."))
	}
}

func TestATraceWithoutSymbolsIsRepeatedWithoutThem(t *testing.T) {
	for output, want := range map[string]string{"Stack dump without symbol names\n": "1\n", "Stack dump:\n": "\n"} {
		c := &Crash{dir: t.TempDir(), failed: job.Command{Output: output}}
		trials, err := c.try(t.Context(), localRow{}, nil, `echo "$LLVM_DISABLE_SYMBOLIZATION" >&2`)
		must(t, err)
		wantEqual(t, trials[0].output, want)
	}
}
