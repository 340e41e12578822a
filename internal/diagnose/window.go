package diagnose

import "strings"

const (
	ringSize = 256
	// lookahead is how many lines are read before a line is judged: room for a stack dump.
	lookahead = 160

	excerptBefore = 8
	excerptAfter  = 16
	excerptWidth  = 240
	excerptBytes  = 3000
)

// line is a line of the log, or a piece of a very long one.
type line struct {
	position
	framed     []byte // with a newline at each end
	continued  bool
	isWarning  bool
	candidates []int
	cleaned    string
	isCleaned  bool
}

func (l *line) raw() []byte { return l.framed[1 : len(l.framed)-1] }

// text cleans on demand, because most lines are never looked at.
func (l *line) text() string {
	if !l.isCleaned {
		l.cleaned, l.isCleaned = clean(l.raw()), true
		if l.continued {
			l.cleaned = "…" + l.cleaned
		}
	}
	return l.cleaned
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

// line returns the line at this distance, or nil if it is out of sight.
func (w window) line(distance int) *line {
	i := w.index + distance
	if i < max(0, w.ring.count-ringSize+1) || i >= w.ring.count {
		return nil
	}
	return &w.ring.lines[i%ringSize]
}

// number is that of the window's line, or the next if it is just past the log's end.
func (w window) number() int {
	if l := w.line(0); l != nil {
		return l.number
	}
	return w.line(-1).number + 1
}

// indented is the cleaned line at this distance, or "" if it is out of sight.
func (w window) indented(distance int) string {
	if l := w.line(distance); l != nil {
		return l.text()
	}
	return ""
}

func (w window) text(distance int) string { return strings.TrimLeft(w.indented(distance), " \t") }

func (w window) moved(distance int) window { return window{w.ring, w.index + distance} }

// beginnings copies the start of each line in a range of distances, both ends included.
func (w window) beginnings(from, to int) []string {
	var lines []string
	for d := from; d <= to; d++ {
		if l := w.line(d); l != nil && !l.continued && l.text() != "" {
			lines = append(lines, shorten(l.text(), 0, excerptWidth))
		}
	}
	return lines
}

// excerpt joins the evidence and as many of the nearest lines as fit.
func excerpt(before []string, evidence string, after []string) string {
	room := excerptBytes - len(evidence)
	fits := func(text string) bool {
		room -= len(text) + 1
		return room >= 0
	}
	lines := []string{evidence}
	for i := range max(len(before), len(after)) {
		if i < len(after) && fits(after[i]) {
			lines = append(lines, after[i])
		}
		if j := len(before) - 1 - i; j >= 0 && fits(before[j]) {
			lines = append([]string{before[j]}, lines...)
		}
	}
	return strings.Join(lines, "\n")
}
