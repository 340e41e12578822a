package source

import (
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"
)

// FS shows the project as a cell will see it, without copying it. It follows a link only to another
// listed file.
func (l *Listing) FS() fs.FS {
	files := listingFS{entries: map[string]*entry{".": {name: ".", kind: folder}}, children: map[string][]fs.DirEntry{}}
	for _, e := range l.entries {
		// Add the entry, and then each folder above it that is not there yet.
		for files.entries[e.name] == nil {
			parent := path.Dir(e.name)
			files.entries[e.name] = e
			files.children[parent] = append(files.children[parent], fs.FileInfoToDirEntry(fileInfo{e, path.Base(e.name)}))
			e = &entry{name: parent, kind: folder}
		}
	}
	for _, children := range files.children {
		slices.SortFunc(children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	}
	return files
}

type listingFS struct {
	entries  map[string]*entry
	children map[string][]fs.DirEntry
}

// find follows the links in a name.
func (f listingFS) find(operation, name string) (*entry, error) {
	const maxLinks = 40
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: operation, Path: name, Err: fs.ErrInvalid}
	}
	found, links := f.entries["."], 0
	for rest := name; rest != ""; {
		var first string
		first, rest, _ = strings.Cut(rest, "/")
		switch next := f.entries[path.Join(found.name, first)]; {
		case next == nil, next.kind == link && (links == maxLinks || path.IsAbs(next.target)):
			return nil, &fs.PathError{Op: operation, Path: name, Err: fs.ErrNotExist}
		case next.kind == link:
			links, rest = links+1, next.target+"/"+rest
		default:
			found = next
		}
	}
	return found, nil
}

func (f listingFS) Stat(name string) (fs.FileInfo, error) {
	e, err := f.find("stat", name)
	if err != nil {
		return nil, err
	}
	return fileInfo{e, path.Base(name)}, nil
}

func (f listingFS) Open(name string) (fs.File, error) {
	e, err := f.find("open", name)
	if err != nil {
		return nil, err
	}
	info := fileInfo{e, path.Base(name)}
	if e.kind == folder {
		return &openFolder{info, slices.Clone(f.children[e.name])}, nil
	}
	file, err := os.Open(e.origin)
	if err != nil {
		return nil, err
	}
	return openFile{file, info}, nil
}

type openFile struct {
	io.ReadCloser
	info fileInfo
}

func (f openFile) Stat() (fs.FileInfo, error) { return f.info, nil }

type openFolder struct {
	info   fileInfo
	unread []fs.DirEntry
}

func (f *openFolder) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *openFolder) Read([]byte) (int, error)   { return 0, fs.ErrInvalid }
func (f *openFolder) Close() error               { return nil }

func (f *openFolder) ReadDir(n int) ([]fs.DirEntry, error) {
	switch {
	case n > 0 && len(f.unread) == 0:
		return nil, io.EOF
	case n <= 0 || n > len(f.unread):
		n = len(f.unread)
	}
	read := f.unread[:n:n]
	f.unread = f.unread[n:]
	return read, nil
}

type fileInfo struct {
	entry *entry
	name  string
}

func (i fileInfo) Name() string       { return i.name }
func (i fileInfo) Size() int64        { return i.entry.stamp.Size }
func (i fileInfo) ModTime() time.Time { return time.Unix(0, i.entry.stamp.Modified) }
func (i fileInfo) IsDir() bool        { return i.entry.kind == folder }
func (i fileInfo) Sys() any           { return nil }

func (i fileInfo) Mode() fs.FileMode {
	switch i.entry.kind {
	case folder:
		return fs.ModeDir | 0o755
	case link:
		return fs.ModeSymlink | 0o777
	default:
		return i.entry.stamp.Permissions
	}
}
