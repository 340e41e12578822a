package ir

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// Frame is a place in the source. Zero means not known.
type Frame struct {
	File         string
	Line, Column int
	Function     string
}

var (
	debugLocation = regexp.MustCompile(`!dbg (!\d+)`)
	metadataField = regexp.MustCompile(`(\w+): ("[^"]*"|[^,)]+)`)
	escapedByte   = regexp.MustCompile(`\\(?:[0-9A-F]{2}|\\)`)
)

// mostDepth bounds a walk through metadata, which a reduction may have left with a cycle.
const mostDepth = 1000

// Frames returns where an instruction of a function stands in the source, and then the calls that
// lead to it, innermost first. Those that were not inlined are taken from the nearest callers. For
// the instruction "" the first frame is the function's own line.
func (m *Module) Frames(function, instruction string) []Frame {
	frames := m.inlined(instruction)
	if len(frames) == 0 {
		frames = []Frame{m.definition(function)}
	}
	const mostFunctions = 64
	callees := []string{function}
	for i := 0; i < min(len(callees), mostFunctions); i++ {
		for _, e := range m.entities {
			if !e.defined() || slices.Contains(callees, e.name) {
				continue
			}
			if at := strings.Index(e.text, callees[i]+"("); at >= 0 {
				call, _, _ := strings.Cut(e.text[at:], "\n")
				frames, callees = append(frames, m.inlined(call)...), append(callees, e.name)
			}
		}
	}
	return frames
}

func (m *Module) definition(function string) Frame {
	if match := debugLocation.FindStringSubmatch(m.byName[function].header()); match != nil {
		frame := m.scope(match[1])
		frame.Line, _ = strconv.Atoi(m.fields(match[1])["line"]) // An absent line is 0.
		return frame
	}
	return Frame{Function: demangle.Filter(unquote(strings.TrimPrefix(function, "@")), demangle.NoParams)}
}

func (m *Module) inlined(instruction string) []Frame {
	match := debugLocation.FindStringSubmatch(instruction)
	if match == nil {
		return nil
	}
	var frames []Frame
	for node := match[1]; node != "" && len(frames) < mostDepth; {
		location := m.fields(node)
		frame := m.scope(location["scope"])
		frame.Line, _ = strconv.Atoi(location["line"]) // An absent number is 0.
		frame.Column, _ = strconv.Atoi(location["column"])
		frames, node = append(frames, frame), location["inlinedAt"]
	}
	return frames
}

// scope returns the file of a scope, and the function that it is in.
func (m *Module) scope(node string) Frame {
	file := m.fields(m.fields(node)["file"])
	frame := Frame{File: file["filename"]}
	if !path.IsAbs(frame.File) {
		frame.File = path.Join(file["directory"], frame.File)
	}
	for range mostDepth {
		if node == "" || strings.Contains(m.byName[node].text, "!DISubprogram(") {
			break
		}
		node = m.fields(node)["scope"]
	}
	frame.Function = m.fields(node)["name"]
	return frame
}

func (m *Module) fields(node string) map[string]string {
	fields := map[string]string{}
	for _, match := range metadataField.FindAllStringSubmatch(m.byName[node].text, -1) {
		fields[match[1]] = unquote(match[2])
	}
	return fields
}

func unquote(s string) string {
	return escapedByte.ReplaceAllStringFunc(strings.Trim(s, `"`), func(escape string) string {
		b, err := strconv.ParseUint(escape[1:], 16, 8)
		if err != nil {
			return `\`
		}
		return string([]byte{byte(b)})
	})
}

// routine matches the instructions that stay in a reduced function only to feed or to keep alive the
// one that matters.
var routine = regexp.MustCompile(`^(?:%\S+ = )?(?:ret|br|switch|unreachable|store|load|alloca|phi|getelementptr|` +
	`[sz]ext|trunc|bitcast|addrspacecast|(?:insert|extract)(?:element|value)|#dbg_\w+|(?:tail )?call void @llvm\.(?:lifetime|dbg))\b`)

// Culprit returns the instruction of a reduced module that most likely causes its crash, and its function.
func (m *Module) Culprit() (function, instruction string) {
	for _, name := range m.Functions() {
		function = name
		for _, line := range instructions(m.byName[name]) {
			if frames := m.inlined(line); len(frames) == 0 || frames[0].Line == 0 {
				continue
			}
			if !routine.MatchString(line) {
				return name, line
			}
			if instruction == "" && !terminator.MatchString(line) {
				instruction = line
			}
		}
	}
	return function, instruction
}
