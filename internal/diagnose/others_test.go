package diagnose

import (
	"fmt"
	"strings"
	"testing"
)

func signatures(log string) string {
	d := Text(log, Options{})
	all := d.Signature
	for _, other := range d.Others {
		all += "; " + other.Signature
	}
	return all
}

func TestParallelErrorsAreIndependent(t *testing.T) {
	for _, c := range []struct{ name, log, want string }{
		{
			"clang counts its errors",
			"a.h:1:1: error: one\na.h:2:1: error: its result\n2 errors generated when compiling for gfx90a.\nb.h:1:1: error: two\n1 error generated.",
			"a.h: one; b.h: two",
		},
		{
			"two sources take turns",
			"a.c:1:1: error: one\nb.hip:1:1: error: two\na.c:2:1: error: its result\nb.hip:2:1: error: its result",
			"a.c: one; b.hip: two",
		},
		{"two sources of one name", "x/k.cu(1): error: one\ny/k.cu(1): error: two", "k.cu: one; k.cu: two"},
		{
			"headers of two sources",
			"In file included from a.cc:1:\na.h:1:1: error: one\nIn file included from c.h:1,\n    from b.cpp:1:\nb.h: In function 'f':\nb.h:1:1: error: two",
			"a.h: one; b.h: two",
		},
		{
			"a source and its header",
			"In file included from a.cc:1:\na.h:1:1: error: one\na.h:2:1: error: its result\na.cc:9:1: error: its result",
			"a.h: one",
		},
		{
			"a source that includes another",
			"a.cpp:1:1: error: one\nIn file included from a.cpp:2:\npart.cpp:1:1: error: its result",
			"a.cpp: one",
		},
		{
			"one error for two targets",
			"a.hip:1:1: error: one\n1 error generated when compiling for gfx90a.\na.hip:1:1: error: one\n1 error generated when compiling for host.",
			"a.hip: one",
		},
	} {
		if got := signatures(c.log + "\nmake: *** [Makefile:2: a.o] Error 1"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestOneFaultInManyFilesHidesNoOther(t *testing.T) {
	var log strings.Builder
	for i := range 40 {
		fmt.Fprintf(&log, "k%d.hip:1:1: error: common\n", i)
		if i == 20 {
			log.WriteString("odd.hip:1:1: error: rare\n")
		}
	}
	if got := signatures(log.String()); !strings.Contains(got, "odd.hip: rare") {
		t.Errorf("got %q, want the rare error too", got)
	}
}
