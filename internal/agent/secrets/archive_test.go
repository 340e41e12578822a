package secrets

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func gzipped(content []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(content)
	w.Close()
	return out.Bytes()
}

func tarred(content []byte) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, member := range [][]byte{[]byte("first"), content} {
		_ = w.WriteHeader(&tar.Header{Name: "file", Size: int64(len(member))})
		_, _ = w.Write(member)
	}
	w.Close()
	return out.Bytes()
}

func zipped(content []byte) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, member := range [][]byte{[]byte("first"), content} {
		entry, _ := w.Create("file")
		_, _ = entry.Write(member)
	}
	w.Close()
	return out.Bytes()
}

func inAr(content []byte) []byte {
	return fmt.Appendf(nil, "!<arch>\n%-48s%-10d`\nodd\n%-48s%-10d`\n%s", "first", 3, "data", len(content), content)
}

func searchBytes(t *testing.T, content []byte) SearchResult {
	t.Helper()
	name := filepath.Join(t.TempDir(), "artifact")
	if err := os.WriteFile(name, content, 0o644); err != nil {
		t.Fatal(err)
	}
	result, err := tokenMasker().Search(name)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestSearchLooksInsideArchives(t *testing.T) {
	for name, pack := range map[string]func([]byte) []byte{
		"plain":          bytes.Clone,
		"gz":             gzipped,
		"tgz":            func(b []byte) []byte { return gzipped(tarred(b)) },
		"wheel":          zipped,
		"wheel in a tgz": func(b []byte) []byte { return gzipped(tarred(zipped(b))) },
		"tgz in a zip":   func(b []byte) []byte { return zipped(gzipped(tarred(b))) },
		"deb":            func(b []byte) []byte { return inAr(gzipped(tarred(b))) },
		"cut short":      func(b []byte) []byte { b = gzipped(b); return b[:len(b)-6] },
	} {
		// Text that compresses, or the secret would be stored as it is.
		padding := strings.Repeat("ghp_s3cr3t and T0ken ", 500)
		if got := searchBytes(t, pack([]byte(padding+token))); got != HoldsSecret {
			t.Errorf("%s with a secret: %v", name, got)
		}
		if got := searchBytes(t, pack([]byte(padding))); got != Clean {
			t.Errorf("%s without one: %v", name, got)
		}
	}
}

func TestSearchTakesFalseMagicForPlainBytes(t *testing.T) {
	for _, magic := range []string{"", "\x1f\x8b", "BZh", zipMagic, arMagic, strings.Repeat(" ", tarMagicOffset) + tarMagic} {
		if searchBytes(t, []byte(magic)) != Clean || searchBytes(t, []byte(magic+strings.Repeat(" ", 9000)+token)) != HoldsSecret {
			t.Errorf("wrong after %q", magic)
		}
	}
}

func TestSearchIsBounded(t *testing.T) {
	content := []byte("nothing")
	for range maxNesting {
		content = gzipped(content)
	}
	if within, past := searchBytes(t, content), searchBytes(t, gzipped(content)); within != Clean || past != Unchecked {
		t.Errorf("at the limit of nesting: %v; past it: %v", within, past)
	}
	s := &search{masker: tokenMasker(), budget: 1 << 16}
	endless := &io.LimitedReader{R: bytes.NewReader(make([]byte, 1<<20)), N: 1 << 20}
	if _ = s.layer(endless, 0); s.result != Unchecked || endless.N < 1<<19 {
		t.Errorf("past the budget: %v, with %d bytes unread", s.result, endless.N)
	}
}

// Whatever the nesting, a secret is found wherever it lies, a clean file is clean, and damage is no error.
func TestSearchOnGeneratedArchives(t *testing.T) {
	name := filepath.Join(t.TempDir(), "artifact")
	search := func(t *rapid.T, content []byte) SearchResult {
		if err := os.WriteFile(name, content, 0o644); err != nil {
			t.Fatal(err)
		}
		result, err := tokenMasker().Search(name)
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	packers := map[string]func([]byte) []byte{"gzip": gzipped, "tar": tarred, "zip": zipped, "ar": inAr}
	rapid.Check(t, func(t *rapid.T) {
		padding := bytes.Repeat([]byte("ghp_s3cr3t "), rapid.IntRange(0, 500).Draw(t, "padding"))
		clean, leaking := padding, slices.Insert(bytes.Clone(padding), rapid.IntRange(0, len(padding)).Draw(t, "at"), []byte(token)...)
		for _, format := range rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(packers))), 0, 4).Draw(t, "formats") {
			clean, leaking = packers[format](clean), packers[format](leaking)
		}
		if search(t, clean) != Clean || search(t, leaking) != HoldsSecret {
			t.Fatalf("clean: %v; with a secret: %v", search(t, clean), search(t, leaking))
		}
		if len(clean) > 0 {
			clean[rapid.IntRange(0, len(clean)-1).Draw(t, "damaged")] = rapid.Byte().Draw(t, "damage")
			if got := search(t, clean[:rapid.IntRange(0, len(clean)).Draw(t, "cut")]); got != Clean {
				t.Fatalf("damaged: %v", got)
			}
		}
	})
}

func FuzzSearch(f *testing.F) {
	f.Add(inAr(gzipped(tarred([]byte("text")))))
	f.Add(zipped([]byte("text")))
	f.Fuzz(func(t *testing.T, content []byte) {
		if searchBytes(t, append(bytes.Clone(content), token...)) == Clean {
			t.Error("a secret after the archive was missed")
		}
	})
}
