package cache

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"
	"unsafe"
)

// From the kernel's headers; see seccomp_unotify(2).
const (
	sysProcessVMReadv, sysRenameat2, sysSeccomp, sysStatx, sysOpenat2, sysFaccessat2 = 310, 316, 317, 332, 437, 439

	setNoNewPrivileges = 38
	setModeFilter      = 1
	// Without allowSpeculation, older kernels slow a filtered process down as they would a sandbox.
	allowSpeculation, newListener = 4, 8
	actionAllow, actionNotify     = 0x7fff0000, 0x7fc00000

	receiveNotification, sendResponse, setListenerFlags = 0xc0502100, 0xc0182101, 0x40082104
	continueCall, wakeOnSameCore                        = 1, 1

	archAMD64                            = 0xc000003e
	atCWD, atNoFollow, atEmptyPath       = -100, 0x100, 0x1000
	numberAt, fourthArgumentAt, pageSize = 0, 40, 4096
)

type notification struct {
	id           uint64
	pid, flags   uint32
	number, arch uint32
	_            uint64
	args         [6]uint64
}

type pollDescriptor struct {
	descriptor int32
	events, _  int16
}

type response struct {
	id           uint64
	value        int64
	error, flags uint32
}

// trace runs a command as its Run method does, and lists the paths that it named. The kernel stops
// the process at each call that takes a path until the call has been noted, and then carries it out
// unchanged. That needs no privilege.
func trace(cmd *exec.Cmd, files *fileStates) (*accesses, error) {
	cwd, err := os.Readlink("/proc/self/cwd")
	if err != nil || !kernelCanContinueCalls() {
		return nil, errCannotTrace
	}
	t := &tracer{seen: newAccesses(files), cwd: cwd, known: map[uint32]bool{}}
	ended := make(chan error)
	go func() {
		// A filter stays on its thread and passes to its children. The thread ends with this goroutine.
		runtime.LockOSThread()
		t.thread = uint32(syscall.Gettid())
		listener, err := installFilter()
		if err == nil {
			go t.serve(listener)
			err = cmd.Run()
		}
		t.mu.Lock()
		t.done = true
		t.mu.Unlock()
		ended <- err
	}()
	return t.seen, <-ended
}

func kernelCanContinueCalls() bool {
	release, _ := os.ReadFile("/proc/sys/kernel/osrelease")
	var major, minor int
	_, _ = fmt.Sscanf(string(release), "%d.%d", &major, &minor)
	return major > 5 || major == 5 && minor >= 5
}

// installFilter makes the kernel report this thread's calls that take a path, and returns the descriptor
// from which to read them.
//
// execve is left out. Go cannot pause a thread between fork and exec, so a garbage
// collection at that moment would stop the goroutine that has to answer, and wait for ever.
func installFilter() (uintptr, error) {
	const load, equals, hasBits, ret = 0x20, 0x15, 0x45, 0x06
	calls := []uint32{
		syscall.SYS_OPENAT, syscall.SYS_READLINK, syscall.SYS_OPEN, syscall.SYS_CREAT, sysOpenat2, syscall.SYS_STAT, syscall.SYS_LSTAT, sysStatx,
		syscall.SYS_ACCESS, syscall.SYS_FACCESSAT, sysFaccessat2, syscall.SYS_READLINKAT, syscall.SYS_RENAME, syscall.SYS_RENAMEAT, sysRenameat2,
	}
	program := []syscall.SockFilter{{Code: load, K: numberAt}}
	for i, call := range calls {
		program = append(program, syscall.SockFilter{Code: equals, K: call, Jt: uint8(len(calls) - i + 2)})
	}
	program = append(program,
		// With atEmptyPath, newfstatat asks about a file that is open already.
		syscall.SockFilter{Code: equals, K: syscall.SYS_NEWFSTATAT, Jf: 3},
		syscall.SockFilter{Code: load, K: fourthArgumentAt},
		syscall.SockFilter{Code: hasBits, K: atEmptyPath, Jt: 1},
		syscall.SockFilter{Code: ret, K: actionNotify},
		syscall.SockFilter{Code: ret, K: actionAllow},
	)
	filter := syscall.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	if _, _, errno := syscall.Syscall6(syscall.SYS_PRCTL, setNoNewPrivileges, 1, 0, 0, 0, 0); errno != 0 {
		return 0, fmt.Errorf("%w: prctl: %w", errCannotTrace, errno)
	}
	listener, _, errno := syscall.Syscall(sysSeccomp, setModeFilter, newListener|allowSpeculation, uintptr(unsafe.Pointer(&filter)))
	if errno != 0 {
		return 0, fmt.Errorf("%w: seccomp: %w", errCannotTrace, errno)
	}
	// Kernels before 6.6 refuse this, and are only slower.
	_, _, _ = syscall.Syscall(syscall.SYS_IOCTL, listener, setListenerFlags, wakeOnSameCore)
	return listener, nil
}

type tracer struct {
	// thread is the agent's own thread that starts the command. Its calls are not noted.
	thread uint32
	cwd    string
	known  map[uint32]bool
	page   [pageSize]byte

	mu   sync.Mutex
	seen *accesses
	done bool
}

