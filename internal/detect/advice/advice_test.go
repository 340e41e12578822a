package advice

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

const (
	kernel      = "#include <hip/hip_runtime.h>\n__global__ void k() {}\n"
	defaultMake = `make -j"$JOBS" ${KEEP_GOING:+-k}`
	cmakeBuild  = "cmake -S . -B build"
	lists       = "CMakeLists.txt"
)

type files map[string]string

type example struct {
	project files
	in      Input
	// want is part of the hint, or empty for no hint. at is the location as FILE:LINE.
	want, at string
}

func expectAdvice(t *testing.T, examples map[string]example) {
	t.Helper()
	for name, e := range examples {
		t.Run(name, func(t *testing.T) {
			e.in.Source, e.in.Target = t.TempDir(), "gfx1100"
			for name, content := range e.project {
				file := filepath.Join(e.in.Source, name)
				if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
					t.Fatal(err)
				}
				if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			hint, location := For(e.in)
			at := ""
			if location != nil {
				at = fmt.Sprintf("%s:%d", location.File, location.Line)
			}
			if !strings.Contains(hint, e.want) || e.want == "" && hint != "" || at != e.at {
				t.Errorf("got %q at %q, want %q at %q", hint, at, e.want, e.at)
			}
			if strings.Contains(hint, "if-built") != strings.Contains(e.want, "if-built") {
				t.Errorf("got %q, which is wrong about if-built", hint)
			}
		})
	}
}

func wrongTarget(build string, found ...string) Input {
	return Input{Build: build, DefaultBuild: true, Found: found, Failure: results.Failure{Cause: results.WrongTarget}}
}

func TestNoHIPCompile(t *testing.T) {
	const option = "\noption(USE_HIP \"\" OFF)"
	own := wrongTarget(cmakeBuild)
	own.DefaultBuild = false
	noKernels := wrongTarget(defaultMake)
	noKernels.Commands = []job.Command{{Sources: []job.Source{{Path: "/src/main.cpp", Device: true}}}}
	expectAdvice(t, map[string]example{
		"a CMake option":   {project: files{lists: option, "a.hip": ""}, in: wrongTarget(cmakeBuild), want: "add it to cmake-args: -DUSE_HIP=ON (CMakeLists.txt:2)"},
		"the user's build": {project: files{lists: option, "a.hip": ""}, in: own, want: "add it to build: -DUSE_HIP=ON"},
		"a make variable":  {project: files{"Makefile": "ifeq ($(GPU),amd)\nendif", "a.cpp": kernel}, in: wrongTarget(defaultMake), want: "GPU=amd (Makefile:1)"},
		"another folder":   {project: files{"Makefile": "a:\n\t./a.sh", "gpu/Makefile": "a:\n\thipcc a.hip", "gpu/a.hip": ""}, in: wrongTarget(defaultMake), want: "another folder: gpu."},
		"names that are no switch": {project: files{"a.hip": kernel, "Makefile": "HIPCC ?= hipcc\nHIP_LIB = amdhip64\nHIP_KERNELS ?= no\nall:\n" +
			"ifneq ($(CXX),$(HIPCC))\nendif\nifeq ($(HIP_LIB),other)\nendif\nifeq ($(HIP_KERNELS),yes)\nendif\nhip-tidy:\n\t$(HIPCC) -c a.hip\n"},
			in: wrongTarget(defaultMake), want: "This looks like the switch; add it to build: HIP_KERNELS=yes (Makefile:3)."},
		"no switch":        {project: files{"Makefile": "", "a.cu": "__global__ void k() {}"}, in: wrongTarget(defaultMake), want: "a.cu has kernels"},
		"other files only": {project: files{"Makefile": "", "a.hip": ""}, in: noKernels, want: "Build that file"},
		"kernels as text":  {project: files{"Makefile": "", "a.cpp": "#include <hip/hiprtc.h>\nauto k = R\"(\n__global__ void k() {})\";"}, in: noKernels, want: "verify: if-built"},
	})
}

func TestHIPCodeGivenToGCC(t *testing.T) {
	failed := func(build, output string, args ...string) Input {
		return Input{
			Build: build, DefaultBuild: true, Failure: results.Failure{Cause: results.CompileError},
			Command: &job.Command{Args: args[:1], Targets: args[1:], Output: output, Source: "/src/a.cpp"},
		}
	}
	const platform = `#error ("Must define exactly one of __HIP_PLATFORM_AMD__ or __HIP_PLATFORM_NVIDIA__");`
	project := files{"Makefile": "COMPILER = g++\na:\n\t$(COMPILER) a.cpp", "a.cpp": kernel}
	expectAdvice(t, map[string]example{
		"make":          {project: project, in: failed(defaultMake, platform, "/usr/bin/g++"), want: `g++ was given HIP code (a.cpp). Makefile:1 sets COMPILER; set build: make -j"$JOBS" COMPILER=hipcc`},
		"CMake":         {project: files{lists: ""}, in: failed(cmakeBuild, "error: ‘threadIdx’ was not declared in this scope", "/usr/bin/c++"), want: "cmake-args: [-DCMAKE_CXX_COMPILER=hipcc]"},
		"a plain error": {project: project, in: failed(defaultMake, "error: expected ';'", "/usr/bin/g++")},
		"hipcc's error": {project: project, in: failed(defaultMake, "undeclared identifier 'threadIdx'", "/usr/bin/clang++", "gfx1100")},
	})
}

