package gfx

import "testing"

// The figures are those that clang 21 prints as "; Occupancy:" for kernels with these registers.
func TestOccupancy(t *testing.T) {
	for _, c := range []struct {
		processor                          string
		wavefrontSize, vgprs, sgprs, waves int
	}{
		{"gfx1010", 64, 100, 11, 5},
		{"gfx1010", 32, 100, 11, 9},
		{"gfx1030", 64, 100, 11, 4},
		{"gfx1030", 32, 100, 11, 9},
		{"gfx1100", 64, 100, 11, 7},
		{"gfx1100", 32, 100, 11, 12},
		{"gfx1102", 64, 100, 11, 4},
		{"gfx1102", 32, 100, 11, 9},
		{"gfx12-generic", 64, 100, 11, 7},
		{"gfx12-generic", 32, 100, 11, 12},
		{"gfx1201", 64, 100, 11, 7},
		{"gfx1201", 32, 100, 11, 12},
		{"gfx906", 64, 10, 15, 10},
		{"gfx906", 64, 10, 89, 8},
		{"gfx906", 64, 10, 100, 8},
		{"gfx908", 64, 100, 15, 2},
		{"gfx90a", 64, 100, 15, 4},
		{"gfx942", 64, 100, 17, 4},
		{"gfx1310", 32, 100, 11, 0},
	} {
		if got := (Target{Processor: c.processor}).Occupancy()(c.wavefrontSize, c.vgprs, c.sgprs); got != c.waves {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
