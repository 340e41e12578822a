package diagnose

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/config"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

const (
	backendCrash = "fatal error: error in backend: unsupported libcall legalization\n" +
		"clang++: error: clang frontend command failed with exit code 70 (use -v to see invocation)\n"
	killedChild = "clang++: error: unable to execute command: Killed\nclang++: error: clang frontend command failed due to signal (use -v to see invocation)\n"
)

func errorIn(name string) string {
	return name + ".hip:1:5: error: unknown type name 'flaot'\n    1 | flaot x;\n      |     ^\n1 error generated when compiling for gfx90a.\n"
}

func compiled(name, output string) job.Command {
	return job.Command{
		Args: []string{"/usr/bin/clang++", "-c", name + ".hip", "-o", name + ".o"}, Dir: "/src",
		Source: "/src/" + name + ".hip", Output: output, Exit: job.Exit{Code: 1},
	}
}

func signalled(name string, signal int) job.Command {
	c := compiled(name, "")
	c.Exit = job.Exit{Code: 128 + signal, Signal: signal}
	return c
}

func recipe(target string, status int) string {
	return fmt.Sprintf("make: *** [Makefile:2: %s] Error %d\n", target, status)
}

func TestRecord(t *testing.T) {
	const errorInA, errorInB = "compile-error a.hip: unknown type name 'flaot' @a.hip", "compile-error b.hip: unknown type name 'flaot' @b.hip"
	const killed = "out-of-memory killed (SIGKILL)"
	a, b := compiled("a", errorIn("a")), compiled("b", errorIn("b"))
	trial := compiled("b", errorIn("b"))
	trial.Trial = true
	linkerProbe := job.Command{Args: []string{"/usr/bin/ld", "--push-state", "--pop-state"}, Output: "/usr/bin/ld: no input files\n", Exit: job.Exit{Code: 1}}
	for _, c := range []struct {
		name   string
		step   Step
		record job.StepRecord
		status int
		failed []job.Command
		log    string
		want   []string
	}{
		{name: "a crash beside other jobs", failed: []job.Command{compiled("a", backendCrash)},
			log:  "hipcc -c a.hip -o a.o\nhipcc -c b.hip -o b.o\n" + backendCrash + "hipcc -c c.hip -o c.o\n" + recipe("a.o", 1),
			want: []string{"compiler-crash unsupported libcall legalization @a.hip"}},
		{name: "one crash in two files", failed: []job.Command{compiled("a", backendCrash), compiled("b", backendCrash)},
			log:  backendCrash + backendCrash + recipe("b.o", 1) + recipe("a.o", 1),
			want: []string{"compiler-crash unsupported libcall legalization @a.hip", "compiler-crash unsupported libcall legalization @b.hip"}},
		{name: "no rule after an error", failed: []job.Command{a},
			log:  errorIn("a") + recipe("a.o", 1) + "make: *** No rule to make target 'z.o', needed by 'all'.\nmake: Target 'all' not remade because of errors.\n",
			want: []string{errorInA, "configure-error make: *** No rule to make target 'z.o', needed by 'all'."}},
		{name: "a silent recipe after an error", failed: []job.Command{a},
			log:  errorIn("a") + recipe("a.o", 1) + "false\n" + recipe("table.h", 1),
			want: []string{errorInA, "unknown make: *** [Makefile: table.h] Error 1"}},
		{name: "a silent recipe that make names first", failed: []job.Command{a},
			log:  errorIn("a") + recipe("table.h", 1) + recipe("a.o", 1),
			want: []string{errorInA, "unknown make: *** [Makefile: table.h] Error 1"}},
		{name: "sub-makes pass it on", failed: []job.Command{a, b},
			log: errorIn("a") + "make[2]: *** [a.o] Error 1\nmake[1]: *** [x/all] Error 2\n[ 50%] Building b.o\n" + errorIn("b") +
				"make[2]: *** [b.o] Error 1\n[ 60%] Built target z\nmake[1]: *** [y/all] Error 2\n[ 70%] Built target w\n" + recipe("all", 2),
			want: []string{errorInA, errorInB}},
		{name: "a recipe beside a sub-make", failed: []job.Command{a, b, compiled("c", errorIn("c"))},
			log:  errorIn("a") + "make[1]: *** [a.o] Error 1\n" + errorIn("b") + recipe("app", 1) + recipe("sub", 2) + errorIn("c") + recipe("c.o", 1),
			want: []string{errorInA, errorInB, "compile-error c.hip: unknown type name 'flaot' @c.hip"}},
		{name: "a loop that also runs tests", failed: []job.Command{a, b},
			log: errorIn("a") + "[       OK ] Sum.Small (0 ms)\n" + errorIn("b") + recipe("all", 1), want: []string{errorInA, errorInB}},
		{name: "several commands in one recipe", failed: []job.Command{a, b},
			log: errorIn("a") + errorIn("b") + recipe("all", 1), want: []string{errorInA, errorInB}},
		{name: "several commands in a script", failed: []job.Command{a, b}, status: 1,
			log: errorIn("a") + errorIn("b"), want: []string{errorInA, errorInB}},
		{name: "a command that make went past", failed: []job.Command{b, a},
			log: errorIn("b") + errorIn("a") + recipe("a.o", 1), want: []string{errorInA}},
		{name: "such a command hides no recipe", failed: []job.Command{b, a},
			log:  errorIn("b") + errorIn("a") + recipe("a.o", 1) + recipe("table.h", 3),
			want: []string{errorInB, errorInA, "unknown make: *** [Makefile: table.h] Error 3"}},
		{name: "an ignored recipe", failed: []job.Command{b},
			log:  errorIn("b") + "make: [Makefile:2: b.o] Error 1 (ignored)\nError: no table\n" + recipe("table.h", 1),
			want: []string{"unknown Error: no table"}},
		{name: "an echoed || true", failed: []job.Command{b},
			log:  "hipcc -c b.hip || true\n" + errorIn("b") + "Error: no table\n" + recipe("table.h", 1),
			want: []string{"unknown Error: no table"}},
		{name: "a script that went on and failed otherwise", failed: []job.Command{a}, status: 3,
			log: errorIn("a") + "Error: no table\n", want: []string{errorInA, "unknown Error: no table"}},
		{name: "a trial and a hidden probe", failed: []job.Command{trial, compiled("probe", errorIn("probe")), a},
			log: errorIn("a") + recipe("a.o", 1), want: []string{errorInA}},
		{name: "CMake goes on after an error", failed: []job.Command{linkerProbe}, status: 1,
			log: "CMake Error at CMakeLists.txt:4 (message):\n  No table\n\n\n-- Detecting C compile features\n-- Detecting C compile features - done\n" +
				"-- Configuring incomplete, errors occurred!\n",
			want: []string{"configure-error CMakeLists.txt: No table"}},
		{name: "a probe of the linker explains no recipe", failed: []job.Command{linkerProbe},
			log: "false\n" + recipe("table.h", 1), want: []string{"unknown make: *** [Makefile: table.h] Error 1"}},
		{name: "output sent to a file", failed: []job.Command{trial, a}, status: 2, want: []string{errorInA}},
		{name: "one recipe's output sent to a file", failed: []job.Command{b, a},
			log: errorIn("a") + recipe("a.o", 1) + recipe("b.o", 1), want: []string{errorInA, errorInB}},
		{name: "an unrecorded compiler too", failed: []job.Command{a},
			log:  errorIn("a") + recipe("a.o", 1) + "h.cpp:1:1: error: expected ';'\n" + recipe("h.o", 1),
			want: []string{errorInA, "compile-error h.cpp: expected ';'"}},
		{name: "ninja", failed: []job.Command{a},
			log:  "[1/3] Building a.o\nFAILED: a.o\nhipcc -c a.hip\n" + errorIn("a") + "[2/3] Generating t.h\nFAILED: t.h\nfalse\nninja: build stopped: cannot make progress due to previous errors.\n",
			want: []string{errorInA, "unknown FAILED: t.h"}},
		{name: "a compiler dies without a word", failed: []job.Command{signalled("a", 11)},
			log:  "hipcc -c a.hip\nSegmentation fault (core dumped)\n" + recipe("all", 139),
			want: []string{"compiler-crash Segmentation fault compiling a.hip @a.hip"}},
		{name: "a compiler that was told to stop", failed: []job.Command{signalled("b", 15), a},
			log: errorIn("a") + recipe("a.o", 1), want: []string{errorInA}},

		{name: "a compiler is killed", failed: []job.Command{signalled("a", 9)}, log: recipe("a.o", 137), want: []string{killed + " @a.hip"}},
		{name: "its child is killed", failed: []job.Command{compiled("a", killedChild)}, log: killedChild + recipe("a.o", 1), want: []string{killed + " @a.hip"}},
		{name: "an unrecorded compiler is killed", log: "g++: fatal error: Killed signal terminated program cc1plus\n" + recipe("a.o", 1), want: []string{killed}},
		{name: "the kernel's word", record: job.StepRecord{OutOfMemory: true}, log: "generating\n" + recipe("t.h", 1), want: []string{killed}},
		{name: "a build ends by SIGKILL", status: 137, log: "generating\n", want: []string{killed}},
		{name: "a neighbour's kill", record: job.StepRecord{OutOfMemory: true, SharedKillCount: true}, failed: []job.Command{a},
			log: errorIn("a") + recipe("a.o", 1), status: 2, want: []string{errorInA}},
		{name: "its own kill among neighbours", record: job.StepRecord{OutOfMemory: true, SharedKillCount: true},
			log: "generating\nmake: *** [Makefile:2: t.h] Killed\n", status: 2, want: []string{killed}},
		{name: "a real break comes before a kill", record: job.StepRecord{OutOfMemory: true}, failed: []job.Command{a},
			log: errorIn("a") + recipe("a.o", 1), want: []string{errorInA, killed}},
		{name: "a full disk explains a bus error", record: job.StepRecord{DiskFull: true},
			log: "collect2: fatal error: ld terminated with signal 7 [Bus error]\n", want: []string{"disk-full the disk is full"}},
		{name: "a script's words are no shortage", status: 1, log: "cache: No space left on device\n", want: []string{"unknown cache: No space left on device"}},
		{name: "names are no shortage", failed: []job.Command{compiled("oom_kill", "oom_kill.hip:1:1: error: use of undeclared identifier 'hipErrorOutOfMemory'\n    1 | puts(\"out of memory\");\n")},
			want: []string{"compile-error oom_kill.hip: use of undeclared identifier 'hipErrorOutOfMemory' @oom_kill.hip"}},
		{name: "a timeout hides no error", record: job.StepRecord{TimedOut: true}, status: 137, failed: []job.Command{a},
			log: errorIn("a") + recipe("a.o", 1), want: []string{"timeout timeout", errorInA}},

		{name: "a test prints a status", step: Test, status: 1, log: "worker exited with code 137\n", want: []string{"test-failure worker exited with code 137"}},
		{name: "a test ends with 137", step: Test, status: 137, want: []string{"runtime-crash Killed (exit status 137)"}},
		{name: "a test prints a crash", step: Test, status: 1, log: "LLVM ERROR: no\n", want: []string{"test-failure no"}},
		{name: "a test prints an outage", step: Test, status: 1, log: "client: Connection refused\n", want: []string{"test-failure client: Connection refused"}},
		{name: "a segfault among failed tests", step: Test, status: 8,
			log:  "1/2 Test #1: a ....***Failed    0.01 sec\nLLVM ERROR: out of memory\n2/2 Test #2: b ....***Exception: SegFault  0.52 sec\nThe following tests FAILED:\n\t  1 - a (Failed)\n\t  2 - b (SEGFAULT)\nErrors while running CTest\n",
			want: []string{"runtime-crash b ***Exception: SegFault", "test-failure a ***Failed"}},
		{name: "a runner dies after a failed test", step: Test, status: 139,
			log:  "[  FAILED  ] Sum.Small (0 ms)\n[ RUN      ] Sum.Large\n",
			want: []string{"runtime-crash Segmentation fault", "test-failure [ FAILED ] Sum.Small"}},
		{name: "tests that differ in a number", step: Test, status: 1,
			log:  "[  FAILED  ] Sum.Of/1024 (0 ms)\n[  FAILED  ] Sum.Of/2048 (0 ms)\n[  FAILED  ] 2 tests, listed below:\n[  FAILED  ] Sum.Of/1024\n",
			want: []string{"test-failure Sum.Of/1024: [ FAILED ] Sum.Of/N", "test-failure Sum.Of/2048: [ FAILED ] Sum.Of/N"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.record.Commands, c.record.Exit.Code = c.failed, c.status
			if c.status == 0 {
				c.record.Exit.Code = 2
			}
			failures, err := Record(c.record, strings.NewReader(c.log), c.step, nil)
			if diff := cmp.Diff(c.want, summary(failures)); diff != "" || err != nil {
				t.Errorf("%v\n%s", err, diff)
			}
		})
	}
}

