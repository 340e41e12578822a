package e2e_test

import (
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

var crashGrid = grid{
	"6.0.0_gfx90a": "crash compiler-crash", "6.0.0_gfx1100": "crash compiler-crash", "6.0.3_gfx90a": "pass", "6.0.3_gfx1100": "pass",
}

func TestExampleCompilerCrash(t *testing.T) {
	engineTest(t)
	p := example(t, "compiler-crash")
	wantIn(t, p.run(1).want(crashGrid).Findings[0].Summary, "every target on 6.0.0, gone in 6.0.3")
	p.run(0, "--config", "known.yaml").want(grid{
		"6.0.0_gfx90a": "known compiler-crash", "6.0.0_gfx1100": "known compiler-crash", "6.0.3_gfx90a": "pass", "6.0.3_gfx1100": "pass",
	})
}

func TestExampleCodeObjectVersion(t *testing.T) {
	engineTest(t)
	versions := map[string][]int{}
	for _, cell := range example(t, "code-object-version").run(0).Cells {
		versions[cell.ID] = cell.CodeObjectVersions
	}
	wantEqual(t, "versions", versions, map[string][]int{
		"6.0.0_gfx90a_code-object-4": {4}, "6.2_gfx90a_code-object-4": {4}, "6.2_gfx90a_code-object-5": {5},
	})
}

func TestExampleBackendAxis(t *testing.T) {
	engineTest(t)
	o := example(t, "backend-axis").run(1).want(grid{
		"6.2_gfx908_backend-HIP": "pass", "6.2_gfx908_backend-OpenCL": "fail test-failure",
		"6.2_gfx90a_backend-HIP": "pass", "6.2_gfx90a_backend-OpenCL": "fail test-failure",
	})
	wantIn(t, o.Findings[0].Summary, "OpenCL")
}

func TestExampleDependencyBump(t *testing.T) {
	engineTest(t)
	p := example(t, "dependency-bump")
	p.run(1, "--config", "before.yaml", "--out", "before")
	changes := map[string]results.Change{}
	for _, cell := range p.run(1, "--baseline", "before/results.json").Cells {
		changes[cell.GFX] = cell.Change
	}
	wantEqual(t, "changes", changes, map[string]results.Change{
		"gfx900": results.StillFailing, "gfx90a": results.NewFailure, "gfx942": "", "gfx1030": results.Fixed,
	})
	p.run(0, "--baseline", "before/results.json", "--gfx", "gfx900").only("fail compile-error")
}

func TestExampleWavefrontSize(t *testing.T) {
	engineTest(t)
	p := example(t, "wavefront-size")
	p.env = []string{"GITHUB_ACTIONS=true", "GITHUB_STEP_SUMMARY=" + t.TempDir() + "/summary"}
	o := p.run(1).want(grid{
		"6.2_gfx90a": "pass", "6.2_gfx942": "pass", "6.2_gfx1030": "fail compile-error", "6.2_gfx1100": "fail compile-error",
	})
	wantIn(t, o.Findings[0].Summary, "only wave32 targets")
	wantEqual(t, "annotations", strings.Count(o.printed, "::error file=reduce.hip,line="), 1)
	wantIn(t, p.shell(`cat "$GITHUB_STEP_SUMMARY"`), "only wave32 targets")
	p.run(0, "--config", "fixed.yaml")
}
