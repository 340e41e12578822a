package plan

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/source"
)

// widenToRepository handles a project whose build files use other parts of the repository around it,
// as with ../common. The source then becomes the whole repository, and the builds start in the
// project's folder within it.
func (p *Plan) widenToRepository(dir string, files *tree.Tree) {
	outer := source.Enclosing(dir)
	if outer == nil {
		return
	}
	for upward := range files.UpwardPaths() {
		if !outer.Reaches(upward.At.File, upward.Path) {
			continue
		}
		if p.dependsOnLayout() {
			p.FailureNotes = []string{fmt.Sprintf("%s names %s, which is outside the project's folder and so not in the source: "+
				"if the build needs it, run from the repository's root, with `workdir: %s`",
				upward.At, upward.Path, path.Join(outer.Prefix, p.BuildOf(p.Rows[0], p.Cells[0]).Folder))}
			return
		}
		p.Repository = outer.Root
		p.BuildReasons = slices.Insert(p.BuildReasons, 0, fmt.Sprintf("The source is the whole repository, since %s names %s.", upward.At, upward.Path))
		for _, builds := range p.allBuilds() {
			for i := range builds {
				builds[i].Workdir = path.Join(outer.Prefix, builds[i].Folder)
			}
		}
		return
	}
}

// allBuilds returns the recipe's builds and each row's own.
func (p *Plan) allBuilds() [][]Build {
	all := [][]Build{p.Builds}
	for _, row := range p.Rows {
		all = append(all, row.Builds)
	}
	return all
}

// dependsOnLayout reports whether the configuration may rely on the project's folder being the top of the source.
func (p *Plan) dependsOnLayout() bool {
	var settings []string
	for _, b := range slices.Concat(p.allBuilds()...) {
		settings = append(settings, b.Script)
	}
	for _, row := range p.Rows {
		if row.Dockerfile != "" {
			return true
		}
		settings = slices.AppendSeq(settings, maps.Values(row.Env))
	}
	return !p.DefaultBuild || p.Test+p.GPUTest != "" || len(p.SetupFiles)+len(p.Ignore)+len(p.Artifacts) > 0 ||
		strings.Contains(strings.Join(settings, " "), "/src")
}
