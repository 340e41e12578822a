package e2e_test

import (
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// The tables of package judge hold the many cases of what a build's records mean. The tests here hold
// that real compilers and shells leave the records that those tables assume.

// tinyKernel compiles in a blink, since it includes no header. It needs -nogpuinc.
func tinyKernel(name, value string) string {
	return "__attribute__((device)) int " + name + "_data;\n__attribute__((device, used)) void " + name + "(int *p) { *p = " + value + "; }\n"
}

const recordedBuilds = `gfx: gfx1030
axes: {case: [swallowed, made-good, configured, fixed, other-gpu, unpacked, prebuilt-in, loads-other, cleaned, full-path, swallowed-by-path, rdc]}
build: |
  hip() { hipcc -nogpuinc -fPIC "$@"; }
  prebuild() { printf '#!/bin/sh\nhipcc -nogpuinc -fPIC %s\n' "$*" >configure; sh ./configure; }
  case $MATRIX_CASE in
  swallowed) hip -c broken.hip || true; hip -c a.hip ;;
  made-good) hip -c broken.hip || hip -Dmissing=1 -c broken.hip ;;
  configured) prebuild -c broken.hip || true; hip -c broken.hip -o /dev/null || true; hip -c a.hip ;;
  fixed) hip -c a.hip; hip --offload-arch=gfx90a -c b.hip; g++ -shared a.o b.o -o lib.so ;;
  other-gpu) hip -c a.hip; hip --offload-arch=gfx90a -c b_gfx90a.hip; g++ -shared a.o b_gfx90a.o -o lib.so ;;
  unpacked) prebuild -c a.hip; tar cf vendor.tar a.o; rm a.o; tar xf vendor.tar; g++ -shared a.o -o lib.so ;;
  prebuilt-in) prebuild --offload-arch=gfx90a -c b.hip; hip -c a.hip; ar rc lib.a a.o b.o ;;
  loads-other) prebuild --offload-arch=gfx90a -shared b.hip -o libb.so; hip -shared a.hip -o lib.so -L. -Wl,--no-as-needed -lb ;;
  cleaned) hip -c a.hip -o "$(mktemp -d -p .)/a.o"; rm -r tmp.* ;;
  full-path) "$ROCM_CLANG" $HIPFLAGS -nogpuinc -nogpulib -c a.hip ;;
  swallowed-by-path) for f in broken a; do "$ROCM_CLANG" $HIPFLAGS -nogpuinc -nogpulib -c $f.hip || true; done ;;
  rdc) hip -fgpu-rdc -c a.hip; hip -fgpu-rdc --hip-link -shared a.o -o lib.so ;;
  esac
`

func TestGreenComesFromWhatWasCompiled(t *testing.T) {
	check := func(t *testing.T, row string) {
		o := newProject(t, row+recordedBuilds, files{
			"a.hip": tinyKernel("a", "1"), "b.hip": tinyKernel("b", "2"), "b_gfx90a.hip": tinyKernel("b", "3"), "broken.hip": tinyKernel("c", "missing"),
		}).run(1)
		got := map[string]string{}
		for _, cell := range o.Cells {
			got[cell.Axes["case"]] = strings.TrimSpace(string(cell.Status) + " " + cell.Signature + cell.Unverified)
		}
		wantEqual(t, "cells", got, map[string]string{
			"made-good": "pass", "configured": "pass", "other-gpu": "pass", "cleaned": "pass", "full-path": "pass", "rdc": "pass",
			"swallowed":         "fail broken.hip: use of undeclared identifier 'missing'",
			"swallowed-by-path": "fail broken.hip: use of undeclared identifier 'missing'",
			"fixed":             "fail b.hip has device code for gfx90a only",
			"unpacked":          "fail no device code",
			"prebuilt-in":       "fail lib.a has device code for gfx90a only",
			"loads-other":       "fail libb.so has device code for gfx90a only",
		})
	}
	t.Run("installed", func(t *testing.T) {
		needProgram(t, "hipcc")
		t.Parallel()
		check(t, "rocm: host\n")
	})
	onRealReleases(t, func(t *testing.T, tag string) { check(t, realRow(tag)) })
}

func TestCellKnowsWhetherItsStepReachedTheEnd(t *testing.T) {
	t.Parallel()
	o := newProject(t, scriptedRow(t, nil)+oneTarget+noKernels+`axes: {fails: [first, second, last]}
known: [{cause: test-failure}]
build: "true"
test:
  - test $MATRIX_FAILS != first
  - test $MATRIX_FAILS != second && test $MATRIX_FAILS != last
`, nil).run(0)
	for _, cell := range o.Cells {
		wantEqual(t, cell.ID, cell.Status, results.Known)
		wantEqual(t, cell.ID+" is incomplete", cell.Incomplete, cell.Axes["fails"] != "last")
	}
}
