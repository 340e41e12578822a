package shim

import (
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cmdline"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

// wantsFacts reports whether a command compiles HIP for the build proper.
func wantsFacts(line *cmdline.Command, dir string) bool {
	return slices.ContainsFunc(line.Sources, isHIP) && isRecorded(line, dir, job.Exit{})
}

func isHIP(source cmdline.Source) bool { return source.Device && source.Language == "hip" }

// addFacts gives each HIP source of a record its facts. A source that has none is marked as unread, so
// that no check passes it in silence.
func addFacts(record *job.Command, line *cmdline.Command, units []facts.Unit, root string) {
	for i, source := range line.Sources {
		if !isHIP(source) {
			continue
		}
		name := strings.TrimPrefix(source.Path, root+"/")
		record.Sources[i].Facts = &facts.Unit{Source: name, Unread: "the compiler was called in a way that does not show its IR"}
		if at := slices.IndexFunc(units, func(unit facts.Unit) bool { return unit.Source == name }); at >= 0 {
			record.Sources[i].Facts = &units[at]
		}
	}
}
