package crash

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/runner/secrets"
)

func TestScriptNeedsNothingOfTheProject(t *testing.T) {
	for name, c := range map[string]struct {
		command []string
		want    string
	}{
		"a clang job": {
			[]string{"clang", "-cc1", "-emit-obj", "-I", "inc", "-D", "A=1", "-header-include-file", "/tmp/h", "-O3", "-o", "k.o", "-x", "hip", "src/k.hip"},
			"-cc1|-emit-obj|-O3|-o|OUT|-x|hip-cpp-output|./source.hipi|",
		},
		"a driver": {
			[]string{"g++", "-Iinc", "-MD", "-MF", "a.d", "-fname=$(touch x) hunter2", "src/a.cpp", "-o", "app"},
			"-fname=$(touch x) ***|-c|-o|OUT|-x|c++-cpp-output|./source.ii|",
		},
	} {
		t.Run(name, func(t *testing.T) {
			captured := t.TempDir()
			for file, content := range map[string]string{
				"command": strings.Join(c.command, "\x00") + "\x00", "folder": "/src\n", "source": "int hunter2;",
				"compiler": "#!/bin/sh\nfor word; do case $word in */source.o) word=OUT; esac; printf '%s|' \"$word\"; done",
			} {
				if err := os.WriteFile(filepath.Join(captured, file), []byte(content), 0o755); err != nil {
					t.Fatal(err)
				}
			}
			suspect, err := Read(captured)
			if err != nil || !strings.HasPrefix(suspect.Original, "/src/src/") {
				t.Fatalf("Read = %+v, %v", suspect, err)
			}
			script := exec.Command("sh", "./"+Script)
			script.Env = append(os.Environ(), "COMPILER="+filepath.Join(captured, "compiler"))
			if script.Dir, err = suspect.Write(secrets.NewMasker(map[string]string{"TOKEN": "hunter2"})); err != nil {
				t.Fatal(err)
			}
			if got, err := script.Output(); string(got) != c.want {
				t.Errorf("the compiler got %q (%v), want %q", got, err, c.want)
			}
			if source, _ := os.ReadFile(filepath.Join(script.Dir, suspect.sourceName())); string(source) != "int ***;" {
				t.Errorf("the source is %q", source)
			}
		})
	}
}

func TestNameIsSafeAndTellsSignaturesApart(t *testing.T) {
	a, b := Name("../x: Cannot select: FADD"), Name("y: Cannot select: FADD")
	if a == b || !strings.HasPrefix(a, "cannot-select-fadd-") || !filepath.IsLocal(Name("../..")) {
		t.Errorf("got %q, %q and %q", a, b, Name("../.."))
	}
}
