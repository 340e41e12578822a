package cache

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// use is a set of the things that a process did with a path. It says how much of the path's state matters.
type use byte

const (
	// examined sees the kind of file, or that there is none.
	examined use = 1 << iota
	// opened also sees a file's content, or the names in a folder.
	opened
	// resolved also sees the target of a symbolic link.
	resolved
)

// input is a path on which a result depends.
type input struct {
	use  use
	path string
}

// formatInputs writes a line for each input: a digit for its use, and its path.
func formatInputs(inputs []input) string {
	var text strings.Builder
	for _, in := range inputs {
		text.WriteByte('0' + byte(in.use))
		text.WriteString(in.path)
		text.WriteByte('\n')
	}
	return text.String()
}

func parseInputs(text string) []input {
	inputs := make([]input, 0, strings.Count(text, "\n"))
	for line := range strings.Lines(text) {
		inputs = append(inputs, input{use(line[0] - '0'), strings.TrimSuffix(line[1:], "\n")})
	}
	return inputs
}

// mergeInputs joins lists of inputs, so that each path comes once, and sorts them by folder.
func mergeInputs(lists ...[]input) []input {
	var merged []input
	index := map[string]int{}
	for _, in := range slices.Concat(lists...) {
		if i, found := index[in.path]; found {
			merged[i].use |= in.use
		} else {
			index[in.path], merged = len(merged), append(merged, in)
		}
	}
	slices.SortFunc(merged, func(a, b input) int {
		folderA, nameA := filepath.Split(a.path)
		folderB, nameB := filepath.Split(b.path)
		return cmp.Or(strings.Compare(folderA, folderB), strings.Compare(nameA, nameB))
	})
	return merged
}

// hashInputs hashes all that a process can see of its inputs.
//
// That includes which paths lead to the same file, since it decides what #pragma once skips and which
// include folders count as one. For gcc, two files with equal content and mtime are the same too.
func (f *fileStates) hashInputs(inputs []input, m markers) string {
	type contentAndTime struct {
		content contentHash
		seconds int64
	}
	firstByInode, firstByContent := make(map[[2]uint64]uint32, len(inputs)/2), make(map[contentAndTime]uint32, len(inputs)/4)
	const kindAndExecutable = 0o170100
	hash := sha256.New()
	var text []byte
	for i, file := range f.examine(inputs) {
		in := inputs[i]
		text = binary.LittleEndian.AppendUint32(text[:0], file.mode&kindAndExecutable)
		if in.use&resolved != 0 {
			text = append(append(text, m.mark(file.link)...), '\n')
		}
		if file.exists() {
			text = binary.LittleEndian.AppendUint32(text, firstIndex(firstByInode, [2]uint64{file.device, file.inode}, i))
		}
		if file.exists() && in.use&opened != 0 {
			content := f.content(in.path)
			text = append(text, content[:]...)
			if file.isRegular() {
				text = binary.LittleEndian.AppendUint32(text, firstIndex(firstByContent, contentAndTime{content, file.modified / int64(time.Second)}, i))
			}
		}
		hash.Write(text)
	}
	return hex.EncodeToString(hash.Sum(nil)[:hashSize])
}

// firstIndex returns the index with which a key was first passed.
func firstIndex[K comparable](first map[K]uint32, key K, index int) uint32 {
	if _, found := first[key]; !found {
		first[key] = uint32(index)
	}
	return first[key]
}

// inputsOf lists the paths on which a traced process depended. It reports false if the process may have
// depended on more, or if one of them changed while it ran.
func (k *compile) inputsOf(seen *accesses) ([]input, bool) {
	if seen.incomplete {
		return nil, false
	}
	ownPaths := []string{k.Source, k.Scratch, k.Row, k.cwd, k.absolute(getenv(k.process.env, "TMPDIR")), k.absolute(k.output)}
	var s statter
	defer s.close()
	var inputs []input
	for _, in := range mergeInputs(seen.read) {
		before, fullPath, isOpened := k.files.at(in.path), k.absolute(in.path), in.use&opened != 0
		switch {
		case seen.written[in.path] && (!isOpened || !before.exists()):
			continue
		// The files that earlier jobs made are in the key.
		case within(fullPath, k.temporary):
			continue
		// The folders that lead to the cell's own files differ between cells, and exist in each.
		case !isOpened && slices.ContainsFunc(ownPaths, func(own string) bool { return within(own, fullPath) }):
			continue
		}
		if isOpened {
			// The content is read first, so that a change during the read is noticed below.
			k.files.content(in.path)
		}
		if !before.same(s.stat(in.path), in.use) || isOpened && k.isUnrepeatable(in.path, before.stamp) || strings.Contains(in.path, "\n") {
			return nil, false
		}
		inputs = append(inputs, in)
	}
	return inputs, true
}

// isUnrepeatable is true for a pipe, a device, a precompiled header and the time zone. A compiler opens
// the time zone only to expand __DATE__, __TIME__ or __TIMESTAMP__, so that reveals any use of them.
func (k *compile) isUnrepeatable(path string, s stamp) bool {
	zone := strings.TrimPrefix(getenv(k.process.env, "TZ"), ":")
	if path == "/etc/localtime" || strings.Contains(path, "/zoneinfo/") || zone != "" && strings.HasSuffix(path, zone) {
		return true
	}
	return s.exists() && (!s.isFolder() && !s.isRegular() || strings.Contains(path, ".gch") || slices.Contains([]string{".pch", ".pcm"}, filepath.Ext(path)))
}

// unchangedInputs reports whether an entry's inputs are all as they were. It also returns them, unless the
// cell's watcher has checked them.
func (k *compile) unchangedInputs(e entry) ([]input, bool) {
	if k.final && k.watcherConfirms(e) {
		return nil, true
	}
	inputs, ok := k.store.readInputs(e.Inputs, k.markers)
	return inputs, ok && k.files.hashInputs(inputs, k.markers) == e.InputsHash
}

func (s store) readInputs(blob string, m markers) ([]input, bool) {
	text, ok := s.read(blob)
	if !ok {
		return nil, false
	}
	return parseInputs(m.unmark(string(text))), true
}
