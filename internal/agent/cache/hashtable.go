package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"slices"
	"time"
)

const (
	// A slot holds a content hash, and then a checksum of that hash and of the file's identity.
	slotSize, slotsPerBucket, bucketCount = 32, 4, 16 << 10
)

// minAge is how long ago a file must have changed for its hash to be remembered. A file can change twice
// within one tick of its file system's clock, and the second change leaves the ctime as it is. Tests shorten it.
var minAge = 2 * time.Second

// hashTable remembers the hashes of files, so that a toolchain's headers and programs are read once
// and not for each compile. A file is identified by its path, inode, size, mtime and ctime. Unlike the
// mtime, the ctime cannot be set: the kernel updates it with every change.
//
// The table is one file of a fixed size, which all processes read and write without locks. A slot that
// is overwritten or torn fails its checksum, and the file is hashed again.
type hashTable struct {
	// file is nil if the table could not be opened.
	file *os.File
	// session differs between any two cells.
	session string
}

func openHashTable(path, session string) *hashTable {
	file, _ := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o644) // Without it, every file is hashed.
	return &hashTable{file: file, session: session}
}

func (t *hashTable) close() { _ = t.file.Close() }

// remember returns a file's hash from the table, or else computes it and adds it.
func (t *hashTable) remember(path string, s stamp, compute func(path string) contentHash) contentHash {
	if t.file == nil || time.Since(time.Unix(0, s.changed)).Abs() < minAge {
		return compute(path)
	}
	identity := t.identify(path, s)
	offset := int64(binary.LittleEndian.Uint32(identity[:])%bucketCount) * slotsPerBucket * slotSize
	var bucket [slotsPerBucket * slotSize]byte
	_, _ = t.file.ReadAt(bucket[:], offset) // What lies past the end stays zero, and so is free.
	free := rand.IntN(slotsPerBucket)
	for i := range slotsPerBucket {
		slot := bucket[i*slotSize:][:slotSize]
		hash := contentHash(slot)
		if hash == (contentHash{}) {
			free = i
			break
		}
		if bytes.Equal(slot, slotFor(identity, hash)) {
			return hash
		}
	}
	hash := compute(path)
	if hash != (contentHash{}) && stat(path).stamp == s {
		_, _ = t.file.WriteAt(slotFor(identity, hash), offset+int64(free*slotSize))
	}
	return hash
}

// identify leaves the device out, because each container mounts the same image as another device.
func (t *hashTable) identify(path string, s stamp) [sha256.Size]byte {
	text := make([]byte, 0, 256)
	for _, number := range []uint64{s.inode, uint64(s.size), uint64(s.modified), uint64(s.changed)} {
		text = binary.LittleEndian.AppendUint64(text, number)
	}
	// Image formats such as squashfs have no real ctime. They repeat the mtime, in whole seconds, so
	// another image may hold another file with the same stamp.
	if s.changed%int64(time.Second) == 0 {
		text = append(text, t.session...)
	}
	return sha256.Sum256(append(text, path...))
}

func slotFor(identity [sha256.Size]byte, hash contentHash) []byte {
	checksum := sha256.Sum256(slices.Concat(identity[:], hash[:]))
	return slices.Concat(hash[:], checksum[:slotSize-hashSize])
}
