package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// layoutBuilds are what each mock of AMD's layouts builds for gfx1100, and how that must end.
var layoutBuilds = []struct{ name, script, want string }{
	{"cmake", "cmake -S examples/saxpy -B build && cmake --build build", "pass"},
	// With no GPU the program fails, but in its own words and not in the dynamic loader's.
	{"make", "make -C examples/saxpy && { examples/saxpy/saxpy 2>&1 || true; } | grep '^saxpy: '", "pass"},
	// This one also calls clang by its full path.
	{"backends", "make -C examples/backend-axis MATRIX_BACKEND=OpenCL all relu-HIP.o", "pass"},
	{"library", "hipcc -nogpuinc -I$ROCM_PATH/include small.hip library.cpp -L$ROCM_PATH/lib -lhiptensor -o app && ./app", "pass"},
	{"elsewhere", "amdclang++ -nogpuinc --offload-arch=gfx90a -c small.hip", "fail wrong-target"},
	{"unregistered", "amdclang++ -nogpuinc --offload-arch=$GFX -DOTHER_NAME_ON_HOST -c small.hip", "fail launch-error"},
	// The new offload driver reports these two from the linker.
	{"error", "amdclang++ -nogpuinc --offload-arch=$GFX -DBACKEND_ERROR -c small.hip", "fail compile-error"},
	{"crash", "amdclang++ -nogpuinc --offload-arch=$GFX -DCRASH -c small.hip", "crash compiler-crash"},
}

// smallKernel needs none of HIP's headers, which take most of a compile's time.
const smallKernel = `struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
typedef float float4v __attribute__((ext_vector_type(4)));
// The backend crashes on this instruction, which gfx1100 lacks.
__attribute__((device)) float4v mfma(float, float, float4v, int, int, int) __asm("llvm.amdgcn.mfma.f32.4x4x1f32");
#if defined(OTHER_NAME_ON_HOST) && !defined(__HIP_DEVICE_COMPILE__)
#define fill fill_on_host
#endif
__attribute__((global)) void fill(int *out) {
#if defined(BACKEND_ERROR)
  asm("v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]");
#elif defined(CRASH)
  *out = mfma(1.0f, 1.0f, float4v{}, 0, 0, 0)[0];
#else
  *out = 1;
#endif
}
`

func TestMocksOfAMDsLayouts(t *testing.T) {
	engineTest(t)
	config, names, script, want := "rocm:\n", "", "case $MATRIX_PART in\n", grid{}
	for _, build := range layoutBuilds {
		names += build.name + ", "
		script += fmt.Sprintf("%s) %s ;;\n", build.name, build.script)
	}
	for layout, version := range map[string]string{"classic": "7.2", "therock": "10.0"} {
		config += fmt.Sprintf("  - {name: %s, version: %q, dockerfile: amd/Dockerfile, context: amd, args: {BASE: 'REGISTRY/hip:sid', LAYOUT: %[1]s}}\n", layout, version)
		for _, build := range layoutBuilds {
			want[layout+"_gfx1100_part-"+build.name] = build.want
		}
	}
	p := newProject(t, config+"gfx: gfx1100\naxes: {part: ["+names+"]}\ninvestigate: 0\nbuild: bash -eo pipefail build.sh", files{
		"build.sh":    script + "esac\n",
		"small.hip":   smallKernel,
		"library.cpp": "#include <hiptensor/hiptensor.h>\nint main() { return hiptensorGetVersion() != 1; }\n",
	})
	must(t, os.CopyFS(p.path("amd"), os.DirFS(filepath.Join("testdata", "amd"))))
	must(t, os.CopyFS(p.path("examples"), os.DirFS(filepath.Join("..", "examples"))))

	o := p.run(1).want(want)
	if len(o.Findings) != 4 {
		t.Errorf("want one finding for each of the four faults, on both layouts:\n%s", o.printed)
	}
}
