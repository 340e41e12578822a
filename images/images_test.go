package images

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func recipe(t *testing.T, release string, o Options) Recipe {
	t.Helper()
	r, err := For(release, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestTags(t *testing.T) {
	for _, test := range []struct {
		release string
		Options
		want string
	}{
		{"6.0.0", Options{}, "rocm/dev-ubuntu-22.04:6.0"},
		{"6.0.2", Options{}, "rocm/dev-ubuntu-22.04:6.0.2"},
		{"6.2.0", Options{Complete: true}, "rocm/dev-ubuntu-22.04:6.2-complete"},
		{"6.4.1", Options{Repository: "mirror.example:5000/rocm"}, "mirror.example:5000/rocm:6.4.1"},
		{"7.2.0", Options{}, "rocm/dev-ubuntu-22.04:7.2"},
		{"7.14.0", Options{}, "rocm/dev-ubuntu-22.04:7.14.0-full"},
		{"10.0.0", Options{Complete: true}, "rocm/dev-ubuntu-22.04:10.0.0-full"},
		// Each release gets an Ubuntu that AMD has it for.
		{"10.2.0", Options{}, "rocm/dev-ubuntu-24.04:10.2.0-full"},
		{"10.2.0", Options{Repository: "rocm/dev-ubuntu-26.04"}, "rocm/dev-ubuntu-26.04:10.2.0-full"},
		{"6.2.0", Options{Repository: "rocm/dev-ubuntu-24.04"}, "rocm/dev-ubuntu-24.04:6.2"},
		{"6.0.0", Options{Repository: "mirror.example/rocm/dev-ubuntu-24.04"}, "mirror.example/rocm/dev-ubuntu-22.04:6.0"},
		{"6.0.0", Options{Repository: "acme/own-24.04"}, "acme/own-24.04:6.0"},
	} {
		if diff := cmp.Diff(Recipe{Image: test.want}, recipe(t, test.release, test.Options)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.release, diff)
		}
	}
}

func TestAReleaseWithoutAnImageIsInstalled(t *testing.T) {
	want := Recipe{Image: "ubuntu:22.04", Apt: &Apt{
		Repository: "https://repo.radeon.com/rocm/apt/6.0.3", Suite: "jammy",
		Keys:     []string{"https://repo.radeon.com/rocm/rocm.gpg.key"},
		Packages: []string{"rocm-dev", "build-essential", "libnuma-dev", "libelf1", "kmod", "file", "python3"},
	}}
	if diff := cmp.Diff(want, recipe(t, "6.0.3", Options{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if diff := cmp.Diff(want, recipe(t, "6.0.3", Options{Repository: "rocm/dev-ubuntu-24.04"})); diff != "" {
		t.Errorf("on an Ubuntu that is too new for it (-want +got):\n%s", diff)
	}
	want.Image, want.Apt.Suite, want.Apt.Repository = "ubuntu:24.04", "noble", "https://repo.radeon.com/rocm/apt/6.2.1"
	want.Apt.Packages = append(want.Apt.Packages, "rocm-libs")
	if diff := cmp.Diff(want, recipe(t, "6.2.1", Options{Repository: "rocm/dev-ubuntu-24.04", Complete: true})); diff != "" {
		t.Errorf("complete, on 24.04 (-want +got):\n%s", diff)
	}
}

func TestMirrors(t *testing.T) {
	for mirror, want := range map[string][]string{
		"https://m.example/rocm/apt/": {"https://m.example/rocm/apt/6.0.3", "https://m.example/rocm/rocm.gpg.key", "https://m.example/rocm/apt/rocm.gpg.key", amdKey},
		"http://m.example:8080":       {"http://m.example:8080/6.0.3", "http://m.example:8080/rocm.gpg.key", amdKey},
	} {
		apt := recipe(t, "6.0.3", Options{AptMirror: mirror}).Apt
		if diff := cmp.Diff(want, append([]string{apt.Repository}, apt.Keys...)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", mirror, diff)
		}
	}
}

func TestNeverANeighbouringRelease(t *testing.T) {
	for _, major := range []int{5, 6, 7, 10} {
		for minor := range 21 {
			for patch := range 11 {
				release := fmt.Sprintf("%d.%d.%d", major, minor, patch)
				r := recipe(t, release, Options{})
				_, named, _ := strings.Cut(strings.TrimSuffix(r.Image, "-full"), ":")
				if r.Apt != nil {
					named = strings.TrimPrefix(r.Apt.Repository, amdApt+"/")
				}
				if named != release && named+".0" != release {
					t.Errorf("%s would be built on %s", release, named)
				}
			}
		}
	}
}

// Bisecting walks this list, so a gap would blame the wrong release.
func TestReleasesAreCompleteAndInOrder(t *testing.T) {
	var want []string
	for _, series := range []struct {
		name      string
		lastPatch int
	}{
		{"5.7", 3}, {"6.0", 3}, {"6.1", 5}, {"6.2", 4}, {"6.3", 4}, {"6.4", 4},
		{"7.0", 3}, {"7.1", 1}, {"7.2", 4}, {"7.14", 1}, {"10.0", 0}, {"10.1", 0}, {"10.2", 0},
	} {
		for patch := range series.lastPatch + 1 {
			want = append(want, fmt.Sprintf("%s.%d", series.name, patch))
		}
	}
	if got := Releases(); !slices.Equal(got, want) {
		t.Errorf("(-want +got):\n%s", cmp.Diff(want, got))
	}
}

func TestOnlyFullVersionsAreReleases(t *testing.T) {
	for _, release := range []string{"", "6.2", "v6.2.0", "6.2.0-rc1", "6.2.0+b", "latest"} {
		if _, err := For(release, Options{}); err == nil || !strings.Contains(err.Error(), "X.Y.Z") {
			t.Errorf("%q gave the error %v", release, err)
		}
	}
}
