package cache

import (
	"crypto/sha256"
	"io"
	"maps"
	"os"
	"syscall"
)

// stamp is what stat reports of a file. It is zero where there is no file.
type stamp struct {
	mode          uint32
	device, inode uint64
	size          int64
	// modified and changed are the mtime and the ctime, in nanoseconds.
	modified, changed int64
}

func (s stamp) exists() bool    { return s.mode != 0 }
func (s stamp) isFolder() bool  { return s.mode&syscall.S_IFMT == syscall.S_IFDIR }
func (s stamp) isRegular() bool { return s.mode&syscall.S_IFMT == syscall.S_IFREG }

// pathState is what a process would find at a path.
type pathState struct {
	// stamp is that of the file to which the path leads, and link the target if the path is a symbolic link.
	stamp
	link string
}

// same reports whether nothing has changed that this use of a path can see.
func (s pathState) same(other pathState, u use) bool {
	if u&opened != 0 {
		return s == other
	}
	return s.link == other.link && s.mode == other.mode && s.inode == other.inode
}

// contentHash is the hash of a file's content, or of the names in a folder. It is zero if neither can be read.
type contentHash [hashSize]byte

// fileStates gives one command a consistent view of the files: each path is examined and hashed once.
type fileStates struct {
	known  map[string]*knownFile
	hashes *hashTable
	buffer []byte
}

type knownFile struct {
	pathState
	content contentHash
	hashed  bool
}

func newFileStates(hashes *hashTable) *fileStates {
	return &fileStates{known: map[string]*knownFile{}, hashes: hashes}
}

func (f *fileStates) at(path string) *knownFile {
	file := f.known[path]
	if file == nil {
		file = &knownFile{pathState: stat(path)}
		f.known[path] = file
	}
	return file
}

// examine is like calling at for each input, and faster for inputs that are sorted by folder.
func (f *fileStates) examine(inputs []input) []*knownFile {
	var s statter
	defer s.close()
	if len(f.known) < len(inputs)/2 {
		// One allocation costs less than growing the map step by step.
		known := make(map[string]*knownFile, len(f.known)+len(inputs))
		maps.Copy(known, f.known)
		f.known = known
	}
	files := make([]*knownFile, len(inputs))
	for i, in := range inputs {
		if files[i] = f.known[in.path]; files[i] == nil {
			files[i] = &knownFile{pathState: s.stat(in.path)}
			f.known[in.path] = files[i]
		}
	}
	return files
}

func (f *fileStates) content(path string) contentHash {
	file := f.at(path)
	switch {
	case file.hashed:
	case file.isFolder():
		file.content = hashFolder(path)
	case file.isRegular():
		file.content = f.hashes.remember(path, file.stamp, f.hashFile)
	}
	file.hashed = true
	return file.content
}

func (f *fileStates) hashFile(path string) contentHash {
	file, err := os.Open(path)
	if err != nil {
		return contentHash{}
	}
	defer file.Close()
	if f.buffer == nil {
		f.buffer = make([]byte, 64<<10)
	}
	hash := sha256.New()
	// Hiding the file's WriteTo method makes the copy use our buffer.
	if _, err := io.CopyBuffer(hash, struct{ io.Reader }{file}, f.buffer); err != nil {
		return contentHash{}
	}
	return contentHash(hash.Sum(nil))
}

func hashFolder(path string) contentHash {
	entries, err := os.ReadDir(path)
	if err != nil {
		return contentHash{}
	}
	hash := sha256.New()
	for _, entry := range entries {
		hash.Write([]byte(entry.Name() + "/"))
	}
	return contentHash(hash.Sum(nil))
}
