package output

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func content(t *testing.T, dir, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return string(text)
}

func write(t *testing.T, w io.Writer, text string) {
	t.Helper()
	_, err := io.WriteString(w, text)
	must(t, err)
}

func TestLogGrowsUntilSaveReplacesIt(t *testing.T) {
	dir := t.TempDir()
	f := open(t, dir)
	defer f.Close()
	for _, closeFirst := range []bool{true, false} {
		log := f.Grow("logs/a.log")
		write(t, log, "so far")
		if got := content(t, dir, "logs/a.log"); got != "so far" {
			t.Errorf("the log holds %q", got)
		}
		if closeFirst {
			must(t, log.Close())
		}
		saved := save(t, f, "logs/a.log")
		must(t, log.Close())
		if saved != "logs/a.log" || content(t, dir, saved) != "ours" || !f.ours(saved) {
			t.Errorf("%s holds %q", saved, content(t, dir, saved))
		}
	}
}

func TestOnlySavedLogsStay(t *testing.T) {
	f := open(t, t.TempDir())
	defer f.Close()
	must(t, f.Grow("logs/saved.log").Close())
	must(t, f.Grow("rows/probe.log").Close())
	save(t, f, "logs/saved.log")
	if f.DropUnsaved(); !holds(f, "logs/saved.log") || holds(f, "rows") {
		t.Error("the wrong file was removed")
	}
}

func TestGrowingLogSparesTheUsersFileAndGoesAfterAKill(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "a.log"), []byte("mine"), 0o644))
	killed := open(t, dir)
	write(t, killed.Grow("a.log"), "cut sho")
	killed.Close()
	if got := content(t, dir, "a-2.log"); got != "cut sho" {
		t.Errorf("the log holds %q", got)
	}

	next := open(t, dir)
	defer next.Close()
	must(t, next.Clear(nil))
	if holds(next, "a-2.log") || content(t, dir, "a.log") != "mine" {
		t.Error("the wrong file was removed")
	}
}

func TestLogStopsGrowing(t *testing.T) {
	dir := t.TempDir()
	f := open(t, dir)
	defer f.Close()
	log := f.Grow("a.log")
	defer log.Close()
	for range 3 {
		write(t, log, strings.Repeat("x", maxGrowth/2))
	}
	if got := content(t, dir, "a.log"); len(got) > maxGrowth+100 || strings.Count(got, "the log is past 64 MiB") != 1 {
		t.Errorf("the log has %d bytes, and ends with %q", len(got), got[len(got)-100:])
	}
}

func holds(f *Folder, name string) bool {
	_, err := f.root.Lstat(name)
	return err == nil
}
