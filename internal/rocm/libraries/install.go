package libraries

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// firstFromTheRock is the first release that AMD builds with TheRock, which names packages differently.
var firstFromTheRock = semver.New(7, 9, 0, "", "")

// theRockPackages maps each of TheRock's packages, less its prefix and version, to the older packages
// that it replaces. The source is build_tools/packaging/linux/package.json in ROCm/TheRock.
var theRockPackages = map[string]string{
	"amdsmi":             "amd-smi-lib",
	"base":               "half rocm-cmake rocm-smi-lib",
	"blas-dev":           "hipblas-dev hipblaslt-dev hipsparselt-dev rocblas-dev",
	"ccl-dev":            "hipcub-dev rocprim-dev rocthrust-dev rocwmma-dev",
	"ck":                 "composablekernel-dev",
	"decode-dev":         "rocdecode-dev",
	"dnn-dev":            "miopen-hip-dev",
	"fft-dev":            "hipfft-dev rocfft-dev",
	"hipblas-common-dev": "hipblas-common-dev",
	"hipify":             "hipify-clang",
	"hiptensor-dev":      "hiptensor-dev",
	"jpeg-dev":           "rocjpeg-dev",
	"llvm-dev":           "rocm-llvm-dev",
	"profiler-base":      "rocprofiler-sdk roctracer-dev",
	"rand-dev":           "hiprand-dev rocrand-dev",
	"rccl-dev":           "rccl-dev",
	"rocalution-dev":     "rocalution-dev",
	"runtime-dev":        "comgr hip-dev hsa-rocr-dev",
	"solver-dev":         "hipsolver-dev rocsolver-dev",
	"sparse-dev":         "hipsparse-dev rocsparse-dev",
}

// Resolve turns the names in a configuration's packages into what a row installs: packages for its
// package manager, and releases of CMake. release is the row's ROCm version, and may be empty. AMD's
// packages get the names that they have in that release, so that one list serves every row.
func Resolve(names []string, release string) (packages []string, cmakes []KitwareCMake) {
	for _, name := range names {
		if i := slices.IndexFunc(kitwareCMakes, func(c KitwareCMake) bool { return c.Package == name }); i >= 0 {
			cmakes = append(cmakes, kitwareCMakes[i])
		} else if name = nameIn(release, name); !slices.Contains(packages, name) {
			packages = append(packages, name)
		}
	}
	return packages, cmakes
}

func nameIn(release, name string) string {
	v, err := semver.NewVersion(release)
	if err != nil || v.LessThan(firstFromTheRock) {
		return name
	}
	for renamed, older := range theRockPackages {
		if has(older, name) {
			// Without the version, the name means the newest release in the repository.
			return fmt.Sprintf("amdrocm-%s%d.%d", renamed, v.Major(), v.Minor())
		}
	}
	return name
}

// largeLibraries maps one of AMD's packages to the libraries with prebuilt kernels that it installs.
var largeLibraries = map[string]string{
	"composablekernel": "ck", "hipblaslt": "hipblaslt", "rccl": "rccl", "rocblas": "rocblas", "rocfft": "rocfft", "rocsparse": "rocsparse",
	"hipblas": "rocblas rocsolver rocsparse", "hipsolver": "rocblas rocsolver rocsparse", "rocsolver": "rocblas rocsolver rocsparse",
	"hipfft": "rocfft", "hipsparse": "rocsparse", "hipsparselt": "rocsparse", "rocalution": "rocblas rocsparse",
	"miopen-hip": "miopen rocblas hipblaslt", "migraphx": "miopen rocblas hipblaslt",
	"rocm-libs": "ck hipblaslt miopen rccl rocblas rocfft rocsolver rocsparse",
}

// AllLarge is the number of libraries with prebuilt kernels. They take most of ROCm's size beyond the compiler.
const AllLarge = 8

// CountLarge returns how many of those libraries these packages of AMD's install, with their dependencies.
func CountLarge(packages []string) int {
	var large []string
	for _, name := range packages {
		large = append(large, list(largeLibraries[strings.TrimSuffix(name, "-dev")])...)
	}
	slices.Sort(large)
	return len(slices.Compact(large))
}
