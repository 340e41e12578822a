package images

import (
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// ubuntu is a release of Ubuntu on which AMD builds images.
type ubuntu struct {
	version, suite string
	// AMD publishes the ROCm releases from first up to, but not including, end. An empty bound is open.
	first, end string
}

// ubuntus are in order of preference. 22.04 comes first because it spans the most releases, so that the
// rows of a matrix differ in little but ROCm. The lower bounds, and 20.04's end, follow the publishing
// scripts of ROCm/ROCm-docker. No image of 10.2 on 22.04 is known to be in use.
var ubuntus = []ubuntu{
	{version: "22.04", suite: "jammy", end: "10.2.0"},
	{version: "24.04", suite: "noble", first: "6.2.0"},
	{version: "26.04", suite: "resolute", first: "7.14.0"},
	{version: "20.04", suite: "focal", end: "7.0.0"},
}

func (u ubuntu) supports(release *semver.Version) bool {
	return (u.first == "" || !release.LessThan(semver.MustParse(u.first))) && (u.end == "" || release.LessThan(semver.MustParse(u.end)))
}

// baseFor returns the repository and the Ubuntu for a release. The Ubuntu in the repository's name is
// kept if AMD has the release for it, and is otherwise replaced by the release's default.
func baseFor(release *semver.Version, repository string) (string, ubuntu) {
	fallback := ubuntus[slices.IndexFunc(ubuntus, func(u ubuntu) bool { return u.supports(release) })]
	for _, u := range ubuntus {
		switch prefix, isAMDs := strings.CutSuffix(repository, "dev-ubuntu-"+u.version); {
		case !strings.Contains(path.Base(repository), u.version):
		case u.supports(release):
			return repository, u
		case isAMDs:
			return prefix + "dev-ubuntu-" + fallback.version, fallback
		}
	}
	return repository, fallback
}
