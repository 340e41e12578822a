// Package patternset matches a line against many regular expressions in one pass, where package
// regexp would read a few megabytes a second for each. It builds a DFA as text reaches its states.
//
// On ASCII text it agrees with package regexp, with one difference: under the flag m, ^ also matches
// after a line's indentation. On other text it may report a match that is none.
package patternset

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// Set is a list of patterns, compiled to one automaton over bytes. It is safe for concurrent use.
type Set struct {
	code   []syntax.Inst // a match instruction holds its pattern's index in Arg
	starts []uint32
}

// MustCompile takes patterns that package regexp accepts, and panics on any other.
func MustCompile(patterns ...string) *Set {
	s := &Set{}
	for index, pattern := range patterns {
		program, _ := syntax.Compile(overBytes(mustParse(pattern)).Simplify()) // It has no errors.
		base := uint32(len(s.code))
		for _, inst := range program.Inst {
			switch inst.Out += base; inst.Op {
			case syntax.InstAlt, syntax.InstAltMatch:
				inst.Arg += base
			case syntax.InstMatch:
				inst.Arg = uint32(index)
			}
			s.code = append(s.code, inst)
		}
		s.starts = append(s.starts, base+uint32(program.Start))
	}
	return s
}

func mustParse(pattern string) *syntax.Regexp {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		panic(err)
	}
	return re
}

var anyMultibyte = mustParse(`[\x80-\xff]{2,4}`)

// overBytes rewrites a pattern so that each of its runes stands for one byte of UTF-8.
func overBytes(re *syntax.Regexp) *syntax.Regexp {
	if !slices.ContainsFunc(re.Rune, func(r rune) bool { return r >= utf8.RuneSelf }) && re.Op != syntax.OpAnyChar && re.Op != syntax.OpAnyCharNotNL {
		for i, sub := range re.Sub {
			re.Sub[i] = overBytes(sub)
		}
		return re
	}
	if re.Op != syntax.OpLiteral {
		return &syntax.Regexp{Op: syntax.OpAlternate, Sub: []*syntax.Regexp{re, anyMultibyte}}
	}
	all := &syntax.Regexp{Op: syntax.OpConcat}
	for _, r := range re.Rune {
		if r >= utf8.RuneSelf && re.Flags&syntax.FoldCase != 0 && unicode.SimpleFold(r) != r {
			all.Sub = append(all.Sub, anyMultibyte)
			continue
		}
		for _, b := range []byte(string(r)) {
			all.Sub = append(all.Sub, &syntax.Regexp{Op: syntax.OpLiteral, Flags: re.Flags, Rune: []rune{rune(b)}})
		}
	}
	return all
}
