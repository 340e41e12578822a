package e2e_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// releaseChanges holds, on one line each, code that a ROCm release broke and the code that its hint advises.
var releaseChanges = []struct{ firstBroken, hint, broken, advised string }{
	{"forky", "`gcnArchName`", "int arch(hipDeviceProp_t p) { return p.gcnArch; }", "char arch(hipDeviceProp_t p) { return p.gcnArchName[0]; }"},
	{"forky", "`.type`", "int kind(hipPointerAttribute_t a) { return a.memoryType; }", "int kind(hipPointerAttribute_t a) { return a.type; }"},
	{"forky", "`hipArrayGetInfo`", "int width(hipArray* a) { return a->width; }",
		"int width(hipArray_t a) { hipExtent e; return hipArrayGetInfo(nullptr, &e, nullptr, a) == hipSuccess ? e.width : 0; }"},
	{"sid", "__GFX9__", "__global__ void stage() { __shared__ int s[warpSize]; }", "__global__ void stage() { __shared__ int s[lanes]; }"},
	{"sid", "__GFX9__", "__device__ constexpr int half() { return __AMDGCN_WAVEFRONT_SIZE / 2; }", "__device__ constexpr int half() { return lanes / 2; }"},
	{"sid", "through a macro", "int table[WAVES];", "int table[512 / lanes];"},
	{"sid", "`int(warpSize)`", "__device__ int least(int n) { return std::min(n, warpSize); }", "__device__ int least(int n) { return std::min(n, int(warpSize)); }"},
	{"sid", "64-bit mask", "__device__ int next(int n) { return SHUFFLE(0xffffffffu, n); }", "__device__ int next(int n) { return SHUFFLE(~0ull, n); }"},
	{"sid", "HIP_VERSION_MAJOR < 7", "__device__ inline void __syncwarp() {}", "#if HIP_VERSION_MAJOR < 7\n__device__ inline void __syncwarp() {}\n#endif"},
	{"sid", "`hipRuntimeGetVersion`", "hipError_t version(int* v) { return hipCtxGetApiVersion(nullptr, v); }", "hipError_t version(int* v) { return hipRuntimeGetVersion(v); }"},
}

const changesPreamble = `#include <hip/hip_runtime.h>
#include <algorithm>
#if HIP_VERSION_MAJOR >= 7
#define SHUFFLE(mask, n) __shfl_down_sync(mask, n, 1)
#else
#define SHUFFLE(mask, n) __shfl_down(n, 1)
#endif
#define WAVES (512 / warpSize)
#if defined(__GFX9__)
constexpr int lanes = 64;
#else
constexpr int lanes = 32;
#endif
`

func TestTheAdviceForEachChangeInROCmCompiles(t *testing.T) {
	needEngine(t)
	t.Parallel()
	broken, advised := changesPreamble, changesPreamble
	for _, change := range releaseChanges {
		broken, advised = broken+change.broken+"\n", advised+change.advised+"\n"
	}
	const build = "verify: never\nbuild: |\n  check() { hipcc -std=c++17 -fsyntax-only --cuda-device-only $1; }\n  check advised.hip\n  check broken.hip\n"
	for age, row := range realReleases {
		t.Run(row, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, realRow(row)+oneTarget+build, files{"broken.hip": broken, "advised.hip": advised})
			cell := p.run(min(age, 1)).Cells[0]
			failures := cell.Failures
			for i, change := range releaseChanges {
				if age < slices.Index(realReleases, change.firstBroken) {
					continue
				}
				line := strings.Count(changesPreamble, "\n") + i + 1
				failures = slices.DeleteFunc(slices.Clone(failures), func(f results.Failure) bool {
					return f.Location != nil && f.Location.File == "broken.hip" && f.Location.Line == line && strings.Contains(f.Hint, change.hint)
				})
				if !slices.ContainsFunc(cell.Failures, func(f results.Failure) bool { return f.Location != nil && f.Location.Line == line }) {
					t.Errorf("%s did not fail", change.broken)
				}
			}
			for _, f := range failures {
				t.Errorf("%s\nat %+v has the hint %q", f.Evidence, f.Location, f.Hint)
			}
			announced := slices.ContainsFunc(cell.Warnings, func(w results.Warning) bool {
				return w.Check == results.Deprecated && strings.Contains(w.Signature, "__AMDGCN_WAVEFRONT_SIZE")
			})
			wantEqual(t, "the macro is deprecated", announced, row == "forky")
		})
	}
}

// One #include meets both changes, and each must be listed.
func TestTheAdviceForROCmsLibrariesCompiles(t *testing.T) {
	engineTest(t)
	const rows = "rocm: [{name: old, image: REGISTRY/hip:forky}, {name: new, image: REGISTRY/hip:sid}]\n"
	config := func(flags string) string {
		return rows + oneTarget + "packages: [librocthrust-dev]\nverify: never\ninvestigate: 0\nbuild: hipcc -fsyntax-only --cuda-device-only " + flags + " pair.hip\n"
	}
	p := newProject(t, config("-std=c++14 -DTHRUST"), files{"pair.hip": "#include <thrust/detail/type_traits.h>\n"})
	wantIn(t, p.exec(1, "gfxmatrix", "upgrade", "new"), "-std=c++17", "-DUSE_THRUST", "pair.hip:1")
	p.configure(config("-std=c++17 -DUSE_THRUST"))
	p.exec(0, "gfxmatrix", "upgrade", "new")
	for _, cell := range p.results("gfxmatrix-out").Cells {
		wantEqual(t, cell.ID, cell.Status, results.Pass)
	}
}

func TestFlagsAreTriedAndBackendErrorsGetTheirLine(t *testing.T) {
	needProgram(t, "hipcc")
	t.Parallel()
	p := newProject(t, "rocm: host\ngfx: gfx1030\nbuild: for f in old dpp; do "+compileBare+" -std=c++14 $f.hip || true; done\n", files{
		"old.hip": "template <auto N> struct Tile {};\n",
		"dpp.hip": "#include \"dpp.h\"\n__attribute__((device, used)) void spread(int* p) { *p = broadcast(*p); }\n",
		"dpp.h":   "__attribute__((device)) inline int broadcast(int n) {\n  return __builtin_amdgcn_mov_dpp(n, 0x142, 0xf, 0xf, false);\n}\n",
	})
	failures := p.run(1).Cells[0].Failures
	if len(failures) < 2 {
		t.Fatalf("got %+v, want a failure of each file", failures)
	}
	wantIn(t, failures[0].Hint, "-std=c++17", "tried")
	if at := failures[1].Location; at == nil || at.File != "dpp.h" || at.Line != 2 {
		t.Errorf("the backend's error is at %+v", at)
	}
}
