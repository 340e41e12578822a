package config

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// lineBreaks are the characters at which YAML counts a new line.
const lineBreaks = "\n\r\u0085\u2028\u2029"

// source is the file's text. It holds runes, since the parser counts columns in those.
type source struct {
	text       []rune
	lineStarts []int
}

func newSource(data []byte) source {
	s := source{text: bytes.Runes(data), lineStarts: []int{0}}
	for i, r := range s.text {
		if isCRLF := r == '\r' && i+1 < len(s.text) && s.text[i+1] == '\n'; isLineBreak(r) && !isCRLF {
			s.lineStarts = append(s.lineStarts, i+1)
		}
	}
	return s
}

func isLineBreak(r rune) bool { return strings.ContainsRune(lineBreaks, r) }

// from returns the text from where a value starts, past its anchor, to the end of the file.
func (s source) from(y *yaml.Node) []rune {
	if y.Line < 1 || y.Line > len(s.lineStarts) {
		return nil
	}
	text := s.text[min(s.lineStarts[y.Line-1]+y.Column-1, len(s.text)):]
	if y.Anchor != "" && len(text) > len(y.Anchor) && text[0] == '&' {
		text = text[len("&")+len(y.Anchor):]
		for len(text) > 0 && unicode.IsSpace(text[0]) {
			text = text[1:]
		}
	}
	return text
}

// startsNegated reports whether text starts with "! ", which YAML reads as an empty tag and drops.
func startsNegated(text []rune) bool {
	return len(text) > 1 && text[0] == '!' && (text[1] == ' ' || text[1] == '\t')
}

// lines yields the file's lines from where the value starts. To bound the cost, it cuts a line that is
// much longer than the value.
func (n *node) lines() iter.Seq[string] {
	return func(yield func(string) bool) {
		const room = 1000
		for text := n.source; len(text) > 0; {
			window := text[:min(len(text), len(n.scalar)+room)]
			end := slices.IndexFunc(window, isLineBreak)
			if end < 0 {
				yield(string(window))
				return
			}
			if !yield(string(text[:end])) {
				return
			}
			text = text[end+1:]
		}
	}
}

func (n *node) firstLine() string {
	for line := range n.lines() {
		return strings.TrimSpace(line)
	}
	return ""
}

// plain reports whether the value is a text without quotes, | or >.
func (n *node) plain() bool { return n.kind == yaml.ScalarNode && n.style == 0 }

// warnIfCutShort is for text such as "warning #177", which YAML ends at the #. Unlike that, a comment
// has a space after its #.
func (n *node) warnIfCutShort() {
	rest := strings.TrimSpace(strings.TrimPrefix(n.firstLine(), n.scalar))
	if n.plain() && len(rest) > 1 && rest[0] == '#' && rest[1] != ' ' {
		n.warn("YAML reads %.40q as a comment, so %s is only %.40q; put the whole text in quotes", rest, n.key, n.scalar)
	}
}

// warn adds a note on a value that loads, but may not mean what its writer meant. Each note is added once.
func (n *node) warn(format string, args ...any) {
	const maxNotes = 20
	if note := n.at.Errorf(format, args...).Error(); len(*n.notes) < maxNotes && !slices.Contains(*n.notes, note) {
		*n.notes = append(*n.notes, note)
	}
}
