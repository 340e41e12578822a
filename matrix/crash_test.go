package matrix

import (
	"slices"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
)

func TestReducerIsInstalledOnlyInAContainerWithAMDsROCm(t *testing.T) {
	for name, c := range map[string]struct {
		root               string
		installed, missing bool
		want               []string
	}{
		"AMD's image":     {root: "/opt/rocm", missing: true, want: []string{"rocm-llvm-dev"}},
		"one that has it": {root: "/opt/rocm"},
		"Debian's ROCm":   {root: "/usr", missing: true},
		"on this machine": {root: "/opt/rocm", installed: true, missing: true},
	} {
		s := &scriptedRunner{installs: []*scriptedJob{{}}}
		r := newRunState(onePlan(), Options{Scratch: t.TempDir()})
		r.installReducer(t.Context(), &row{Row: plan.Row{Installed: c.installed}, env: s, toolchain: job.Toolchain{Root: c.root}}, func() bool { return c.missing })
		var got []string
		for _, request := range s.requests {
			got = append(got, request.Job.Install.Packages...)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: installed %q", name, got)
		}
	}
}
