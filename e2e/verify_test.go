package e2e_test

import (
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

func TestCodeThatIsNoObjectForTheHost(t *testing.T) {
	engineTest(t)
	o := newProject(t, `rocm: 6.2
gfx: gfx1100
axes: {makes: [probe, generic, rdc, stray]}
artifacts: kept.o
build: |
  compile() { hipcc -nogpuinc -c kernel.hip "$@"; }
  case $MATRIX_MAKES in
  probe) mkdir -p CMakeFiles/3.25.1/CompilerIdHIP && compile -o CMakeFiles/3.25.1/CompilerIdHIP/a.out ;;
  generic) compile --offload-arch=gfx11-generic -mcode-object-version=6 -mllvm --amdhsa-code-object-version=6 -nogpulib --cuda-device-only ;;
  rdc) compile -fgpu-rdc ;;
  stray) compile && compile --offload-arch=gfx906 -o kept.o ;;
  esac
`, files{"kernel.hip": tinyKernel("k", "1")}).run(1).want(grid{
		"6.2_gfx1100_makes-generic": "pass", "6.2_gfx1100_makes-rdc": "pass",
		"6.2_gfx1100_makes-probe": "fail wrong-target", "6.2_gfx1100_makes-stray": "fail wrong-target",
	})
	wantIn(t, o.cell("6.2_gfx1100_makes-stray").Evidence, "kept.o")
	wantIn(t, o.cell("6.2_gfx1100_makes-stray").Hint, "build command", "$GFX")
	wantEqual(t, "rdc is unverified", o.cell("6.2_gfx1100_makes-rdc").Unverified != "", true)
}

func TestCMakeProjectNeedsNoConfiguration(t *testing.T) {
	engineTest(t)
	// CMake finds this library only if it can read what the compiler prints for -v.
	p := newProject(t, "", files{"CMakeLists.txt": cmakeLists + "find_library(MATH m REQUIRED)\n", "kernel.hip": plainKernel})
	cell := p.run(0, "--rocm", "6.2", "--gfx", "gfx1100").only("pass")
	wantEqual(t, "targets", cell.Targets, []string{"gfx1100"})
	wantEqual(t, "kernel", cell.Kernels[0].Name, "twice(float*)")
	wantEqual(t, "lanes", cell.Kernels[0].WavefrontSize, 32)
}

func TestFeaturesAndCodeObjectVersions(t *testing.T) {
	engineTest(t)
	o := newProject(t, `rocm: 6.2
gfx: gfx90a
axes: {with: [cmake], code-object: [4]}
include:
  - {rocm: 6.2, gfx: gfx90a, with: -mcode-object-version=5, code-object: 4, env: forced}
  - {rocm: 6.2, gfx: gfx90a, with: "--offload-arch=gfx90a:xnack+"}
  - {rocm: 6.2, gfx: "gfx90a:xnack-", with: "--offload-arch=gfx90a:xnack+"}
build: |
  unset HIPCC_COMPILE_FLAGS_APPEND
  if [ "$MATRIX_WITH" = cmake ]; then cmake -B build && cmake --build build; else hipcc "$MATRIX_WITH" -c kernel.hip; fi
`, files{"CMakeLists.txt": cmakeLists, "kernel.hip": plainKernel}).run(1)
	wantEqual(t, "statuses", statuses(o), []results.Status{"pass", "fail", "pass", "fail"})
	wantEqual(t, "versions", o.Cells[0].CodeObjectVersions, []int{4})
	wantIn(t, o.Cells[1].Evidence, "version 5", "not 4")
	wantIn(t, o.Cells[3].Evidence, "gfx90a:xnack+")
}

func TestNoDeviceCodeMayBeAllowed(t *testing.T) {
	t.Parallel()
	config := scriptedRow(t, nil) + oneTarget + "build: touch made\n"
	newProject(t, config, nil).run(1).only("fail wrong-target")
	wantIn(t, newProject(t, config+"verify: if-built", nil).run(0).only("pass").Unverified, "no device code")
}

func TestTargetThatTheCompilerLacks(t *testing.T) {
	engineTest(t)
	p := newProject(t, "rocm: 5.7", files{"Makefile": makefile, "kernel.hip": plainKernel})
	o := p.run(3, "--gfx", "gfx90a,gfx942").want(grid{"5.7_gfx90a": "pass", "5.7_gfx942": "unsupported"})
	wantEqual(t, "builds spent", len(o.cell("5.7_gfx942").Attempts), 0)
	wantIn(t, o.printed, "No verdict: no row's compiler can build gfx942")
	p.run(0, "--gfx", "gfx90a,cdna3")
	wantIn(t, p.run(2, "--gfx", "gfx90a,gfx1909").printed, `no row's compiler has the target "gfx1909"`)
}

func TestGPUTestRunsOnlyWhereTheGPUIs(t *testing.T) {
	t.Parallel()
	row := scriptedRow(t, files{"bin/rocm_agent_enumerator": "#!/bin/sh\necho gfx000; echo gfx90a\n"})
	p := newProject(t, row+noKernels+`gfx: [gfx90a, gfx1100]
axes: {ends: [well, wrong, fault, segfault]}
jobs: 4
build: touch built
test: test -e built
gpu-test: |
  test -e built
  mkdir "$GPU" && sleep 0.1 && rmdir "$GPU"
  case $MATRIX_ENDS in
  wrong) echo 'expected 2, got 3'; exit 1 ;;
  fault) echo 'Memory access fault by GPU node-1 (Agent handle: 0x55) on address 0x7f00. Reason: Page not present.'; exit 134 ;;
  segfault) sh -c 'kill -SEGV $$' ;;
  esac
`, nil)
	p.env = []string{"GPU=" + t.TempDir() + "/in-use"}
	o := p.run(1).want(grid{
		"here_gfx90a_ends-well": "pass", "here_gfx90a_ends-wrong": "fail test-failure",
		"here_gfx90a_ends-fault": "fail runtime-crash", "here_gfx90a_ends-segfault": "fail runtime-crash",
		"here_gfx1100_ends-well": "pass", "here_gfx1100_ends-wrong": "pass", "here_gfx1100_ends-fault": "pass", "here_gfx1100_ends-segfault": "pass",
	})
	wantEqual(t, "with the GPU", o.cell("here_gfx90a_ends-well").GPUTest, results.GPUTestPassed)
	wantEqual(t, "without it", o.cell("here_gfx1100_ends-well").GPUTest, results.GPUTestNotRun)
	wantIn(t, strings.ToLower(o.printed), "not run")
}

func TestBaselineNamesNewSpills(t *testing.T) {
	engineTest(t)
	kernel := hipHeader + `__global__ void __attribute__((amdgpu_num_vgpr(REGISTERS))) hungry(volatile float *x) {
  float v[48];
#pragma unroll
  for (int i = 0; i < 48; i++) v[i] = x[i * threadIdx.x];
#pragma unroll
  for (int i = 0; i < 48; i++) x[i] = v[47 - i];
}
`
	p := newProject(t, "rocm: 6.2\ngfx: gfx1030", files{"Makefile": makefile, "kernel.hip": "#define REGISTERS 128\n" + kernel})
	p.run(0)
	p.write(files{"kernel.hip": "#define REGISTERS 24\n" + kernel})
	o := p.run(0, "--baseline", "gfxmatrix-out/results.json")
	wantEqual(t, "new spills", o.only("pass").NewSpills, []string{"hungry(float volatile*)"})
	wantIn(t, o.printed, "hungry")
}
