package cache

import (
	"slices"
	"strconv"
	"strings"
)

// Markers stand for the paths that differ between cells which may share a result. No path holds a zero byte.
const (
	sourceMarker      = "\x00source\x00"
	scratchMarker     = "\x00scratch\x00"
	rowMarker         = "\x00row\x00"
	outputMarker      = "\x00output\x00"
	trialFolderMarker = "\x00trial folder\x00"
	trialTargetMarker = "\x00trial target\x00"
	temporaryMarker   = "\x00temporary"
)

// markers say which marker stands for which of a compile's own paths.
type markers struct {
	// Pairs holds a path and its marker in each element, with the longest path first.
	Pairs [][2]string
	// Stem is what outputMarker stands for: the command's output without its extension. It is empty if the
	// output's name affects the result.
	Stem string
}

// markPaths lists the paths that markers replace.
func (k *compile) markPaths() {
	pairs := [][2]string{{k.trial.folder, trialFolderMarker}, {k.trial.target, trialTargetMarker}}
	for i, path := range k.temporaryFiles(k.process.args) {
		pairs = append(pairs, [2]string{path, temporaryMarker + strconv.Itoa(i) + "\x00"})
	}
	if k.movable() {
		pairs = append(pairs, [2]string{k.Source, sourceMarker}, [2]string{k.Scratch, scratchMarker}, [2]string{k.Row, rowMarker})
	}
	k.Pairs = slices.DeleteFunc(pairs, func(pair [2]string) bool { return pair[0] == "" })
	slices.SortStableFunc(k.Pairs, func(a, b [2]string) int { return len(b[0]) - len(a[0]) })
}

// mark replaces the paths by their markers.
func (m markers) mark(text string) string {
	for _, pair := range m.Pairs {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return text
}

// unmark puts the paths back.
func (m markers) unmark(text string) string {
	if !strings.Contains(text, "\x00") {
		return text
	}
	back := []string{outputMarker, m.Stem}
	for _, pair := range m.Pairs {
		back = append(back, pair[1], pair[0])
	}
	return strings.NewReplacer(back...).Replace(text)
}

// markOutput puts a marker in a name that is derived from the output's, so that cells can share build/$GFX/a.o.
func (k *compile) markOutput(name string) string {
	if rest, ok := strings.CutPrefix(name, k.Stem); ok && k.Stem != "" && !within(name, k.temporary) {
		return outputMarker + rest
	}
	return name
}

func holdsFolderMarker(text string) bool {
	return strings.Contains(text, sourceMarker) || strings.Contains(text, scratchMarker)
}
