package cache

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
)

// halfBallot needs no HIP headers. It has a warning from the frontend, which comes before the IR on
// standard error, and one from the backend, which comes after it.
const halfBallot = `#warning "*** IR Dump After a pass ***"
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
__attribute__((device, noinline, warning("from the backend"))) void noted(int* p) { p[1] = 1; }
extern "C" __attribute__((global)) void vote(int* p) {
  p[0] = __builtin_amdgcn_uicmp(p[__builtin_amdgcn_workitem_id_x()], 0, 33);
  noted(p);
}
`

func wantHalfBallot(t *testing.T, line string, units []facts.Unit) {
	t.Helper()
	want := []facts.Assumption{{Kind: facts.HalfBallot, MinThreads: 33, Position: facts.Position{File: "k.hip", Line: 6, Column: 10}}}
	if len(units) != 1 || units[0].Source != "k.hip" || len(units[0].Devices) == 0 || len(units[0].Devices[0].Kernels) != 1 {
		t.Fatalf("%s: the facts are %+v", line, units)
	}
	if diff := cmp.Diff(want, units[0].Devices[0].Kernels[0].Assumptions); diff != "" {
		t.Errorf("%s: (-want +got):\n%s", line, diff)
	}
}

func TestFactsChangeNoOutput(t *testing.T) {
	for _, flags := range []string{"-O2", "-O0 -g", "-O2 -fgpu-rdc", "-O2 -MD -fcolor-diagnostics", "-O2 -save-temps", "-O2 -S --cuda-device-only"} {
		for _, stores := range []bool{true, false} {
			c := newCell(t, t.TempDir(), files{"k.hip": halfBallot})
			if !stores {
				c.settings.Dir = ""
			}
			line := "HIP -fhip-new-launch-api --offload-arch=gfx90a -c k.hip -o k.o " + flags
			if made := c.compile(line); made["k.o"] == "" {
				t.Fatalf("%s: %s", line, made["(stderr)"])
			}
			wantHalfBallot(t, line, c.facts)
		}
	}
}

func TestFactsAreCached(t *testing.T) {
	const line = "HIP -fhip-new-launch-api -O2 --offload-arch=gfx90a -c k.hip -o k.o"
	cache := t.TempDir()
	newCell(t, cache, files{"k.hip": halfBallot}).compile(line)
	second := newCell(t, cache, files{"k.hip": halfBallot})
	before := misses.Load()
	second.compile(line)
	if runs := misses.Load() - before; runs > 0 {
		t.Errorf("%d processes ran again", runs)
	}
	wantHalfBallot(t, line, second.facts)

	second.settings.Analyzer = ""
	if second.compile(line); second.facts != nil {
		t.Errorf("facts that nobody asked for: %+v", second.facts)
	}
}

func TestIRThatCannotBeReadIsReported(t *testing.T) {
	c := newCell(t, t.TempDir(), files{"k.hip": halfBallot})
	c.compile("HIP -fhip-new-launch-api -O2 -Xclang -disable-llvm-passes --offload-arch=gfx90a -c k.hip -o k.o")
	if len(c.facts) != 1 || !strings.Contains(c.facts[0].Unread, "printed no IR") {
		t.Errorf("the facts are %+v", c.facts)
	}
	if left, _ := os.ReadDir(c.settings.Scratch); len(left) != 1 || left[0].Name() != watcherSocket {
		t.Errorf("%v is left in the scratch folder", left)
	}
}