func TestRecordLocatesACrashByItsCommand(t *testing.T) {
	const echoed = "hipcc -c b.hip -o b.o\n"
	record := job.StepRecord{Exit: job.Exit{Code: 2}, Commands: []job.Command{compiled("a", backendCrash)}}
	failures, _ := Record(record, strings.NewReader(echoed+backendCrash+recipe("a.o", 1)), Build, nil)
	if f := failures[0]; *f.Location != (results.Location{File: "/src/a.hip"}) || f.Command != &record.Commands[0] || f.Offset != int64(len(echoed)) {
		t.Errorf("got %+v at %+v", f, f.Location)
	}
}

func TestRecordListsEveryCommand(t *testing.T) {
	const files = 1000
	record := job.StepRecord{Exit: job.Exit{Code: 2}}
	var log strings.Builder
	for i := range files {
		name := fmt.Sprint("k", i)
		record.Commands = append(record.Commands, compiled(name, errorIn(name)))
		log.WriteString(errorIn(name))
	}
	log.WriteString(recipe("all", 1))
	if failures, _ := Record(record, strings.NewReader(log.String()), Build, nil); len(failures) != files {
		t.Errorf("got %d failures, want %d", len(failures), files)
	}
}

func TestOwnRulesOutrankRecords(t *testing.T) {
	const busy = "clang++: error: licence server is busy\n"
	rules := []config.LogRule{{Pattern: regexp.MustCompile(`licence server`), Cause: results.Network, Reason: "it frees up"}}
	record := job.StepRecord{Exit: job.Exit{Code: 2}, Commands: []job.Command{compiled("a", errorIn("a")), compiled("b", busy)}}
	failures, _ := Record(record, strings.NewReader(errorIn("a")+recipe("a.o", 1)+busy+recipe("b.o", 1)), Build, rules)
	want := []string{"network clang++: error: licence server is busy @b.hip", "compile-error a.hip: unknown type name 'flaot' @a.hip"}
	if diff := cmp.Diff(want, summary(failures)); diff != "" || failures[0].Hint != "it frees up" {
		t.Errorf("hint %q\n%s", failures[0].Hint, diff)
	}
}
