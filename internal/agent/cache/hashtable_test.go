package cache

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// rewrite changes a file's content, and leaves its inode, size and mtime as they were.
func rewrite(t *testing.T, path, from, to string) {
	t.Helper()
	before, err := os.Stat(path)
	must(t, err)
	text, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, []byte(strings.Replace(string(text), from, to, 1)), 0o644))
	must(t, os.Chtimes(path, before.ModTime(), before.ModTime()))
}

func TestEveryHeaderIsComparedByContent(t *testing.T) {
	for name, padding := range map[string]int{"net.socket.h": 0, "bin/config.h": 0, "table.h": 9 << 20} {
		c := newContainer(t, files{"a.cpp": "#include <" + name + ">\nint n = VALUE;"})
		system := t.TempDir()
		header := filepath.Join(system, name)
		must(t, replaceFile(header, []byte("#define VALUE 1\n"+strings.Repeat(" ", padding))))
		time.Sleep(minAge)
		line := "g++ -c a.cpp -isystem " + system
		c.wantRuns(1, line)
		c.wantRuns(0, line)
		rewrite(t, header, "1", "z")
		time.Sleep(minAge)
		c.wantFailure(line, "not declared")
		rewrite(t, header, "z", "1")
		c.wantRuns(0, line)
	}
}

func TestAFileIsHashedOnceUntilItChanges(t *testing.T) {
	dir := t.TempDir()
	path, hashed := filepath.Join(dir, "a.h"), 0
	must(t, os.WriteFile(path, []byte("one"), 0o644))
	want := func(reads int, why string) {
		t.Helper()
		table := openHashTable(filepath.Join(dir, "hashes"), why)
		defer table.close()
		states := newFileStates(table)
		hashed = 0
		got := table.remember(path, stat(path).stamp, func(path string) contentHash { hashed++; return states.hashFile(path) })
		if hashed != reads || got != states.hashFile(path) {
			t.Errorf("%s: read %d times, want %d; the hash is right: %v", why, hashed, reads, got == states.hashFile(path))
		}
	}
	defer func(age time.Duration) { minAge = age }(minAge)
	minAge = time.Hour
	want(1, "a new file")
	want(1, "a file that may still change unseen")
	minAge = 0
	want(1, "an old file")
	want(0, "the same in another cell")
	time.Sleep(20 * time.Millisecond)
	rewrite(t, path, "one", "two")
	want(1, "another content")

	table, err := os.ReadFile(filepath.Join(dir, "hashes"))
	must(t, err)
	for i := 0; i < len(table); i += slotSize {
		table[i] ^= 1
	}
	must(t, os.WriteFile(filepath.Join(dir, "hashes"), table, 0o644))
	want(1, "a damaged table")
}

func TestAStampWithoutARealCtimeHoldsForOneCell(t *testing.T) {
	first, second := &hashTable{session: "first"}, &hashTable{session: "second"}
	if s := (stamp{changed: int64(time.Second)}); first.identify("a.h", s) == second.identify("a.h", s) {
		t.Error("a file of an image with fixed times is taken for the same in another cell")
	}
}