// receive waits for the next call.
//
// While calls come in quick succession, it waits without telling Go's scheduler, whose monitor would
// otherwise wake up dozens of times after each pause. ppoll ends at any signal, so the garbage collector
// can still stop this goroutine. A longer wait is an ordinary blocking call.
func receive(listener uintptr, call *notification) syscall.Errno {
	const readable = 1
	wait, timeout := pollDescriptor{descriptor: int32(listener), events: readable}, syscall.NsecToTimespec(int64(100*time.Millisecond))
	if runtime.GOMAXPROCS(0) > 1 {
		if _, _, errno := syscall.RawSyscall6(syscall.SYS_PPOLL, uintptr(unsafe.Pointer(&wait)), 1, uintptr(unsafe.Pointer(&timeout)), 0, 0, 0); errno == syscall.EINTR {
			return syscall.EINTR
		}
	}
	_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, listener, receiveNotification, uintptr(unsafe.Pointer(call)))
	return errno
}

// serve notes each call and lets it go on, until the command has ended.
func (t *tracer) serve(listener uintptr) {
	defer syscall.Close(int(listener))
	for {
		var call notification
		errno := receive(listener, &call)
		t.mu.Lock()
		done := t.done
		if errno == 0 && !done && call.pid != t.thread {
			t.note(&call)
		}
		t.mu.Unlock()
		switch {
		case errno == 0:
			answer := response{id: call.id, flags: continueCall}
			for errno = syscall.EINTR; errno == syscall.EINTR; {
				_, _, errno = syscall.RawSyscall(syscall.SYS_IOCTL, listener, sendResponse, uintptr(unsafe.Pointer(&answer)))
			}
		case done || errno != syscall.EINTR && errno != syscall.ENOENT:
			return
		}
	}
}

func (t *tracer) note(call *notification) {
	a, seen := call.args, t.seen
	plain := func(i int) string { return t.path(call.pid, atCWD, a[i]) }
	at := func(i int) string { return t.path(call.pid, int32(a[i]), a[i+1]) }
	if !t.known[call.pid] {
		t.known[call.pid] = true
		t.noteProgram(call.pid)
	}
	seen.incomplete = seen.incomplete || call.arch != archAMD64
	switch call.number {
	case syscall.SYS_OPENAT:
		t.noteOpen(at(0), a[2])
	case syscall.SYS_OPEN:
		t.noteOpen(plain(0), a[1])
	case syscall.SYS_CREAT:
		seen.noteWritten(plain(0))
	case syscall.SYS_NEWFSTATAT:
		t.noteStat(at(0), a[3])
	case sysStatx:
		t.noteStat(at(0), a[2])
	case syscall.SYS_LSTAT:
		t.noteStat(plain(0), atNoFollow)
	case syscall.SYS_STAT, syscall.SYS_ACCESS:
		path := plain(0)
		// The loader looks for this file first, so the process has just started another program.
		if path == "/etc/ld.so.preload" {
			t.noteProgram(call.pid)
		}
		seen.note(examined, path)
	case syscall.SYS_FACCESSAT, sysFaccessat2:
		seen.note(examined, at(0))
	case syscall.SYS_READLINK:
		seen.note(resolved, plain(0))
	case syscall.SYS_READLINKAT:
		seen.note(resolved, at(0))
	case syscall.SYS_RENAME:
		seen.noteWritten(plain(1))
	case syscall.SYS_RENAMEAT, sysRenameat2:
		seen.noteWritten(at(2))
	default:
		seen.incomplete = true
	}
}

func (t *tracer) noteOpen(path string, flags uint64) {
	if flags&(syscall.O_ACCMODE|syscall.O_CREAT) == syscall.O_RDONLY {
		t.seen.note(opened, path)
		return
	}
	t.seen.incomplete = t.seen.incomplete || flags&syscall.O_APPEND != 0
	t.seen.noteWritten(path)
}

func (t *tracer) noteStat(path string, flags uint64) {
	if flags&atNoFollow != 0 {
		t.seen.note(resolved, path)
	}
	t.seen.note(examined, path)
}

func (t *tracer) noteProgram(pid uint32) { t.seen.note(opened, t.link(pid, "exe")) }

func (t *tracer) link(pid uint32, name string) string {
	target, err := os.Readlink("/proc/" + strconv.Itoa(int(pid)) + "/" + name)
	t.seen.incomplete = t.seen.incomplete || err != nil
	return target
}

// path reads a call's path. It stays relative if it starts from the folder in which the command began.
func (t *tracer) path(pid uint32, folder int32, address uint64) string {
	path := t.readString(pid, address)
	if path == "" || path[0] == '/' {
		return path
	}
	if folder != atCWD {
		return t.link(pid, "fd/"+strconv.Itoa(int(folder))) + "/" + path
	}
	if cwd := t.link(pid, "cwd"); cwd != t.cwd {
		return cwd + "/" + path
	}
	return path
}

// readString reads a page at a time, since the next may not be mapped.
func (t *tracer) readString(pid uint32, address uint64) string {
	var text []byte
	for len(text) < syscall.PathMax {
		size := min(pageSize-address%pageSize, 512)
		local, remote := syscall.Iovec{Base: &t.page[0], Len: size}, [2]uint64{address, size}
		n, _, errno := syscall.RawSyscall6(sysProcessVMReadv, uintptr(pid), uintptr(unsafe.Pointer(&local)), 1, uintptr(unsafe.Pointer(&remote)), 1, 0)
		if errno != 0 || n == 0 {
			break
		}
		part, _, ended := bytes.Cut(t.page[:n], []byte{0})
		if text = append(text, part...); ended {
			return string(text)
		}
		address += uint64(n)
	}
	t.seen.incomplete = true
	return ""
}
