package shim

import (
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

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
