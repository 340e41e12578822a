package starter

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/gfxmatrix/gfxmatrix/images"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/recipe"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/text/yamltext"
)

const matrixText = `# gfxmatrix builds this project for every ROCm release and GPU target below.
# "gfxmatrix plan" shows the cells, and "gfxmatrix run" builds them.
rocm: [%s]%s
gfx: [%s]%s
# variant: complete  # adds ROCm's libraries, such as rocBLAS

`

// configuration is a first gfxmatrix.yaml for a project.
func configuration(files fs.FS) string {
	reader := recipe.NewReader(tree.New(files))
	stated := reader.Stated()
	rowsComment, targetsComment := "", ""
	if stated.OldestROCm != nil {
		rowsComment = "  # the project asks for ROCm " + stated.OldestROCm.Original() + " or later"
	}
	if len(stated.Targets) > 0 {
		targetsComment = "  # the targets in the project's build files, and RDNA4"
	}
	matrix := fmt.Sprintf(matrixText, strings.Join(rowsFrom(stated.OldestROCm), ", "), rowsComment, strings.Join(targetsFrom(stated.Targets), ", "), targetsComment)
	return matrix + reader.Starter()
}

// rowsFrom returns the default rows and a recent one. If the project states its oldest ROCm, they start there.
func rowsFrom(oldest *semver.Version) []string {
	rows := append(strings.Split(plan.DefaultROCm, ", "), plan.RecentROCm)
	known := images.Releases()
	first := slices.IndexFunc(known, func(release string) bool { return oldest != nil && !semver.MustParse(release).LessThan(oldest) })
	if first < 0 {
		return rows
	}
	rows = slices.DeleteFunc(rows, func(row string) bool { return !semver.MustParse(row).GreaterThan(semver.MustParse(known[first])) })
	return slices.Insert(rows, 0, strings.TrimSuffix(known[first], ".0"))
}

// targetsFrom returns the project's targets, or else the default ones, and a recent one.
func targetsFrom(stated []string) []string {
	if len(stated) == 0 {
		stated = strings.Split(plan.DefaultGFX, ", ")
	}
	if !slices.Contains(stated, plan.RecentGFX) {
		stated = append(stated, plan.RecentGFX)
	}
	quoted := slices.Clone(stated)
	for i, target := range stated {
		quoted[i] = yamltext.Scalar(target)
	}
	return quoted
}
