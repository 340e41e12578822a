package e2e_test

import (
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

func TestUpgradeListsEveryBreakAndItsAdviceBuildsOnBoth(t *testing.T) {
	engineTest(t)
	const config = "rocm: [{name: old, image: REGISTRY/hip:forky}, {name: new, image: REGISTRY/hip:sid}]\n" + oneTarget
	kernels := func(first, second string) string {
		return "__global__ void a(int *x) { __shared__ int s[" + first + "]; s[*x] = 1; *x = s[0]; }\n" +
			"__global__ void b(int *x) { *x = " + second + "; }\n"
	}
	p := newProject(t, config, files{"Makefile": makefile, "kernel.hip": hipHeader + kernels("warpSize", "__AMDGCN_WAVEFRONT_SIZE")})
	advice := []string{"kernel.hip:2:", "kernel.hip:3:", "__GFX9__", "moving from old to new breaks 1 cell, with 2 new failures"}
	wantIn(t, p.exec(1, "gfxmatrix", "upgrade", "new"), advice...)
	wantIn(t, p.read("gfxmatrix-out", "report.md"), advice...)

	p.write(files{"kernel.hip": hipHeader + "#if defined(__GFX9__)\n#define LANES 64\n#else\n#define LANES 32\n#endif\n" + kernels("LANES", "LANES")})
	wantIn(t, p.exec(0, "gfxmatrix", "upgrade", "new", ".", "--from", "old", "--out", "moved"), "Of 2 kernels compared", "breaks nothing")
	wantEqual(t, "the rows", p.results("moved").Upgrade, &results.Upgrade{From: "old", To: "new"})
}

func TestKernelOverBudgetPassesWithTheOfferedEntry(t *testing.T) {
	engineTest(t)
	config := realRow("sid") + oneTarget + "budgets:\n  - {lds: 0}\n  - {kernel: 'typo*', spills: 0}\n"
	kernel := "__global__ void a(int *x) { __shared__ volatile int s[64]; s[*x] = 1; *x = s[0]; }\n"
	p := newProject(t, config, files{"Makefile": makefile, "kernel.hip": hipHeader + kernel})
	o := p.run(1)
	o.only("fail over-budget")
	const entry = `- {kernel: a, gfx: gfx90a, lds: 256}`
	wantIn(t, o.printed, entry, "matches no kernel")
	p.configure(config + "  " + entry + "\n")
	p.run(0)
}
