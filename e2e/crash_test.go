package e2e_test

import (
	"bufio"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"dagger.io/dagger"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// onClang17 is the start of a configuration with Debian 13's ROCm 5.7.
var onClang17 = realRow("trixie") + oneTarget

func reproducerOf(t *testing.T, o outcome, finding results.Finding) results.Reproducer {
	t.Helper()
	i := slices.IndexFunc(o.Reproducers, func(r results.Reproducer) bool { return r.Folder == finding.Reproducer })
	if i < 0 || !o.Reproducers[i].Confirmed {
		t.Fatalf("there is no confirmed reproducer:\n%s", o.printed)
	}
	return o.Reproducers[i]
}

// inCrashFolder runs shell code, which must pass, in a container that gfxmatrix has not touched.
func inCrashFolder(t *testing.T, image, folder, code string) string {
	t.Helper()
	client, err := dagger.Connect(t.Context())
	must(t, err)
	defer client.Close()
	printed, err := client.Container().From(image).WithMountedDirectory("/crash", client.Host().Directory(folder)).
		WithExec([]string{"sh", "-c", code}).Stdout(t.Context())
	must(t, err)
	return printed
}

func wantReproduces(t *testing.T, o outcome, finding results.Finding, message string) {
	t.Helper()
	cell := o.cell(reproducerOf(t, o, finding).Cell)
	image := o.Rows[slices.IndexFunc(o.Rows, func(row results.Row) bool { return row.Name == cell.ROCm })].Image
	wantIn(t, o.read(path.Join(finding.Reproducer, "bug-report.md")), image, finding.Signature, "@sha256:")
	wantIn(t, inCrashFolder(t, image, filepath.Join(o.dir, finding.Reproducer), "! /crash/repro.sh 2>&1"), message)
}

func TestCrashInAnInlinedHeaderGetsItsLine(t *testing.T) {
	engineTest(t)
	p := newProject(t, onClang17, files{
		"Makefile":            "all: src/plain.o src/scale.o\n%.o: %.hip\n\thipcc -O2 -Iinclude -DSTEPS=2 -c $< -o $@\n",
		"include/math/wide.h": "#include <functional>\n__device__ inline __int128 quotient(__int128 a, __int128 b) {\n  return std::divides<__int128>()(a, b);\n}\n",
		"include/scale.h":     "#include \"math/wide.h\"\ntemplate <class T> __device__ T scale(T x, T n, T d) { return quotient(__int128(x) * n, d); }\n",
		"src/plain.hip":       plainKernel,
		"src/scale.hip": plainKernel + "#include <scale.h>\n__global__ void confidential(long *x) {\n#pragma unroll STEPS\n" +
			"  for (int i = 0; i < x[0]; i++) x[i] = scale(x[i], x[1], x[2]);\n}\n",
	})
	p.env = []string{"GITHUB_ACTIONS=true"}
	o := p.run(1)
	o.only("crash compiler-crash")
	finding := o.Findings[0]
	wantEqual(t, "location", finding.Location, &results.Location{File: "include/math/wide.h", Line: 3, Column: 10, Function: "quotient"})
	wantIn(t, o.printed, "include/math/wide.h:3:10 in quotient", "file=include/math/wide.h,line=3")
	reduced := o.read(finding.Reduced)
	if strings.Count(reduced, "\n") >= 40 || strings.Contains(reduced, "confidential") {
		t.Errorf("the reduced IR is:\n%s", reduced)
	}
	command := reproducerOf(t, o, finding).ReducedCommand
	wantIn(t, o.read(path.Join(finding.Reproducer, "bug-report.md")), "sdiv i128", reduced, command)

	folder := filepath.Join(o.dir, finding.Reproducer)
	printed := inCrashFolder(t, o.Rows[0].Image, folder, "! /crash/repro.sh 2>&1 && cd /crash && ! "+command+" 2>&1")
	wantEqual(t, "crashes of repro.sh and of the IR", strings.Count(printed, "libcall legalization"), 2)
	inCrashFolder(t, registry+"/hip:llvm19", folder, "COMPILER=/opt/rocm/llvm/bin/clang++ /crash/repro.sh")
}

func TestEachCrashOfACellGetsItsWorkarounds(t *testing.T) {
	engineTest(t)
	o := newProject(t, onClang17, files{
		"Makefile": "all: debug selector\ndebug:\n\thipcc -O0 -c debug.hip\nselector:\n\thipcc -mllvm -global-isel -c plain.hip\n",
		"debug.hip": hipHeader + "__device__ inline unsigned __int128 part(unsigned __int128 x, unsigned n) { return x / n; }\n" +
			"__global__ void quarter(unsigned __int128 *x) { *x = part(*x, 4); }\n",
		"plain.hip": plainKernel,
	}).run(1)
	o.only("crash compiler-crash")
	first := map[string]results.Workaround{}
	for _, finding := range o.Findings {
		if finding.Location == nil || len(finding.Workarounds) == 0 {
			t.Fatalf("a finding has no place or no workaround:\n%s", o.printed)
		}
		first[finding.Location.File] = finding.Workarounds[0]
	}
	wantEqual(t, "the least invasive workarounds", first, map[string]results.Workaround{
		"debug.hip": {Flags: []string{"-O1"}}, "plain.hip": {Flags: []string{}, Without: []string{"-mllvm", "-global-isel"}},
	})
}

func TestKnownCrashesGetReproducersAndNoInvestigation(t *testing.T) {
	engineTest(t)
	o := newProject(t, "rocm: 6.0.0\ngfx: [gfx90a, gfx1030]\nbuild: make -k -C 'a folder'\nknown: [{cause: compiler-crash, reason: reported}]", files{
		"a folder/Makefile":   "all: divide.o atomic.o\n%.o: %.hip\n\thipcc -O2 -I../include -DNAME='\"a b\"' -c $< -o $@\n",
		"include/divide.h":    divideKernel,
		"a folder/divide.hip": "#include <divide.h>\n",
		"a folder/atomic.hip": atomicKernel,
	}).run(0).want(grid{"6.0.0_gfx90a": "known compiler-crash", "6.0.0_gfx1030": "known compiler-crash"})
	cells := map[string]string{}
	for _, finding := range o.Findings {
		reproducer := reproducerOf(t, o, finding)
		cells[reproducer.Location.File] = reproducer.Cell
		wantEqual(t, "workarounds tried", reproducer.WorkaroundsTried, 0)
	}
	wantEqual(t, "the cells of the reproducers", cells, map[string]string{"a folder/divide.hip": "6.0.0_gfx90a", "a folder/atomic.hip": "6.0.0_gfx1030"})
}

func TestReproducerHoweverTheCompilerIsCalled(t *testing.T) {
	for name, config := range map[string]string{
		"cmake":          "rocm: 6.0.0\n" + oneTarget,
		"the new driver": onClang17 + "build: hipcc --offload-new-driver -shared -fPIC kernel.hip",
		"-save-temps":    onClang17 + "build: mkdir once && /usr/bin/hipcc -save-temps -c kernel.hip",
		"a link":         onClang17 + "build: hipcc -fgpu-rdc -fPIC -c kernel.hip && hipcc -fgpu-rdc -shared kernel.o",
	} {
		t.Run(name, func(t *testing.T) {
			engineTest(t)
			o := newProject(t, "investigate: 0\n"+config, files{"CMakeLists.txt": cmakeLists, "kernel.hip": divideKernel}).run(1)
			cell := o.only("crash compiler-crash")
			if name != "a link" {
				wantEqual(t, "location", cell.Location, &results.Location{File: "kernel.hip"})
			}
			wantEqual(t, "crashes in the log", strings.Count(o.read(cell.Log), "libcall legalization"), 1)
			wantReproduces(t, o, o.Findings[0], "libcall legalization")
		})
	}
}

func TestCrashOfTheFrontendHasItsPosition(t *testing.T) {
	engineTest(t)
	kernel := hipHeader + "#pragma clang __debug parser_crash\n__global__ void k() {}\n"
	o := newProject(t, oneImage+"investigate: 0", files{"Makefile": makefile, "kernel.hip": kernel}).run(1)
	wantIn(t, o.only("crash compiler-crash").Signature, "Illegal instruction at clang::Parser")
	wantIn(t, o.printed, "kernel.hip:2")
	wantReproduces(t, o, o.Findings[0], "Stack dump")
}

func TestShrinkKeepsTheBestSoFarOnInterrupt(t *testing.T) {
	engineTest(t)
	// Without HIP's headers C-Vise has little to do.
	p := newProject(t, onClang17+"investigate: 0\nbuild: hipcc -nogpuinc -c kernel.hip", files{
		"kernel.hip": "int filler(int x) { return x + 1; }\n__attribute__((global)) void divide(__int128 *x) { x[0] /= x[1]; }\n",
	})
	o := p.run(1)
	o.only("crash compiler-crash")
	folder := filepath.Join(o.dir, o.Findings[0].Reproducer)
	// Away from its project, as when it was downloaded from CI.
	shrink := newProject(t, "", nil).command("gfxmatrix", "shrink", folder, "--jobs", "1")
	progress, err := shrink.StderrPipe()
	must(t, err)
	must(t, shrink.Start())
	var printed strings.Builder
	for lines, interrupted := bufio.NewScanner(progress), false; lines.Scan(); {
		printed.WriteString(lines.Text() + "\n")
		if strings.Contains(lines.Text(), "% left") && !interrupted {
			must(t, shrink.Process.Signal(os.Interrupt))
			interrupted = true
		}
	}
	if err := shrink.Wait(); shrink.ProcessState.ExitCode() != 130 {
		t.Fatalf("shrink ended with %v:\n%s", err, &printed)
	}
	if shrunk := o.read(path.Join(o.Findings[0].Reproducer, "shrunk.cpp")); len(shrunk) >= len(o.read(path.Join(o.Findings[0].Reproducer, "source.hipi"))) {
		t.Errorf("the source is no smaller:\n%s", shrunk)
	}
	wantIn(t, inCrashFolder(t, o.Rows[0].Image, folder, "! SOURCE=/crash/shrunk.cpp /crash/repro.sh 2>&1"), "libcall legalization")
}

func TestReproducerThatDoesNotReproduceSaysSo(t *testing.T) {
	t.Parallel()
	// This compiler crashes only beside a file of the project.
	row := scriptedRow(t, files{"bin/hipcc": "#!/bin/sh\necho 'int x;'\ncase $* in *-E) exit;; esac\n[ ! -e trigger ] || kill -SEGV $$\n"})
	o := newProject(t, row+oneTarget+"compiler-cache: false", files{"Makefile": makefile, "kernel.hip": "", "trigger": ""}).run(1)
	o.only("crash compiler-crash")
	wantEqual(t, "confirmed", o.Reproducers[0].Confirmed, false)
	wantIn(t, o.printed, "does not reproduce")
}

func TestKilledCompilerIsOutOfMemory(t *testing.T) {
	engineTest(t)
	// The compiler waits for a header that never ends, until the build kills it. With the cache or the
	// checks of the IR on, the agent would run the command once more, and that would succeed.
	o := newProject(t, oneImage+`jobs: 4
compiler-cache: false
checks: {argument-size: off, launch-limits: off, wave-width: off}
build: |
  echo "with $JOBS jobs"
  mkfifo endless.h
  hipcc -c kernel.hip & compile=$!
  exec 3>endless.h
  touch empty.h && mv empty.h endless.h
  for process in /proc/[0-9]*; do
    if grep -qsxz -- -cc1 $process/cmdline; then kill -KILL ${process#/proc/}; fi
  done
  wait $compile
`, files{"kernel.hip": "#include \"endless.h\"\n"}).run(3)
	cell := o.only("error out-of-memory")
	wantEqual(t, "attempts", causes(cell), []results.Cause{results.OutOfMemory, results.OutOfMemory})
	wantIn(t, o.read(cell.Attempts[0].Log), "with 4 jobs")
	wantIn(t, o.read(cell.Attempts[1].Log), "with 2 jobs")
}

func TestKnownToleratesJustItsFailure(t *testing.T) {
	t.Parallel()
	p := newProject(t, scriptedRow(t, nil)+noKernels+`gfx: [gfx90a, gfx1030]
build: bash "$GFX.sh"
known: [{gfx: gfx90a, cause: compile-error, match: old trouble, reason: waits for a fix}]
rules: [{match: generator gave up, cause: configure-error}]
`, files{"gfx90a.sh": "echo 'a.cpp:1:1: error: old trouble'; false", "gfx1030.sh": "true"})
	o := p.run(0).want(grid{"here_gfx90a": "known compile-error", "here_gfx1030": "pass"})
	wantIn(t, o.printed, "waits for a fix")

	p.write(files{"Makefile": "all: old new\nold new:\n\t@echo '$@.cpp:1:1: error: $@ trouble'; false\n"})
	p.write(files{"gfx90a.sh": "make -k", "gfx1030.sh": "echo generator gave up; false"})
	o = p.run(1).want(grid{"here_gfx90a": "fail compile-error", "here_gfx1030": "fail configure-error"})
	wantIn(t, o.Cells[0].Evidence, "new trouble")

	p.write(files{"gfx90a.sh": "true", "gfx1030.sh": "true"})
	wantIn(t, strings.ToLower(p.run(0).printed), "stale")
}
