package experiment

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cmdline"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

func TestWhichFlagsAreTried(t *testing.T) {
	const frontend = "a.hip:1:1: error: no template named 'optional' in namespace 'std'\n"
	const backend = "error: Illegal instruction detected: Invalid dpp_ctrl value\n"
	const unused = "a.hip:1:1: error: unused variable 'x' [-Werror,-Wunused-variable]\n"
	for _, c := range []struct{ command, output, want string }{
		{"clang++ -std=c++11 -std=gnu++14 -c a.hip", frontend, "-std=gnu++17"},
		{"clang++ -std=c++11 -std=c++17 -c a.hip", frontend, ""},
		{"clang++ -std=c++14 -c a.hip", "a.hip:1:10: fatal error: 'b.h' file not found\n", ""},
		{"clang++ -std=c++17 -c a.hip", "a.hip:1:1: error: unknown type name 'concept'\n", "-std=c++20"},
		{"clang++ -c a.cu", "clang++: error: unsupported CUDA gpu architecture: gfx1100\n", "-x hip"},
		{"clang++ -c a.cpp", "a.cpp:1:1: error: use of undeclared identifier 'threadIdx'\n", "-x hip"},
		{"clang++ -x hip -c a.cpp", "a.cpp:1:1: error: use of undeclared identifier 'threadIdx'\n", ""},
		{"g++ -c a.cpp", "a.cpp:1:1: error: 'threadIdx' was not declared in this scope\n", ""},
		{"clang++ -O3 -O0 -c a.hip", backend, "-O1"},
		{"clang++ -O2 -c a.hip", backend, ""},
		{"clang++ -c a.hip", unused + unused, "-Wno-error=unused-variable"},
		{"g++ -c a.cc", "a.cc:1:1: error: no [-Werror=format=]\n", "-Wno-error=format"},
		{"clang++ -c a.hip", unused + "a.hip:2:1: error: no [-Werror,-Wshadow]\n", ""},
		{"clang++ -c a.hip", unused + "a.hip:2:1: error: expected expression\n", ""},
		{"g++ a.o", "a.o: undefined reference to `hiprtcVersion'\na.o: undefined reference to `hipFree'\n", "-lhiprtc -lamdhip64"},
		{"g++ a.o -lhiprtc", "ld.lld: error: undefined symbol: hiprtcVersion\n", ""},
	} {
		failed := job.Command{Args: strings.Fields(c.command), Output: c.output}
		line := cmdline.Parse(failed.Args, "/src")
		var got []string
		for _, flags := range cures(&failed, &line) {
			got = append(got, strings.Join(flags, " "))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s\n%sgot %q, want %q", c.command, c.output, got, c.want)
		}
	}
}

// fakeCompiler returns a failed command whose compiler is a script.
func fakeCompiler(t *testing.T, script string) job.Command {
	dir := t.TempDir()
	compiler := filepath.Join(dir, "clang++")
	if err := os.WriteFile(compiler, []byte("#!/bin/sh\necho \"$*\" >>calls\n"+script), 0o755); err != nil {
		t.Fatal(err)
	}
	return job.Command{
		Args: []string{compiler, "-std=c++14", "-MD", "-MF", "a.d", "-c", "a.hip", "-o", "a.o"}, Dir: dir, Source: dir + "/a.hip",
		Output: "a.hip:1:1: error: needs C++17\n", Exit: job.Exit{Code: 1},
	}
}

func TestOneErrorIsTriedOnceAndOutsideTheTree(t *testing.T) {
	failed := fakeCompiler(t, "")
	commands := []job.Command{failed, failed}
	Run(t.Context(), commands, Settings{Scratch: t.TempDir(), Limit: time.Minute})
	calls, _ := os.ReadFile(filepath.Join(failed.Dir, "calls"))
	if got := commands[0].Experiments; len(got) != 1 || !got[0].Passed || strings.Count(string(calls), "\n") != 1 {
		t.Errorf("got %+v from the calls %q", got, calls)
	}
	if !strings.HasPrefix(string(calls), "-std=c++14 -c a.hip -std=c++17 -o /") {
		t.Errorf("the call was %q", calls)
	}
}

func TestAnErrorThatWasMadeGoodIsNotTried(t *testing.T) {
	failed := fakeCompiler(t, "")
	commands := []job.Command{failed, {Source: failed.Source}}
	if Run(t.Context(), commands, Settings{Scratch: t.TempDir(), Limit: time.Minute}); commands[0].Experiments != nil {
		t.Errorf("got %+v", commands[0].Experiments)
	}
}

func TestACommandThatRunsOutOfTimeProvesNothing(t *testing.T) {
	commands := []job.Command{fakeCompiler(t, "/bin/sleep 600\n")}
	if Run(t.Context(), commands, Settings{Scratch: t.TempDir(), Limit: 50 * time.Millisecond}); commands[0].Experiments != nil {
		t.Errorf("got %+v", commands[0].Experiments)
	}
}
