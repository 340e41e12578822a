package cache

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unsafe"
)

const (
	// nameEvents change what a name in a folder leads to. contentEvents change a file itself.
	nameEvents    = syscall.IN_CREATE | syscall.IN_DELETE | syscall.IN_MOVE | syscall.IN_ATTRIB
	contentEvents = syscall.IN_MODIFY | syscall.IN_CLOSE_WRITE
	// maxLinks is how many symbolic links the kernel follows in one path.
	maxLinks = 40
)

// changeFeed learns from the kernel's inotify when something changes at one of the paths that it watches.
// The kernel queues an event before the call that caused it returns, so the feed is never behind.
// The zero value is ready for use.
type changeFeed struct {
	// events and mounts are descriptors. The second becomes ready when a file system is mounted.
	events, mounts int
	opened         bool
	// broken is set once a path could not be watched, as when the user's limit of watches is reached.
	broken bool

	inputs map[input]bool
	// realPaths has the result of follow for each path.
	realPaths map[string]string
	// folders has the watch of each folder in which a name was looked up.
	folders map[string]int32
	// matters has the names whose events count. An empty name stands for all events of a watch.
	matters map[watchedName]bool
	buffer  [16 << 10]byte
}

type watchedName struct {
	watch int32
	name  string
}

func (f *changeFeed) open() {
	var noEvents, noMounts error
	f.events, noEvents = syscall.InotifyInit1(syscall.IN_NONBLOCK | syscall.IN_CLOEXEC)
	f.mounts, noMounts = syscall.Open("/proc/self/mounts", syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	f.opened, f.broken = true, noEvents != nil || noMounts != nil
	f.forget()
}

func (f *changeFeed) close() {
	if f.opened {
		syscall.Close(f.events)
		syscall.Close(f.mounts)
	}
	f.broken = true
}

func (f *changeFeed) forget() {
	f.inputs, f.realPaths, f.folders, f.matters = map[input]bool{}, map[string]string{}, map[string]int32{}, map[watchedName]bool{}
}

// watch adds an input with a full path. It reports false if a change of that input could go unnoticed.
func (f *changeFeed) watch(in input) bool {
	if !f.opened && !f.broken {
		f.open()
	}
	if f.broken || f.inputs[in] {
		return !f.broken
	}
	f.inputs[in] = true
	// A file has a watch of its own, since it can be changed through a hard link in any folder.
	if target := f.follow(in.path, 0); in.use&opened != 0 {
		f.matters[watchedName{watch: f.add(target, nameEvents|contentEvents)}] = true
	}
	return !f.broken
}

// follow resolves a path as the kernel does, and watches each name on the way. It returns the path
// without symbolic links.
func (f *changeFeed) follow(path string, links int) string {
	if known, found := f.realPaths[path]; found {
		return known
	}
	slash := strings.LastIndexByte(path, '/')
	if slash < 0 || links > maxLinks {
		f.broken = f.broken || links > maxLinks
		return "/"
	}
	folder, name := f.follow(path[:slash], links), path[slash+1:]
	if _, watched := f.folders[folder]; !watched {
		f.folders[folder] = f.add(folder, nameEvents)
	}
	resolved := filepath.Join(folder, name)
	if watch := f.folders[folder]; watch >= 0 && name != "" {
		f.matters[watchedName{watch, name}] = true
		if target, err := os.Readlink(resolved); err == nil {
			if !filepath.IsAbs(target) {
				target = folder + "/" + target
			}
			resolved = f.follow(target, links+1)
		}
	}
	f.realPaths[path] = resolved
	return resolved
}

// add returns -1 if there is no such file. The watch of a folder above it then reports when one appears.
func (f *changeFeed) add(path string, events uint32) int32 {
	watch, err := syscall.InotifyAddWatch(f.events, path, events|syscall.IN_MASK_ADD)
	f.broken = f.broken || err != nil && !errors.Is(err, syscall.ENOENT) && !errors.Is(err, syscall.ENOTDIR)
	return int32(watch)
}

// happened reports whether anything has changed since the last call. If so, no path is watched any longer.
func (f *changeFeed) happened() bool {
	if !f.opened || f.broken {
		return false
	}
	changed := f.remounted()
	for {
		length, err := syscall.Read(f.events, f.buffer[:])
		if err != nil {
			f.broken = !errors.Is(err, syscall.EAGAIN)
			break
		}
		changed = changed || f.anyMatters(f.buffer[:length])
	}
	if changed {
		f.forget()
	}
	return changed
}

func (f *changeFeed) anyMatters(events []byte) bool {
	for len(events) > 0 {
		watch, mask := int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:])
		end := syscall.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
		name := string(bytes.TrimRight(events[syscall.SizeofInotifyEvent:end], "\x00"))
		if mask&syscall.IN_Q_OVERFLOW != 0 || f.matters[watchedName{watch, name}] || f.matters[watchedName{watch, ""}] {
			return true
		}
		events = events[end:]
	}
	return false
}

// remounted reports whether a file system was mounted or unmounted since the last call.
func (f *changeFeed) remounted() bool {
	const priority = 2
	mounts := pollDescriptor{descriptor: int32(f.mounts), events: priority}
	ready, _, _ := syscall.Syscall(syscall.SYS_POLL, uintptr(unsafe.Pointer(&mounts)), 1, 0)
	return ready != 0
}
