package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
)

const (
	program = plainKernel + "#ifndef OWN_DEFAULT\n#error the project's own flags were lost\n#endif\nint main() { twice<<<1, 1>>>(nullptr); }\n"
	// debianClang is what a person tells CMake on these images.
	debianClang = `$(hipconfig -l)/$(basename "$(ls $(hipconfig -l)/clang++* | head -1)")`
)

// What differs between any two runs of one clang command: its temporary files.
var temporaryName = regexp.MustCompile(`/tmp/[^"=, ]*|\.real\b`)

// clangJobs reads the jobs of the project's own source from what clang logged.
func clangJobs(t *testing.T, file string) []string {
	t.Helper()
	log, err := os.ReadFile(file)
	must(t, err)
	jobs := slices.DeleteFunc(strings.Split(temporaryName.ReplaceAllString(string(log), ""), "\n"), func(line string) bool {
		return !strings.HasPrefix(line, ` "`) || !strings.Contains(line, "program")
	})
	if len(jobs) < 3 {
		t.Fatalf("want the jobs for the device, the host and the link in:\n%s", log)
	}
	return jobs
}

func TestCellBuildsExactlyAsByHand(t *testing.T) {
	// CMake reads what the compiler prints while it configures, so that must not go to the log of jobs.
	const configure = "env -u CC_PRINT_OPTIONS cmake"
	builds := map[string]string{
		"make":     "make",
		"language": "HIPCXX=" + debianClang + " " + configure + " -S language -B build $ON_THAT_GPU && cmake --build build && cp build/program .",
		"package":  configure + " -S package -B build -DCMAKE_CXX_COMPILER=hipcc -DGPU_TARGETS=gfx90a && cmake --build build && cp build/program .",
		"path":     debianClang + " -DOWN_DEFAULT --offload-arch=gfx90a --hip-link -Wl,-rpath,$(dirname $(which hipcc))/../lib program.hip -o program",
	}
	const cmakeStart = "cmake_minimum_required(VERSION 3.21)\nadd_compile_definitions(OWN_DEFAULT)\n"
	onRealReleases(t, func(t *testing.T, tag string) {
		sources := files{
			"program.hip": program, "package/program.cpp": program,
			"Makefile":                "HIPFLAGS ?= -O1 -std=c++17 -DOWN_DEFAULT\nprogram: program.hip\n\thipcc $(HIPFLAGS) $< -o $@\n",
			"language/CMakeLists.txt": cmakeStart + "project(p HIP)\nadd_executable(program ../program.hip)\n",
			"package/CMakeLists.txt":  cmakeStart + "project(p CXX)\nfind_package(hip REQUIRED)\nadd_executable(program program.cpp)\ntarget_link_libraries(program hip::device)\n",
		}
		script := "mkdir -p kept\n"
		for kind, build := range builds {
			script += fmt.Sprintf("(export CC_PRINT_OPTIONS=1 CC_PRINT_OPTIONS_FILE=/src/kept/%s.jobs; %s); mv program kept/%[1]s; rm -rf build\n", kind, build)
		}
		sources["builds.sh"] = script
		p := newProject(t, realRow(tag)+oneTarget+"packages: cmake\ncompiler-cache: false\nartifacts: kept\nbuild: bash -e builds.sh", sources)
		o := p.run(0)
		cell := o.only("pass")
		// There is no GPU to find by hand, so hipcc and CMake are told of it.
		status, printed, kept := p.byHand(tag, "cmake", "HCC_AMDGPU_TARGET=gfx90a ON_THAT_GPU=-DCMAKE_HIP_ARCHITECTURES=gfx90a bash -e builds.sh")
		if status != 0 {
			t.Fatalf("the build by hand failed:\n%s", printed)
		}
		for kind := range builds {
			inCell := filepath.Join(o.dir, "artifacts", cell.ID, "kept", kind)
			wantEqual(t, "the compiler's jobs with "+kind, clangJobs(t, inCell+".jobs"), clangJobs(t, filepath.Join(kept, kind+".jobs")))
			p.exec(0, "cmp", inCell, filepath.Join(kept, kind))
		}
	})
}

func TestSaxpyIsGreenOnRealROCm(t *testing.T) {
	needProgram(t, "dagger")
	onRealReleases(t, func(t *testing.T, tag string) {
		// The module takes the CMake build and the command the Makefile, so that no build is repeated.
		p := example(t, "saxpy")
		config := realRow(tag) + "gfx: [gfx90a, gfx1100]\n"
		p.configure(config)
		withCMake := p.report()
		p.configure(config + "build: make")
		for _, o := range []outcome{withCMake, p.run(0)} {
			for _, cell := range o.want(grid{tag + "_gfx90a": "pass", tag + "_gfx1100": "pass"}).Cells {
				wantEqual(t, "targets", cell.Targets, []string{cell.GFX})
			}
		}
	})
}

