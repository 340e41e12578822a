package diagnose

import (
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// maxAlternatives bounds how many spellings of a pattern's fixed text are listed.
const maxAlternatives = 48

// requiredLiterals returns texts of which every match of the pattern holds at least one, ignoring
// ASCII case, or nil if there are none. Deriving them means that a rule cannot disagree with its filter.
func requiredLiterals(pattern string) []string {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil
	}
	if literals := required(re); shortest(literals) > 0 {
		return literals
	}
	return nil
}

func required(re *syntax.Regexp) []string {
	if all := spellings(re); all != nil {
		return all
	}
	switch re.Op {
	case syntax.OpCapture, syntax.OpPlus:
		return required(re.Sub[0])
	case syntax.OpAlternate:
		return union(re.Sub, required)
	case syntax.OpConcat:
		var best []string
		run := []string{""}
		for _, sub := range re.Sub {
			own := spellings(sub)
			if longer := product(run, own); longer != nil {
				run = longer
			} else if run = own; own == nil {
				best, run = rarer(best, required(sub)), []string{""}
			}
			best = rarer(best, run)
		}
		return best
	default:
		return nil
	}
}

// spellings lists every text that re matches, or nil if there are too many.
func spellings(re *syntax.Regexp) []string {
	switch re.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginText, syntax.OpEndText, syntax.OpBeginLine, syntax.OpEndLine,
		syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return []string{""}
	case syntax.OpLiteral:
		foldsBeyondASCII := re.Flags&syntax.FoldCase != 0 && slices.Max(re.Rune) >= utf8.RuneSelf
		if foldsBeyondASCII || slices.Contains(re.Rune, utf8.RuneError) {
			return nil
		}
		return []string{string(re.Rune)}
	case syntax.OpCharClass:
		var all []string
		for pair := range slices.Chunk(re.Rune, 2) {
			for r := pair[0]; r <= pair[1]; r++ {
				if all = append(all, string(r)); len(all) > 10 {
					return nil
				}
			}
		}
		return all
	case syntax.OpCapture:
		return spellings(re.Sub[0])
	case syntax.OpQuest:
		if all := spellings(re.Sub[0]); all != nil {
			return append(all, "")
		}
	case syntax.OpAlternate:
		return union(re.Sub, spellings)
	case syntax.OpConcat:
		all := []string{""}
		for _, sub := range re.Sub {
			all = product(all, spellings(sub))
		}
		return all
	}
	return nil
}

func union(subs []*syntax.Regexp, list func(*syntax.Regexp) []string) []string {
	var all []string
	for _, sub := range subs {
		own := list(sub)
		if own == nil {
			return nil
		}
		all = append(all, own...)
	}
	return all
}

func product(heads, tails []string) []string {
	if len(heads)*len(tails) > maxAlternatives {
		return nil
	}
	var all []string
	for _, head := range heads {
		for _, tail := range tails {
			all = append(all, head+tail)
		}
	}
	return all
}

// rarer picks the set that fewer lines are likely to hold. Past 20 bytes, length adds nothing.
func rarer(a, b []string) []string {
	if min(shortest(b), 20) > min(shortest(a), 20) {
		return b
	}
	return a
}

func shortest(texts []string) int {
	if len(texts) == 0 {
		return 0
	}
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}
