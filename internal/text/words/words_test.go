package words_test

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

func TestWording(t *testing.T) {
	letters := []string{"a", "b", "c"}
	for _, c := range []struct{ got, want string }{
		{words.Count(1, "cell"), "1 cell"},
		{words.Count(0, "cell"), "0 cells"},
		{words.List(nil, 3), ""},
		{words.List(letters[:1], 3), "a"},
		{words.List(letters, 3), "a, b and c"},
		{words.List(letters, 2), "a, b and 1 more"},
		{words.Duration(0.42), "0.4s"},
		{words.Duration(9.96), "10s"},
		{words.Duration(125), "2m5s"},
		{words.Cut("abcdef", 4), "abc…"},
		{words.Cut("長い名前", 5), "長い…"},
		{words.CutName("nightly-2024-05", 9), "night…-05"},
		{strings.Join(words.Wrap("run `make all` again", 12), "|"), "run|`make all`|again"},
		{strings.Join(words.Wrap("a bcdefg", 4), "|"), "a|bcde|fg"},
		{words.NoCommand("std::vector"), "std::vector"},
		{words.NoCommand("  ::error::x"), `  \::error::x`},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[1;31merror:\x1b[0m naïve 長\t<b>": "error: naïve 長\t<b>",
		"a\r\nb\rc\u2028d":                     "a\nb\nc\nd",
		"\x00\x08\xff\u009b\u202e\ufffe":       "������",
		"\x1b]0;a title with no end\nnext":     "\nnext",
		"#\u200b#[error] #\x1b[0m#vso[task]":   `##\[error] ##vso\[task]`,
	} {
		if got := words.Text(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestAnyLineKeepsToItsWidth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("ab  長é`:#[\n\t\x1b"))).Draw(t, "text")
		line, width := words.Line(text), rapid.IntRange(2, 30).Draw(t, "width")
		if strings.ContainsAny(line, "\n\t\x1b") || words.Line(line) != line {
			t.Fatalf("the line is %q", line)
		}
		for _, part := range append(words.Wrap(line, width), words.Cut(line, width), words.CutName(line, width)) {
			if ansi.StringWidth(part) > width {
				t.Fatalf("%q is wider than %d", part, width)
			}
		}
	})
}
