package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// bareKernel compiles in a tenth of the time of one that includes HIP's headers, given -nogpuinc.
const (
	bareKernel  = "extern \"C\" __attribute__((global)) void empty() {}\n"
	compileBare = "hipcc -nogpuinc --cuda-device-only -c"
)

func signatures(cell results.Cell) []string {
	var list []string
	for _, f := range cell.Failures {
		list = append(list, f.Signature)
	}
	slices.Sort(list)
	return list
}

func TestNothingButTheCellsOwnCodeProvesItsTarget(t *testing.T) {
	needProgram(t, "hipcc")
	t.Parallel()
	p := newProject(t, "rocm: host\n"+oneTarget+`known: [{cause: test-failure}, {match: excused}]
axes: {does: [copy, only-copy, link, truncate, large, excused-test, excused-build, repeat]}
test: '[ $MATRIX_DOES != excused-test ]'
build: |
  other() { `+compileBare+` --offload-arch=gfx906 kernel.hip -o other.o; }
  case $MATRIX_DOES in
  copy) other; cp prebuilt.o copied.o ;;
  only-copy) cp prebuilt.o copied.o; touch prebuilt.o ;;
  link) other; ar rc both.a prebuilt.o other.o ;;
  truncate) `+compileBare+` kernel.hip -o own.o; truncate -s 4200 own.o ;;
  large) other; cp other.o large.so; truncate -s 300M large.so ;;
  excused-test) other ;;
  excused-build) other; cc -c excused.c ;;
  repeat) `+compileBare+` kernel.hip -o prebuilt.o ;;
  esac
`, files{"kernel.hip": bareKernel, "excused.c": "#error excused\n"})
	p.shell(compileBare + " --offload-arch=gfx90a kernel.hip -o prebuilt.o")
	want := grid{"host_gfx90a_does-repeat": "pass"}
	for _, does := range []string{"copy", "only-copy", "link", "truncate", "large", "excused-test", "excused-build"} {
		want["host_gfx90a_does-"+does] = "fail wrong-target"
	}
	wantIn(t, p.run(1).want(want).cell("host_gfx90a_does-truncate").Evidence, "own.o")
}

func TestEveryFailureOfADefaultBuildIsKept(t *testing.T) {
	needProgram(t, "cc")
	t.Parallel()
	sources := files{"Makefile": "all: $(patsubst %.c,%.o,$(sort $(wildcard *.c))) $(MORE)\n"}
	for i := range 9 {
		sources[fmt.Sprintf("a%d.c", i)] = "#error old\n"
	}
	config := scriptedRow(t, nil) + oneTarget + noKernels + "jobs: 1\nknown: [{match: '#error old'}]\n"
	p := newProject(t, config, sources)
	cell := p.run(0).only("known compile-error")
	wantEqual(t, "failures", len(cell.Failures), 9)
	wantEqual(t, "incomplete", cell.Incomplete, false)

	p.configure(config + "env: {MORE: absent.h}")
	wantIn(t, p.run(1).Cells[0].Evidence, "No rule to make target")

	p.configure(config)
	p.write(files{"core/src/z.c": "int garbage = ;\n", "z.c": "#include \"core/src/z.c\"\n"})
	for _, args := range [][]string{nil, {"--fail-fast"}} {
		wantEqual(t, "the new failure's file", p.run(1, args...).only("fail compile-error").Location.File, "core/src/z.c")
	}

	p.configure(config + "build: make")
	o := p.run(0)
	wantEqual(t, "incomplete with the user's own build", o.only("known compile-error").Incomplete, true)
	wantIn(t, o.printed, "make -k")

	p.configure(strings.Replace(config, "known: ", "# ", 1))
	wantEqual(t, "failures with --fail-fast", len(p.run(1, "--fail-fast").Cells[0].Failures), 1)
}

func TestCMakeTargetThatMakeNeverBeganIsOwnedUpTo(t *testing.T) {
	needProgram(t, "cmake")
	t.Parallel()
	p := newProject(t, scriptedRow(t, nil)+oneTarget+noKernels+"known: [{match: old}]\nbuild: cmake -B b && cmake --build b -- -k", files{
		"CMakeLists.txt": "project(p C)\nadd_library(first first.c)\nadd_library(second SHARED second.c)\ntarget_link_libraries(second first)\n",
		"first.c":        "#error old\n", "second.c": "garbage\n",
	})
	wantEqual(t, "incomplete", p.run(0).only("known compile-error").Incomplete, true)
}

