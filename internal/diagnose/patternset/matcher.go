package patternset

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
)

const (
	// maxStates bounds memory. A matcher that reaches it forgets its states.
	maxStates = 1<<15 - 1
	// start is the first state's number. A transition holds the next state's, negated if a pattern
	// has matched there, or else unbuilt.
	start   = 1
	unbuilt = 0
	// endOfLine is fed after each line, which must not hold it.
	endOfLine = '\n'
)

// place is what comes before the next byte, as far as ^ and \b need to know.
type place byte

const (
	atStart place = iota
	inIndentation
	afterWord
	afterOther
)

// Match is a pattern that matched, and where it first ended.
type Match struct{ Pattern, End int }

// Matcher holds the states that a Set has reached so far. It serves one goroutine at a time.
type Matcher struct {
	set *Set
	// next is by byte and then by state. A phrase's states are neighbours, so they share cache lines.
	next    [256][]int16
	states  []state
	numbers map[string]int16
	// opening caches the step from the patterns' starts, which is part of every step.
	opening [afterOther + 1][256]*step
	visited []uint32 // by instruction, the last step that reached it
	steps   uint32
	found   []Match
}

// state is a place and the instructions that wait there, packed, with the patterns that ended one
// byte earlier. The delay is what lets $ and \b look ahead.
type state struct {
	place   place
	threads string
	ended   []uint32
}

type step struct{ threads, ended []uint32 }

// NewMatcher returns a matcher that has no states yet.
func (s *Set) NewMatcher() *Matcher {
	m := &Matcher{set: s, visited: make([]uint32, len(s.code))}
	m.reset()
	return m
}

func (m *Matcher) reset() {
	m.next, m.states, m.numbers = [256][]int16{}, make([]state, start), map[string]int16{}
	m.number(atStart, step{})
}

// Match returns the patterns that match a line, in the set's order. The next call overwrites them.
func (m *Matcher) Match(line []byte) []Match { return m.MatchUntil(line, 0) }

// MatchUntil is like Match, but reads no further once one of the set's first n patterns has matched.
func (m *Matcher) MatchUntil(line []byte, n int) []Match {
	m.found = m.found[:0]
	at, i := m.run(start, line, 0)
	for i < len(line) {
		at = m.advance(at, line[i], i)
		if ended := m.states[at].ended; len(ended) > 0 && int(ended[0]) < n {
			break
		}
		at, i = m.run(at, line, i+1)
	}
	if i == len(line) && m.next[endOfLine][at] <= unbuilt {
		m.advance(at, endOfLine, i)
	}
	if len(m.found) > 1 {
		slices.SortFunc(m.found, func(a, b Match) int { return a.Pattern - b.Pattern })
	}
	return m.found
}

// Prefix returns the length of the longest match in a set whose patterns all start with \A.
func (m *Matcher) Prefix(line []byte) (length int) {
	for i, at := 0, int16(start); i <= len(line) && (i == 0 || m.states[at].threads != ""); i++ {
		b := byte(endOfLine)
		if i < len(line) {
			b = line[i]
		}
		if at = m.transition(at, b); at < 0 {
			at, length = -at, i
		}
	}
	return length
}

// run goes up to a match or an unbuilt transition. Every byte of a log passes here.
func (m *Matcher) run(at int16, line []byte, i int) (int16, int) {
	for ; i < len(line); i++ {
		to := m.next[line[i]][uint16(at)]
		if to <= unbuilt {
			break
		}
		at = to
	}
	return at, i
}

func (m *Matcher) transition(at int16, b byte) int16 {
	if to := m.next[b][at]; to != unbuilt {
		return to
	}
	return m.build(at, b)
}

func (m *Matcher) advance(at int16, b byte, offset int) int16 {
	to := m.transition(at, b)
	to = max(to, -to)
	for _, pattern := range m.states[to].ended {
		if !slices.ContainsFunc(m.found, func(f Match) bool { return f.Pattern == int(pattern) }) {
			m.found = append(m.found, Match{int(pattern), offset})
		}
	}
	return to
}

func (m *Matcher) build(at int16, b byte) int16 {
	from := m.states[at]
	if m.opening[from.place][b] == nil {
		opening := m.step(step{}, m.set.starts, from.place, b)
		m.opening[from.place][b] = &opening
	}
	var threads []uint32
	for packed := []byte(from.threads); len(packed) > 0; {
		pc, n := binary.Uvarint(packed)
		threads, packed = append(threads, uint32(pc)), packed[n:]
	}
	opening := m.opening[from.place][b]
	reached := m.step(step{slices.Clone(opening.threads), slices.Clone(opening.ended)}, threads, from.place, b)
	place := afterOther
	if syntax.IsWordChar(rune(b)) {
		place = afterWord
	} else if from.place <= inIndentation && (b == ' ' || b == '\t') {
		place = inIndentation
	}
	if len(m.states) == maxStates {
		m.reset()
		return m.number(place, reached)
	}
	to := m.number(place, reached)
	m.next[b][at] = to
	return to
}

// step adds to s where the threads are after a byte, and which patterns ended before it.
func (m *Matcher) step(s step, threads []uint32, before place, b byte) step {
	next := rune(b)
	if b == endOfLine {
		next = -1
	}
	context := syntax.EmptyOpContext([...]rune{atStart: -1, inIndentation: '\n', afterWord: 'a', afterOther: ' '}[before], next)
	m.steps++
	for pending := slices.Clone(threads); len(pending) > 0; {
		pc := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; m.visited[pc] == m.steps {
			continue
		}
		m.visited[pc] = m.steps
		switch inst := &m.set.code[pc]; inst.Op {
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop, syntax.InstEmptyWidth:
			if inst.Op != syntax.InstEmptyWidth || syntax.EmptyOp(inst.Arg)&^context == 0 {
				pending = append(pending, inst.Out)
			}
		case syntax.InstMatch:
			s.ended = append(s.ended, inst.Arg)
		default:
			if inst.MatchRune(next) {
				s.threads = append(s.threads, inst.Out)
			}
		}
	}
	return s
}

// number returns the number of a state, and makes the state if it is new.
func (m *Matcher) number(p place, s step) int16 {
	pack := func(key []byte, list []uint32) []byte {
		slices.Sort(list)
		for _, n := range slices.Compact(slices.Clone(list)) {
			key = binary.AppendUvarint(key, uint64(n))
		}
		return key
	}
	key := pack(nil, s.threads)
	threads := len(key)
	key = pack(append(key, 0, byte(p)), s.ended) // No thread waits at instruction 0.
	number, known := m.numbers[string(key)]
	if !known {
		if number = int16(len(m.states)); len(s.ended) > 0 {
			number = -number
		}
		whole := string(key)
		m.numbers[whole], m.states = number, append(m.states, state{p, whole[:threads], s.ended})
	}
	if len(m.states) > len(m.next[0]) {
		size := min(2*len(m.states), maxStates) | 32 // A power of two would make the rows compete for the cache.
		all := make([]int16, len(m.next)*size)
		for b, row := range m.next {
			m.next[b] = all[b*size:][:size]
			copy(m.next[b], row)
		}
	}
	return number
}
