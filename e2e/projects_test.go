package e2e_test

import (
	"strings"
	"testing"
)

func TestHIPIsFoundAndTurnedOn(t *testing.T) {
	engineTest(t)
	p := newProject(t, "rocm: 6.2\ngfx: gfx1100\n", files{
		"cpu/Makefile": "app:\n\tcc app.c\n",
		"gpu/CMakeLists.txt": `cmake_minimum_required(VERSION 3.21)
project(test NONE)
option(TEST_USE_HIP "" OFF)
set(TEST_CHIP gfx906 CACHE STRING "")
if(TEST_USE_HIP)
  set(CMAKE_HIP_ARCHITECTURES ${TEST_CHIP})
  enable_language(HIP)
  add_library(test kernel.hip)
endif()
`,
		"gpu/kernel.hip": plainKernel,
	})
	wantEqual(t, "targets", p.run(0).only("pass").Targets, []string{"gfx1100"})
}

// One folder builds only with its preset. The other refuses hipcc as its C++ compiler, which only the
// real CMake can tell.
func TestSeveralBuildsWithAPresetAndAWrongGuess(t *testing.T) {
	engineTest(t)
	p := newProject(t, "rocm: 6.2\ngfx: gfx1100\n", files{
		"a/kernel.hip":     "#ifndef FROM_PRESET\n#error no preset\n#endif\n" + plainKernel,
		"a/CMakeLists.txt": "cmake_minimum_required(VERSION 3.21)\nproject(a HIP)\nadd_library(a kernel.hip)\n",
		"a/CMakePresets.json": `{"version": 3, "configurePresets": [{"name": "rocm", "generator": "Ninja", "binaryDir": "../out", "cacheVariables": {
			"CMAKE_HIP_FLAGS": "-DFROM_PRESET", "CMAKE_HIP_ARCHITECTURES": "gfx906", "CMAKE_HIP_COMPILER": "/opt/rocm-5.0.0/llvm/bin/clang++"}}]}`,
		"b/kernel.hip": plainKernel,
		"b/CMakeLists.txt": `cmake_minimum_required(VERSION 3.21)
project(b NONE)
option(USE_HIP "" OFF)
execute_process(COMMAND echo ${CMAKE_CXX_COMPILER} OUTPUT_VARIABLE compiler)
if(compiler MATCHES hip)
  message(FATAL_ERROR "the host code needs GCC")
endif()
if(USE_HIP)
  add_custom_target(kernel ALL COMMAND bash ${CMAKE_SOURCE_DIR}/kernel.sh ${CMAKE_SOURCE_DIR})
endif()
`,
		"b/kernel.sh": `hipcc -c "$1/kernel.hip"`,
	})
	o := p.run(0).want(grid{"6.2_gfx1100_workdir-a": "pass", "6.2_gfx1100_workdir-b": "pass"})
	wantIn(t, strings.Join(o.cell("6.2_gfx1100_workdir-b").Notes, "\n"), "built without hipcc as the C++ compiler")
}

func TestDefaultBuildKeepsGoingWithEitherGenerator(t *testing.T) {
	engineTest(t)
	p := newProject(t, `rocm: 6.2
gfx: gfx90a
jobs: 1
axes: {generator: [Ninja, Unix Makefiles]}
cmake-args: [-G, {expand: $MATRIX_GENERATOR}]
`, files{
		"CMakeLists.txt": "cmake_minimum_required(VERSION 3.21)\nproject(test C)\nadd_library(test a.c b.c)\n",
		"a.c":            "#error first\n", "b.c": "#error second\n",
	})
	cells := p.run(1).Cells
	wantEqual(t, "cells", len(cells), 2)
	for _, cell := range cells {
		wantEqual(t, "failures of "+cell.ID, len(cell.Failures), 2)
	}
}

func TestFirstRedSaysWhatToWrite(t *testing.T) {
	engineTest(t)
	const build = "all: app check\napp: kernel.hip\n\thipcc $(FLAGS) kernel.hip -o app\ncheck: app\n\t./app\n"
	p := newProject(t, "rocm: 6.2\ngfx: gfx1100\n", files{
		"Makefile": "FLAGS = -O2 --offload-arch=gfx906\n" + build, "kernel.hip": plainKernel + "int main() { return 1; }\n",
	})
	wantIn(t, p.run(1).Cells[0].Hint, `set build: make -j"$JOBS" app`)

	p.configure("rocm: 6.2\ngfx: gfx1100\nbuild: make app\n")
	wantIn(t, p.run(1).only("fail wrong-target").Hint, "Makefile:1 hard-codes gfx906 in FLAGS")
}
