package images

import "slices"

type release struct {
	version  string
	hasImage bool
}

// A release counts as having an image only where one is known to be in use. Otherwise it is
// installed from apt, which is slower but gives the same release.
const (
	image   = true
	aptOnly = false
)

var releases = []release{
	{"5.7.0", image}, {"5.7.1", image}, {"5.7.2", aptOnly}, {"5.7.3", aptOnly},
	{"6.0.0", image}, {"6.0.1", aptOnly}, {"6.0.2", image}, {"6.0.3", aptOnly},
	{"6.1.0", image}, {"6.1.1", image}, {"6.1.2", image}, {"6.1.3", aptOnly}, {"6.1.4", aptOnly}, {"6.1.5", aptOnly},
	{"6.2.0", image}, {"6.2.1", aptOnly}, {"6.2.2", image}, {"6.2.3", aptOnly}, {"6.2.4", image},
	{"6.3.0", image}, {"6.3.1", image}, {"6.3.2", image}, {"6.3.3", image}, {"6.3.4", image},
	{"6.4.0", image}, {"6.4.1", image}, {"6.4.2", image}, {"6.4.3", image}, {"6.4.4", image},
	{"7.0.0", image}, {"7.0.1", aptOnly}, {"7.0.2", image}, {"7.0.3", aptOnly},
	{"7.1.0", image}, {"7.1.1", image},
	{"7.2.0", image}, {"7.2.1", image}, {"7.2.2", image}, {"7.2.3", image}, {"7.2.4", image},
	{"7.14.0", image}, {"7.14.1", image},
	{"10.0.0", image},
	{"10.1.0", image},
	{"10.2.0", image},
}

// Releases lists the known releases as X.Y.Z, oldest first.
func Releases() []string {
	versions := make([]string, len(releases))
	for i, r := range releases {
		versions[i] = r.version
	}
	return versions
}

func hasImage(version string) bool { return slices.Contains(releases, release{version, image}) }
