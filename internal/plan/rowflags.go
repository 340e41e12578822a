package plan

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/gfxmatrix/gfxmatrix/images"
	"github.com/gfxmatrix/gfxmatrix/internal/config"
)

var (
	// A hyphen needs its spaces: the semver library would take 6.0-6.2 for a prerelease of 6.0.
	versionRange = regexp.MustCompile(`^([0-9xX*.<>=!~^|, ]| - )+$`)
	wildcard     = regexp.MustCompile(`^\d+(\.\d+)?\.[xX*]$`)
	longDigest   = regexp.MustCompile(`@\w+:([0-9a-f]{1,12})[0-9a-f]*$`)
)

func isRange(value string) bool {
	return strings.ContainsAny(value, "<>=~^|") || strings.Contains(value, " - ") || wildcard.MatchString(value)
}

func notARange(t config.Text) error {
	return t.At.Errorf(`rocm: %q is not a range such as "<6.2", ">=6.0 <6.2" or "6.0 - 6.2"`, t.Value)
}

// splitNames takes apart a list of rows, such as "host, >=6.2". A range gives its releases, and
// inRange marks those. Ranges that follow one another must all hold, as in ">=6.2,<7".
func (t *toolchains) splitNames(list config.Text) (names []config.Text, inRange map[string]bool, err error) {
	if t.has(list.Value) {
		return []config.Text{list}, nil, nil
	}
	inRange = map[string]bool{}
	pieces := strings.FieldsFunc(list.Value, func(r rune) bool { return r == ',' || r == ';' })
	for len(pieces) > 0 {
		piece := config.Text{Value: strings.TrimSpace(pieces[0]), At: list.At}
		if pieces = pieces[1:]; !isRange(piece.Value) || t.has(piece.Value) {
			names = append(names, config.Split([]config.Text{piece}, t.has)...)
			continue
		}
		for ; len(pieces) > 0 && strings.ContainsAny(pieces[0], "<>!"); pieces = pieces[1:] {
			piece.Value += "," + pieces[0]
		}
		releases, err := newestPatches(piece)
		if err != nil {
			return nil, nil, err
		}
		for _, release := range releases {
			names, inRange[release] = append(names, config.Text{Value: release, At: list.At}), true
		}
	}
	return names, inRange, nil
}

// newestPatches returns, for each X.Y, the newest known release that is in the range.
func newestPatches(typed config.Text) ([]string, error) {
	wanted, err := semver.NewConstraint(typed.Value)
	if err != nil || !versionRange.MatchString(typed.Value) {
		return nil, notARange(typed)
	}
	var releases []string
	known := images.Releases()
	for _, release := range slices.Backward(known) {
		minor := release[:strings.LastIndex(release, ".")+1]
		if wanted.Check(semver.MustParse(release)) && (len(releases) == 0 || !strings.HasPrefix(releases[0], minor)) {
			releases = slices.Insert(releases, 0, release)
		}
	}
	if len(releases) == 0 {
		return nil, typed.At.Errorf("no release that gfxmatrix knows is in the range %q; it knows %s to %s", typed.Value, known[0], known[len(known)-1])
	}
	return releases, nil
}

// fromFlags returns the rows of --rocm and then those of --image.
func (t *toolchains) fromFlags(rocm, addresses []config.Text) ([]*gridRow, error) {
	var configs []config.Row
	for _, name := range rocm {
		configs = append(configs, shortRow(name))
	}
	addresses = config.Split(addresses, nil)
	for _, image := range addresses {
		if err := checkImage(image); err != nil {
			return nil, err
		}
		name := config.Text{Value: t.imageRowName(image.Value, config.Values(addresses)), At: image.At}
		configs = append(configs, config.Row{Name: name, Image: image, At: image.At})
	}
	return t.axis(configs)
}

// imageRowName is the name of the configured row with that image, so that the row keeps its settings.
// Otherwise it is the end of the address, such as rocm-nightly for ghcr.io/acme/rocm:nightly. Where
// that would be ambiguous among all, it is the whole address.
func (t *toolchains) imageRowName(image string, all []string) string {
	for _, name := range t.names {
		if r := t.byName[identity(name)]; r.Image == image && !r.Release {
			return name
		}
	}
	name := shortImageName(image)
	if t.has(name) || slices.ContainsFunc(all, func(other string) bool { return other != image && shortImageName(other) == name }) {
		return "image:" + image
	}
	return name
}

func shortImageName(image string) string {
	return strings.ReplaceAll(longDigest.ReplaceAllString(path.Base(image), "-$1"), ":", "-")
}
