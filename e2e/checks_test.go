package e2e_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

const waveBugs = `#include <hip/hip_runtime.h>
#if defined(__HIP_DEVICE_COMPILE__) && !defined(__GFX9__)
constexpr int lanes = 32;
#else
constexpr int lanes = 64;
#endif
struct Weights { int ofLane[lanes]; };
__global__ __launch_bounds__(lanes) void count(Weights w, int *out) {
  unsigned votes = __ballot(w.ofLane[threadIdx.x] > 0);
  *out = __popc(votes);
}
int main() { count<<<1, lanes>>>(Weights{}, nullptr); }
`

var objectHash = regexp.MustCompile(`[0-9a-f]{64}  main.o`)

// checkProblems lists a cell's failed checks and warnings, each with its line.
func checkProblems(cell results.Cell) []string {
	var found []string
	for _, failure := range cell.Failures {
		found = append(found, fmt.Sprintf("fail %s %s:%d", failure.Check, failure.Location.File, failure.Location.Line))
	}
	for _, warning := range cell.Warnings {
		found = append(found, fmt.Sprintf("warn %s %s:%d", warning.Check, warning.Location.File, warning.Location.Line))
	}
	for _, skipped := range cell.SkippedChecks {
		found = append(found, "skipped "+skipped.Reason)
	}
	return found
}

func TestChecksOfTheIRChangeNoByte(t *testing.T) {
	engineTest(t)
	config := realRow("sid") + "gfx: [gfx90a, gfx1100]\nbuild: hipcc -O2 $HIPFLAGS -c main.hip && sha256sum main.o\n"
	p := newProject(t, config, files{"main.hip": waveBugs})
	hashOfObject := func(o outcome, cell results.Cell) string { return objectHash.FindString(o.read(cell.Log)) }

	checked := p.run(1)
	wantEqual(t, "gfx90a", checkProblems(checked.Cells[0]), []string{"warn wave-width main.hip:9"})
	wantEqual(t, "gfx1100", checkProblems(checked.Cells[1]), []string{"fail argument-size main.hip:8", "warn launch-limits main.hip:12"})
	hashes := []string{hashOfObject(checked, checked.Cells[0]), hashOfObject(checked, checked.Cells[1])}

	p.configure(config + "compiler-cache: false\nchecks: {argument-size: off, launch-limits: off, wave-width: off}\n")
	unchecked := p.run(0)
	for i, cell := range unchecked.Cells {
		wantIn(t, hashes[i], "main.o")
		wantEqual(t, "the object of "+cell.ID, hashOfObject(unchecked, cell), hashes[i])
		wantEqual(t, "the problems of "+cell.ID, checkProblems(cell), nil)
	}
}
