package shim

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

func TestWhatACommandCompiles(t *testing.T) {
	for command, want := range map[string]string{
		"clang++ --offload-arch=gfx90a,gfx1100 -c a.hip -o a.c": "[/src/a.hip] hip 1 [gfx90a gfx1100]",
		"clang++ -x hip a.cpp -x none b.cpp c.o -I include":     "[/src/a.cpp /src/b.cpp] hip 1 []",
		"hipcc a.cpp b.c": "[/src/a.cpp /src/b.c] hip 1 []",
		"clang -xhip --cuda-host-only --offload-arch=gfx90a /x/a.cu": "[/x/a.cu] hip 0 []",
		"clang --target=amdgcn-amd-amdhsa -mcpu=gfx908 -c a.cl":      "[/src/a.cl] hip 0 [gfx908]",
		"g++ -march=native -include b.cpp -c a.cpp":                  "[/src/a.cpp] hip 0 []",
		"clang++ --offload-arch=gfx90a a.o b.o":                      "[] hip 0 [gfx90a]",
		"cc conftest.c":                                              "trial",
		"cc -Wodd -x c -c /dev/null":                                 "trial",
		"cc -c build/CMakeFiles/3.31.6/CompilerIdC/id.c":             "trial",
		"cc -c build/CMakeFiles/CMakeScratch/TryCompile-1/a.c":       "trial",
		"cc -c build/CMakeFiles/1.2.3.dir/a.c":                       "[/src/build/CMakeFiles/1.2.3.dir/a.c] hip 0 []",
	} {
		in := parse(strings.Fields(command), "/src")
		got := fmt.Sprint(in.sources, " hip ", in.hip, " ", in.targets)
		if in.trial {
			got = "trial"
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestOnlyAQuestionAboutTheGPUIsAnswered(t *testing.T) {
	building := Settings{SimulateGPU: true, Cell: job.Cell{Targets: []job.Target{{ID: "gfx90a:xnack-"}, {ID: "gfx1100"}}}}
	inTest := Settings{Cell: job.Cell{Targets: building.Targets, CodeObjectVersion: "4"}}
	for _, c := range []struct {
		settings   Settings
		asked      bool
		args, want string
	}{
		{building, false, "--offload-arch=native k.hip", "--offload-arch=gfx90a:xnack- --offload-arch=gfx1100 k.hip"},
		{building, true, "--offload-arch=gfx90a", "--offload-arch=gfx90a:xnack-"},
		{building, false, "--offload-arch=gfx90a", "--offload-arch=gfx90a"},
		{building, true, "--offload-arch=gfx906 --offload-arch=gfx90a:xnack+ native", "--offload-arch=gfx906 --offload-arch=gfx90a:xnack+ native"},
		{inTest, true, "--offload-arch=native", "-mcode-object-version=4 --offload-arch=native"},
		{inTest, true, "--offload-arch=gfx90a -mcode-object-version=5", "--offload-arch=gfx90a -mcode-object-version=5"},
		{inTest, true, "-c plain.cpp", "-c plain.cpp"},
	} {
		if got := strings.Join(c.settings.withTarget(strings.Fields("clang "+c.args), c.asked)[1:], " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.args, got, c.want)
		}
	}
}

func TestKindOfProgram(t *testing.T) {
	for name, want := range map[string]string{
		"x86_64-linux-gnu-g++-14": "g++", "/usr/lib/llvm-17/bin/clang.real": "clang", "clang++-17": "clang++", "x86_64-linux-gnu-ld.bfd": "ld.bfd",
		"clang-format-17": "", "clang-offload-bundler": "", "gcc-ar-14": "", "ccache": "", "ldd": "",
	} {
		if got := kindOf(name, compilers, linkers); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
