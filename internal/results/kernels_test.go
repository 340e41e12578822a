package results_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

func TestEveryKernelSurvivesInASmallFile(t *testing.T) {
	var all []results.Kernel
	for i := range 10_000 {
		name := fmt.Sprintf("void attention<(type)%d, %d, %d, true>(char const*, char const*, float*, float, int, int, unsigned long)", i%20, i/20%25*8, i/500)
		all = append(all, results.Kernel{Name: name, WavefrontSize: 64, VGPRs: i * 7 % 200, SGPRs: i * 3 % 100, LDS: i % 16 * 1024})
	}
	all[0].Scratch = 16
	run := &results.Run{Schema: results.Schema, Cells: []results.Cell{{ID: "a", Status: results.Pass}}}
	run.Cells[0].SetKernels(all)
	if cell := run.Cells[0]; len(cell.Kernels) != 101 || !slices.Contains(cell.Kernels, all[0]) || cell.KernelCount != len(all) {
		t.Errorf("the cell lists %d kernels of %d", len(cell.Kernels), cell.KernelCount)
	}

	text := written(t, run)
	if len(text) > 250_000 {
		t.Errorf("the file has %d bytes", len(text))
	}
	read, err := results.Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	sorted := func(kernels []results.Kernel) []results.Kernel {
		return slices.SortedFunc(slices.Values(kernels), func(a, b results.Kernel) int { return strings.Compare(a.Name, b.Name) })
	}
	if want, got := sorted(all), sorted(read.Cells[0].AllKernels()); !slices.Equal(want, got) {
		t.Error(cmp.Diff(want, got))
	}

	_, err = results.Read(strings.NewReader(strings.Replace(text, `"other_kernels": "H4sI`, `"other_kernels": "`, 1)))
	if err == nil || !strings.Contains(err.Error(), "other_kernels") {
		t.Errorf("a damaged list gives %v", err)
	}
}
