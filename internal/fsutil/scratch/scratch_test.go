package scratch

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
)

func newFolder(t *testing.T) string {
	t.Helper()
	dir, err := New()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { Remove(dir) })
	return dir
}

func TestNewRemovesOnlyWhatEndedRunsLeft(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	running, killed := newFolder(t), newFolder(t)
	foreign := filepath.Join(os.TempDir(), prefix+"123")
	if err := errors.Join(os.Mkdir(foreign, 0o755), os.MkdirAll(killed+"/read-only/inner", 0o755), os.Chmod(killed+"/read-only", 0o500)); err != nil {
		t.Fatal(err)
	}
	lock, _ := held.LoadAndDelete(killed)
	lock.(*Lock).Release()
	newFolder(t)
	for dir, want := range map[string]bool{running: true, foreign: true, killed: false} {
		if _, err := os.Stat(dir); (err == nil) != want {
			t.Errorf("%s: want it kept: %v; got %v", dir, want, err)
		}
	}
}

func TestNewKeepsOutOfTmp(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("TMPDIR", "/tmp/")
	if dir := newFolder(t); filepath.Base(filepath.Dir(dir)) != "runs" {
		t.Errorf("got %s", dir)
	}
}

func TestAFolderHasOneHolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "folder")
	first, err := LockFolder(dir)
	if _, second := LockFolder(dir); err != nil || !errors.Is(second, fsutil.ErrLocked) {
		t.Fatalf("the first: %v; the second: %v", err, second)
	}
	first.Release()
	next, err := LockFolder(dir)
	if err != nil {
		t.Fatal(err)
	}
	next.RemoveFolder()
	if _, err := os.Stat(dir); err == nil {
		t.Error("the folder is still there")
	}
}
