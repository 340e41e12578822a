package matrix

import (
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/gpu"
)

// describe joins fused cells with +.
func describe(builds []build) string {
	var texts []string
	for _, b := range builds {
		var ids []string
		for _, cell := range b.cells {
			ids = append(ids, cell.ID)
		}
		texts = append(texts, strings.Join(ids, "+"))
	}
	return strings.Join(texts, " ")
}

func TestArrange(t *testing.T) {
	cells := []plan.Cell{
		{ID: "a", GFX: "gfx90a"}, {ID: "b", GFX: "gfx1100"}, {ID: "xnack", GFX: "gfx90a:xnack+"}, {ID: "generic", GFX: "gfx11-generic"},
		{ID: "debug", GFX: "gfx90a", Axes: map[string]string{"type": "debug"}},
	}
	for want, c := range map[string]struct {
		fuse bool
		gpus []gpu.Device
	}{
		"a b xnack generic debug": {},
		"a+b xnack generic debug": {fuse: true},
		"a b+xnack generic debug": {fuse: true, gpus: []gpu.Device{{Target: gfx.Target{Processor: "gfx90a", XNACK: "-"}}}},
	} {
		r := &run{limits: plan.Limits{Fuse: c.fuse}}
		if got := describe(r.arrange(&row{gpus: gpus{devices: c.gpus}}, cells)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
