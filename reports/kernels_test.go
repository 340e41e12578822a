package reports_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports"
	"github.com/gfxmatrix/gfxmatrix/reports/grid/gridtest"
)

func withKernels(sketch string, kernels ...results.Kernel) *results.Run {
	run := gridtest.Run(sketch)
	for i := range run.Cells {
		run.Cells[i].SetKernels(kernels)
	}
	return run
}

func TestKernelsThatChangedAreListedWorstFirst(t *testing.T) {
	const sketch = "gfx90a gfx942\n6.2 pass pass"
	before := withKernels(sketch, []results.Kernel{{Name: "a", VGPRs: 64}, {Name: "b"}, {Name: "c", VGPRSpills: 2}, {Name: "d", VGPRs: 8}}...)
	run := withKernels(sketch, []results.Kernel{{Name: "a", VGPRs: 128}, {Name: "b", Scratch: 4816}, {Name: "c"}, {Name: "d", VGPRs: 9}}...)
	judge.Compare(run, before, plan.Policy{})
	wantEverywhere(t, run, []string{"bug-report.md"}, "scratch 0 to 4816 bytes", "occupancy 8 to 4 waves", "kernel-regression")
	golden(t, "terminal-kernels.txt", draw(t, terminal, run))
	golden(t, "summary-kernels.md", draw(t, reports.Markdown, run))
	if got := regexp.MustCompile(`(?m)^::\w+ title=[^:]*`).FindAllString(draw(t, reports.Annotations, run), -1); !slices.Equal(got, []string{"::warning title=2 kernels got worse"}) {
		t.Errorf("the annotations are %q", got)
	}
}

func TestComparisonWithAnotherRowSaysSo(t *testing.T) {
	before, run := withKernels("gfx90a\n6.4 pass", results.Kernel{Name: "k"}), withKernels("gfx90a\n7.2 pass", results.Kernel{Name: "k"})
	judge.Compare(run, before, plan.Policy{})
	wantEverywhere(t, run, []string{"bug-report.md", "annotations.txt", "junit.xml"},
		"only kernels were compared", "no kernel changed", "those of 7.2 are compared with those of 6.4")
}

func TestThousandsOfChangedKernelsGiveAShortReport(t *testing.T) {
	var old, now []results.Kernel
	for i := range 3000 {
		old = append(old, results.Kernel{Name: fmt.Sprint("k", i), VGPRs: 8, Scratch: 8})
		now = append(now, results.Kernel{Name: fmt.Sprint("k", i), VGPRs: 9, Scratch: 8 * (i % 3)})
	}
	run := withKernels("gfx90a\n6.2 pass", now...)
	judge.Compare(run, withKernels("gfx90a\n6.2 pass", old...), plan.Policy{})
	got := draw(t, reports.Markdown, run)
	if wantAll(t, got, "1000 kernels got worse", "1000 kernels got better", "and 980 more"); strings.Count(got, "\n") > 70 {
		t.Errorf("got:\n%s", got)
	}
}

func TestOneEntryAllowsAKernelInAllItsCells(t *testing.T) {
	run := gridtest.Run("gfx90a gfx942\n6.2 pass pass")
	over := func(figure results.Figure, value int) results.Failure {
		return results.Failure{
			Cause: results.OverBudget, Signature: string(figure), Evidence: fmt.Sprint(figure, " ", value), Hint: fmt.Sprint("for one cell ", value),
			Allowance: &results.Allowance{Kernel: "sum", Limits: map[results.Figure]int{figure: value}},
		}
	}
	run.Cells[0].SetFailures([]results.Failure{over(results.FigureSpills, 8), over(results.FigureOccupancy, 2)})
	run.Cells[1].SetFailures([]results.Failure{over(results.FigureSpills, 12), over(results.FigureOccupancy, 3)})
	judge.Conclude(run)
	got := draw(t, terminal, run)
	if wantAll(t, got, `- {kernel: sum, gfx: [gfx90a, gfx942], spills: 12, occupancy: 2}`); strings.Count(got, "over budget") != 1 {
		t.Errorf("got:\n%s", got)
	}
}

func TestBudgetThatMatchesNoKernelIsReported(t *testing.T) {
	run := gridtest.Run("gfx90a gfx942 gfx1100\n6.2 pass pass fail")
	run.Cells[0].Budgets = []results.BudgetUse{{Entry: "typo"}, {Entry: "for one target"}}
	run.Cells[1].Budgets = []results.BudgetUse{{Entry: "typo"}, {Entry: "for one target", Kernels: 1}}
	run.Cells[2].Budgets = []results.BudgetUse{{Entry: "not built"}}
	wantEverywhere(t, run, []string{"bug-report.md", "junit.xml"}, "checks nothing: typo")
	if got := draw(t, terminal, run); strings.Count(got, "matches no kernel") != 1 {
		t.Errorf("got:\n%s", got)
	}
}
