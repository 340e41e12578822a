package matrix

import (
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
	"github.com/gfxmatrix/gfxmatrix/matrix/plan"
)

// describe joins fused cells with +, and puts a build's followers in brackets.
func describe(builds []build) string {
	var texts []string
	for _, b := range builds {
		var ids []string
		for _, cell := range b.cells {
			ids = append(ids, cell.ID)
		}
		text := strings.Join(ids, "+")
		if len(b.followers) > 0 {
			text += "[" + describe(b.followers) + "]"
		}
		texts = append(texts, text)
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
		row  row
	}{
		"a b xnack generic debug":  {},
		"a[b xnack generic] debug": {row: row{compilerCache: true}},
		"a+b xnack generic debug":  {fuse: true},
		"a b+xnack generic debug":  {fuse: true, row: row{gpus: []gfx.Target{{Processor: "gfx90a", XNACK: "-"}}}},
	} {
		r := &run{plan: &plan.Plan{Fuse: c.fuse}}
		if got := describe(r.arrange(&c.row, cells)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
