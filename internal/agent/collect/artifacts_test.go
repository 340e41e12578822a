package collect

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestArtifactsWithOneNameAreAllKept(t *testing.T) {
	source := t.TempDir()
	for _, name := range []string{"a/b/lib.so", "a/lib.so", "lib.so", "a/b/bin", "a/bin/tool"} {
		if err := writeInNewFolder(filepath.Join(source, name), name); err != nil {
			t.Fatal(err)
		}
	}
	for patterns, want := range map[string]string{
		"../lib.so":                     "lib.so=a/lib.so",
		"lib.so *.so ../b/lib.so":       "lib.so=a/b/lib.so",
		"../lib.so lib.so":              "_parent/lib.so=a/lib.so lib.so=a/b/lib.so",
		"lib.so ../lib.so ../../lib.so": "lib.so=a/b/lib.so _parent/lib.so=a/lib.so __parent/lib.so=lib.so",
		"bin ../bin":                    "bin=a/b/bin _parent/bin/tool=a/bin/tool",
	} {
		artifacts, notes, err := Artifacts(source, filepath.Join(source, "a/b"), strings.Fields(patterns))
		var got []string
		for _, artifact := range artifacts {
			content, _ := os.ReadFile(artifact.Path)
			got = append(got, artifact.Name+"="+string(content))
		}
		if strings.Join(got, " ") != want || notes != nil || err != nil {
			t.Errorf("%s: got %q (%q, %v), want %q", patterns, got, notes, err, want)
		}
	}
}

func writeInNewFolder(name, content string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return os.WriteFile(name, []byte(content), 0o644)
}
