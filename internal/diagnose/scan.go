package diagnose

import (
	"bytes"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// floodAfter is how many like lines in a row must mean the same before further ones are skimmed.
const floodAfter = 200

// scanner takes lines from the splitter and hands those that mean something to the case file.
type scanner struct {
	splitter  *splitter
	table     *table
	filter    *prefilter
	ring      ring
	file      caseFile
	streaks   [1024]streak
	inWarning bool
	news      int // counts the matches that were not part of a flood
}

// streak tracks the lines that have one set of candidate patterns. Of a flood of them, such as a
// million errors or progress lines, only the first ones, the last, and the first after any other
// match can change the verdict. Lines that narrowly miss a rule are never skimmed.
type streak struct {
	key     uint64
	latest  int // the index of the last such line that was read
	meaning meaning
	length  int
	news    int
}

func newScanner(o Options) *scanner {
	s := &scanner{table: tableWith(o.Rules)}
	s.filter = newPrefilter(s.table.machine)
	s.splitter = newSplitter(s.admit)
	return s
}

func (s *scanner) admit(text []byte, at position, continued bool) {
	l := &s.ring.lines[s.ring.count%ringSize]
	l.position, l.continued, l.isCleaned = at, continued, false
	l.framed = append(append(append(l.framed[:0], '\n'), text...), '\n')
	l.candidates = s.filter.candidates(l.framed, l.candidates)
	// Warnings are left out, so that they come between no two lines that belong together.
	l.isWarning = s.table.hasWarning(l.candidates) && !bytes.Contains(text, []byte("error: "))
	s.inWarning = l.isWarning || s.inWarning && (continued || isUnderDiagnostic(text))
	if s.inWarning && s.ring.count > 0 && !s.table.hasOwn(l.candidates) {
		return
	}
	if len(l.candidates) > 0 {
		s.streakOf(l).latest = s.ring.count
	}
	s.ring.count++
	if due := s.ring.count - 1 - lookahead; due >= 0 && len(s.ring.lines[due%ringSize].candidates) > 0 {
		s.examine(window{&s.ring, due})
	}
}

func (s *scanner) finish() {
	s.splitter.flush()
	for i := max(0, s.ring.count-lookahead); i < s.ring.count; i++ {
		s.examine(window{&s.ring, i})
	}
}

// end is the view from the last line.
func (s *scanner) end() window { return window{&s.ring, s.ring.count - 1} }

func (s *scanner) streakOf(l *line) *streak {
	var key uint64
	for _, id := range l.candidates {
		key = (key + uint64(id) + 1) * 0x9e3779b97f4a7c15
	}
	st := &s.streaks[(key>>32)%uint64(len(s.streaks))]
	if st.key != key {
		*st = streak{key: key}
	}
	return st
}

func (s *scanner) examine(w window) {
	l := w.line(0)
	if len(l.candidates) == 0 {
		return
	}
	if s.file.own == nil {
		if r, at := s.table.matchOwn(l); r != nil {
			s.file.own = newClue(r, w, w.text(0), at)
		}
	}
	if !s.table.hasBuiltIn(l.candidates) || l.isWarning || isUnderDiagnostic(l.raw()) {
		return
	}
	st := s.streakOf(l)
	if st.length >= floodAfter && st.latest > w.index && st.news == s.news {
		return
	}
	text := w.text(0)
	m, at := s.table.match(text, l.candidates)
	if m.rule != nil && isQuoted(w) {
		m.rule = nil
	}
	if m != st.meaning || m == (meaning{}) && s.table.hasRule(l.candidates) {
		st.meaning, st.length = m, 0
	}
	if st.length++; m.rule != nil {
		if st.length < floodAfter {
			s.news++
		}
		s.file.add(s.clueAt(m.rule, w, text, at), w)
	}
	st.news = s.news
	s.file.pass(m, w)
}

// clueAt reads the lines around a match where the line alone does not say enough.
func (s *scanner) clueAt(r *rule, w window, text string, at int) *clue {
	if !r.is(results.UnsupportedTarget) && diagnostic.MatchString(text) && errorDirective.MatchString(w.text(1)) {
		r = &ownWords // clang does not say that its message is from an #error
	}
	switch r.role {
	case heading:
		message := unwrap(w)
		inner, innerAt := s.table.match(message, s.filter.candidates([]byte("\n"+message+"\n"), nil))
		if inner.rule != nil && inner.rule.showsThroughWrapping() {
			r, at = inner.rule, len(text)+1+innerAt
		}
		text = strings.TrimSpace(text + " " + message)
	case tally:
		for d := -1; d >= -excerptAfter; d-- {
			if above := w.text(d); strings.Contains(above, "error: ") {
				return newClue(r, w.moved(d), above, 0)
			}
		}
	case death:
		r = blame(w)
	}
	return newClue(r, w, text, at)
}

// unwrap joins the indented lines under a heading, which CMake wraps wherever it likes.
func unwrap(w window) string {
	var words []string
	margin := indentation(w.indented(0))
	for d := 1; d <= 30 && w.line(d) != nil && len(words) < 100; d++ {
		if text := w.text(d); text != "" && (indentation(w.indented(d)) <= margin && len(words) > 0 || endsMessage(text)) {
			break
		}
		words = append(words, strings.Fields(w.text(d))...)
	}
	return strings.Join(words, " ")
}

func endsMessage(text string) bool {
	for _, start := range []string{"-- ", "CMake ", "Call Stack", "It fails with", "--- LOG BEGIN", "make", "ninja:"} {
		if strings.HasPrefix(text, start) {
			return true
		}
	}
	return false
}
