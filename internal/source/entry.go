package source

import (
	"crypto/sha256"
	"fmt"
	"io/fs"

	"golang.org/x/sys/unix"
)

type kind int

const (
	regularFile kind = iota
	link
	folder
	// special is a socket, a pipe or a device. None is copied.
	special
)

// entry is a file, link or folder of the copy.
type entry struct {
	name string
	kind kind
	// origin is the path of the original on disk. A generated file has content instead.
	origin  string
	stamp   stamp
	content []byte
	target  string
	// part is empty unless the source is divided.
	part string
	// inGitFolder marks the files that keep-git adds. They are not part of the digest.
	inGitFolder bool
	// summary is known once the file is copied.
	summary
}

// summary is what we learn by reading a file.
type summary struct {
	Hash       [sha256.Size]byte
	LFSPointer bool
}

// stamp is the file metadata that changes whenever the file does. Times are in nanoseconds.
type stamp struct {
	Size, Modified, Changed int64
	Inode                   uint64
	Permissions             fs.FileMode
}

// lstat uses package unix, because syscall names the ctime field differently on each system.
func lstat(name string) (kind, stamp, error) {
	var stat unix.Stat_t
	if err := unix.Lstat(name, &stat); err != nil {
		return special, stamp{}, &fs.PathError{Op: "lstat", Path: name, Err: err}
	}
	s := stamp{stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano(), stat.Ino, fs.FileMode(stat.Mode).Perm()}
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		return regularFile, s, nil
	case unix.S_IFLNK:
		return link, s, nil
	case unix.S_IFDIR:
		return folder, s, nil
	default:
		return special, s, nil
	}
}

// digest hashes sorted entries. Like git, it ignores times, owners and empty folders.
func digest(entries []*entry) string {
	hash := sha256.New()
	for _, e := range entries {
		switch {
		case e.inGitFolder:
		case e.kind == link:
			fmt.Fprintf(hash, "link %s\x00%s\x00", e.name, e.target)
		case e.kind == regularFile && e.stamp.Permissions&0o100 != 0:
			fmt.Fprintf(hash, "program %s\x00%x\x00", e.name, e.Hash)
		case e.kind == regularFile:
			fmt.Fprintf(hash, "file %s\x00%x\x00", e.name, e.Hash)
		}
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}
