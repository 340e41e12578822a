package diagnose

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// machine is every pattern as one nondeterministic automaton over the bytes of a raw line that has
// a newline at each end. It matches wherever a pattern matches the cleaned line, and seldom elsewhere.
type machine struct {
	code []syntax.Inst // a match instruction holds its pattern's number in Arg
	// opening is where a match that begins with this byte has got to. A match may begin anywhere,
	// so these threads are added at every step.
	opening [256][]uint32
	always  []int // the patterns that match empty text
}

// newMachine takes patterns that package regexp accepts.
func newMachine(patterns []string) *machine {
	m := &machine{}
	var starts []uint32
	for id, pattern := range patterns {
		program, _ := syntax.Compile(overRawBytes(parse(pattern)).Simplify()) // it has no errors
		base := uint32(len(m.code))
		for _, inst := range program.Inst {
			switch inst.Out += base; inst.Op {
			case syntax.InstAlt, syntax.InstAltMatch:
				inst.Arg += base
			case syntax.InstMatch:
				inst.Arg = uint32(id)
			}
			m.code = append(m.code, inst)
		}
		starts = append(starts, base+uint32(program.Start))
	}
	var waiting []uint32
	for _, start := range starts {
		waiting = m.follow(waiting, start, nil)
	}
	m.always = slices.Compact(m.matches(waiting))
	for b := range m.opening {
		m.opening[b] = m.step(nil, waiting, byte(b))
	}
	return m
}

func parse(pattern string) *syntax.Regexp {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		panic(err)
	}
	return re
}

// In these, a rune stands for a byte.
var (
	endOfPrefix     = parse(`[\n\t \]>:\x80-\xff]`)
	endOfLine       = parse(`[\t ]*\n`)
	otherCharacters = parse(`[\x80-\xff]+`)
)

// overRawBytes rewrites a pattern for a cleaned line into a looser one for the raw line.
func overRawBytes(re *syntax.Regexp) *syntax.Regexp {
	join := func(op syntax.Op, subs ...*syntax.Regexp) *syntax.Regexp { return &syntax.Regexp{Op: op, Sub: subs} }
	beyondASCII := slices.ContainsFunc(re.Rune, func(r rune) bool { return r >= utf8.RuneSelf })
	switch {
	case re.Op == syntax.OpBeginText, re.Op == syntax.OpBeginLine:
		return endOfPrefix
	case re.Op == syntax.OpEndText, re.Op == syntax.OpEndLine:
		return endOfLine
	case re.Op == syntax.OpAnyChar, re.Op == syntax.OpAnyCharNotNL, re.Op == syntax.OpCharClass && beyondASCII:
		return join(syntax.OpAlternate, re, otherCharacters)
	case re.Op == syntax.OpLiteral && beyondASCII:
		var parts []*syntax.Regexp
		for _, r := range re.Rune {
			if r >= utf8.RuneSelf && re.Flags&syntax.FoldCase != 0 && unicode.SimpleFold(r) != r {
				parts = append(parts, otherCharacters)
				continue
			}
			for _, b := range []byte(string(r)) {
				parts = append(parts, &syntax.Regexp{Op: syntax.OpLiteral, Flags: re.Flags, Rune: []rune{rune(b)}})
			}
		}
		return join(syntax.OpConcat, parts...)
	}
	for i, sub := range re.Sub {
		re.Sub[i] = overRawBytes(sub)
	}
	return re
}

// step appends to reached where the threads are after a byte, and sorts it.
func (m *machine) step(reached, threads []uint32, b byte) []uint32 {
	for _, pc := range threads {
		if inst := &m.code[pc]; inst.Op != syntax.InstMatch && inst.MatchRune(rune(b)) {
			reached = m.follow(reached, inst.Out, nil)
		}
	}
	slices.Sort(reached)
	return slices.Compact(reached)
}

// follow appends the instructions that pc leads to without a byte. It takes word boundaries as met.
func (m *machine) follow(threads []uint32, pc uint32, forks map[uint32]bool) []uint32 {
	switch inst := &m.code[pc]; inst.Op {
	case syntax.InstAlt, syntax.InstAltMatch:
		if forks == nil {
			forks = map[uint32]bool{}
		}
		if forks[pc] {
			return threads
		}
		forks[pc] = true
		return m.follow(m.follow(threads, inst.Out, forks), inst.Arg, forks)
	case syntax.InstCapture, syntax.InstEmptyWidth, syntax.InstNop:
		return m.follow(threads, inst.Out, forks)
	case syntax.InstFail:
		return threads
	default:
		return append(threads, pc)
	}
}

func (m *machine) matches(threads []uint32) []int {
	var ids []int
	for _, pc := range threads {
		if m.code[pc].Op == syntax.InstMatch {
			ids = append(ids, int(m.code[pc].Arg))
		}
	}
	return ids
}