func TestWordsInALogDoNotBlameTheMachine(t *testing.T) {
	needProgram(t, "cc")
	t.Parallel()
	p := newProject(t, scriptedRow(t, nil)+oneTarget+noKernels+`axes: {says: [memory, disk, address, name, status, llvm]}
build: echo run >>"$RUNS/$MATRIX_SAYS"; [ ! -e $MATRIX_SAYS ] || cc -c $MATRIX_SAYS/*.c
test: |
  echo run >>"$RUNS/$MATRIX_SAYS"
  case $MATRIX_SAYS in status) echo 'worker exited with code 137' ;; llvm) echo 'LLVM ERROR: as this test expects' ;; esac
  false
`, files{
		"memory/a.c": "int a = hipErrorOutOfMemory;\n", "disk/a.c": "int a = ENOSPC; // No space left on device\n",
		"address/a.c": "int a = hipErrorIllegalAddress;\n", "name/oom_kill.c": "int a = ;\n",
	})
	runs := newProject(t, "", nil)
	p.env = []string{"RUNS=" + runs.dir}
	for _, cell := range p.run(1).Cells {
		cause, steps := results.CompileError, "run\n"
		if says := cell.Axes["says"]; says == "status" || says == "llvm" {
			cause, steps = results.TestFailure, "run\nrun\n"
		}
		wantEqual(t, "cause of "+cell.ID, cell.Cause, cause)
		wantEqual(t, "steps that ran in "+cell.ID, runs.read(cell.Axes["says"]), steps)
	}
}

func TestEachFailureOfAParallelBuildIsAtItsOwnFile(t *testing.T) {
	engineTest(t)
	cell := newProject(t, realRow("trixie")+oneTarget+"investigate: 0\nbuild: make -k -j4", files{
		"Makefile":       "all: a.o b.o c.o core/src/k.o\n%.o: %.hip\n\t" + compileBare + " $(CURDIR)/$< -o $@\n",
		"a.hip":          "extern \"C\" __attribute__((global)) void divide(__int128 *x) { x[0] = x[1] / x[2]; }\n",
		"b.hip":          "#warning noise\n" + bareKernel,
		"c.hip":          "#warning noise\n" + bareKernel,
		"core/src/k.hip": "int broken = undeclared;\n",
	}).run(1).only("crash compiler-crash")
	wantEqual(t, "signatures", signatures(cell), []string{"k.hip: use of undeclared identifier 'undeclared'", "unsupported libcall legalization"})
	wantEqual(t, "the crash's file", cell.Failures[0].Location.File, "a.hip")
	wantEqual(t, "the error's file", cell.Failures[1].Location.File, "core/src/k.hip")
	wantIn(t, "\n"+cell.Failures[1].Evidence, "\ncore/src/k.hip:1:")
}

func TestBuildMayEmptyTmpAndClearItsEnvironment(t *testing.T) {
	engineTest(t)
	o := newProject(t, realRow("trixie")+oneTarget+`axes: {source: [kernel, broken]}
build: env -i PATH=/usr/bin /usr/bin/`+compileBare+` --offload-arch=native $MATRIX_SOURCE.hip -o k.o >log 2>&1; rm -rf /tmp/*`,
		files{"kernel.hip": bareKernel, "broken.hip": "#error only in the record\n"}).run(1)
	o.want(grid{"trixie_gfx90a_source-kernel": "pass", "trixie_gfx90a_source-broken": "fail compile-error"})
	wantIn(t, o.Cells[1].Evidence, "only in the record")
}

func TestLogsAreLive(t *testing.T) {
	onBothRunners(t, func(t *testing.T, config string) {
		sleep := longSleep()
		p := newProject(t, config+"secrets: TOKEN\nbuild: echo \"under way $TOKEN\"; "+sleep, nil)
		p.env = []string{"TOKEN=not-for-the-log"}
		r := p.start("run", "--verbose")
		r.waitForText("_gfx90a | under way ***")
		eventually(t, "the log file", func() bool {
			return p.command("sh", "-c", "grep -F 'under way ***' gfxmatrix-out/logs/*_gfx90a.log").Run() == nil
		})
		r.interrupt()
	})
}
