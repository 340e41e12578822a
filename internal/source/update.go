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
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
	"github.com/gfxmatrix/gfxmatrix/internal/fsutil/scratch"
)

const (
	indexFile      = "index-1"
	copyPrefix     = "copy-"
	fullCopyFolder = "whole"
	// clockResolution is the coarsest step of a file system's clock. A file that changed more
	// recently than this could change again and keep its stamp.
	clockResolution = 2 * time.Second

	lfsPointerStart, lfsPointerSize = "version https://git-lfs.github.com/spec/v1", 1024
)

// copyIndex says what a store's copy holds, so that a file that has not changed is not read again.
type copyIndex struct {
	// Folder is the name of the copy in the store.
	Folder string
	// Files keeps the records of deleted files too, because their Newest still matters.
	Files map[string]copyRecord
}

// copyRecord describes a file as it was when it was last copied.
type copyRecord struct {
	// Origin is zero where the stamp was too recent to be trusted.
	Origin, Copy stamp
	Summary      summary
	// Newest is the latest time of modification that the copy has had under this name.
	Newest int64
}

// update makes the store's copy hold just the entries, and fills in their summaries. It returns the
// folder that holds fullCopyFolder and the parts.
func (s *store) update(ctx context.Context, entries []*entry, parts []string) (string, error) {
	index := s.readIndex()
	dir := filepath.Join(s.dir, index.Folder)
	missing := layout{fullCopyFolder: {kind: folder}}
	for _, part := range parts {
		missing.put(part, &entry{kind: folder})
	}
	for _, e := range entries {
		missing.put(fullCopyFolder+"/"+e.name, e)
		if e.part != "" {
			missing.put(e.part+"/"+e.name, e)
		}
	}
	if err := missing.arrange(dir); err != nil {
		return "", err
	}
	records, errs := make([]copyRecord, len(entries)), make([]error, len(entries))
	inParallel(len(entries), func(i int) {
		e := entries[i]
		if errs[i] = ctx.Err(); errs[i] != nil || e.kind != regularFile {
			return
		}
		records[i] = index.Files[e.name]
		if missing[e.part+"/"+e.name] != nil || !records[i].isCurrent(e, filepath.Join(dir, fullCopyFolder, e.name)) {
			records[i], errs[i] = e.copyIn(dir, records[i])
		}
		e.summary = records[i].Summary
	})
	changed, confusesEngine := false, false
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
			confusesEngine = confusesEngine || known && differs && now.Copy.Modified <= before.Newest
		}
	}
	// The engine skips a file if it has seen the same path, size and time before. After `cp -p` those
	// can belong to different content, so the copy then moves to a path that the engine has never seen.
	if confusesEngine {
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

// readIndex returns an empty index if the file is missing or damaged. It removes the copies that the
// index does not name.
func (s *store) readIndex() copyIndex {
	var index copyIndex
	content, _ := os.ReadFile(filepath.Join(s.dir, indexFile))
	if gob.NewDecoder(bytes.NewReader(content)).Decode(&index) != nil || index.Files == nil {
		index = copyIndex{Folder: copyPrefix + rand.Text(), Files: map[string]copyRecord{}}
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
	return fsutil.Replace(filepath.Join(s.dir, indexFile), 0o600, func(w io.Writer) error { return gob.NewEncoder(w).Encode(index) })
}

// isCurrent reports whether both the original and its copy are unchanged since the last copy.
func (r copyRecord) isCurrent(e *entry, duplicate string) bool {
	if _, present, err := lstat(duplicate); err != nil || present != r.Copy {
		return false
	}
	if e.origin == "" {
		return sha256.Sum256(e.content) == r.Summary.Hash
	}
	return e.stamp == r.Origin
}

// copyIn copies a file into the whole copy under dir, and into its part.
func (e *entry) copyIn(dir string, before copyRecord) (now copyRecord, err error) {
	if time.Since(time.Unix(0, e.stamp.Changed)) > clockResolution {
		now.Origin = e.stamp
	}
	duplicate, inPart := filepath.Join(dir, fullCopyFolder, e.name), filepath.Join(dir, e.part, e.name)
	// Either may be absent. Any other error comes up again when the file is created.
	_ = os.Remove(duplicate)
	if e.part != "" {
		_ = os.Remove(inPart)
	}
	if now.Summary, err = e.write(duplicate); err != nil {
		return now, err
	}
	if e.part != "" && os.Link(duplicate, inPart) != nil {
		if _, err := e.write(inPart); err != nil {
			return now, err
		}
	}
	_, now.Copy, err = lstat(duplicate)
	now.Newest = max(before.Newest, now.Copy.Modified)
	return now, err
}

// write copies a file and hashes it. It keeps the modification time, since make decides by it what to
// generate again.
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
	hash := sha256.New()
	err = fsutil.CreateFile(to, e.stamp.Permissions, modified, func(file io.Writer) error {
		_, err := io.Copy(io.MultiWriter(file, hash), parts)
		return err
	})
	return summary{[sha256.Size]byte(hash.Sum(nil)), n < lfsPointerSize && bytes.HasPrefix(head, []byte(lfsPointerStart))}, err
}

func ignoreExists(err error) error {
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}
