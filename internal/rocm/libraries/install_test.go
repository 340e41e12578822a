package libraries

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestTheOldestCMakeThatSuits(t *testing.T) {
	for minimum, want := range map[string]string{
		"3.25": "kitware-cmake3", "3.31.8": "kitware-cmake3", "3.32": "kitware-cmake4", "4.0.0": "kitware-cmake4", "99": "", "3.x": "",
	} {
		if got, found := Find(Query{CMakeVersion: minimum}); strings.Join(got.Debian, " ") != want || found != (want != "") {
			t.Errorf("CMake %s or later: got %+v, want %q", minimum, got, want)
		}
	}
}

func TestResolve(t *testing.T) {
	const older = "[hipblas-dev rocblas-dev hiptensor-dev libnuma-dev]"
	for release, want := range map[string]string{
		"": older, "6.4": older, "7.2.4": older,
		"7.14.0": "[amdrocm-blas-dev7.14 amdrocm-hiptensor-dev7.14 libnuma-dev]",
		"10.0":   "[amdrocm-blas-dev10.0 amdrocm-hiptensor-dev10.0 libnuma-dev]",
	} {
		packages, cmakes := Resolve([]string{"hipblas-dev", "rocblas-dev", "kitware-cmake3", "hiptensor-dev", "libnuma-dev"}, release)
		if fmt.Sprint(packages) != want || !slices.Equal(cmakes, kitwareCMakes[:1]) {
			t.Errorf("on %q: got %v and %v, want %s and CMake 3", release, packages, cmakes, want)
		}
	}
}

func TestEveryLibraryThatTheRockBuildsHasItsPackage(t *testing.T) {
	notPackaged := []string{"migraphx-dev", "hipfort-dev"}
	for _, e := range rocm {
		for _, name := range list(e.amd) {
			if renamed := nameIn("10.0.0", name) != name; renamed == slices.Contains(notPackaged, name) {
				t.Errorf("%s is %s in ROCm 10", name, nameIn("10.0.0", name))
			}
		}
	}
}

func TestALargeLibraryCountsOnce(t *testing.T) {
	for packages, want := range map[string]int{"rocprim-dev cmake": 0, "rocblas-dev": 1, "hipblas-dev rocblas rocsparse-dev": 3, "rocm-libs rccl-dev": AllLarge} {
		if got := CountLarge(list(packages)); got != want {
			t.Errorf("%s: got %d, want %d", packages, got, want)
		}
	}
}
