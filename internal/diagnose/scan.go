package diagnose

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"github.com/gfxmatrix/gfxmatrix/internal/text"
)

// scanner takes lines from the splitter and hands each to its reader.
type scanner struct {
	*matchers
	ring      ring
	inWarning bool
	// wrapMargin is the indentation at which the latest line would go on, if Spack wrapped it; else 0.
	wrapMargin int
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
	if s.joinWrapped(text) {
		return
	}
	l := &s.ring.lines[uint(s.ring.count)%ringSize]
	if l.raw = l.raw[:0]; continued {
		l.raw = append(l.raw, "…"...)
	} else if text = s.withoutPrefixes(text); len(text) == 0 {
		return
	}
	// A step's record already has the compiler's own output.
	if s.recorded == nil && holdsEscapedOutput(text) {
		for part := range bytes.SplitSeq(text, escapedNewline) {
			s.admit(part, at, false)
		}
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

// Spack shows a log's errors as "  >> 205    text", and wraps each at the terminal's width, in mid-word.
const (
	spackMark     = "  >> "
	spackMinWidth = 78
)

// joinWrapped adds to the latest line the part of it that Spack wrapped, and reports whether text was that.
func (s *scanner) joinWrapped(text []byte) bool {
	if s.wrapMargin == 0 && !bytes.Contains(text, []byte(spackMark)) {
		return false
	}
	for n := 1; n > 0 && !bytes.HasPrefix(text, []byte("  ")); text = text[n:] {
		n = s.prefix.Prefix(text) // A CI's own prefix comes before Spack's margin.
	}
	if s.wrapMargin > 0 && s.ring.count > 0 && len(text) > s.wrapMargin && len(bytes.TrimLeft(text[:s.wrapMargin], " ")) == 0 {
		l := s.end().line(-1)
		if l.raw, l.cleaned = append(l.raw, text[s.wrapMargin:]...), ""; len(text) < spackMinWidth || len(l.raw) > maxPiece {
			s.wrapMargin = 0
		}
		l.meaning = s.meaningOf(l.raw)
		return true
	}
	if s.wrapMargin = 0; len(text) >= spackMinWidth && bytes.HasPrefix(text, []byte(spackMark)) {
		s.wrapMargin = len(text) - len(bytes.TrimLeft(bytes.TrimLeft(text[len(spackMark):], digits), " "))
	}
	return false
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
			f.byUserRule, f.hint = true, r.Reason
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
	if s.likelyCause != nil && s.suspectedAt != w.index && l.kind == 0 {
		s.weighLikelyCause(s.toneOf(l.raw))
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
