package judge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

func loadPolicy(t *testing.T, config string) (plan.Policy, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "gfxmatrix.yaml"), []byte("rocm: 6.2\ngfx: gfx90a\nbuild: make\nverify: never\n"+config), 0o644); err != nil {
		t.Fatal(err)
	}
	p, err := plan.Load(dir, "", plan.Selection{})
	if err != nil {
		return plan.Policy{}, err
	}
	return p.Policy, nil
}

func policyOf(t *testing.T, config string) plan.Policy {
	t.Helper()
	policy, err := loadPolicy(t, config)
	if err != nil {
		t.Fatal(err)
	}
	return policy
}

func underBudgets(t *testing.T, id, entries string, kernels ...results.Kernel) judge.Outcome {
	t.Helper()
	target, err := gfx.Parse(id)
	if err != nil {
		t.Fatal(err)
	}
	return judge.Cell(judge.Facts{Target: target, Report: &job.Report{}, Kernels: kernels}, policyOf(t, "budgets: ["+entries+"]"))
}

func TestBudgets(t *testing.T) {
	kernel := results.Kernel{Name: "void attention<64>(float*, int)", WavefrontSize: 64, VGPRs: 128, VGPRSpills: 5, SGPRSpills: 3, Scratch: 256, LDS: 1024}
	for entries, want := range map[string]string{
		"{spills: 8, scratch: 256, vgprs: 128, lds: 1024, occupancy: 4}": "",
		"{spills: 7, scratch: 255, vgprs: 127, lds: 1023, occupancy: 5}": "scratch spills occupancy vgprs lds",
		"{spills: 0}, {kernel: 'attention*', spills: 8}":                 "",
		"{kernel: 'attention*', spills: 8}, {spills: 0}":                 "spills",
		"{spills: 0}, {kernel: 'attention*', scratch: 256}":              "spills",
		"{spills: 0}, {gfx: gfx90a, spills: 8}":                          "spills",
		"{spills: 0}, {gfx: [gfx90a, MI300X], spills: 8}":                "",
		"{gfx: cdna3, spills: 0}":                                        "spills",
		"{kernel: 'attention<64>', spills: 0}":                           "spills",
		"{kernel: 'void attention<6?>(float*, int)', spills: 0}":         "spills",
		"{kernel: 'attention<[0-5]*', spills: 0}":                        "",
		"{kernel: attention, spills: 0}":                                 "",
	} {
		var got []string
		for _, f := range underBudgets(t, "gfx942", entries, kernel).Failures {
			if got = append(got, strings.Fields(f.Signature)[0]); f.Cause != results.OverBudget || f.Kernel != kernel.Name {
				t.Errorf("%s: got %+v", entries, f)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: %q are over budget, want %q", entries, got, want)
		}
	}
}

func TestOfferedEntryAllowsThatKernelAlone(t *testing.T) {
	var kernels []results.Kernel
	for _, name := range []string{
		"sum(float*, int)", "sum(float**, int)", "sum_rows(int)", "void (anonymous namespace)::k<int [4]>(int (&) [4])", "plain_c_name",
		`void each<main::{lambda(int)#1}, operator/(a, b), "x: 'y'">(void (*)(int))`, "void rocprim::ROCPRIM_400200_NS::detail::scan<8>(int*)",
	} {
		kernels = append(kernels, results.Kernel{Name: name, Scratch: 16})
	}
	for _, f := range underBudgets(t, "gfx90a:xnack-", "{scratch: 0}", kernels...).Failures {
		_, entry, _ := strings.Cut(f.Hint, "`: ")
		var left []string
		for _, other := range underBudgets(t, "gfx90a:xnack-", "{scratch: 0}, "+entry, kernels...).Failures {
			left = append(left, other.Kernel)
		}
		if len(left) != len(kernels)-1 || slices.Contains(left, f.Kernel) {
			t.Errorf("with %s these still fail: %q", entry, left)
		}
	}
}

func TestBudgetThatChecksNothingIsRecorded(t *testing.T) {
	o := underBudgets(t, "gfx1250", "{kernel: 'typo*', spills: 0}, {occupancy: 4}, {gfx: gfx90a, lds: 0}", results.Kernel{Name: "k"})
	want := []results.BudgetUse{{Entry: "kernel: typo* (gfxmatrix.yaml:5)"}, {Entry: "every kernel (gfxmatrix.yaml:5)", Kernels: 1}}
	if !slices.Equal(o.Budgets, want) || o.Failed() || !strings.Contains(fmt.Sprint(o.Notes), "occupancy was not checked") {
		t.Errorf("got %+v", o)
	}
}

func TestMistakesInBudgets(t *testing.T) {
	for entry, want := range map[string]string{
		"{kernel: k}":                 "limits nothing",
		"{spils: 0}":                  `"spills"`,
		"{spills: -1}":                "a whole number from 0",
		"{lds: 32K}":                  "with no unit",
		"{kernel: 'k[', spills: 0}":   "not a valid pattern",
		"{kernel: '', spills: 0}":     "kernel is empty",
		"{gfx: [], spills: 0}":        "gfx has no value",
		"{gfx: MI3000X, spills: 0}":   "MI3000X",
		"{kernel: [a, b], spills: 0}": "one value",
	} {
		if _, err := loadPolicy(t, "budgets: ["+entry+"]"); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "gfxmatrix.yaml:5") {
			t.Errorf("%s: got %v, want %q", entry, err, want)
		}
	}
}
