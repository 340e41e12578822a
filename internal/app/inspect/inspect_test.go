package inspect

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func checkFixture(name string) []byte { return must(os.ReadFile("../../check/testdata/" + name)) }

func codeFixture(name string) []byte {
	return must(os.ReadFile("../../rocm/codeobject/testdata/" + name))
}

func wheelOf(members map[string][]byte) []byte {
	var wheel bytes.Buffer
	w := zip.NewWriter(&wheel)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		must(must(w.Create(name)).Write(members[name]))
	}
	must(0, w.Close())
	return wheel.Bytes()
}

func readContent(t *testing.T, content []byte) (File, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	must(0, os.WriteFile("file", content, 0o600))
	return Read("file")
}

func TestAnswers(t *testing.T) {
	for name, test := range map[string]struct {
		content     []byte
		gfx, oldest string
		want        []string
		passed      bool
	}{
		"a sound file": {content: checkFixture("sound.o"), gfx: "RX 6800", want: []string{"gfx1030 pass"}, passed: true},
		"a target that is lacking": {content: checkFixture("sound.o"), gfx: "gfx1030,gfx90a",
			want: []string{"gfx1030 pass", "gfx90a fail", "file has device code for gfx1030, but none for gfx90a"}},
		"a missing kernel": {content: checkFixture("lld.so"), gfx: "gfx1030", want: []string{"gfx1030 fail", "missing-kernel", "missing-kernel"}},
		"an old runtime":   {content: checkFixture("sound.o"), gfx: "gfx1030", oldest: "6.1", want: []string{"gfx1030 fail", "code-object"}},
		"warnings, from targets that were not asked about too": {content: checkFixture("compared.o"), gfx: "gfx90a,gfx1100,gfx1103", passed: true,
			want: []string{"gfx90a pass", "xnack", "gfx1100 pass", "unused-kernel", "gfx1103 pass", "empty-kernel"}},
		"generic code":   {content: codeFixture("generic.hsaco"), gfx: "gfx1151", want: []string{"gfx1151 pass"}, passed: true},
		"no device code": {content: codeFixture("host.o"), gfx: "gfx90a"},
		"code that is not linked yet": {content: codeFixture("rdc.o"), gfx: "gfx1030,gfx942",
			want: []string{"gfx1030 pass", "unverified", "gfx942 fail", "file has device code for gfx1030 and gfx90a:xnack-, but none for gfx942"}},
		"a wheel with a library for another GPU": {
			content: wheelOf(map[string][]byte{"p/a.so": checkFixture("sound.o"), "p/b.so": codeFixture("second.o"), "p/__init__.py": nil, "p/": nil}),
			gfx:     "gfx1030", want: []string{"gfx1030 fail", "p/b.so has device code for gfx908:sramecc-:xnack+, but none for gfx1030"},
		},
		"a wheel with a code object for another GPU": {
			content: wheelOf(map[string][]byte{"p/a.so": checkFixture("sound.o"), "p/gemm.hsaco": codeFixture("bare.hsaco")}),
			gfx:     "gfx1030", want: []string{"gfx1030 pass"}, passed: true,
		},
		"a wheel of code objects": {
			content: wheelOf(map[string][]byte{"a.hsaco": codeFixture("bare.hsaco"), "b.hsaco": codeFixture("relocatable.o")}),
			gfx:     "gfx900,gfx90a", want: []string{"gfx900 pass", "gfx90a fail", "file has device code for gfx1100 and gfx900, but none for gfx90a"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			file := must(readContent(t, test.content))
			file.Check(must(plan.Targets([]string{test.gfx})), test.oldest)
			var got []string
			for _, answer := range file.Targets {
				got = append(got, fmt.Sprint(answer.GFX, " ", answer.Status))
				for _, failure := range answer.Failures {
					got = append(got, map[bool]string{true: failure.Evidence, false: string(failure.Check)}[failure.Check == ""])
				}
				for _, warning := range answer.Warnings {
					got = append(got, string(warning.Check))
				}
				if answer.Unverified != "" {
					got = append(got, "unverified")
				}
			}
			if diff := cmp.Diff(test.want, got); diff != "" || Passed([]File{file}) != test.passed {
				t.Errorf("passed is %t (-want +got):\n%s", Passed([]File{file}), diff)
			}
		})
	}
}

func TestBadFiles(t *testing.T) {
	library := checkFixture("gnu.so")
	wheel := wheelOf(map[string][]byte{"p/lib.so": library})
	flipped := slices.Clone(wheel)
	flipped[len(wheel)/2] ^= 0xff
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	for want, content := range map[string][]byte{
		"file: not a binary":                      []byte("text"),
		"file: truncated or corrupt":              library[:len(library)/2],
		"file: the wheel is cut short or corrupt": wheel[:len(wheel)/2],
		"file: p/lib.so: cannot unpack":           flipped,
		"file: p/lib.so: truncated or corrupt":    wheelOf(map[string][]byte{"p/lib.so": library[:len(library)/2]}),
		"file: p/lib.so: the wheel unpacks to more than": wheelOf(map[string][]byte{
			"p/lib.so": append([]byte("\x7fELF"), make([]byte, 3*baseUnpackedBytes/2)...),
		}),
	} {
		if _, err := readContent(t, content); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
	if left := must(filepath.Glob(filepath.Join(temporary, "gfxmatrix-*"))); len(left) > 0 {
		t.Errorf("left behind %v", left)
	}
}