func TestHardCodedTarget(t *testing.T) {
	byDefault := wrongTarget(defaultMake, "gfx906")
	byDefault.DefaultTarget = true
	oneFile := wrongTarget(defaultMake, "gfx90a")
	oneFile.File = "b.hip"
	refused := Input{
		Build: defaultMake, Failure: results.Failure{Cause: results.UnsupportedTarget, Evidence: "invalid target ID 'gfx940'"},
		Command: &job.Command{Targets: []string{"gfx1100", "gfx940"}},
	}
	expectAdvice(t, map[string]example{
		"among flags": {files{"Makefile": "# gfx906\nifeq ($(A),gfx906)\nendif\nFLAGS += -O2 \\\n --offload-arch=gfx906", "ci.sh": "ARCH=gfx906"},
			wrongTarget(defaultMake, "gfx906"), "Makefile:5 hard-codes gfx906 in FLAGS. Put $(GFX)", "Makefile:5"},
		"by itself": {files{"config.mk": "ARCH := gfx90a"}, wrongTarget("make all", "gfx90a:xnack-"), `Set build: make all ARCH="$GFX"`, "config.mk:1"},
		"CMake's variable": {files{lists: "project(a)\nset(CMAKE_HIP_ARCHITECTURES\n  gfx906)", "Makefile": "ARCH = gfx906"},
			wrongTarget(cmakeBuild, "gfx906"), "if(NOT DEFINED CMAKE_HIP_ARCHITECTURES)", "CMakeLists.txt:3"},
		"one file of two": {files{"Makefile": "GFX ?= gfx90a\nc_gfx90a.o: c.hip\n\thipcc --offload-arch=gfx90a -c $<\n\nb.o: b.hip\n\thipcc --offload-arch=gfx90a -c $<"},
			oneFile, "Makefile:6 hard-codes gfx90a", "Makefile:6"},
		"a property":       {files{lists: "set_property(TARGET a PROPERTY HIP_ARCHITECTURES gfx906)"}, wrongTarget(cmakeBuild, "gfx906"), "property HIP_ARCHITECTURES", "CMakeLists.txt:1"},
		"in the command":   {in: wrongTarget("hipcc --offload-arch=gfx906 a.hip", "gfx906"), want: "build command names gfx906"},
		"the default":      {project: files{"Makefile": "OLD = gfx906"}, in: byDefault, want: "told no target"},
		"one that is gone": {files{"Makefile": "FLAGS = --offload-arch=$(GFX),gfx940"}, refused, "hard-codes gfx940 in FLAGS", "Makefile:1"},
	})
}

func TestBuildRunsWhatItBuilt(t *testing.T) {
	failed := func(log string) Input {
		return Input{Build: defaultMake, Failure: results.Failure{Cause: results.RuntimeCrash}, Log: log}
	}
	const twoSteps = "EXE = ./app\nall: $(EXE) test\n$(EXE): a.hip\n\thipcc $< -o $@\ntest: $(EXE)\n\t$(EXE)\nstamp:\n\tfalse"
	expectAdvice(t, map[string]example{
		"a target that only builds": {files{"Makefile": twoSteps}, failed("make: *** [Makefile:6: test] Aborted"), `set build: make -j"$JOBS" app`, "Makefile:6"},
		"none":                      {files{"Makefile": "all:\n\thipcc a.hip && ./a.out"}, failed("make: *** [Makefile:2: all] Error 1"), "a make target of its own", "Makefile:2"},
		"another failure":           {project: files{"Makefile": twoSteps}, in: failed("make: *** [Makefile:8: stamp] Error 1")},
		"by its message":            {project: files{lists: ""}, in: failed("error: no ROCm-capable device is detected"), want: "move it to gpu-test"},
	})
}

func TestAbsentProgram(t *testing.T) {
	project := files{"a.hip": kernel, "Makefile": "CXX = /site/rocm/bin/hipcc -O2\na.o: a.hip\n\t$(CXX) -c $<\n"}
	failed := func(evidence string) Input {
		return Input{Build: defaultMake, Failure: results.Failure{Cause: results.ConfigureError, Evidence: evidence}}
	}
	const want = `Makefile:1 sets CXX to a program that this row does not have. To take it from PATH, set build: make -j"$JOBS" CXX='hipcc -O2'`
	expectAdvice(t, map[string]example{
		"make":         {project, failed("make: /site/rocm/bin/hipcc: No such file or directory"), want, "Makefile:1"},
		"dash":         {project, failed("/bin/sh: 1: /site/rocm/bin/hipcc: not found"), want, "Makefile:1"},
		"another file": {project, failed("cat: /site/list: No such file or directory"), "", ""},
	})
}
