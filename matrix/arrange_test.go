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
		{ID: "a", GFX: "gfx90a"}, {ID: "b", GFX: "gfx942"}, {ID: "xnack", GFX: "gfx90a:xnack+"}, {ID: "wave32", GFX: "gfx1100"},
		{ID: "generic", GFX: "gfx11-generic"},
		{ID: "debug", GFX: "gfx90a", Axes: map[string]string{"type": "debug"}},
	}
	for want, c := range map[string]struct {
		fuse bool
		gpus []gpu.Device
	}{
		"a b xnack wave32 generic debug": {},
		"a+b xnack wave32 generic debug": {fuse: true},
		"a b+xnack wave32 generic debug": {fuse: true, gpus: []gpu.Device{{Target: gfx.Target{Processor: "gfx90a", XNACK: "-"}}}},
	} {
		r := &runState{limits: plan.Limits{Fuse: c.fuse}}
		if got := describe(r.arrange(&row{gpus: gpus{devices: c.gpus}}, cells)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestStepsThatChooseByTargetAreNotFused(t *testing.T) {
	cells := []plan.Cell{{ID: "a", GFX: "gfx90a"}, {ID: "b", GFX: "gfx942"}}
	for test, want := range map[string]string{
		"case $GFX in gfx90a) make check ;; esac": "a b", "[[ $GFX != gfx* ]] || make check": "a b", `make check ARCH="$GFX" # gfxmatrix`: "a+b",
	} {
		r := &runState{limits: plan.Limits{Fuse: true}, recipe: plan.Recipe{Test: test}}
		if got := describe(r.arrange(&row{}, cells)); got != want {
			t.Errorf("%s: got %q, want %q", test, got, want)
		}
	}
}
