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
	// origin is the path of the original. A file that has none is made from content.
	origin  string
	stamp   stamp
	content []byte
	target  string
	// part is empty unless the source is divided.
	part string
	// ofGit marks what keep-git adds, which the digest passes over.
	ofGit bool
	// summary is known once the file is copied.
	summary
}

// summary is what reading a file tells.
type summary struct {
	Sum        [sha256.Size]byte
	LFSPointer bool
}

// stamp changes whenever a file does. Times are in nanoseconds.
type stamp struct {
	Size, Modified, Changed int64
	Inode                   uint64
	Permissions             fs.FileMode
}

// lstat calls unix, where the time of change has one name on every system.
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

// digest sums what git would keep of sorted entries, and so neither times, owners nor empty folders.
func digest(entries []*entry) string {
	sum := sha256.New()
	for _, e := range entries {
		switch {
		case e.ofGit:
		case e.kind == link:
			fmt.Fprintf(sum, "link %s\x00%s\x00", e.name, e.target)
		case e.kind == regularFile && e.stamp.Permissions&0o100 != 0:
			fmt.Fprintf(sum, "program %s\x00%x\x00", e.name, e.Sum)
		case e.kind == regularFile:
			fmt.Fprintf(sum, "file %s\x00%x\x00", e.name, e.Sum)
		}
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil))
}
