package fsutil

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestALockHasOneHolder(t *testing.T) {
	dir := t.TempDir()
	first, err := TryLock(dir)
	if _, second := TryLock(dir); err != nil || !errors.Is(second, ErrLocked) {
		t.Fatalf("the first: %v; the second: %v", err, second)
	}
	go first.Release()
	next, err := WaitForLock(dir)
	if err != nil {
		t.Fatal(err)
	}
	next.Release()
}

func TestAFailedReplaceLeavesOnlyTheOldFile(t *testing.T) {
	dir := t.TempDir()
	name := filepath.Join(dir, "file")
	if err := ReplaceWith(name, 0o644, []byte("old")); err != nil {
		t.Fatal(err)
	}
	err := Replace(name, 0o644, func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return io.ErrShortWrite
	})
	content, _ := os.ReadFile(name)
	if entries, _ := os.ReadDir(dir); !errors.Is(err, io.ErrShortWrite) || string(content) != "old" || len(entries) != 1 {
		t.Errorf("got the error %v, the content %q and the files %v", err, content, entries)
	}
}
