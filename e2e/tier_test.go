package e2e_test

import "testing"

func TestTierAndCellThroughTheModule(t *testing.T) {
	moduleTest(t)
	p := newProject(t, noKernels+`rocm: 6.2
gfx: [cdna2, rdna4]
tiers: {pr: {gfx: gfx1201}, nightly: all}
workdir: sub
build: test "$GFX" != gfx90a
`, files{"sub/note": "from the source"})

	night := p.run(1, "--tier", "nightly", "--out", t.TempDir())
	wantEqual(t, "cells at night", len(night.Cells), 3)
	p.run(0, "--tier", "pr", "--baseline", night.dir).want(grid{"6.2_gfx1201": "pass"})
	p.report("--tier", "pr").want(grid{"6.2_gfx1201": "pass"})

	printed := p.call(0, "cell", "--id", "6.2_gfx1200", "with-exec", "--args", `bash,-c,echo $GFX $PWD $(cat note)`, "stdout")
	wantIn(t, printed, "gfx1200 /src/sub from the source")
}