var rocmKey = regexp.MustCompile(`(?m)^rocm: .*\n|^exclude:\n(  .*\n)*`)

// handScripts gives each cell of the project the command that a person with its GPU would type.
func handScripts(t *testing.T, p *project, build string) map[string]string {
	t.Helper()
	planned, err := plan.Load(p.dir, "", plan.Selection{})
	must(t, err)
	scripts := map[string]string{}
	for _, cell := range planned.Cells {
		script := fmt.Sprintf("export GFX=%s HCC_AMDGPU_TARGET=%[1]s MATRIX_BACKEND=%s", cell.GFX, cell.Axes["backend"])
		if version, set := cell.Axes["code-object"]; set {
			script += " HIPCC_COMPILE_FLAGS_APPEND=-mcode-object-version=" + version
		}
		if scripts[cell.ID] = script + "; " + build; planned.Test != "" {
			scripts[cell.ID] += " && " + planned.Test
		}
	}
	return scripts
}

func TestExamplesGiveTheGridOfBuildingByHand(t *testing.T) {
	// The examples are spread over the releases, to save time. Only trixie's compiler crashes.
	examples := map[string][]string{
		"trixie": {"compiler-crash", "code-object-version"}, "forky": {"wavefront-size", "backend-axis"}, "sid": {"dependency-bump", "compiler-crash"},
	}
	onRealReleases(t, func(t *testing.T, tag string) {
		for _, name := range examples[tag] {
			p := example(t, name)
			p.configure(realRow(tag) + "investigate: 0\n" + rocmKey.ReplaceAllString(p.read("gfxmatrix.yaml"), ""))
			want := p.handGrid(tag, "", handScripts(t, p, "make"))
			_ = p.command("gfxmatrix", "run").Run() // The grid says whether it was right to be red.
			wantEqual(t, name, p.results("gfxmatrix-out").statusByID(), want)
		}
	})
}

var thrustSort = files{
	"CMakeLists.txt": "cmake_minimum_required(VERSION 3.21)\nproject(sort CXX)\nset(CMAKE_CXX_STANDARD 17)\nfind_package(rocthrust REQUIRED)\n" +
		"add_library(sort sort.cpp)\ntarget_link_libraries(sort roc::rocthrust)\n",
	"sort.cpp": "#include <thrust/device_ptr.h>\n#include <thrust/sort.h>\nvoid order(thrust::device_ptr<int> p, int n) { thrust::sort(p, p + n); }\n",
}

func TestThrustSortGivesTheGridOfBuildingByHand(t *testing.T) {
	engineTest(t)
	const tag = "forky"
	p := newProject(t, realRow(tag)+"gfx: gfx1100\npackages: [librocthrust-dev]", thrustSort)
	want := p.handGrid(tag, "cmake librocthrust-dev", handScripts(t, p,
		"cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_COMPILER=hipcc -DGPU_TARGETS=$GFX -DAMDGPU_TARGETS=$GFX && cmake --build build"))
	_ = p.command("gfxmatrix", "run").Run() // The grid says whether it was right to be red.
	wantEqual(t, "grid", p.results("gfxmatrix-out").statusByID(), want)
}

// asksForTheGPU fails unless each way of asking gives the cell's target.
const asksForTheGPU = `build: |
  for tool in amdgpu-arch offload-arch 'rocm_agent_enumerator -name'; do test "$($tool)" = "$GFX"; done
  own=$(readlink -f "$ROCM_PATH/bin/rocm_agent_enumerator"); test -e "$own.real" && own=$own.real
  test "$(rocm_agent_enumerator)" = "$(echo "$GFX" >list; ROCM_TARGET_LST=list "$own")"
  rocminfo | grep "Name: *${GFX%%:*}$"
  rocminfo | grep "Wavefront Size: *$WAVEFRONT_SIZE("
  hipcc --offload-arch=native -nogpuinc --cuda-device-only -c bare.hip -o native.o
  "$ROCM_CLANG" $HIPFLAGS -nogpuinc -nogpulib --cuda-device-only -c bare.hip -o flags.o
  eval "$WITH_CMAKE"
test: '! rocm_agent_enumerator | grep "${GFX%%:*}"'
artifacts: ["*.o", "*/*.a"]
`

var gpuProject = files{
	"bare.hip":       "extern \"C\" __attribute__((global)) void empty() {}\n",
	"CMakeLists.txt": cmakeLists, "kernel.hip": plainKernel,
}

