package diagnose

import (
	"bufio"
	"fmt"
	"io"

	"github.com/gfxmatrix/gfxmatrix/internal/text"
)

// scanner takes lines from the splitter and hands each to its reader.
type scanner struct {
	*matchers
	ring      ring
	inWarning bool
	// resumeAt is the index of the first line that no reader has already taken as part of a message.
	resumeAt int
	// ownLine is the number of the latest line that a user's rule matched.
	ownLine  int
	recorded *recorded // nil for a log that comes with no record

	commands
	compiler compilerState
	make     makeState
	// trialEnd is the index of the line after CMake's report on a compiler that failed its check.
	trialEnd int
	// cmakeError is the latest failure that CMake reported. It goes on after most, and fails only at its end.
	cmakeError *candidate
	// inSetupScript says that Python is running a package's setup script.
	inSetupScript bool
	tests         map[string]bool
	scratch       []byte
}

func newScanner(m *matchers) *scanner {
	return &scanner{matchers: m, commands: newCommands(), tests: map[string]bool{}}
}

func (s *scanner) scan(log io.Reader) error {
	lines := newSplitter(s.admit)
	if _, err := io.Copy(lines, text.Decode(bufio.NewReaderSize(log, 1<<16))); err != nil {
		return fmt.Errorf("read the log: %w", err)
	}
	lines.flush()
	for i := max(0, s.ring.count-lookahead); i < s.ring.count; i++ {
		s.examine(window{&s.ring, i})
	}
	return nil
}

func (s *scanner) admit(text []byte, at position, continued bool) {
	l := &s.ring.lines[uint(s.ring.count)%ringSize]
	if l.raw = l.raw[:0]; continued {
		l.raw = append(l.raw, "…"...)
	} else if text = s.withoutPrefixes(text); len(text) == 0 {
		return
	}
	l.position, l.raw, l.continued, l.cleaned = at, append(l.raw, text...), continued, ""
	l.meaning = s.meaningOf(l.raw)
	// A parallel build's warnings are left out, so that they come between no two lines that belong together.
	s.inWarning = l.kind == compilerWarning || s.inWarning && (continued || l.kind == underDiagnostic)
	if s.inWarning && s.ring.count > 0 && !l.mayMatchOwn {
		return
	}
	if s.ring.count++; s.ring.count > lookahead {
		s.examine(window{&s.ring, s.ring.count - 1 - lookahead})
	}
}

// end is the view from just past the last line.
func (s *scanner) end() window { return window{&s.ring, s.ring.count} }

func (s *scanner) examine(w window) {
	l := w.line(0)
	if s.recorded != nil {
		s.recorded.meet(s, w)
	}
	if l.mayMatchOwn {
		if r := s.ownRule(w); r != nil {
			f := w.candidate(r.Cause, fatal)
			f.own, f.hint = true, r.Reason
			s.add(f)
			s.ownLine = l.number
		}
	}
	if w.index < s.resumeAt {
		return
	}
	if l.read != nil && (l.kind != 0 || !w.is(1, caret)) {
		l.read(s, w)
	}
	if s.reason != nil && s.suspectedAt != w.index && l.kind == 0 {
		s.weighReason(s.toneOf(l.raw))
	}
}

// skip tells the scanner that the next lines are part of the message on the window's line.
func (s *scanner) skip(w window, lines int) { s.resumeAt = w.index + 1 + lines }

// readByRule reads a line that only the table knows.
func readByRule(s *scanner, w window) {
	if r := w.line(0).rule; r != nil && r.cause != "" {
		s.add(w.candidateByRule(r))
	}
}
