package e2e_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/app/bisect"
)

func TestWarmCachesAndFusingChangeNoVerdict(t *testing.T) {
	for name, c := range map[string]struct {
		kernel string
		want   grid
	}{
		"crash": {divideKernel, grid{
			"6.0.0_gfx90a": "crash compiler-crash", "6.0.0_gfx1030": "crash compiler-crash", "6.2_gfx90a": "pass", "6.2_gfx1030": "pass",
		}},
		"wave32": {wave64Kernel, grid{
			"6.0.0_gfx90a": "pass", "6.0.0_gfx1030": "fail compile-error", "6.2_gfx90a": "pass", "6.2_gfx1030": "fail compile-error",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			engineTest(t)
			p := newProject(t, "", files{"Makefile": makefile, "kernel.hip": c.kernel + "int n" + rand.Text() + ";\n"})
			for _, config := range []string{"rocm: [6.2, 6.0.0]", "rocm: [6.0.0, 6.2]", "rocm: [6.2, 6.0.0]\nfuse: true"} {
				p.configure(config + "\ngfx: [gfx90a, gfx1030]")
				o := p.run(1).want(c.want)
				for _, cell := range o.Cells {
					if cell.Status.Passed() && !cell.Fused {
						wantEqual(t, "targets of "+cell.ID, cell.Targets, []string{cell.GFX})
					}
				}
				for _, reproducer := range o.Reproducers {
					wantEqual(t, "confirmed", reproducer.Confirmed, true)
				}
			}
		})
	}
}

func TestFusedBuild(t *testing.T) {
	engineTest(t)
	o := newProject(t, "rocm: 6.2\ngfx: [gfx90a, gfx1030]\nfuse: true\n"+
		`build: echo "$GFX $GPU_TARGETS $HCC_AMDGPU_TARGET $PYTORCH_ROCM_ARCH ${WAVEFRONT_SIZE-unset}"; cmake -B build; cmake --build build`,
		files{"CMakeLists.txt": cmakeLists, "kernel.hip": plainKernel}).run(0)
	for _, cell := range o.Cells {
		wantEqual(t, "targets", cell.Targets, []string{"gfx1030", "gfx90a"})
		wantIn(t, o.read(cell.Log), "gfx90a,gfx1030 gfx90a;gfx1030 gfx90a,gfx1030 gfx90a;gfx1030 unset")
	}
}

func TestEditOfADeviceOnlyHeaderIsSeen(t *testing.T) {
	kernel := hipHeader + "#ifdef __HIP_DEVICE_COMPILE__\n#include \"device.h\"\n#endif\n__global__ void k() {}\n"
	for name, config := range map[string]string{
		"cmake": oneImage, "make": oneImage + "build: make", "fused": "rocm: 6.2\ngfx: [gfx90a, gfx1030]\nfuse: true\nbuild: make",
		"debian": "rocm: [{name: debian, image: REGISTRY/hip:debian}]\n" + oneTarget + "build: make",
	} {
		t.Run(name, func(t *testing.T) {
			engineTest(t)
			p := newProject(t, config, files{"Makefile": makefile, "CMakeLists.txt": cmakeLists, "kernel.hip": kernel, "device.h": "// " + rand.Text()})
			p.run(0)
			p.write(files{"device.h": "#ifdef __gfx90a__\nint broken = undeclared;\n#endif\n"})
			wantIn(t, p.run(1).Cells[0].Evidence, "undeclared")
		})
	}
}

func TestNewHeaderThatHidesAnotherIsSeen(t *testing.T) {
	onBothRunners(t, func(t *testing.T, config string) {
		needProgram(t, "ccache")
		// ccache takes no shortcut with files that are less than a second old.
		config += "build: sleep 1; mkdir -p made; sh generate; c++ -Ifirst -I made -Isecond -c host.cpp\n"
		for _, change := range []files{{"first/shared.h": "#error hidden\n"}, {"generate": "echo '#error hidden' >made/shared.h"}} {
			p := newProject(t, config, files{"host.cpp": "#include <shared.h>\nint n" + rand.Text() + ";", "generate": "", "second/shared.h": ""})
			p.run(0)
			p.write(change)
			p.run(1).only("fail compile-error")
		}
	})
}

func TestHeaderThatSetupInstallsIsSeen(t *testing.T) {
	engineTest(t)
	p := newProject(t, oneImage+noKernels+"setup: sh deps\nsetup-files: deps\nbuild: sleep 1; c++ -c host.cpp", files{
		"host.cpp": "#include <dep.h>\nint n" + rand.Text() + ";", "deps": "touch -d yesterday /usr/include/dep.h\n",
	})
	p.run(0)
	p.write(files{"deps": p.read("deps") + "echo '#error hidden' >/usr/local/include/dep.h"})
	p.run(1).only("fail compile-error")
}

func TestCacheLeavesATestItsPaths(t *testing.T) {
	t.Parallel()
	needProgram(t, "ccache")
	newProject(t, scriptedRow(t, nil)+oneTarget+noKernels+`build: c++ -c "$PWD/main.cpp" && c++ main.o
test: ./a.out`, files{"main.cpp": "#include \"here.h\"\nint main() { return *here != '/'; }", "here.h": "const char *here = __FILE__;"}).run(0)
}

