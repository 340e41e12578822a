package cache

import (
	"errors"
	"os"
	"strings"
)

// errCannotTrace means that the command was not started.
var errCannotTrace = errors.New("the system does not report a process's calls, as Linux on x86-64 does from version 5.5")

// accesses are the paths that a process and its children named in system calls.
type accesses struct {
	// read is in the order of first use, and index finds a path in it.
	read    []input
	index   map[string]int
	written map[string]bool
	// files learns what is at each path before the process gets to see it.
	files *fileStates
	// incomplete says that the process may have read or changed something that is not listed.
	incomplete bool
}

func newAccesses(files *fileStates) *accesses {
	return &accesses{files: files, index: map[string]int{}, written: map[string]bool{}}
}

func (s *accesses) note(u use, path string) {
	switch i, known := s.index[path]; {
	case s.written[path] || path == "":
	case known:
		s.read[i].use |= u
	case isKernelPath(path):
		s.incomplete = s.incomplete || u == opened && (strings.Contains(path, "/fd/") || hasPrefix(path, "/dev/std", "/proc/self/cwd", "/proc/self/env"))
	default:
		s.index[path], s.read = len(s.read), append(s.read, input{u, path})
		s.files.at(path)
	}
}

func (s *accesses) noteWritten(path string) {
	if isKernelPath(path) {
		// bash opens the terminal when it starts, and hipcc starts a shell.
		s.incomplete = s.incomplete || path != os.DevNull && path != "/dev/tty"
		return
	}
	s.written[path] = true
}

// leftBehind lists the files that the process wrote and did not remove.
func (s *accesses) leftBehind() []string {
	var paths []string
	for path := range s.written {
		if _, err := os.Lstat(path); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// isKernelPath is true for the paths from which a compiler learns about the machine and itself, such as
// the number of cores or a seed for the names of temporary files. They do not affect its output.
func isKernelPath(path string) bool {
	return hasPrefix(path, "/proc/", "/sys/", "/dev/fd/", "/dev/std") || path == os.DevNull || path == "/dev/urandom" || path == "/dev/tty"
}
