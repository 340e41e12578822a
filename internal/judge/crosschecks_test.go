package judge

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

var (
	realKernel  = results.Kernel{Name: "twice"}
	emptyKernel = results.Kernel{Name: "twice", Empty: true}
	deadKernel  = results.Kernel{Name: "fast", Unregistered: true}
)

func cellWithKernels(row, target string, severity results.Severity, kernels ...results.Kernel) results.Cell {
	cell := results.Cell{
		ID: row + "_" + target, ROCm: row, GFX: target, Status: results.Pass,
		CrossChecks: &results.CrossChecks{EmptyKernel: severity, UnusedKernel: severity},
	}
	// So many others that the kernels under test are among the packed ones.
	for i := range 200 {
		kernels = append(kernels, results.Kernel{Name: fmt.Sprint("other", i), VGPRs: 9})
	}
	cell.SetKernels(kernels)
	return cell
}

func warningsIn(r *results.Run) (found []string) {
	for _, w := range r.Warnings {
		found = append(found, fmt.Sprint(w.Check, w.Cells, w.InBaseline))
	}
	return found
}

func TestCrossChecks(t *testing.T) {
	warned := func(row, target string, kernels ...results.Kernel) results.Cell {
		return cellWithKernels(row, target, results.SeverityWarn, kernels...)
	}
	with := func(cell results.Cell, change func(*results.Cell)) results.Cell { change(&cell); return cell }
	gfx1100, gfx1103 := warned("a", "gfx1100", realKernel), warned("a", "gfx1103", emptyKernel)
	for name, test := range map[string]struct {
		cells, baseline []results.Cell
		want            []string
	}{
		"empty beside a sibling":      {cells: []results.Cell{gfx1100, gfx1103}, want: []string{"empty-kernel[a_gfx1103] false"}},
		"empty beside another family": {cells: []results.Cell{warned("a", "gfx90a", realKernel), gfx1103}},
		"empty beside another row":    {cells: []results.Cell{warned("b", "gfx1100", realKernel), gfx1103}},
		"empty beside other axes":     {cells: []results.Cell{with(gfx1100, func(c *results.Cell) { c.Axes = map[string]string{"mode": "x"} }), gfx1103}},
		"empty beside an old result":  {cells: []results.Cell{with(gfx1100, func(c *results.Cell) { c.Outdated = true }), gfx1103}},
		"the sibling lacks it":        {cells: []results.Cell{warned("a", "gfx1100"), gfx1103}},
		"off":                         {cells: []results.Cell{gfx1100, cellWithKernels("a", "gfx1103", results.SeverityOff, emptyKernel, deadKernel)}},
		"real in the baseline": {
			cells: []results.Cell{gfx1103}, baseline: []results.Cell{warned("a", "gfx1103", realKernel)}, want: []string{"empty-kernel[a_gfx1103] false"},
		},
		"a baseline that marks no kernels": {
			cells:    []results.Cell{gfx1103},
			baseline: []results.Cell{with(warned("a", "gfx1103", realKernel), func(c *results.Cell) { c.CrossChecks = nil })},
		},
		"warned in the baseline too": {
			cells: []results.Cell{gfx1100, gfx1103}, baseline: []results.Cell{gfx1100, gfx1103}, want: []string{"empty-kernel[a_gfx1103] true"},
		},
		"unused on one target": {
			cells: []results.Cell{warned("a", "gfx90a"), warned("a", "gfx1100", deadKernel)}, want: []string{"unused-kernel[a_gfx1100] false"},
		},
		"unused on every target": {cells: []results.Cell{warned("a", "gfx90a", deadKernel), warned("a", "gfx1100", deadKernel)}},
		"unused beside a build that broke": {
			cells: []results.Cell{with(warned("a", "gfx90a"), func(c *results.Cell) { c.CrossChecks = nil }), warned("a", "gfx1100", deadKernel)},
		},
	} {
		baseline := &results.Run{Cells: slices.Clone(test.baseline)}
		Conclude(baseline)
		conclude := func(r *results.Run) *results.Run {
			if Conclude(r); test.baseline != nil {
				Compare(r, baseline, plan.Policy{})
			}
			return r
		}
		whole := conclude(&results.Run{Cells: slices.Clone(test.cells)})
		var parts []Part
		for i, cell := range test.cells {
			cell.Index = i
			parts = append(parts, Part{Run: conclude(&results.Run{Cells: []results.Cell{cell}, Shard: &results.Shard{Index: i + 1, Count: len(test.cells)}})})
		}
		merged, err := Merge(parts)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(warningsIn(whole), test.want) || !slices.Equal(warningsIn(merged), test.want) {
			t.Errorf("%s: the run has %q and the merge %q, want %q", name, warningsIn(whole), warningsIn(merged), test.want)
		}
	}
}

func TestACrossCheckThatIsSetToFailChangesOnlyTheVerdict(t *testing.T) {
	run := &results.Run{Cells: []results.Cell{
		cellWithKernels("a", "gfx1100", results.SeverityFail, realKernel), cellWithKernels("a", "gfx1103", results.SeverityFail, emptyKernel),
	}}
	if Conclude(run); Verdict(run) != results.Red || run.Cells[1].Status != results.Pass {
		t.Errorf("the verdict is %v and the status %s", Verdict(run), run.Cells[1].Status)
	}
	again := &results.Run{Cells: slices.Clone(run.Cells)}
	if Compare(again, run, plan.Policy{}); Verdict(again) != results.Green {
		t.Errorf("against a baseline with the same warning, the verdict is %v", Verdict(again))
	}
}
