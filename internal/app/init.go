package app

import (
	"cmp"
	"context"
	"regexp"

	"github.com/gfxmatrix/gfxmatrix/internal/plan/starter"
	"github.com/gfxmatrix/gfxmatrix/internal/source"
)

// releaseTag matches the version of a release. A workflow cannot refer to a development build.
var releaseTag = regexp.MustCompile(`^v\d+\.\d+\.\d+$`)

// Init writes a first configuration for the project, and a GitHub workflow if asked. It returns lines that
// say what it did, even with an error.
func Init(ctx context.Context, p Project, workflow bool) ([]string, error) {
	listing, err := source.List(ctx, p.folder(), sourceOptions(nil, false, nil))
	if err != nil {
		return nil, err
	}
	return starter.Write(starter.Request{Dir: p.folder(), Files: listing.FS(), GitHub: workflow, Ref: cmp.Or(releaseTag.FindString(Version()), "main")})
}
