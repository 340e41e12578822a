package cache

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	maxSize = 5 << 30
	// trimInterval is the minimum time between two trims, each of which walks the whole cache.
	trimInterval = 10 * time.Minute
	// maxWait limits the wait for another cell, whose compiler may hang.
	maxWait = time.Minute
)

// store is the cache's folder. It holds a folder of entries for each key, and blobs named by their
// hashes. Files are written atomically, and may be removed at any time. Any error counts as a miss.
type store string

// entry is one result of a key. Inputs, Output, Dependencies and Facts name blobs.
type entry struct {
	Defines []string
	// Preprocessed is the hash of the source under Defines, if that was ever needed.
	Preprocessed string `json:",omitempty"`
	// CitesMacros says that a diagnostic quotes a macro's definition, and so may read differently under other Defines.
	CitesMacros bool `json:",omitempty"`
	// SawPlaceholder says that a dry run of hipcc looked for one of the files whose names it was given.
	SawPlaceholder bool `json:",omitempty"`

	// Inputs lists the paths on which the result depends, and InputsHash is the hash of what was found there.
	Inputs, InputsHash             string
	Output, Dependencies, Facts    string `json:",omitempty"`
	DependencyFile, Stdout, Stderr []byte `json:",omitempty"`
}

func storeIn(dir string) store { return store(filepath.Join(dir, "compiles")) }

func (s store) path(kind, name string) string {
	return filepath.Join(string(s), kind, name[:min(2, len(name))], name)
}

func (s store) entryPath(key string, e entry) string {
	return filepath.Join(s.path("keys", key), hashOf(append([]string{e.Inputs, e.InputsHash}, e.Defines...)...)+".json")
}

func (s store) hashTablePath() string { return filepath.Join(string(s), "hashes") }

func (s store) checkWritable() error {
	return replaceFile(filepath.Join(string(s), "format"), []byte(format))
}

func replaceFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "new")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = cmp.Or(err, file.Chmod(0o644), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

func (s store) write(blob []byte) string {
	name := hashBytes(blob)
	_ = replaceFile(s.path("blobs", name), blob)
	return name
}

func (s store) read(name string) ([]byte, bool) {
	blob, err := os.ReadFile(s.path("blobs", name))
	return blob, err == nil && hashBytes(blob) == name
}

func (s store) add(key string, e entry) {
	if text, err := json.Marshal(e); err == nil {
		_ = replaceFile(s.entryPath(key, e), text)
	}
}

// entries returns a key's most recently used entries.
func (s store) entries(key string) []entry {
	var entries []entry
	for _, file := range newestFirst(s.path("keys", key)) {
		if !strings.HasSuffix(file.path, ".json") || len(entries) == maxEntries {
			continue
		}
		var e entry
		if text, err := os.ReadFile(file.path); err == nil && json.Unmarshal(text, &e) == nil {
			entries = append(entries, e)
		}
	}
	return entries
}

// touch marks an entry and its blobs as used now, so that trimming keeps them.
func (s store) touch(key string, e entry) {
	now := time.Now()
	_ = os.Chtimes(s.entryPath(key, e), now, now)
	for _, blob := range []string{e.Inputs, e.Output, e.Dependencies, e.Facts} {
		if blob != "" {
			_ = os.Chtimes(s.path("blobs", blob), now, now)
		}
	}
}

type storedFile struct {
	path string
	fs.FileInfo
}

func newestFirst(folder string) []storedFile {
	var files []storedFile
	_ = filepath.WalkDir(folder, func(path string, found fs.DirEntry, err error) error {
		if err == nil && !found.IsDir() {
			if info, err := found.Info(); err == nil {
				files = append(files, storedFile{path, info})
			}
		}
		return nil
	})
	slices.SortFunc(files, func(a, b storedFile) int { return b.ModTime().Compare(a.ModTime()) })
	return files
}

func (s store) trimIfDue() {
	lastTrim := filepath.Join(string(s), "trimmed")
	if info, err := os.Stat(lastTrim); err == nil && time.Since(info.ModTime()).Abs() < trimInterval {
		return
	}
	if replaceFile(lastTrim, nil) == nil {
		s.trim(maxSize)
	}
}

func (s store) trim(limit int64) {
	const block = 4096
	for _, file := range newestFirst(string(s)) {
		if limit -= (file.Size() + block - 1) / block * block; limit < 0 {
			_ = os.Remove(file.path)
			// This removes the folder only once it is empty.
			_ = os.Remove(filepath.Dir(file.path))
		}
	}
}

// lock tells cells that one of them is compiling a key. The kernel releases it when its holder dies.
// Without locks, as on some network file systems, cells only repeat each other's work.
type lock struct {
	file       *os.File
	held, busy bool
}

// lock takes a key's lock if it is free, and notes in it the definitions that will be compiled.
func (s store) lock(key string, defines []string) *lock {
	folder := s.path("keys", key)
	_ = os.MkdirAll(folder, 0o755)
	file, err := os.OpenFile(filepath.Join(folder, "lock"), os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return &lock{}
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if err == nil && file.Truncate(0) == nil {
		_ = json.NewEncoder(file).Encode(append([]string{}, defines...))
	}
	return &lock{file: file, held: err == nil, busy: errors.Is(err, syscall.EWOULDBLOCK)}
}

// holder reports whether another process holds the lock. Its definitions are nil until it has noted them.
func (l *lock) holder() (defines []string, busy bool) {
	if l.busy {
		text, _ := io.ReadAll(l.file)
		_ = json.Unmarshal(text, &defines)
	}
	return defines, l.busy
}

// wait returns when the holder is done. It leaves the lock free, so that cells which turn out to need
// another result compile at the same time.
func (l *lock) wait() {
	file, done := l.file, make(chan struct{})
	l.file = nil
	go func() {
		_ = syscall.Flock(int(file.Fd()), syscall.LOCK_SH)
		_ = file.Close()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(maxWait):
	}
}

func (l *lock) release() {
	if l.held {
		_ = os.Remove(l.file.Name())
	}
	if l.file != nil {
		_ = l.file.Close()
	}
}
