package secrets

import (
	"bytes"
	"strings"
)

const (
	// quoting holds the characters that shells, make and ninja insert when they escape a text, as in
	// a\@b, 'it'\''s', $'a\tb' and a$$b. None of them removes a character.
	quoting = `\'"$`
	// maxQuoting is how many of them may stand in a row. Four levels of quoting add 40 around a quote.
	maxQuoting = 128
)

// pattern matches one form of a secret, with any quoting characters inserted into it.
type pattern struct {
	text []byte
	// prefix is the letters and digits at the start of text, or else its first byte. Escaping never
	// splits it, so a fast search for it finds every place where a match may start.
	prefix []byte
}

func newPattern(form string) pattern {
	rest := strings.TrimLeftFunc(form, func(r rune) bool {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	})
	return pattern{text: []byte(form), prefix: []byte(form[:max(1, len(form)-len(rest))])}
}

// matchStart matches the pattern against the start of text. It returns the length of the match, or 0.
// cutShort says that text ended before the match was decided.
func (p pattern) matchStart(text []byte) (length int, cutShort bool) {
	matched, inserted := 0, 0
	for i, b := range text {
		switch {
		case b == p.text[matched]:
			if matched, inserted = matched+1, 0; matched == len(p.text) {
				return i + 1, false
			}
		case matched >= len(p.prefix) && inserted < maxQuoting && strings.IndexByte(quoting, b) >= 0:
			inserted++
		default:
			return 0, false
		}
	}
	return 0, true
}

// findAll returns every match in text, including those that overlap.
func (p pattern) findAll(text []byte) []span {
	var spans []span
	for start := 0; ; start++ {
		i := bytes.Index(text[start:], p.prefix)
		if i < 0 {
			return spans
		}
		start += i
		if length, _ := p.matchStart(text[start:]); length > 0 {
			spans = append(spans, span{start, start + length})
		}
	}
}

// partialStart returns the offset of the first match that the end of text cuts short, or len(text).
func (p pattern) partialStart(text []byte) int {
	for start := max(0, len(text)-len(p.text)*(1+maxQuoting)); ; start++ {
		i := bytes.IndexByte(text[start:], p.text[0])
		if i < 0 {
			return len(text)
		}
		start += i
		if _, cutShort := p.matchStart(text[start:]); cutShort {
			return start
		}
	}
}
