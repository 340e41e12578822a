package cache

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// watcherSocket is in the cell's scratch folder.
const watcherSocket = "watcher"

// watcher checks inputs for all the compiles of a cell.
//
// A HIP compile depends on more than a thousand paths, and nearly all are the same for each source. The
// watcher examines each path once, and has the kernel tell it of any later change. A compile that finds no
// watcher examines the paths itself.
type watcher struct {
	store store
	view  string

	mu      sync.Mutex
	files   *fileStates
	changes changeFeed
}

// question asks the watcher whether an entry's inputs are unchanged.
type question struct {
	// View is the fileSystemView of the process that asks, and Folder is its working directory.
	View, Folder       string
	Markers            markers
	Inputs, InputsHash string
}

// Watch serves the cell's compiles until stop is called.
func Watch(s Settings) (stop func()) {
	listener, err := net.Listen("unix", filepath.Join(s.Scratch, watcherSocket))
	if err != nil {
		return func() {}
	}
	w := &watcher{store: storeIn(s.Dir), view: fileSystemView()}
	w.files = newFileStates(openHashTable(w.store.hashTablePath(), s.Session))
	go w.serve(listener)
	return func() { listener.Close() }
}

func (w *watcher) serve(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			break
		}
		go func() {
			defer conn.Close()
			var q question
			if json.NewDecoder(conn).Decode(&q) == nil && w.confirms(q) {
				_, _ = conn.Write([]byte{1})
			}
		}()
	}
	listener.Close()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.files.hashes.close()
	w.changes.close()
}

func (w *watcher) confirms(q question) bool {
	inputs, ok := w.store.readInputs(q.Inputs, q.Markers)
	if !ok || q.View != w.view {
		return false
	}
	for i, in := range inputs {
		if !strings.HasPrefix(in.path, "/") {
			inputs[i].path = q.Folder + "/" + in.path
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.changes.happened() {
		clear(w.files.known)
	}
	// A path is watched before it is examined, so that no change falls between the two.
	if slices.ContainsFunc(inputs, func(in input) bool { return !w.changes.watch(in) }) {
		return false
	}
	return w.files.hashInputs(inputs, q.Markers) == q.InputsHash
}

// watcherConfirms reports whether the cell's watcher says that an entry's inputs are unchanged.
func (k *compile) watcherConfirms(e entry) bool {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: filepath.Join(k.Scratch, watcherSocket)})
	if err != nil {
		return false
	}
	defer conn.Close()
	if json.NewEncoder(conn).Encode(question{fileSystemView(), k.cwd, k.markers, e.Inputs, e.InputsHash}) != nil {
		return false
	}
	length, _ := conn.Read(make([]byte, 1)) // The watcher says no by closing the connection.
	return length == 1
}

// fileSystemView differs between processes that may find different files at one path. A build can put its
// compiler in a sandbox or a chroot, or run it as another user.
func fileSystemView() string {
	mounts, _ := os.Readlink("/proc/self/ns/mnt") // Without /proc, the root and the user still tell.
	root := stat("/")
	return fmt.Sprint(mounts, root.device, root.inode, os.Geteuid(), os.Getegid())
}
