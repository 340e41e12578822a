package cache

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"unsafe"
)

// openPath is O_PATH, which opens a folder only to look names up in it.
const openPath = 0x200000

func stat(path string) pathState {
	var s statter
	return s.statIn(atCWD, path, path)
}

// statter examines many paths that are sorted by folder. It keeps the current folder open, so that the
// kernel looks up only a file's name. Walking a header's whole path is most of what a cache hit costs.
type statter struct {
	folder string
	// descriptor is that of the folder, unless err says why it could not be opened.
	descriptor int
	err        error
	name       []byte
}

func (s *statter) stat(path string) pathState {
	end := strings.LastIndexByte(path, '/') + 1
	if end == 0 || end == len(path) {
		return stat(path)
	}
	if path[:end] != s.folder {
		s.close()
		s.folder = path[:end]
		s.descriptor, s.err = syscall.Open(s.folder, openPath|syscall.O_DIRECTORY|syscall.O_CLOEXEC, 0)
	}
	switch {
	case s.err == nil:
		return s.statIn(s.descriptor, path[end:], path)
	case errors.Is(s.err, syscall.ENOENT), errors.Is(s.err, syscall.ENOTDIR):
		return pathState{}
	default:
		return stat(path)
	}
}

func (s *statter) close() {
	if s.folder != "" && s.err == nil {
		syscall.Close(s.descriptor)
	}
	s.folder = ""
}

// statIn examines a name in an open folder. It takes one system call, unless the name is a symbolic link.
func (s *statter) statIn(folder int, name, path string) pathState {
	var state pathState
	var info syscall.Stat_t
	s.name = append(append(s.name[:0], name...), 0)
	_, _, errno := syscall.Syscall6(syscall.SYS_NEWFSTATAT, uintptr(folder), uintptr(unsafe.Pointer(&s.name[0])), uintptr(unsafe.Pointer(&info)), atNoFollow, 0, 0)
	exists := errno == 0
	if exists && info.Mode&syscall.S_IFMT == syscall.S_IFLNK {
		state.link, _ = os.Readlink(path) // A link that has just gone leads nowhere.
		exists = syscall.Stat(path, &info) == nil
	}
	if exists {
		state.stamp = stamp{mode: info.Mode, device: info.Dev, inode: info.Ino, size: info.Size, modified: info.Mtim.Nano(), changed: info.Ctim.Nano()}
	}
	return state
}
