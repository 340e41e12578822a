package source

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/runner/scratch"
)

const (
	indexFile  = "index-1"
	copyPrefix = "copy-"
	// settling is the coarsest step of a file system's clock. A file that changed more recently than
	// this could change again and keep its stamp.
	settling = 2 * time.Second

	lfsPointerStart, lfsPointerSize = "version https://git-lfs.github.com/spec/v1", 1024
)

// copyIndex says what a store's copy holds, so that a file that has not changed is not read again.
type copyIndex struct {
	// Folder is the name of the copy in the store.
	Folder string
	// Files also keeps those that are gone, for their Newest.
	Files map[string]record
}

type record struct {
	// Origin is zero where the stamp was too recent to be trusted.
	Origin, Copy stamp
	Summary      summary
	// Newest is the latest time of modification that the copy has had under this name.
	Newest int64
}

// update makes the store's copy hold just the entries, fills in their summaries, and returns its path.
func (s *store) update(ctx context.Context, entries []*entry) (string, error) {
	index := s.readIndex()
	dir := filepath.Join(s.dir, index.Folder)
	if err := arrange(dir, entries); err != nil {
		return "", err
	}
	records, errs := make([]record, len(entries)), make([]error, len(entries))
	inParallel(len(entries), func(i int) {
		e := entries[i]
		if errs[i] = ctx.Err(); errs[i] == nil && e.kind == regularFile {
			records[i], errs[i] = updateFile(e, filepath.Join(dir, e.name), index.Files[e.name])
		}
	})
	changed, mistakable := false, false
	for i, e := range entries {
		if errors.Is(errs[i], fs.ErrNotExist) {
			e.kind = special // It has just been deleted.
		} else if errs[i] != nil {
			return "", errs[i]
		}
		before, known := index.Files[e.name]
		if now := records[i]; e.kind == regularFile && now != before {
			changed, index.Files[e.name] = true, now
			differs := now.Summary != before.Summary || now.Copy.Modified != before.Copy.Modified
			mistakable = mistakable || known && differs && now.Copy.Modified <= before.Newest
		}
	}
	// The engine takes a file for unchanged if it has had one with that path, size and time. Where
	// that could be so of other content, as after `cp -p`, the copy moves to a path new to the engine.
	if mistakable {
		index.Folder = copyPrefix + rand.Text()
		if err := os.Rename(dir, filepath.Join(s.dir, index.Folder)); err != nil {
			return "", err
		}
	}
	if changed {
		return filepath.Join(s.dir, index.Folder), s.writeIndex(index)
	}
	return dir, nil
}

// inParallel calls work for each number below n, on as many goroutines as a disk keeps busy.
func inParallel(n int, work func(int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 8) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
}

// readIndex starts anew where there is no sound index, and removes the copies that it does not name.
func (s *store) readIndex() copyIndex {
	var index copyIndex
	content, _ := os.ReadFile(filepath.Join(s.dir, indexFile))
	if gob.NewDecoder(bytes.NewReader(content)).Decode(&index) != nil || index.Files == nil {
		index = copyIndex{Folder: copyPrefix + rand.Text(), Files: map[string]record{}}
	}
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), copyPrefix) && entry.Name() != index.Folder {
			scratch.Remove(filepath.Join(s.dir, entry.Name()))
		}
	}
	return index
}

func (s *store) writeIndex(index copyIndex) error {
	var content bytes.Buffer
	if err := gob.NewEncoder(&content).Encode(index); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.dir, indexFile), content.Bytes(), 0o600)
}

// arrange removes from dir what the entries do not have, and makes their folders and links.
func arrange(dir string, entries []*entry) error {
	wanted := make(map[string]*entry, len(entries))
	for _, e := range entries {
		wanted[e.name] = e
		for above := path.Dir(e.name); wanted[above] == nil; above = path.Dir(above) {
			wanted[above] = &entry{name: above, kind: folder}
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	err := filepath.WalkDir(dir, func(onDisk string, found fs.DirEntry, err error) error {
		if err != nil || onDisk == dir {
			return err
		}
		name := onDisk[len(dir)+1:]
		if e := wanted[name]; e != nil && e.isLike(onDisk, found) {
			delete(wanted, name)
			return nil
		}
		if err := os.RemoveAll(onDisk); err != nil {
			return err
		}
		return passOver(found)
	})
	// Folders come first, so that none is made through a link whose name differs only in case.
	for name, e := range wanted {
		if err == nil && e.kind == folder {
			err = os.MkdirAll(filepath.Join(dir, name), 0o755)
		}
	}
	for name, e := range wanted {
		if err == nil && e.kind == link {
			err = os.Symlink(e.target, filepath.Join(dir, name))
		}
	}
	return err
}

// isLike compares all but a file's content.
func (e *entry) isLike(onDisk string, found fs.DirEntry) bool {
	switch e.kind {
	case folder:
		return found.IsDir()
	case link:
		target, err := os.Readlink(onDisk)
		return err == nil && target == e.target
	default:
		return found.Type().IsRegular()
	}
}

// updateFile copies a file unless both it and its copy are as the record has them.
func updateFile(e *entry, to string, before record) (record, error) {
	_, present, err := lstat(to)
	intact := err == nil && present == before.Copy
	if intact && (e.origin != "" && e.stamp == before.Origin || e.origin == "" && sha256.Sum256(e.content) == before.Summary.Sum) {
		e.summary = before.Summary
		return before, nil
	}
	if err == nil {
		if err := os.Remove(to); err != nil {
			return record{}, err
		}
	}
	now := record{Origin: e.stamp}
	if time.Since(time.Unix(0, e.stamp.Changed)) < settling {
		now.Origin = stamp{}
	}
	if e.summary, err = e.write(to); err != nil {
		return record{}, err
	}
	_, now.Copy, err = lstat(to)
	now.Summary, now.Newest = e.summary, max(before.Newest, now.Copy.Modified)
	return now, err
}

// write keeps the mode and the time, by which make decides what to generate again.
func (e *entry) write(to string) (summary, error) {
	var content io.Reader = bytes.NewReader(e.content)
	modified := time.Now()
	if e.origin != "" {
		original, err := os.Open(e.origin)
		if err != nil {
			return summary{}, err
		}
		defer original.Close()
		content, modified = original, time.Unix(0, e.stamp.Modified)
	}
	// The first read takes all of a small file, and saves the buffer that io.Copy would make.
	head := make([]byte, min(e.stamp.Size+1, 64<<10))
	n, err := io.ReadFull(content, head)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return summary{}, err
	}
	parts := io.Reader(bytes.NewReader(head[:n]))
	if n == len(head) {
		parts = io.MultiReader(parts, content)
	}
	sum := sha256.New()
	err = writeFile(to, e.stamp.Permissions, modified, func(file io.Writer) error {
		_, err := io.Copy(io.MultiWriter(file, sum), parts)
		return err
	})
	return summary{[sha256.Size]byte(sum.Sum(nil)), n < lfsPointerSize && bytes.HasPrefix(head, []byte(lfsPointerStart))}, err
}
