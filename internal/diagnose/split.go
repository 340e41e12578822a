package diagnose

import "encoding/binary"

const (
	// maxPiece bounds a line in memory. A longer one is handed on in pieces that overlap, so that
	// no message is cut in two.
	maxPiece     = 4096
	pieceOverlap = 320
)

type escapeState int

const (
	inText escapeState = iota
	afterEscape
	inControlSequence // colours and cursor moves
	inCommand         // hyperlinks and window titles
)

// position is where a line starts in the log.
type position struct {
	number int
	offset int64
}

// splitter cuts a stream into lines with no escape sequences or control bytes, and drops empty
// ones. A carriage return ends a line without counting as one, since progress meters use it.
// Unlike bufio and ansi.Strip, it needs neither a whole line in memory nor an allocation for each.
type splitter struct {
	emit      func(text []byte, at position, continued bool)
	text      []byte
	at        position
	continued bool
	escape    escapeState
	consumed  int64
}

func newSplitter(emit func(text []byte, at position, continued bool)) *splitter {
	return &splitter{emit: emit, text: make([]byte, 0, maxPiece), at: position{number: 1}}
}

func (s *splitter) Write(p []byte) (int, error) {
	for i := 0; i < len(p); i++ {
		if s.escape == inText && p[i] >= ' ' {
			n := printablePrefix(p[i:])
			s.add(p[i : i+n])
			if i += n; i == len(p) {
				break
			}
		}
		switch b := p[i]; {
		case b == '\n':
			s.flush()
			s.at = position{s.at.number + 1, s.consumed + int64(i) + 1}
		case b == '\r':
			s.flush()
		case b == 0x1b:
			s.escape = afterEscape
		case s.escape != inText:
			s.escape = s.escape.next(b)
		case b == '\t':
			s.add(p[i : i+1])
		}
	}
	s.consumed += int64(len(p))
	return len(p), nil
}

func (s *splitter) add(text []byte) {
	for len(s.text)+len(text) > maxPiece {
		room := maxPiece - len(s.text)
		s.text, text = append(s.text, text[:room]...), text[room:]
		s.emit(s.text, s.at, s.continued)
		s.text = append(s.text[:0], s.text[maxPiece-pieceOverlap:]...)
		s.continued = true
	}
	s.text = append(s.text, text...)
}

func (s *splitter) flush() {
	if len(s.text) > 0 {
		s.emit(s.text, s.at, s.continued)
	}
	s.text, s.continued, s.escape = s.text[:0], false, inText
}

func (e escapeState) next(b byte) escapeState {
	switch {
	case e == afterEscape && b == '[':
		return inControlSequence
	case e == afterEscape && (b == ']' || b == '_'):
		return inCommand
	case e == afterEscape && b < '0', e == inControlSequence && b < '@', e == inCommand && b != '\a':
		return e
	}
	return inText
}

// printablePrefix counts the bytes before the first one below a space, eight at a time.
func printablePrefix(p []byte) int {
	const ones = 0x0101010101010101
	n := 0
	for ; n+8 <= len(p); n += 8 {
		if w := binary.LittleEndian.Uint64(p[n:]); (w-ones*' ')&^w&(ones*0x80) != 0 {
			break
		}
	}
	for n < len(p) && p[n] >= ' ' {
		n++
	}
	return n
}
