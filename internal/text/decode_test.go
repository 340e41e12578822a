package text

import (
	"io"
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	for saved, want := range map[string]string{
		"":                      "",
		"a":                     "a",
		"aé":                    "aé",
		"\xef\xbb\xbfaé":        "aé",
		"\xff\xfea\x00\xe9\x00": "aé",
		"\xfe\xff\x00a\x00\xe9": "aé",
		"a\xe9":                 "a\xe9",
	} {
		if got, err := io.ReadAll(Decode(strings.NewReader(saved))); string(got) != want || err != nil {
			t.Errorf("%q: got %q (%v), want %q", saved, got, err, want)
		}
	}
}
