package check

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
)

func TestLocate(t *testing.T) {
	definitions := FindDefinitions(fstest.MapFS{
		"kernels.h": {Data: []byte(strings.ReplaceAll(`// __global__ void plain(int *p) {}
__global__ void plain(int *p);
__global__ void plain(int *p) {}
namespace demo { template <int N>
static __global__ __launch_bounds__(size(N), 2) void // not_this(
  tiled (float *out /* ; */, void (*f)(int)) __attribute__((cold))
{ }}
const char *runtime = "__global__ void quoted() {}";
`, "\n", "\r\n"))},
		"a.hip":     {Data: []byte("__global__ void twice() {}")},
		"b.hip":     {Data: []byte("\n__global__ void twice() {}")},
		"README.md": {Data: []byte("__global__ void plain(int *p) {}")},
	})
	for _, test := range [][3]string{
		{"a.hip", "_Z5plainPi", "kernels.h:3"},
		{"a.hip", "plain", "kernels.h:3"},
		{"a.hip", "_ZN4demoL5tiledILi4EEEvPfPFviE.intern.5f3a", "kernels.h:6"},
		{"b.hip", "_Z5twicev", "b.hip:2"},
		{"c.hip", "_Z5twicev", ""},
		{"a.hip", "quoted", ""},
	} {
		got := ""
		if location := definitions.Locate(test[0], test[1]); location != nil {
			got = fmt.Sprintf("%s:%d", location.File, location.Line)
		}
		if got != test[2] {
			t.Errorf("%s of %s is at %q, want %q", test[1], test[0], got, test[2])
		}
	}
}

func TestShortNameCutsNoWord(t *testing.T) {
	name := "void library::kernel<" + strings.Repeat("a_long_argument, ", 20) + "64>(float*)"
	short := shortName(name)
	if len(short) > maxNameBytes+len("…") || !strings.HasSuffix(short, "64>(float*)") || strings.Count(short, "a_long") != strings.Count(short, "a_long_argument") ||
		strings.Count(short, "argument") != strings.Count(short, "a_long_argument") {
		t.Errorf("got %q", short)
	}
}
