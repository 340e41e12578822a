package typo

import (
	"strings"
	"testing"
)

func TestNearest(t *testing.T) {
	for _, test := range []struct{ word, valid, want string }{
		{"tset", "build test", "test"},
		{"BUILD", "guild build", "build"},
		{"gfx90", "gfx190 gfx900 gfx906", "gfx900"},
		{strings.Repeat("a", 1<<20), "b aa", "aa"},
		{"x", "", ""},
	} {
		if got := Nearest(test.word, strings.Fields(test.valid)); got != test.want {
			t.Errorf("nearest to %.20q among %q is %q, want %q", test.word, test.valid, got, test.want)
		}
	}
}
