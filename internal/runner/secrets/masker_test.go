package secrets

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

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
