package output

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Folder {
	t.Helper()
	f, err := Open(dir)
	must(t, err)
	return f
}

func save(t *testing.T, f *Folder, name string) string {
	t.Helper()
	saved, err := f.Save(name, strings.NewReader("ours"), 0o644)
	must(t, err)
	return saved
}

func TestClearLeavesWhatIsEditedOrKept(t *testing.T) {
	dir := t.TempDir()
	first := open(t, dir)
	for _, name := range []string{"logs/old \"1\"\n.log", "logs/kept.log", "crashes/a/source.i", "artifacts/cell/deep/app"} {
		save(t, first, name)
	}
	first.Close()
	must(t, os.WriteFile(filepath.Join(dir, "crashes/a/source.i"), []byte("shrunk for hours"), 0o644))

	second := open(t, dir)
	must(t, second.Clear([]string{"logs/kept.log"}))
	if got := second.Unused("crashes/a"); got != "crashes/a-2" {
		t.Errorf("Unused = %q", got)
	}
	second.Close()
	var left []string
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		left = append(left, name)
		return err
	}))
	if want := []string{".", "crashes", "crashes/a", "crashes/a/source.i", manifestName, "logs", "logs/kept.log"}; !slices.Equal(left, want) {
		t.Errorf("left %q, want %q", left, want)
	}
	if written := Written(dir); !slices.Contains(written, "logs/kept.log") || slices.Contains(written, "crashes/a/source.i") {
		t.Errorf("Written = %q", written)
	}
}

func TestFolderIgnoresItselfOnlyWhileItIsOursAlone(t *testing.T) {
	for other, hidden := range map[string]bool{"bisect/" + manifestName: true, "logs/mine.txt": false, ".git/HEAD": false} {
		dir := t.TempDir()
		wantHidden := func(want bool) {
			f := open(t, dir)
			defer f.Close()
			must(t, f.Clear([]string{"logs/kept.log"}))
			save(t, f, "logs/kept.log")
			if rules, _ := os.ReadFile(filepath.Join(dir, ".gitignore")); strings.HasSuffix(string(rules), "\n*\n") != want {
				t.Errorf("%s: want it ignored: %v; got %q", other, want, rules)
			}
		}
		wantHidden(true)
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, other)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, other), nil, 0o644))
		wantHidden(hidden)
	}
}

func TestClearedFileCanBeRestoredBesideANewOne(t *testing.T) {
	dir := t.TempDir()
	f := open(t, dir)
	defer f.Close()
	save(t, f, "logs/a.log")
	save(t, f, "logs/b.log")
	must(t, f.Clear(nil, "logs/a.log", "logs/b.log"))
	write(t, f.Grow("logs/b.log"), "new")
	for name, want := range map[string]string{"logs/a.log": "logs/a.log", "logs/b.log": "logs/b-2.log"} {
		if got := f.Restore(name); got != want || f.Restore(name) != want || content(t, dir, got) != "ours" || !f.ours(got) {
			t.Errorf("%s came back as %s", name, got)
		}
	}
}

func TestNothingIsWrittenOutside(t *testing.T) {
	outside, dir := t.TempDir(), filepath.Join(t.TempDir(), "out")
	f := open(t, dir)
	defer f.Close()
	must(t, os.Symlink(outside, filepath.Join(dir, "logs")))
	must(t, os.Symlink(filepath.Join(outside, "target"), filepath.Join(dir, "report.md")))
	if log, report := save(t, f, "logs/a.log"), save(t, f, "report.md"); log != "logs-2/a.log" || report != "report-2.md" {
		t.Errorf("saved as %q and %q", log, report)
	}
	if saved, err := f.Save("../escaped", strings.NewReader(""), 0o644); err == nil {
		t.Errorf("saved as %q", saved)
	}
	if entries, _ := os.ReadDir(outside); len(entries) > 0 {
		t.Errorf("wrote %v outside", entries)
	}
}

func TestFolderOfAnotherRunOrProgramIsRefused(t *testing.T) {
	busy, foreign := t.TempDir(), t.TempDir()
	defer open(t, busy).Close()
	must(t, os.WriteFile(filepath.Join(foreign, manifestName), []byte("a list of mine"), 0o644))
	for dir, want := range map[string]string{busy: "another run", foreign: "did not write", filepath.Join(foreign, manifestName): "not a directory"} {
		if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Open(%s) = %v, want %q", dir, err, want)
		}
	}
}
