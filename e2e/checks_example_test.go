package e2e_test

import (
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

func TestExampleWillItRun(t *testing.T) {
	onRealReleases(t, func(t *testing.T, tag string) {
		const targets = "gfx: [gfx90a, gfx1100]\n"
		p := example(t, "will-it-run")
		p.configure(realRow(tag) + targets + "artifacts: stats.o")
		o := p.run(1).want(grid{tag + "_gfx90a": "pass", tag + "_gfx1100": "fail launch-error"})
		failure := o.cell(tag + "_gfx1100").Failures[0]
		wantEqual(t, "check", failure.Check, results.MissingKernel)
		wantEqual(t, "location", failure.Location, &results.Location{File: "stats.hip", Line: 10})
		wantIn(t, failure.Evidence, "sum_waves<64>", "sum_waves<32>")
		wantEqual(t, "warnings", len(o.Warnings), 1)
		wantEqual(t, "cells with the warning", o.Warnings[0].Cells, []string{tag + "_gfx90a"})
		wantIn(t, p.exec(1, "gfxmatrix", "inspect", "--gfx", "gfx1100", "gfxmatrix-out/artifacts/"+tag+"_gfx1100/stats.o"), "missing-kernel")

		p.configure(realRow(tag) + targets + "build: make CPPFLAGS=-DFIXED")
		wantEqual(t, "warnings of the corrected code", len(p.run(0).Warnings), 0)
	})
}