func TestBuildThatAsksForTheGPUGetsTheCells(t *testing.T) {
	const withCMake = `env: {WITH_CMAKE: 'export HIPCXX=$ROCM_CLANG; cmake -B plain; cmake --build plain; cmake -B native -DCMAKE_HIP_ARCHITECTURES=native; cmake --build native'}` + "\n"
	check := func(t *testing.T, config string) {
		o := newProject(t, config+asksForTheGPU, gpuProject).run(0)
		for _, cell := range o.Cells {
			wantEqual(t, "status", cell.Status, "pass")
			wantEqual(t, "targets", cell.Targets, []string{cell.GFX})
		}
	}
	t.Run("installed", func(t *testing.T) {
		needProgram(t, "hipcc")
		t.Parallel()
		check(t, "rocm: host\ngfx: 'gfx90a:xnack-'\n")
	})
	onRealReleases(t, func(t *testing.T, tag string) {
		target := map[string]string{"trixie": "'gfx90a:xnack-'", "forky": "gfx11-generic", "sid": "gfx1201"}[tag]
		check(t, realRow(tag)+"packages: cmake\ngfx: "+target+"\n"+withCMake)
	})
}

func TestHostRowLeavesNoTraceOfItsShims(t *testing.T) {
	needProgram(t, "hipcc")
	t.Parallel()
	p := newProject(t, "rocm: host\n"+oneTarget+`artifacts: [program, depends]
build: |
  for tool in $(which hipcc) $(which g++) $(hipconfig -l)/clang; do paths+=" -Wl,-rpath,$(dirname $tool)/../lib"; done
  hipcc -DOWN_DEFAULT $paths program.hip -o program
  g++ -M -MF /dev/fd/3 plain.cpp 3>depends
`, files{"program.hip": program, "plain.cpp": ""})
	o := p.run(0)
	artifacts := o.only("pass").Artifacts
	wantIn(t, o.read(artifacts[1]), "plain.o: plain.cpp")
	wantIn(t, p.exec(0, "readelf", "-d", filepath.Join(o.dir, artifacts[0])), "runpath: [/usr/bin/../lib]")
}

func TestUsersEnvWinsOnEveryKindOfRow(t *testing.T) {
	const env = "env: {HSA_PATH: /own/hsa, ROCM_HOME: /own/home, HIP_ROCCLR_HOME: /own/clr, GPU_TARGETS: own}\n" + noKernels + oneTarget +
		"build: echo $HSA_PATH $ROCM_HOME $HIP_ROCCLR_HOME $GPU_TARGETS ${HIP_PATH-unset}\n"
	check := func(t *testing.T, row string) {
		p := newProject(t, row+env, nil)
		p.env = []string{"HIP_PATH=/the/callers"}
		o := p.run(0)
		for _, cell := range o.Cells {
			wantEqual(t, cell.ID, o.read(cell.Log), "/own/hsa /own/home /own/clr own unset\n")
		}
	}
	t.Run("path", func(t *testing.T) { check(t, scriptedRow(t, nil)) })
	engineTest(t)
	check(t, "rocm: [6.0.3, 6.2]\n")
}

func TestToolchainsThatLackSomething(t *testing.T) {
	engineTest(t)
	const from = "FROM REGISTRY/hip:trixie\nRUN rm -r "
	o := newProject(t, `rocm:
  - {name: no-hipcc, dockerfile: no-hipcc}
  - {name: no-libraries, dockerfile: no-libraries}
  - {name: one-library-less, dockerfile: one-library-less}
  - {name: no-headers, dockerfile: no-headers}
gfx: gfx90a
build: echo "release $ROCM_VERSION"; $ROCM_CXX $HIPFLAGS -c kernel.hip
test: exit 1
known: [{rocm: "<6", cause: test-failure}]
`, files{
		"kernel.hip": plainKernel, "no-hipcc": from + "/usr/bin/hipcc* /usr/bin/hipconfig*",
		"no-libraries":     from + "/usr/lib/llvm-17/lib/clang/17/amdgcn",
		"one-library-less": from + "/usr/lib/llvm-17/lib/clang/17/amdgcn/bitcode/oclc_isa_version_90a.bc",
		"no-headers":       from + "/usr/include/hip/hip_runtime.h",
	}).run(3).want(grid{
		"no-hipcc_gfx90a": "known test-failure", "no-libraries_gfx90a": "error toolchain",
		"one-library-less_gfx90a": "error toolchain", "no-headers_gfx90a": "error toolchain",
	})
	wantIn(t, o.read(o.Cells[0].Log), "release 5.7\n")
	wantEqual(t, "targets", o.Cells[0].Targets, []string{"gfx90a"})
	wantIn(t, o.Cells[1].Hint, "lacks ROCm's device libraries")
	wantIn(t, o.Cells[2].Hint, "device libraries lack one")
	wantIn(t, o.Cells[3].Hint, "lacks HIP's headers")
}
