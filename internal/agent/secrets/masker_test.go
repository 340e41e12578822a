package secrets

import (
	"bytes"
	"encoding/base64"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

const token = "ghp_s3cr3t?T0ken~~"

func tokenMasker() *Masker { return NewMasker(map[string]string{"TOKEN": token}) }

func TestMask(t *testing.T) {
	m := NewMasker(map[string]string{"TOKEN": "p@ss word/it's", "KEY": "{\nfirst line of a key\n}\n", "EMPTY": ""})
	for text, want := range map[string]string{
		"a p@ss word/it's b":             "a *** b",
		"?t=p%40ss+word%2Fit%27s":        "?t=***",
		`+ curl 'p@ss word/it'\''s'`:     "+ curl '***'",
		"Basic cEBzcyB3b3JkL2l0J3M=":     "Basic ***M=",
		"log: first line of a key { x }": "log: *** { x }",
	} {
		if got := m.Mask(text); got != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
	}
}

// Each script prints the secret $S between "<<" and ">>", escaped by a real shell or as a tool does it.
func TestMaskHoweverAShellEscapes(t *testing.T) {
	scripts := map[string]string{
		"printf %q":       `printf '%q' "<<$S>>"`,
		"printf %q twice": `printf '%q' "$(printf '%q' "<<$S>>")"`,
		"@Q three times":  `S="<<$S>>"; S=${S@Q}; S=${S@Q}; echo "${S@Q}"`,
		"export":          `export S="<<$S>>"; declare -p S`,
		"set -x":          `set -x; : "<<$S>>"`,
		"sh's export":     `env -i S="<<$S>>" sh -c 'export -p'`,
		"coreutils":       `env printf '%q' "<<$S>>"`,
		"hipcc":           `printf '%s' "<<$S>>" | LC_ALL=C sed 's|[^-a-zA-Z0-9_=+,./]|\\&|g'`,
		"make":            `S="<<$S>>"; echo "${S//\$/\$\$}"`,
	}
	values := []string{"Zq0ub4Zq@and#3Zq", "Zq$!", `'Zq"it's \Zq$HOME` + "`Zq`", "Zq é\tZq(*)", "Zq\nZq\x01Zq", `Zq\nZq\`}
	for name, script := range scripts {
		for _, value := range values {
			for _, locale := range []string{"C", "C.UTF-8"} {
				command := exec.Command("bash", "-c", script)
				command.Env = append(os.Environ(), "S="+value, "LC_ALL="+locale)
				printed, err := command.CombinedOutput()
				if err != nil && name == "coreutils" {
					continue // The printf of macOS has no %q.
				}
				got := NewMasker(map[string]string{"S": value}).Mask(string(printed))
				if err != nil || strings.Contains(got, "Zq") || !strings.Contains(got, mask) || !strings.Contains(got, "<") || !strings.Contains(got, ">") {
					t.Errorf("%s in %s: %q became %q (%v)", name, locale, printed, got, err)
				}
			}
		}
	}
}

func TestMaskLeavesTextThatOnlyResemblesASecret(t *testing.T) {
	const text = `paw pa$w pa\$\$ x "pa" '$$'w`
	if got := NewMasker(map[string]string{"S": "pa$$w"}).Mask(text); got != text {
		t.Errorf("got %q", got)
	}
}

func TestMaskFileAcrossChunks(t *testing.T) {
	const secret = "top-secret"
	m := NewMasker(map[string]string{"TOKEN": secret})
	name := filepath.Join(t.TempDir(), "log")
	for before := chunkSize - len(secret); before <= chunkSize; before++ {
		start := strings.Repeat("x", before)
		if err := os.WriteFile(name, []byte(start+secret+" and "+secret), 0o644); err != nil {
			t.Fatal(err)
		}
		if found, err := m.InFile(name); !found || err != nil {
			t.Fatalf("at %d: InFile = %v, %v", before, found, err)
		}
		if err := m.MaskFile(name); err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(name); string(got) != start+"*** and ***" {
			t.Errorf("at %d the file ends with %q", before, got[before-1:])
		}
	}
}

func TestMaskSeesThroughWhatReportsDrop(t *testing.T) {
	for name, between := range map[string]string{
		"gcc and grep":     "\x1b[01;31m\x1b[K",
		"tput sgr0":        "\x1b(B\x1b[m",
		"a hyperlink":      "\x1b]8;;https://example.org\x1b\\",
		"a title":          "\x1b]0;title\a",
		"a control byte":   "\x00",
		"zero width space": "\u200b",
		"a BOM":            "\ufeff",
	} {
		for cut := range len(token) {
			text := "é " + token[:cut] + between + token[cut:] + " b"
			if got := words.Text(tokenMasker().Mask(text)); strings.Replace(got, "\ufffd", "", 1) != "é *** b" {
				t.Errorf("%s at %d: %q", name, cut, got)
			}
		}
	}
	if got := tokenMasker().Mask("\x1b]8;;https://" + token + "@host\alink"); got != "\x1b]8;;https://***@host\alink" {
		t.Errorf("inside a hyperlink: %q", got)
	}
}

func TestMaskBase64AtEveryAlignment(t *testing.T) {
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding} {
		for _, user := range []string{"ab:", "abc:", "abcd:"} {
			got := tokenMasker().Mask(encoding.EncodeToString([]byte(user + token + "\n")))
			before, after, masked := strings.Cut(got, mask)
			if !masked || len(before) > len(user)*4/3+1 || len(after) > 4 {
				t.Errorf("after %q: %s", user, got)
			}
		}
	}
	long := strings.Repeat("0123456789", 9)
	encoded := base64.StdEncoding.EncodeToString([]byte(long))
	if got := NewMasker(map[string]string{"A": long}).Mask(encoded[:76] + "\n" + encoded[76:]); got != "***\n***" {
		t.Errorf("wrapped: %q", got)
	}
}

func TestWriterMasksAsMaskDoesHoweverTheTextIsCut(t *testing.T) {
	m := NewMasker(map[string]string{"A": "abab", "B": "b\nmé", "C": "ba;1", "D": `'a\b`})
	pieces := []string{"a", "b", "ab", "\n", "\r", "m", "é", ";1", "\x1b[;1m", "\x1b]8;;x\a", "\u200b", " ", `\`, "'", "$"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 40).Draw(t, "text"), "")
		var got bytes.Buffer
		w := m.Writer(&got)
		for chunk := range slices.Chunk([]byte(text), rapid.IntRange(1, 9).Draw(t, "size")) {
			_, _ = w.Write(chunk)
		}
		if err := w.Close(); err != nil || got.String() != m.Mask(text) {
			t.Fatalf("got %q (%v), want %q", &got, err, m.Mask(text))
		}
	})
}

func TestWriterPassesLinesOnAtOnce(t *testing.T) {
	var got bytes.Buffer
	w := tokenMasker().Writer(&got)
	for _, step := range [][2]string{
		{"ends with ghp_\n", "ends with ghp_\n"},
		{"\x1b]0;no end\r\n", "\x1b]0;no end\r\n"},
		{"a " + token[:5], "a "},
		{token[5:] + "\n", "***\n"},
	} {
		got.Reset()
		if _, err := io.WriteString(w, step[0]); err != nil || got.String() != step[1] {
			t.Errorf("after %q: got %q (%v), want %q", step[0], &got, err, step[1])
		}
	}
}

func TestWriterHoldsLittleOfAnEndlessLine(t *testing.T) {
	for _, endless := range [][2]string{{"", "x"}, {"\x1b]", "x"}, {"ghp_", "\x00"}, {"", "a"}} {
		s := &stream{masker: NewMasker(map[string]string{"A": token, "B": "aaaa"}), out: io.Discard}
		_, _ = io.WriteString(s, endless[0]+strings.Repeat(endless[1], 1<<20))
		if cap(s.held) > 1<<19 {
			t.Errorf("%q: held %d bytes", endless, cap(s.held))
		}
	}
}

func TestWithPasswords(t *testing.T) {
	for address, want := range map[string][]string{
		"":                                 {"t"},
		"https://mirror.example/a@b":       {"t"},
		"https://me:p%40ss@mirror.example": {"p%40ss", "p@ss", "t"},
		"https://key@mirror.example/apt":   {"key", "t"},
	} {
		if got := slices.Sorted(maps.Values(WithPasswords(map[string]string{"TOKEN": "t"}, address, address))); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", address, got, want)
		}
	}
}

func BenchmarkWriter(b *testing.B) {
	log := bytes.Repeat([]byte("\x1b[1msrc/a.hip:3:1: \x1b[35mwarning: \x1b[0munused variable 'x' [-Wunused-variable]\n"), 10_000)
	w := tokenMasker().Writer(io.Discard)
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		_, _ = w.Write(log)
	}
}
