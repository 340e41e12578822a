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
	order []access
	// before holds what was at each path when it was first named; nil for nothing.
	before  map[access]os.FileInfo
	written map[string]bool
	// incomplete says that the process may have read or changed something that is not listed.
	incomplete bool
}

func newAccesses() *accesses {
	return &accesses{before: map[access]os.FileInfo{}, written: map[string]bool{}}
}

func (s *accesses) note(u use, path string) {
	a := access{u, path}
	if _, known := s.before[a]; known || s.written[path] || path == "" {
		return
	}
	if isKernels(path) {
		s.incomplete = s.incomplete || u == opened && (strings.Contains(path, "/fd/") || hasPrefix(path, "/dev/std", "/proc/self/cwd", "/proc/self/env"))
		return
	}
	s.order, s.before[a] = append(s.order, a), nil
	if u != resolved {
		s.before[a], _ = os.Stat(path)
	}
}

func (s *accesses) noteWritten(path string) {
	if isKernels(path) {
		s.incomplete = s.incomplete || path != os.DevNull
		return
	}
	s.written[path] = true
}

// isKernels is true for the paths at which a compiler learns about the machine and itself, such as the
// number of cores, or a seed for the names of temporary files.
func isKernels(path string) bool {
	return hasPrefix(path, "/proc/", "/sys/", "/dev/fd/", "/dev/std") || path == os.DevNull || path == "/dev/urandom" || path == "/dev/tty"
}
