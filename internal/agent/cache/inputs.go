package cache

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// largeFile is the size above which a file of the toolchain is known by its size and time, as programs are.
const largeFile = 8 << 20

// use is what a process did with a path, and so says how much of its state matters.
type use byte

const (
	// examined needs only the kind of file, or that there is none.
	examined use = 's'
	// opened needs a file's content, or the names in a folder.
	opened use = 'r'
	// resolved needs a symbolic link's target.
	resolved use = 'l'
)

type access struct {
	use  use
	path string
}

// fileState is as much of a path's state as one use can have seen.
type fileState struct {
	text string
	// info is nil where there is no file.
	info os.FileInfo
}

// fileStates remembers states, since the entries of one key name much the same files.
type fileStates struct {
	source string
	known  map[access]fileState
	buffer bytes.Buffer
}

func newFileStates(source string) *fileStates {
	return &fileStates{source: source, known: map[access]fileState{}}
}

func (f *fileStates) state(u use, path string) fileState {
	state, ok := f.known[access{u, path}]
	if !ok {
		state = f.read(u, path)
		f.known[access{u, path}] = state
	}
	return state
}

func (f *fileStates) read(u use, path string) fileState {
	if u == resolved {
		target, _ := os.Readlink(path)
		return fileState{text: "link " + target}
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return fileState{text: "none"}
	case u == examined || !info.IsDir() && !info.Mode().IsRegular():
		return fileState{strconv.FormatUint(uint64(info.Mode()&(os.ModeType|0o100)), 8), info}
	case info.IsDir():
		entries, _ := os.ReadDir(path)
		names := make([]string, len(entries))
		for i, entry := range entries {
			names[i] = entry.Name()
		}
		return fileState{"folder " + sumOf(names...), info}
	case filepath.IsAbs(path) && !within(path, f.source) && (info.Size() > largeFile || isProgram(path)):
		return fileState{fmt.Sprint("program ", info.Size(), " ", info.ModTime().UnixNano()), info}
	}
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		f.buffer.Reset()
		_, err = f.buffer.ReadFrom(file)
	}
	if err != nil {
		return fileState{"unreadable", info}
	}
	return fileState{sum(f.buffer.Bytes()), info}
}

// isProgram is true for the system's programs and libraries, which no build rewrites.
func isProgram(path string) bool {
	return hasPrefix(path, "/usr/", "/opt/", "/lib") && (strings.Contains(path, "/bin/") || strings.Contains(filepath.Base(path), ".so"))
}

// twins adds to a state which earlier path leads to the same file. That decides what #pragma once
// skips, and which include folders count as one. For gcc, equal content and time are enough.
type twins struct {
	byInode   map[[2]uint64]int
	byContent map[string]int
	count     int
}

func (t *twins) describe(u use, state fileState) string {
	if t.count++; t.count == 1 {
		t.byInode, t.byContent = map[[2]uint64]int{}, map[string]int{}
	}
	if state.info == nil {
		return state.text
	}
	text := state.text
	if stat, ok := state.info.Sys().(*syscall.Stat_t); ok {
		text += earlier(t.byInode, [2]uint64{uint64(stat.Dev), stat.Ino}, t.count) //nolint:unconvert // Dev is narrower on some systems.
	}
	if u == opened && !state.info.IsDir() {
		text += earlier(t.byContent, state.text+strconv.FormatInt(state.info.ModTime().Unix(), 10), t.count)
	}
	return text
}

func earlier[K comparable](first map[K]int, key K, index int) string {
	if at, ok := first[key]; ok {
		return " =" + strconv.Itoa(at)
	}
	first[key] = index
	return " "
}

// describeInputs lists the paths that a process looked at, each on two lines with its use and its
// state. It reports false if the result may depend on more, or if a file changed meanwhile.
func (k *compile) describeInputs(seen *accesses) ([]byte, bool) {
	if seen.incomplete {
		return nil, false
	}
	// States from before the process ran may be out of date.
	k.files = newFileStates(k.Source)
	var list []byte
	var same twins
	ends := []string{k.Source, k.Scratch, k.Row, k.absolute(getenv(k.process.env, "TMPDIR")), k.absolute(k.output)}
	for _, a := range seen.order {
		before := seen.before[a]
		if seen.written[a.path] && (a.use != opened || before == nil) {
			continue
		}
		// The folders on the way to the cell's own files differ between cells, and are there in each.
		if a.use != opened && slices.ContainsFunc(ends, func(end string) bool { return within(end, k.absolute(a.path)) }) {
			continue
		}
		state := k.files.state(a.use, a.path)
		if a.use != resolved && !unchanged(before, state.info) || a.use == opened && k.isUnrepeatable(a.path, state.info) ||
			strings.Contains(a.path+state.text, "\n") {
			return nil, false
		}
		list = fmt.Appendf(list, "%c%s\n%s\n", a.use, k.mark(a.path), k.mark(same.describe(a.use, state)))
	}
	return list, true
}

func (c *command) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.cwd, path)
}

func unchanged(before, after os.FileInfo) bool {
	if before == nil || after == nil {
		return before == nil && after == nil
	}
	return os.SameFile(before, after) && (before.IsDir() || before.Size() == after.Size() && before.ModTime().Equal(after.ModTime()))
}

// isUnrepeatable is true for a pipe or a device, for a precompiled header, and for the time zone.
// A compiler opens that only to expand __DATE__, __TIME__ or __TIMESTAMP__, however they came about.
func (k *compile) isUnrepeatable(path string, info os.FileInfo) bool {
	zone := strings.TrimPrefix(getenv(k.process.env, "TZ"), ":")
	if path == "/etc/localtime" || strings.Contains(path, "/zoneinfo/") || zone != "" && strings.HasSuffix(path, zone) {
		return true
	}
	return info != nil && (!info.IsDir() && !info.Mode().IsRegular() || strings.Contains(path, ".gch") || slices.Contains([]string{".pch", ".pcm"}, filepath.Ext(path)))
}

// inputsHold reports whether every path that an entry's process looked at is as it was.
func (k *compile) inputsHold(e entry) bool {
	list, ok := k.store.read(e.Inputs)
	var same twins
	for rest := k.unmark(string(list)); ok && rest != ""; {
		var name, state string
		name, rest, _ = strings.Cut(rest, "\n")
		state, rest, _ = strings.Cut(rest, "\n")
		ok = same.describe(use(name[0]), k.files.state(use(name[0]), name[1:])) == state
	}
	return ok
}
