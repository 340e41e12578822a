package app

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/source"
)

// Project is what to build.
type Project struct {
	// Dir and Config are as the user typed them; either may be empty.
	Dir, Config string
	plan.Selection

	// repository is set by Plan where that, and not Dir, is the source. Otherwise sourceNotes may say
	// that it should be.
	repository  string
	sourceNotes []string
}

func (p *Project) folder() string {
	if p.Dir == "" {
		return "."
	}
	return p.Dir
}

// sourceFolder is what the cells get a copy of. It is known once Plan has run.
func (p *Project) sourceFolder() string {
	if p.repository != "" {
		return p.repository
	}
	return p.folder()
}

// Plan reads the configuration. A project whose build reaches into the rest of its repository is
// planned as it would be from the repository's root, with workdir.
func (p *Project) Plan() (*plan.Plan, error) {
	planned, err := plan.Load(p.folder(), p.Config, p.Selection)
	if err != nil {
		return nil, err
	}
	p.repository, p.sourceNotes = "", nil
	outside := source.FindOutside(p.folder())
	if outside == nil {
		return planned, nil
	}
	workdir := path.Join(outside.Prefix, planned.Workdir)
	if namesPaths(planned) {
		p.sourceNotes = []string{fmt.Sprintf("%s names %s, which is outside the project's folder and so not in the source: "+
			"if the build needs it, run from the repository's root, with `workdir: %s`", outside.At, outside.Path, workdir)}
		return planned, nil
	}
	p.repository, planned.Workdir = outside.Root, workdir
	reason := fmt.Sprintf("The source is the whole repository, since %s names %s.", outside.At, outside.Path)
	planned.BuildReasons = slices.Insert(planned.BuildReasons, 0, reason)
	return planned, nil
}

// namesPaths reports whether the configuration may count on the project's folder being the top of the source.
func namesPaths(p *plan.Plan) bool {
	settings := p.Build
	for _, row := range p.Rows {
		if row.Dockerfile != "" {
			return true
		}
		settings += row.Build + strings.Join(slices.Collect(maps.Values(row.Env)), " ")
	}
	return !p.DefaultBuild || p.Test+p.GPUTest != "" || len(p.SetupFiles)+len(p.Ignore)+len(p.Artifacts) > 0 || strings.Contains(settings, "/src")
}
