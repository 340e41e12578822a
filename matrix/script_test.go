package matrix

import (
	"slices"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

func TestLastCommandsOfAScript(t *testing.T) {
	for script, want := range map[string]string{
		"make":                                  "^make",
		"cmake -B b\nninja -C b # all":          "cmake -B b\n^ninja -C b # all",
		"cd b && make | tee log":                "cd b && ^make | tee log",
		"make || make -j1":                      "^make || make -j1",
		"(cd b; make)":                          "(cd b; ^make)",
		"if a; then make; else b; ninja; fi":    "if a; then ^make; else b; ^ninja; fi",
		"case $A in a) make ;; b) ninja;; esac": "case $A in a) ^make ;; b) ^ninja;; esac",
		"for d in a b; do make -C $d; done":     "for d in a b; do make -C $d; done",
		"set +e; make; exit $?":                 "set +e; make; exit $?",
		"make; fi":                              "make; fi",
	} {
		got := script
		for _, offset := range slices.Backward(newStep(job.StepBuild, script).LastCommands) {
			got = got[:offset] + "^" + got[offset:]
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWhichBuildsGoOnAfterAnError(t *testing.T) {
	for script, want := range map[string]bool{
		"make": false, "make -k": true, `make -k -j"$JOBS" all`: true, "make -kj4": true, "cmake -B b && ninja -C b -k 0": true,
		"make -k && make -C tests": false, "make -k\nmake install": false, "mkdir -p b; make --keep-going": true,
		`make ${KEEP_GOING:+-k} -j"$JOBS"`: true, "./configure -kernel": false, "export MAKEFLAGS=-k\n./build.sh": true,
		"bash build.sh": false, "hipcc -c a.hip b.hip": true,
	} {
		if got := goesOnAfterErrors(script, true); got != want {
			t.Errorf("%q: got %t", script, got)
		}
	}
	if goesOnAfterErrors("make ${KEEP_GOING:+-k}", false) {
		t.Error("a default build goes on under --fail-fast")
	}
}
