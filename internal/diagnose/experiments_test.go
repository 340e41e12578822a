package diagnose

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

func TestAFlagIsAdvisedByHowItDid(t *testing.T) {
	const optional = "a.hip:1:1: error: no template named 'optional' in namespace 'std'\n"
	const other = "a.hip:9:1: error: expected expression\n"
	const macro = "a.hip:1:1: error: macro '__AMDGCN_WAVEFRONT_SIZE' has been marked as deprecated: it will go [-Werror,-Wdeprecated-pragma]\n"
	cpp17 := []string{"-std=gnu++17"}
	for name, c := range map[string]struct {
		output     string
		experiment job.Experiment
		want       string
	}{
		"it helps":               {optional, job.Experiment{Flags: []string{"-std=c++17"}, Passed: true}, "include its header. Tried: with `-std=c++17` this command succeeds."},
		"it does not":            {optional, job.Experiment{Flags: cpp17, Output: optional}, ""},
		"another error is left":  {optional, job.Experiment{Flags: cpp17, Output: other}, "Compile with -std=c++17, and include its header."},
		"no hint knew of it":     {other, job.Experiment{Flags: cpp17, Passed: true}, "Add `-std=gnu++17`. That was tried, and this command succeeds with it."},
		"it only puts a fix off": {macro, job.Experiment{Flags: []string{"-Wno-error=deprecated-pragma"}, Passed: true}, "with -D. Tried: with `-Wno-error=deprecated-pragma` this command succeeds."},
	} {
		command := compiled("a", c.output)
		command.Experiments = []job.Experiment{c.experiment}
		if got := Command(&command, nil)[0].Hint; !strings.HasSuffix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got the hint %q, want %q", name, got, c.want)
		}
	}
}

func TestABackendErrorGetsItsLineAndKernel(t *testing.T) {
	const dpp = "error: Illegal instruction detected: Invalid dpp_ctrl value: broadcasts are not supported on GFX10+\n"
	const instruction = "renamable $vgpr0 = V_MOV_B32_dpp undef $vgpr0, implicit $exec, debug-location !23; "
	remark := func(name string) string {
		return "a.hip:3:1: remark: Function Name: " + name + " [-Rpass-analysis=kernel-resource-usage]\n"
	}
	for name, c := range map[string]struct {
		output, located string
		want            []string
	}{
		"two kernels, one through a header of HIP's": {dpp + dpp,
			remark("_Z2okPi") + dpp + instruction + "./k.h:2:33 @[ a.hip:4:47 ]\n" + remark("_Z1kILi1EEvPi") +
				dpp + instruction + "/usr/include/hip/dpp.h:9:1 @[ a.hip:7:3 ]\n" + remark("_ZN2ns1gEPi"),
			[]string{"./k.h:2 k<1>", "a.hip:7 ns::g"}},
		"the new driver": {
			"ld.lld: error: <unknown>:0:0: local memory (80000) exceeds limit (65536) in function '_Z3bigPi'\nld.lld: error: ld-temp.o <inline asm>:1:2: invalid instruction\n",
			"a.hip:4:8: error: local memory (80000) exceeds limit (65536) in 'big(int*)'\n" + remark("_Z3bigPi") + "a.hip:5:33: error: invalid instruction\n" + remark("_Z2alPi"),
			[]string{"a.hip:4 big", "a.hip:5 al"}},
		"an undefined device function": {"lld: error: undefined hidden symbol: ext(int)\n",
			remark("_Z1kPi") + "lld: error: undefined hidden symbol: ext(int)\n>>> referenced by a.hip:4 (/src/a.hip:4)\n>>>               /tmp/a-gfx1100-000579.o:(k(int*))\n",
			[]string{"/src/a.hip:4 k"}},
		"a linker's late remarks name nothing": {"lld: " + dpp,
			"lld: " + dpp + "clang++: error: amdgcn-link command failed with exit code 1\n<unknown>:0:0: Function Name: _Z2alPi\n", []string{"/src/a.hip:0 "}},
		"no experiment": {dpp, "", []string{"/src/a.hip:0 "}},
	} {
		command := compiled("a", c.output)
		plain := Command(&command, nil)
		command.Located = c.located
		var got []string
		for i, f := range Command(&command, nil) {
			got = append(got, fmt.Sprintf("%s:%d %s", f.Location.File, f.Location.Line, f.Kernel))
			if f.Signature != plain[i].Signature {
				t.Errorf("%s: the signature went from %q to %q", name, plain[i].Signature, f.Signature)
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestARowThatCannotEnableHIPIsBroken(t *testing.T) {
	const message = " (message):\n  The ROCm root directory:\n\n   /usr\n\n  does not contain the HIP runtime CMake package, expected at:\n"
	for file, want := range map[string]results.Cause{"/usr/share/cmake/Modules/CMakeDetermineHIPCompiler.cmake:106": results.Toolchain, "CMakeLists.txt:3": results.ConfigureError} {
		got, _ := Record(job.StepRecord{Exit: job.Exit{Code: 1}}, strings.NewReader("CMake Error at "+file+message), Build, nil)
		if got[0].Cause != want || got[0].Hint == "" {
			t.Errorf("%s: got %s with the hint %q, want %s", file, got[0].Cause, got[0].Hint, want)
		}
	}
}
