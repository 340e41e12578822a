package e2e_test

import "testing"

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
