// Package images maps a ROCm release to an image, or to a recipe that installs it. It runs nothing.
package images

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

const (
	amdRepository = "rocm/dev-ubuntu-22.04"
	amdApt        = "https://repo.radeon.com/rocm/apt"
	amdKey        = "https://repo.radeon.com/rocm/rocm.gpg.key"
	keyFile       = "/rocm.gpg.key"
)

// From this release on, a tag is X.Y.Z-full and there is no apt folder for each release.
var firstFull = semver.New(7, 14, 0, "", "")

// Options say where releases come from. The zero value selects AMD's plain images.
type Options struct {
	// Repository holds images that are tagged as AMD's are. If its name holds a version of Ubuntu,
	// that version is used for each release that AMD supports on it.
	Repository string
	// Complete adds ROCm's libraries.
	Complete bool
	// AptMirror replaces AMD's apt repository, which has a folder for each release.
	AptMirror string
}

// Recipe says how to get a release.
type Recipe struct {
	Image string
	// Apt is set where the release has to be installed on top of Image.
	Apt *Apt
}

// Apt says how to install a release from a signed apt repository.
type Apt struct {
	// Repository and Suite make up the source line.
	Repository, Suite string
	// Keys are the places where the signing key may be, in the order to try them.
	Keys     []string
	Packages []string
}

// For returns the recipe for exactly this release, given as X.Y.Z. It need not be one of Releases.
func For(release string, o Options) (Recipe, error) {
	v, err := semver.StrictNewVersion(release)
	if err != nil || v.Prerelease() != "" || v.Metadata() != "" {
		return Recipe{}, fmt.Errorf("release %q is not of the form X.Y.Z", release)
	}
	repository, base := baseFor(v, cmp.Or(o.Repository, amdRepository))
	if !v.LessThan(firstFull) {
		return Recipe{Image: repository + ":" + release + "-full"}, nil
	}
	// AMD calls X.Y.0 just X.Y, in tags and apt folders alike.
	name := strings.TrimSuffix(release, ".0")
	switch {
	case !hasImage(release):
		return install(name, base, o), nil
	case o.Complete:
		return Recipe{Image: repository + ":" + name + "-complete"}, nil
	default:
		return Recipe{Image: repository + ":" + name}, nil
	}
}

// install returns a recipe that installs the packages of AMD's own Dockerfile on a plain Ubuntu.
func install(folder string, base ubuntu, o Options) Recipe {
	packages := []string{"rocm-dev", "build-essential", "libnuma-dev", "libelf1", "kmod", "file", "python3"}
	if o.Complete {
		packages = append(packages, "rocm-libs")
	}
	root := cmp.Or(strings.TrimRight(o.AptMirror, "/"), amdApt)
	return Recipe{
		Image: "ubuntu:" + base.version,
		Apt:   &Apt{Repository: root + "/" + folder, Suite: base.suite, Keys: keys(root), Packages: packages},
	}
}

// keys lists where a repository's signing key may be: beside it, as on AMD's server, then inside it,
// and last on AMD's server.
func keys(root string) []string {
	if root == amdApt {
		return []string{amdKey}
	}
	var places []string
	if _, address, _ := strings.Cut(root, "://"); strings.Contains(address, "/") {
		places = append(places, root[:strings.LastIndex(root, "/")]+keyFile)
	}
	places = append(places, root+keyFile)
	if !slices.Contains(places, amdKey) {
		places = append(places, amdKey)
	}
	return places
}
