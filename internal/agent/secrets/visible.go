package secrets

import (
	"sort"
	"unicode"
	"unicode/utf8"
)

const (
	escape = 0x1b
	del    = 0x7f
)

// visible is a text without what a terminal, a diagnosis or a report would drop from it: escape
// sequences, control characters other than tab and newline, and invisible Unicode characters.
type visible struct {
	text []byte
	gaps []gap
	// complete is the length of the raw text without a last sequence or character that is cut short.
	complete int
}

// gap maps offsets back to the raw text. From the visible offset at onwards, a total of dropped bytes
// has been removed.
type gap struct{ at, dropped int }

func visiblePart(raw []byte) visible {
	v := visible{complete: len(raw)}
	copied := 0
	for i := 0; i < len(raw); {
		if b := raw[i]; ' ' <= b && b < del || b == '\n' || b == '\t' {
			i++
			continue
		}
		size, hidden, finished := measure(raw[i:])
		if !finished {
			v.complete = i
		}
		if hidden {
			v.text = append(v.text, raw[copied:i]...)
			copied = i + size
			if last := len(v.gaps) - 1; last >= 0 && v.gaps[last].at == len(v.text) {
				v.gaps = v.gaps[:last]
			}
			v.gaps = append(v.gaps, gap{len(v.text), copied - len(v.text)})
		}
		i += size
	}
	if copied == 0 {
		v.text = raw
	} else {
		v.text = append(v.text, raw[copied:]...)
	}
	return v
}

// rawOffset is where a visible byte is in the raw text.
func (v visible) rawOffset(offset int) int {
	after := sort.Search(len(v.gaps), func(i int) bool { return v.gaps[i].at > offset })
	if after == 0 {
		return offset
	}
	return offset + v.gaps[after-1].dropped
}

// measure describes the escape sequence, control character or non-ASCII character at the start of text.
func measure(text []byte) (size int, hidden, finished bool) {
	switch {
	case text[0] == escape:
		size, finished = escapeSequence(text)
		return size, true, finished
	case text[0] < utf8.RuneSelf:
		return 1, true, true
	case !utf8.FullRune(text):
		return len(text), true, false
	}
	r, size := utf8.DecodeRune(text)
	return size, size > 1 && unicode.In(r, unicode.Cc, unicode.Cf), true
}

// escapeSequence measures a sequence of ECMA-48. One that never ends stops at the end of its line.
func escapeSequence(text []byte) (size int, finished bool) {
	start, isLast := 1, func(b byte) bool { return b >= '0' }
	if len(text) > 1 {
		switch text[1] {
		case '[': // Colours and cursor moves.
			start, isLast = 2, func(b byte) bool { return b >= '@' }
		case ']', 'P', 'X', '^', '_': // Hyperlinks, titles and other strings. Most end with a further sequence.
			start, isLast = 2, func(b byte) bool { return b == '\a' }
		}
	}
	for i := start; i < len(text); i++ {
		switch b := text[i]; {
		case b == '\n' || b == escape:
			return i, true
		case isLast(b):
			return i + 1, true
		}
	}
	return len(text), false
}
