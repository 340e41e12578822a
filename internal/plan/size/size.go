// Package size estimates how much the rows of a plan download, and how much disk they take.
package size

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/tools"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/libraries"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// Size is roughly what an engine with an empty cache downloads, and what that unpacks to, in GB.
type Size struct{ Download, Unpacked int }

// InEngine is the disk that the engine needs, since it keeps the downloaded layers beside the unpacked ones.
func (s Size) InEngine() int { return s.Download + s.Unpacked }

// These sizes are those that users of AMD's images have reported. They vary with the release.
var (
	plainImage    = Size{1, 4}
	completeImage = Size{5, 26}
	fullImage     = Size{8, 28}
)

// Estimate is the size of a plan's rows. Only AMD's releases have a known size.
type Estimate struct {
	rows []plan.Row
	// largeLibraries is the number of ROCm's large libraries that a row may have to install.
	largeLibraries int
}

// Of counts the libraries in the plan's packages, and those that install-missing may add.
func Of(p *plan.Plan, project fs.FS) Estimate {
	packages := p.Packages
	if p.InstallMissing && slices.ContainsFunc(p.Rows, func(row plan.Row) bool { return row.Release }) {
		var scripts []string
		for _, b := range p.Builds {
			scripts = append(scripts, b.Script)
		}
		packages = slices.Concat(packages, tools.ROCmPackages(tree.New(project), strings.Join(scripts, "\n")))
	}
	return Estimate{p.Rows, libraries.CountLarge(packages)}
}

// Row returns the size of one row. It is zero for a row that is not a release.
func (e Estimate) Row(row plan.Row) Size {
	switch {
	case !row.Release:
		return Size{}
	case strings.HasSuffix(row.Image, "-full"):
		return fullImage
	case strings.HasSuffix(row.Image, "-complete"), row.Apt != nil && slices.Contains(row.Apt.Packages, "rocm-libs"):
		return completeImage
	}
	// Each large library counts as an equal share of what the complete image adds to the plain one.
	withShare := func(plain, complete int) int {
		return plain + ((complete-plain)*e.largeLibraries+libraries.AllLarge-1)/libraries.AllLarge
	}
	return Size{withShare(plainImage.Download, completeImage.Download), withShare(plainImage.Unpacked, completeImage.Unpacked)}
}

// Total counts each release once, even if several rows use it.
func (e Estimate) Total() (total Size) {
	counted := map[string]bool{}
	for _, row := range e.rows {
		if size := e.Row(row); row.Release && !counted[row.Version] {
			counted[row.Version] = true
			total = Size{total.Download + size.Download, total.Unpacked + size.Unpacked}
		}
	}
	return total
}

// String says what a first run downloads. It is empty if no row is a release.
func (e Estimate) String() string {
	total := e.Total()
	if total == (Size{}) {
		return ""
	}
	text := fmt.Sprintf("a first run downloads about %d GB, which unpacks to about %d GB", total.Download, total.Unpacked)
	if e.largeLibraries > 0 {
		text += " with the ROCm libraries that the project uses"
	}
	if others := slices.DeleteFunc(slices.Clone(e.rows), func(row plan.Row) bool { return row.Release || row.Installed }); len(others) > 0 {
		text += ", and the images of " + words.Count(len(others), "other row")
	}
	if slices.ContainsFunc(e.rows, func(row plan.Row) bool { return row.Release && strings.HasSuffix(row.Image, "-full") }) {
		text += "; from 7.14, AMD's only image is the large -full one"
	}
	return text
}
