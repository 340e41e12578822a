package bisect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/gfxmatrix/gfxmatrix/images"
	"github.com/gfxmatrix/gfxmatrix/internal/judge/pattern"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
)

// step is a release or a configured row. Its version is nil if the row declares none.
type step struct {
	name    string
	version *semver.Version
	// position counts the configuration's rows from 1, and is 0 for a release.
	position int
}

// compare orders steps by version, with those that have none last. A row comes after the release whose
// version it declares, and rows that tie keep the configuration's order.
func (s step) compare(other step) int {
	switch {
	case s.version != nil && other.version != nil:
		return cmp.Or(s.version.Compare(other.version), cmp.Compare(s.position, other.position))
	case s.version != nil:
		return -1
	case other.version != nil:
		return 1
	default:
		return cmp.Compare(s.position, other.position)
	}
}

// Between lists what to search among, oldest first, with both ends. Between two of the configuration's
// named rows these are the rows that it lists between them. Otherwise they are AMD's releases and the
// named rows, by version. X.Y.0 is called X.Y, as AMD calls it.
func Between(from, to string, configured []plan.Row) ([]string, error) {
	first, err := findStep("--from", from, configured)
	if err != nil {
		return nil, err
	}
	last, err := findStep("--to", to, configured)
	if err != nil {
		return nil, err
	}
	if first.position > 0 && last.position > 0 && first.position != last.position {
		return listedBetween(configured, first.position-1, last.position-1), nil
	}
	if first.position > 0 && first.version == nil && last.position == 0 {
		return nil, fmt.Errorf("--from %s declares no version, so it has no place among the releases: give the row a version", from)
	}
	if first.compare(last) >= 0 {
		return nil, fmt.Errorf("--from %s must be an earlier release than --to %s", from, to)
	}
	var steps []step
	for _, release := range images.Releases() {
		steps = append(steps, step{name: strings.TrimSuffix(release, ".0"), version: semver.MustParse(release)})
	}
	for i, row := range configured {
		// An installed toolchain has no place in the order unless it declares a version.
		if !row.Release && (!row.Installed || row.Version != "") {
			steps = append(steps, rowStep(row, i))
		}
	}
	slices.SortFunc(steps, step.compare)
	names := []string{first.name}
	for _, s := range steps {
		if s.compare(first) > 0 && s.compare(last) < 0 {
			names = append(names, s.name)
		}
	}
	return append(names, last.name), nil
}

func findStep(flag, typed string, configured []plan.Row) (step, error) {
	var names []string
	for i, row := range configured {
		if !row.Release {
			if strings.EqualFold(row.Name, typed) {
				return rowStep(row, i), nil
			}
			names = append(names, row.Name)
		}
	}
	if strings.EqualFold(typed, "latest") {
		typed = slices.MaxFunc(images.Releases(), func(a, b string) int { return semver.MustParse(a).Compare(semver.MustParse(b)) })
		typed = strings.TrimSuffix(typed, ".0")
	}
	version, err := semver.NewVersion(typed)
	switch {
	case err == nil:
		return step{name: typed, version: version}, nil
	case len(names) == 0:
		return step{}, fmt.Errorf("%s %q is not a release such as 6.0.2, or a row of the configuration", flag, typed)
	default:
		return step{}, fmt.Errorf("%s %q is not a release such as 6.0.2, or a row of the configuration: %s", flag, typed, strings.Join(names, ", "))
	}
}

func rowStep(row plan.Row, index int) step {
	version, _ := semver.NewVersion(row.Version) // nil if it declares none
	return step{row.Name, version, index + 1}
}

// listedBetween returns the rows between two positions, also if the file lists the newest first.
func listedBetween(rows []plan.Row, from, to int) []string {
	var names []string
	for _, row := range rows[min(from, to) : max(from, to)+1] {
		names = append(names, row.Name)
	}
	if from > to {
		slices.Reverse(names)
	}
	return names
}

// IsRow returns a test for the row with this name, which the configuration may spell differently, as in
// 6.0.0 for 6.0.
func IsRow(name string) func(plan.Row) bool {
	release := pattern.Release(name)
	return func(row plan.Row) bool {
		other := pattern.Release(row.Name)
		return strings.EqualFold(row.Name, name) || release != nil && other != nil && other.Equal(release)
	}
}
