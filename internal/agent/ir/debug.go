package ir

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// Frame is a position in the source. A zero field is not known.
type Frame struct {
	File         string
	Line, Column int
	Function     string
}

// maxDepth bounds a walk through metadata or types, which damaged IR may have made into a cycle.
const maxDepth = 1000

// Frames returns the source position of an instruction, followed by the calls that it was inlined
// through, innermost first. It returns nil for an instruction without debug information.
func (m *Module) Frames(instruction string) []Frame {
	var frames []Frame
	for node := debugNode(instruction); node != "" && len(frames) < maxDepth; node = m.field(node, "inlinedAt") {
		frame := m.scope(m.field(node, "scope"))
		frame.Line, frame.Column = m.number(node, "line"), m.number(node, "column")
		frames = append(frames, frame)
	}
	return frames
}

// Definition returns where a function is defined, or the zero Frame if it has no debug information.
func (m *Module) Definition(function string) Frame {
	node := debugNode(m.byName[function].Header())
	frame := m.scope(node)
	frame.Line = m.number(node, "line")
	return frame
}

func debugNode(line string) string {
	_, rest, _ := strings.Cut(line, "!dbg ")
	return nameAt(rest)
}

// scope returns the file of a scope, and the name of the function around it.
func (m *Module) scope(node string) Frame {
	file := m.field(node, "file")
	frame := Frame{File: m.field(file, "filename")}
	if !path.IsAbs(frame.File) {
		frame.File = path.Join(m.field(file, "directory"), frame.File)
	}
	for range maxDepth {
		if node == "" || strings.Contains(m.byName[node].Text, "!DISubprogram(") {
			break
		}
		node = m.field(node, "scope")
	}
	frame.Function = m.field(node, "name")
	return frame
}

// field returns a field of a metadata node such as !DILocation(line: 3), or "".
func (m *Module) field(node, key string) string {
	text := m.byName[node].Text
	for _, field := range split(inside(text[max(0, strings.IndexByte(text, '(')):]), ',') {
		if value, found := strings.CutPrefix(field, key+": "); found {
			return Unquote(value)
		}
	}
	return ""
}

func (m *Module) number(node, key string) int {
	number, _ := strconv.Atoi(m.field(node, key)) // LLVM leaves out a field that is 0.
	return number
}

// WithoutAttachments returns a function or a global without the metadata that is attached to it and to its
// instructions, such as "!dbg !7", and without its records for debuggers. If kinds are given, only those go.
func WithoutAttachments(text string, kinds ...string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if isDebugRecord(line) {
			continue
		}
		start := 0
		for at, kind := range Names(line, "!") {
			rest, attached := strings.CutPrefix(line[at+len(kind):], " !")
			if !attached || at < start || !startsWithDigit(rest) || startsWithDigit(kind[1:]) || len(kinds) > 0 && !slices.Contains(kinds, kind) {
				continue
			}
			kept.WriteString(strings.TrimRight(line[start:at], ", "))
			start = len(line) - len(strings.TrimLeft(rest, "0123456789"))
		}
		kept.WriteString(line[start:])
	}
	return kept.String()
}

func startsWithDigit(s string) bool { return s != "" && s[0] >= '0' && s[0] <= '9' }
