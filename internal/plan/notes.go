package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
)

// onlyFromTheRock are the releases that AMD published as wheels and archives, with neither an image
// nor a folder in its apt repository.
var onlyFromTheRock = regexp.MustCompile(`^7\.(9|1[0-3])\.`)

var ubuntuVersion = regexp.MustCompile(`2[0246]\.04`)

// newerReleases tells a user who has no configuration, and gave no rows, that the default ones are old.
func newerReleases(c *config.File, s Selection) []string {
	if c.Exists || len(flagValues("", slices.Concat(s.ROCm, s.Images))) > 0 {
		return nil
	}
	return []string{fmt.Sprintf("the default matrix ends at ROCm 6.2 and RDNA3, and there are newer releases: "+
		"try --rocm %s --gfx %s, or add them with `gfxmatrix init`", RecentROCm, RecentGFX)}
}

// notes points out keys that do nothing, and rows that cannot be installed.
func notes(c *config.File, rows []*gridRow) []string {
	all := slices.Clone(c.Notes)
	note := func(at config.Place, format string, args ...any) {
		all = append(all, at.Errorf(format, args...).Error())
	}
	notRelease := func(r *gridRow) bool { return !r.Release }
	installed := func(r *gridRow) bool { return r.Installed }
	// unused notes a key that is set, for the rows that ignore it.
	unused := func(key string, at config.Place, ignores func(*gridRow) bool, reason string) {
		var names []string
		for _, r := range rows {
			if ignores(r) {
				names = append(names, r.Name)
			}
		}
		if at.Line > 0 && len(names) > 0 {
			note(at, "%s does nothing for %s: %s", key, strings.Join(names, ", "), reason)
		}
	}
	if strings.EqualFold(c.Variant.Value, "complete") {
		unused("variant", c.Variant.At, notRelease, "it only chooses among AMD's images of a release")
	}
	// A file may well mix releases with other rows, so these are worth a note only where no row uses them.
	if !slices.ContainsFunc(rows, func(r *gridRow) bool { return r.Release }) {
		unused("image", c.Image.At, notRelease, "it is the repository for releases; a row of its own is {name: NAME, image: IMAGE} in rocm")
	}
	if !slices.ContainsFunc(rows, func(r *gridRow) bool { return !r.Installed }) {
		unused("apt-mirror", c.AptMirror.At, installed, "nothing is installed on this machine")
	}
	if c.Build != "" {
		const reason = "cmake-args does nothing, since build is set; add the arguments to its cmake command"
		if len(c.CMakeArgs.Items) > 0 {
			note(c.CMakeArgs.At, reason)
		}
		if c.Preset.Value != "" {
			note(c.Preset.At, "preset does nothing, since build is set; add --preset to its cmake command")
		}
		for _, r := range rows {
			if len(r.cmakeArgs.Items) > 0 {
				note(r.cmakeArgs.At, reason)
			}
		}
	}
	if len(c.SetupFiles.Items) > 0 && c.Setup == "" {
		note(c.SetupFiles.At, "setup-files does nothing, since there is no setup")
	}
	for _, r := range rows {
		if wanted := ubuntuVersion.FindString(c.Image.Value); r.Release && !strings.Contains(r.Image, wanted) {
			note(c.Image.At, "ROCm %s is not known to exist for Ubuntu %s, so that row uses %s", r.Name, wanted, r.Image)
		}
		if r.Release && r.AptMirror == "" && onlyFromTheRock.MatchString(r.Version) {
			all = append(all, fmt.Sprintf("ROCm %s is a preview from TheRock, with no image and no folder in AMD's apt repository, "+
				"so its row cannot be installed; use 7.14 or later, or give the row an image, a dockerfile or a path", r.Name))
		}
	}
	return all
}
