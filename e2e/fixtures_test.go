package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

const (
	hipHeader   = "#include <hip/hip_runtime.h>\n"
	plainKernel = hipHeader + "__global__ void twice(float *x) { x[threadIdx.x] *= 2; }\n"
	// divideKernel crashes clang 15 to 17.
	divideKernel = hipHeader + "__global__ void divide(__int128 *x) { x[0] = x[1] / x[2]; }\n"
	// atomicKernel crashes every clang for gfx1030, and builds for gfx90a.
	atomicKernel = hipHeader + `typedef int int4v __attribute__((ext_vector_type(4)));
__device__ float fadd(float, int4v, int, int, int) __asm("llvm.amdgcn.raw.buffer.atomic.fadd.f32");
__global__ void add(int4v *buffer) { fadd(1.0f, *buffer, 0, 0, 0); }
`
	wave64Kernel = hipHeader + `#ifdef __HIP_DEVICE_COMPILE__
static_assert(__AMDGCN_WAVEFRONT_SIZE == 64, "needs 64 lanes");
#endif
__global__ void lanes() {}
`
	makefile   = "kernel.o: kernel.hip\n\thipcc -O2 -c kernel.hip -o kernel.o\n"
	cmakeLists = "cmake_minimum_required(VERSION 3.21)\nproject(test HIP)\nadd_library(test kernel.hip)\n"

	oneTarget   = "gfx: gfx90a\n"
	noKernels   = "verify: never\nretry: {delay: 10ms}\n"
	oneImage    = "rocm: 6.2\n" + oneTarget
	scriptedHip = "#!/bin/sh\necho 'clang version 1.0.0'\n"
)

// scriptedRow is the rocm key for a path row whose hipcc accepts anything, for tests that compile
// nothing. Its name is "here".
func scriptedRow(t testing.TB, more files) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("toolchains are installed only on Linux")
	}
	toolchain := newProject(t, "", files{"bin/hipcc": scriptedHip})
	toolchain.write(more)
	return fmt.Sprintf("rocm: [{name: here, path: %q}]\n", toolchain.dir)
}

// onBothRunners gives a test the start of a configuration with one row that compiles nothing.
func onBothRunners(t *testing.T, test func(t *testing.T, config string)) {
	t.Parallel()
	t.Run("installed", func(t *testing.T) {
		t.Parallel()
		test(t, scriptedRow(t, nil)+oneTarget+noKernels)
	})
	t.Run("container", func(t *testing.T) {
		needEngine(t)
		t.Parallel()
		test(t, oneImage+noKernels)
	})
}

func engineTest(t *testing.T) {
	t.Helper()
	needEngine(t)
	t.Parallel()
}

func repositoryRoot(t testing.TB) string {
	t.Helper()
	root, err := filepath.Abs("..")
	must(t, err)
	return root
}

func example(t *testing.T, name string) *project {
	t.Helper()
	p := newProject(t, "", nil)
	must(t, os.CopyFS(p.dir, os.DirFS(filepath.Join("..", "examples", name))))
	return p
}
