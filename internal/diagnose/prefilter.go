package diagnose

import "slices"

// maxLiteral keeps the automaton small; the pattern itself checks the rest.
const maxLiteral = 28

// reports marks a transition into a state at which a literal ends.
const reports = 1 << 31

// prefilter finds in one pass which patterns could match a line. It is an Aho-Corasick automaton
// over the patterns' required literals, blind to ASCII case.
type prefilter struct {
	class  [256]uint8 // bytes that no literal holds share class 0
	width  uint32
	next   []uint32 // a row for each state; a state is named by where its row starts
	ends   [][]int  // for each row, the patterns with a literal that ends there
	always []int    // the patterns with no literal
}

func newPrefilter(patterns []string) *prefilter {
	f := &prefilter{width: 1}
	literals := make([][]string, len(patterns))
	for id, pattern := range patterns {
		if literals[id] = requiredLiterals(pattern); literals[id] == nil {
			f.always = append(f.always, id)
		}
		for _, literal := range literals[id] {
			f.addClasses(literal)
		}
	}
	f.addState()
	for id := range patterns {
		for _, literal := range literals[id] {
			f.insert(literal[:min(len(literal), maxLiteral)], id)
		}
	}
	f.link()
	return f
}

func (f *prefilter) addClasses(literal string) {
	for _, b := range []byte(literal) {
		if f.class[b] != 0 {
			continue
		}
		f.class[b] = uint8(f.width)
		if lower := b | 0x20; 'a' <= lower && lower <= 'z' {
			f.class[b^0x20] = uint8(f.width)
		}
		f.width++
	}
}

func (f *prefilter) addState() uint32 {
	f.next = append(f.next, make([]uint32, f.width)...)
	f.ends = append(f.ends, nil)
	return uint32(len(f.next)) - f.width
}

func (f *prefilter) insert(literal string, id int) {
	var state uint32
	for _, b := range []byte(literal) {
		edge := state + uint32(f.class[b])
		if f.next[edge] == 0 {
			added := f.addState()
			f.next[edge] = added
		}
		state = f.next[edge]
	}
	f.ends[state/f.width] = append(f.ends[state/f.width], id)
}

// link fills in, breadth first, where each state goes on a byte that does not continue a literal.
func (f *prefilter) link() {
	type visit struct{ state, fallback uint32 }
	for queue := []visit{{}}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		for c := range f.width {
			child, fallback := f.next[v.state+c], uint32(0)
			if v.state != 0 {
				fallback = f.next[v.fallback+c]
			}
			if child == 0 {
				f.next[v.state+c] = fallback
				continue
			}
			fallback &^= reports
			row := child / f.width
			if f.ends[row] = append(f.ends[row], f.ends[fallback/f.width]...); len(f.ends[row]) > 0 {
				f.next[v.state+c] |= reports
			}
			queue = append(queue, visit{child, fallback})
		}
	}
}

// candidates returns, in order and in the memory of ids, the patterns that could match text.
func (f *prefilter) candidates(text []byte, ids []int) []int {
	ids = append(ids[:0], f.always...)
	var state uint32
	for len(text) > 0 {
		if state, text = f.run(state, text); state&reports == 0 {
			break
		}
		state &^= reports
		for _, id := range f.ends[state/f.width] {
			if at, found := slices.BinarySearch(ids, id); !found {
				ids = slices.Insert(ids, at, id)
			}
		}
	}
	return ids
}

// run goes on until a literal ends, and returns the rest of the text. Every byte of a log passes here.
func (f *prefilter) run(state uint32, text []byte) (uint32, []byte) {
	next, class := f.next, &f.class
	for i, b := range text {
		if state = next[state+uint32(class[b])]; state&reports != 0 {
			return state, text[i+1:]
		}
	}
	return state, nil
}
