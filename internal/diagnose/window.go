package diagnose

import (
	"bytes"
	"strings"
)

const (
	ringSize = 256
	// lookahead is how many lines are read before a line is judged: room for a stack dump.
	lookahead = 160

	excerptBefore = 8
	excerptAfter  = 16
	excerptWidth  = 240
	excerptBytes  = 3000
	maxEvidence   = 500
)

// line is a line of the log without its CI prefixes, or a piece of a very long one.
type line struct {
	position
	raw       []byte
	continued bool
	meaning
	cleaned string
}

// ring holds the latest lines.
type ring struct {
	lines [ringSize]line
	count int
}

// window is the view from one line of the ring.
type window struct {
	ring  *ring
	index int
}

// outsideRing stands for the lines before and after those in the ring. It is never written to.
var outsideRing line

func (w window) has(distance int) bool {
	i := w.index + distance
	return i >= 0 && i > w.ring.count-ringSize && i < w.ring.count
}

func (w window) line(distance int) *line {
	if !w.has(distance) {
		return &outsideRing
	}
	return &w.ring.lines[uint(w.index+distance)%ringSize]
}

func (w window) moved(distance int) window { return window{w.ring, w.index + distance} }

func (w window) is(distance int, kinds kind) bool { return w.line(distance).kind&kinds != 0 }

// indented returns a line as printable text. It is made on demand, since most lines are never looked at.
func (w window) indented(distance int) string {
	l := w.line(distance)
	if l.cleaned == "" && len(l.raw) > 0 {
		l.cleaned = printable(l.raw)
	}
	return l.cleaned
}

func (w window) text(distance int) string {
	text := w.indented(distance)
	for text != "" && isBlank(text[0]) {
		text = text[1:]
	}
	return text
}

func (w window) indentation(distance int) int {
	raw := w.line(distance).raw
	return len(raw) - len(bytes.TrimLeft(raw, " \t"))
}

// errorExcerpt is the excerpt for an error on the window's line. It starts at an error of CMake or of the
// backend, since the lines above those have nothing to do with them.
func (w window) errorExcerpt() string {
	if w.is(0, compilerError) && strings.HasPrefix(w.text(0), "error: ") && w.is(-1, leadIn) || strings.HasPrefix(w.text(0), "CMake Error") {
		return w.excerpt(0, excerptAfter)
	}
	return w.excerpt(excerptBefore, excerptAfter)
}

// excerpt joins the window's line and as many of the nearest lines as fit.
func (w window) excerpt(before, after int) string {
	lines := []string{shorten(w.indented(0), w.line(0).focus, maxEvidence)}
	room := excerptBytes - len(lines[0])
	take := func(distance int) []string {
		text := shorten(w.indented(distance), 0, excerptWidth)
		if text == "" || w.line(distance).continued || len(text) >= room {
			return nil
		}
		room -= len(text) + 1
		return []string{text}
	}
	for d := 1; d <= max(before, after); d++ {
		if d <= after {
			lines = append(lines, take(d)...)
		}
		if d <= before {
			lines = append(take(-d), lines...)
		}
	}
	return strings.Join(lines, "\n")
}
