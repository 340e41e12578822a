package e2e_test

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"dagger.io/dagger"

	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// wantReproduces runs a finding's script in a container that gfxmatrix has not touched.
func wantReproduces(t *testing.T, o outcome, finding results.Finding, message string) {
	t.Helper()
	reproducer := o.Reproducers[slices.IndexFunc(o.Reproducers, func(r results.Reproducer) bool { return r.Folder == finding.Reproducer })]
	if !reproducer.Confirmed {
		t.Fatalf("the reproducer is not confirmed: %s", reproducer.Note)
	}
	image := o.Rows[slices.IndexFunc(o.Rows, func(row results.Row) bool { return row.Name == o.cell(reproducer.Cell).ROCm })].Image
	wantIn(t, o.read(path.Join(finding.Reproducer, "bug-report.md")), image, finding.Signature, "@sha256:")

	client, err := dagger.Connect(t.Context())
	must(t, err)
	defer client.Close()
	printed, err := client.Container().From(image).
		WithMountedDirectory("/crash", client.Host().Directory(filepath.Join(o.dir, finding.Reproducer))).
		WithExec([]string{"sh", "-c", "! /crash/repro.sh 2>&1"}).Stdout(t.Context())
	must(t, err)
	wantIn(t, printed, message)
}

func TestTwoCrashesAreTwoFindingsWithReproducers(t *testing.T) {
	engineTest(t)
	o := newProject(t, "rocm: [6.0.0, 6.2]\ngfx: [gfx90a, gfx1030]\naxes: {kernel: [divide, atomic]}\n"+
		"build: make -C 'a folder' $MATRIX_KERNEL.o", files{
		"a folder/Makefile":   "%.o: %.hip\n\thipcc -O2 -I../include -DNAME='\"a b\"' -c $< -o $@\n",
		"include/divide.h":    divideKernel,
		"a folder/divide.hip": "#include <divide.h>\n",
		"a folder/atomic.hip": atomicKernel,
	}).run(1).want(grid{
		"6.0.0_gfx90a_kernel-divide": "crash compiler-crash", "6.0.0_gfx1030_kernel-divide": "crash compiler-crash",
		"6.0.0_gfx90a_kernel-atomic": "pass", "6.0.0_gfx1030_kernel-atomic": "crash compiler-crash",
		"6.2_gfx90a_kernel-divide": "pass", "6.2_gfx1030_kernel-divide": "pass",
		"6.2_gfx90a_kernel-atomic": "pass", "6.2_gfx1030_kernel-atomic": "crash compiler-crash",
	})
	if len(o.Findings) != 2 {
		t.Fatalf("want two findings:\n%s", o.printed)
	}
	divide, atomic := o.Findings[0], o.Findings[1]
	wantIn(t, divide.Summary, "on 6.0.0, gone in 6.2")
	wantIn(t, atomic.Summary, "only gfx1030")
	wantReproduces(t, o, divide, "libcall legalization")
	wantReproduces(t, o, atomic, "Cannot select")
}

func TestReproducerHoweverTheCompilerIsCalled(t *testing.T) {
	for name, config := range map[string]string{
		"cmake":            "",
		"ninja":            "cmake-args: -GNinja\ncompiler-cache: false",
		"by its full path": "build: mkdir once && /opt/rocm/bin/hipcc -O2 -c kernel.hip",
		"fused":            "fuse: true\nbuild: hipcc -O2 -shared -fPIC kernel.hip",
	} {
		t.Run(name, func(t *testing.T) {
			engineTest(t)
			p := newProject(t, "rocm: 6.0.0\n"+oneTarget+config, files{"CMakeLists.txt": cmakeLists, "kernel.hip": divideKernel})
			o := p.run(1)
			cell := o.only("crash compiler-crash")
			wantEqual(t, "location", cell.Location, &results.Location{File: "kernel.hip"})
			wantEqual(t, "crashes in the log", strings.Count(o.read(cell.Log), "error in backend"), 1)
			wantReproduces(t, o, o.Findings[0], "libcall legalization")
		})
	}
}

func TestCompilerThatDiesOfASignal(t *testing.T) {
	engineTest(t)
	kernel := hipHeader + "#pragma clang __debug parser_crash\n__global__ void k() {}\n"
	o := newProject(t, oneImage, files{"Makefile": makefile, "kernel.hip": kernel}).run(1)
	wantIn(t, o.only("crash compiler-crash").Signature, "Illegal instruction at clang::Parser")
	wantIn(t, o.printed, "Illegal instruction at clang::Parser")
	wantReproduces(t, o, o.Findings[0], "Stack dump")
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
	// The compiler waits for a header that never ends, until the build kills it.
	o := newProject(t, oneImage+`jobs: 4
compiler-cache: false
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