func TestBuildGoesOnWithoutAWritableCache(t *testing.T) {
	t.Parallel()
	needProgram(t, "ccache")
	p := newProject(t, scriptedRow(t, nil)+oneTarget+noKernels+"build: c++ -c a.cpp", files{"a.cpp": "", "cache/ccache-installed": "no folder"})
	wantIn(t, p.run(0, "--cache-dir", "cache").printed, "without a compiler cache")
}

func TestHostCodeIsCompiledOnce(t *testing.T) {
	onBothRunners(t, func(t *testing.T, config string) {
		for _, program := range []string{"ccache", "cmake", "make", "g++"} {
			needProgram(t, program)
		}
		config = strings.Replace(config, oneTarget, "gfx: [gfx90a, gfx1030, gfx1100]\n", 1)
		for _, build := range []string{"make host.o && cp host.o made.o", "cmake -B build && cmake --build build && cp build/*/*.dir/*.o made.o"} {
			// The object holds random bytes that the assembler reads and ccache does not see.
			p := newProject(t, config+"artifacts: made.o\nbuild: head -c 16 /dev/urandom >random && "+build, files{
				"host.cpp":       fmt.Sprintf(`asm(".incb" "in \"" RANDOM "\""); int n%s;`, rand.Text()),
				"Makefile":       "CPPFLAGS = -DRANDOM='\"random\"'\n",
				"CMakeLists.txt": "project(test CXX)\nadd_library(host host.cpp)\ntarget_compile_definitions(host PRIVATE RANDOM=\"../random\")\n",
			})
			objects := func(args ...string) map[string]bool {
				p.write(files{"unique": rand.Text()})
				o, distinct := p.run(0, args...), map[string]bool{}
				for _, cell := range o.Cells {
					distinct[o.read(cell.Artifacts[0])] = true
				}
				return distinct
			}
			first := objects("--cache-dir", "saved")
			wantEqual(t, "compiles in a run", len(first), 1)
			p.shell("mv saved moved")
			wantEqual(t, "same object from the saved cache", maps.Equal(objects("--cache-dir", "moved"), first), true)
			p.configure(p.read("gfxmatrix.yaml") + "\ncompiler-cache: false")
			wantEqual(t, "compiles without the cache", len(objects("--cache-dir", "moved")), 3)
		}
	})
}

func TestUnchangedCellsAreCachedAndRedOnesNever(t *testing.T) {
	engineTest(t)
	p := newProject(t, "rocm: 6.2\ngfx: [gfx90a, gfx1030, gfx1100]\nignore: docs/\nsecrets: TOKEN\n"+
		"build: echo $RANDOM$RANDOM; case $GFX in gfx90a) make ;; gfx1030) false ;; esac",
		files{"Makefile": makefile, "kernel.hip": plainKernel, "docs/manual.txt": "old"})
	p.env = []string{"TOKEN=the first value"}
	logs := func(o outcome) []string {
		return []string{o.read(o.Cells[0].Log), o.read(o.Cells[1].Log), o.read(o.Cells[2].Log)}
	}
	before := logs(p.run(1, "--out", "results"))
	p.write(files{"docs/manual.txt": "new"})
	o := p.run(1, "--out", "results").want(grid{"6.2_gfx90a": "pass", "6.2_gfx1030": "fail unknown", "6.2_gfx1100": "fail wrong-target"})
	for i, cached := range []bool{true, false, false} {
		wantEqual(t, "cached "+o.Cells[i].ID, o.Cells[i].Cached, cached)
		wantEqual(t, "same log "+o.Cells[i].ID, logs(o)[i] == before[i], cached)
	}
	p.env = []string{"TOKEN=another value"}
	wantEqual(t, "cached with another secret", p.run(0, "--cell", "6.2_gfx90a").only("pass").Cached, false)
}

func TestBisect(t *testing.T) {
	engineTest(t)
	p := newProject(t, "apt-mirror: http://"+serve(t, ownAddress, aptMirror(), nil)+"/rocm/apt", files{"Makefile": makefile, "kernel.hip": divideKernel})
	printed, err := p.command("gfxmatrix", "bisect", "--gfx", "gfx90a", "--from", "6.0.0", "--to", "6.4", "--json").Output()
	must(t, err)
	var found bisect.Result
	must(t, json.Unmarshal(printed, &found))
	wantEqual(t, "answer", fmt.Sprint(found.Before.ROCm, " ", found.Before.Status, ", ", found.After.ROCm, " ", found.After.Status), "6.1 crash, 6.2 pass")
	var steppedOver []string
	for _, trial := range found.SteppedOver {
		steppedOver = append(steppedOver, trial.ROCm)
	}
	wantEqual(t, "stepped over", steppedOver, []string{"6.1.1", "6.1.2", "6.1.3", "6.1.4", "6.1.5"})
	wantIn(t, p.exec(3, "gfxmatrix", "bisect", "--gfx", "gfx90a", "--from", "6.2", "--to", "6.4"), "both ends pass")
}
