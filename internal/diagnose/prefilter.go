package diagnose

import (
	"encoding/binary"
	"slices"
)

const (
	// A prefilter starts anew when it has this many states, or their threads take this many bytes.
	maxStates      = 1 << 14
	maxThreadBytes = 4 << 20

	// notable marks a transition into a state at which a pattern matches, or one not yet built.
	notable = 1 << 15
	unbuilt = notable
)

// prefilter finds in one pass which patterns could match a line, where package regexp would read
// a few megabytes a second for each. It is the machine's DFA, built as text reaches its states.
type prefilter struct {
	*machine
	next        [][256]uint16
	states      []state
	numbers     map[string]uint16
	threadBytes int

	from, to []uint32 // scratch space
	key      []byte
}

type state struct {
	threads string // each as a varint, counted from the one before
	matches []int
}

func newPrefilter(m *machine) *prefilter {
	f := &prefilter{machine: m}
	f.reset()
	return f
}

func (f *prefilter) reset() {
	f.next, f.states, f.numbers, f.threadBytes = f.next[:0], f.states[:0], map[string]uint16{}, 0
	f.stateOf(nil)
}

// candidates returns, in order and in the memory of ids, the patterns that could match a raw line
// that has a newline at each end.
func (f *prefilter) candidates(framed []byte, ids []int) []int {
	ids = append(ids[:0], f.always...)
	for at, rest := f.run(0, framed); len(rest) > 0; at, rest = f.run(at, rest[1:]) {
		at = f.advance(at, rest[0]) &^ notable
		for _, id := range f.states[at].matches {
			if i, found := slices.BinarySearch(ids, id); !found {
				ids = slices.Insert(ids, i, id)
			}
		}
	}
	return ids
}

// run goes up to a notable transition, and returns the rest. Every byte of a log passes here.
func (f *prefilter) run(at uint16, text []byte) (uint16, []byte) {
	next := f.next
	for i, b := range text {
		to := next[at][b]
		if to >= notable {
			return at, text[i:]
		}
		at = to
	}
	return at, nil
}

func (f *prefilter) advance(at uint16, b byte) uint16 {
	if to := f.next[at][b]; to != unbuilt {
		return to
	}
	f.from = f.from[:0]
	for pc, packed := uint32(0), []byte(f.states[at].threads); len(packed) > 0; {
		gap, n := binary.Uvarint(packed)
		pc, packed = pc+uint32(gap), packed[n:]
		f.from = append(f.from, pc)
	}
	f.to = f.step(append(f.to[:0], f.opening[b]...), f.from, b)
	if len(f.states) == maxStates || f.threadBytes > maxThreadBytes {
		f.reset()
		return f.stateOf(f.to)
	}
	to := f.stateOf(f.to)
	f.next[at][b] = to
	return to
}

var unbuiltRow = [256]uint16(slices.Repeat([]uint16{unbuilt}, 256))

func (f *prefilter) stateOf(threads []uint32) uint16 {
	f.key = f.key[:0]
	var previous uint32
	for _, pc := range threads {
		f.key, previous = binary.AppendUvarint(f.key, uint64(pc-previous)), pc
	}
	number, known := f.numbers[string(f.key)]
	if !known {
		if len(f.next) == maxStates/8 { // growing step by step from here would leave twice the table as garbage
			f.next = slices.Grow(f.next, maxStates-len(f.next))
		}
		s := state{string(f.key), f.matches(threads)}
		if number = uint16(len(f.states)); len(s.matches) > 0 {
			number |= notable
		}
		f.numbers[s.threads], f.states, f.next = number, append(f.states, s), append(f.next, unbuiltRow)
		f.threadBytes += len(f.key)
	}
	return number
}
