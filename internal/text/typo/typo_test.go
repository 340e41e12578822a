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

func TestOnlyACloseWordIsSuggested(t *testing.T) {
	valid := strings.Fields("host MI6 build 6.0 gfx90a")
	for word, want := range map[string]string{
		"hots": "host", "biuld": "build", "6": "6.0", "gfx90a-please": "gfx90a", "GFX9OA": "gfx90a",
		"latest": "", "all": "", "rdna3": "", "most2": "", "": "",
	} {
		if want != "" {
			want = `; did you mean "` + want + `"?`
		}
		if got := Suggestion(word, valid); got != want {
			t.Errorf("%q gave %q, want %q", word, got, want)
		}
	}
	if got, want := Choices("weekly", []string{"pr", "nightly"}), "; choose from pr, nightly"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
