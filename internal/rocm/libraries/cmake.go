package libraries

import "github.com/Masterminds/semver/v3"

// KitwareCMake is a binary release of CMake, for a row whose own CMake is too old.
type KitwareCMake struct {
	// Package is its name in the configuration's packages. No package manager has that name.
	Package string
	Version string
	// SHA256 is the hash of its archive for linux-x86_64.
	SHA256 string
}

// kitwareCMakes are in order of preference. CMake 3 comes first because CMake 4 drops compatibility with
// versions before 3.5, which many projects, and the CMake files of ROCm 5.7 to 6.2, ask for.
var kitwareCMakes = []KitwareCMake{
	{"kitware-cmake3", "3.31.8", "630615d8e98ac33eba7fbe472626dff5c899c85af3c024585ae109166a6909d0"},
	{"kitware-cmake4", "4.4.4", "e5bb807f7728cb60cd8b27ebc97a2edb469b68655f21e844a600c3575b76f5bb"},
}

// URL is where Kitware publishes the archive.
func (c KitwareCMake) URL() string {
	return "https://github.com/Kitware/CMake/releases/download/v" + c.Version + "/cmake-" + c.Version + "-linux-x86_64.tar.gz"
}

// findCMake returns the first release that is at least the given version.
func findCMake(minimum string) (Provider, bool) {
	wanted, err := semver.NewVersion(minimum)
	for _, c := range kitwareCMakes {
		if err == nil && !semver.MustParse(c.Version).LessThan(wanted) {
			return Provider{Name: "CMake " + c.Version, Kind: BuildTool, Debian: []string{c.Package}}, true
		}
	}
	return Provider{}, false
}
