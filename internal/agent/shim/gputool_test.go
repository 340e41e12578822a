package shim

import (
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

func TestEnumeratorAnswersAsTheRowsOwn(t *testing.T) {
	targets := []job.Target{{ID: "gfx90a:xnack-"}, {ID: "gfx942"}}
	for _, c := range []struct {
		args     string
		listsCPU bool
		want     string
	}{
		{"", true, "gfx000\ngfx90a\ngfx942\n"},
		{"-t GPU", true, "gfx000\ngfx90a\ngfx942\n"},
		{"-name", true, "gfx90a:xnack-\ngfx942\n"},
		{"", false, "gfx90a\ngfx942\n"},
	} {
		if got := enumerate(targets, strings.Fields(c.args), c.listsCPU); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
