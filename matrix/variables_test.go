package matrix

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestHIPFlagsAreExportedOnlyWhereNoDefaultIsLost(t *testing.T) {
	for _, c := range []struct {
		name, content string
		want          bool
	}{
		{"Makefile", "all:\n\thipcc -c k.hip\n", false},
		{"Makefile", "all:\n\tclang++ $(HIPFLAGS) -c k.hip\n", true},
		{"rules.mk", "HIPFLAGS += -O2\nall:\n\tclang++ ${HIPFLAGS} -c k.hip\n", true},
		{"Makefile", "HIPFLAGS ?= -O3 -DFOO\nall:\n\thipcc $(HIPFLAGS) -c k.hip\n", false},
		{"Makefile", "ifndef HIPFLAGS\r\nHIPFLAGS = -O3\r\nendif\r\nX = $(HIPFLAGS)\r\n", false},
		{"Makefile", "ifeq ($(HIPFLAGS),)\nHIPFLAGS = -O3\nendif\n", false},
		{"build.sh", "clang++ ${HIPFLAGS:-} k.hip", true},
		{"build.sh", `clang++ ${HIPFLAGS:--O3} k.hip`, false},
		{"build", `[ -z "$HIPFLAGS" ] && HIPFLAGS=-O3`, false},
		{"setup.py", `flags = os.environ["HIPFLAGS"]`, true},
		{"setup.py", `flags = os.environ.get("HIPFLAGS", "")`, true},
		{"setup.py", `flags = os.environ.get("HIPFLAGS", "-O3")`, false},
		{"README.md", "Set $HIPFLAGS", false},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, c.name), []byte(c.content), 0o644); err != nil {
			t.Fatal(err)
		}
		if got := needsHIPFlagsExported(dir, indexFiles(dir)); got != c.want {
			t.Errorf("%s with %q: got %t", c.name, c.content, got)
		}
	}
}

func TestOnlyALeadingRootIsCutFromPaths(t *testing.T) {
	for text, want := range map[string]string{
		"/src/core/src/k.hip:1: error":       "core/src/k.hip:1: error",
		"core/src/k.hip includes '/src/a.h'": "core/src/k.hip includes 'a.h'",
		"cc -I/src/include /usr/src/b.c":     "cc -Iinclude /usr/src/b.c",
		"../src/k.hip and /src/src/k.hip":    "../src/k.hip and src/k.hip",
		"é/src/k.hip and a (1)/src/k.hip":    "é/src/k.hip and a (1)/src/k.hip",
	} {
		if got := withoutRoot(text, "/src"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestProgressIsReadFromTheLog(t *testing.T) {
	for text, want := range map[string]progress{
		"[1/340] Building a.o\n[12/340] Building b.o\n":                        {"12/340", 12, 340},
		"[ 45%] Building HIP object k.o\nwarning: [1/2] is no count\n":         {"45%", 45, 100},
		"Get:7 http://mirror jammy/main amd64 rocm-llvm amd64 17.0 [300 MB]\n": {text: "rocm-llvm"},
		"Unpacking librocblas4:amd64 (6.4.4-4) ...\n":                          {text: "librocblas4"},
		"hipcc -c k.hip\n": {},
	} {
		var got progress
		_, _ = (&liveLog{follower: discardedLog{io.Discard}, report: func(p progress) { got = p }}).Write([]byte(text))
		if got != want {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
}
