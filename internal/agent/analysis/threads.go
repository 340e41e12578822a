package analysis

import (
	"math/bits"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/ir"
)

// sampled is how many threads of a block the simulation follows: four waves of 64 lanes.
const sampled = 256

// threadSet is a set of the sampled threads.
type threadSet [sampled / 64]uint64

func threadsWhere(test func(thread int) bool) (set threadSet) {
	for thread := range sampled {
		if test(thread) {
			set[thread/64] |= 1 << (thread % 64)
		}
	}
	return set
}

var allThreads = threadsWhere(func(int) bool { return true })

func (s threadSet) has(thread int) bool { return s[thread/64]>>(thread%64)&1 == 1 }

func (s threadSet) empty() bool { return s == threadSet{} }

func (s threadSet) and(other threadSet) threadSet {
	for i := range s {
		s[i] &= other[i]
	}
	return s
}

func (s threadSet) or(other threadSet) threadSet {
	for i := range s {
		s[i] |= other[i]
	}
	return s
}

// first returns the lowest thread of a set that is not empty.
func (s threadSet) first() int {
	word := slices.IndexFunc(s[:], func(word uint64) bool { return word != 0 })
	return 64*word + bits.TrailingZeros64(s[word])
}

// origin says which of a thread's coordinates a value was computed from.
type origin uint8

const (
	// fromX is threadIdx.x, and fromRow its y or z.
	fromX origin = 1 << iota
	fromRow
	fromBlock
	fromLane
)

// values holds an integer's value in each sampled thread. A nil *values is unknown in all of them.
type values struct {
	of     [sampled]uint64
	known  threadSet
	origin origin
}

func newValues(from origin, value func(thread int) (uint64, bool)) *values {
	v := &values{origin: from}
	v.known = threadsWhere(func(thread int) (known bool) {
		v.of[thread], known = value(thread)
		return known
	})
	if v.known.empty() {
		return nil
	}
	return v
}

func (v *values) at(thread int) (value uint64, known bool) {
	if v == nil {
		return 0, false
	}
	return v.of[thread], v.known.has(thread)
}

func (v *values) from() origin {
	if v == nil {
		return 0
	}
	return v.origin
}

// mayBe returns the threads in which a value is unknown or equal to the given one.
func (v *values) mayBe(value uint64) threadSet {
	if v == nil {
		return allThreads
	}
	return threadsWhere(func(thread int) bool { return !v.known.has(thread) || v.of[thread] == value })
}

// repeats reports whether a value is known everywhere, and the same in threads that lie a period apart.
func (v *values) repeats(period int) bool {
	return v != nil && v.known == allThreads && slices.Equal(v.of[period:], v.of[:sampled-period])
}

// simulation runs a function's integer arithmetic for the first threads of the first block. Whatever
// comes from memory, an argument or an earlier iteration of a loop is unknown.
type simulation struct {
	function *ir.Function
	waveSize int
	// active are the threads that the kernel's launch bounds allow.
	active threadSet

	values    map[*ir.Instruction]*values
	constants map[uint64]*values
	reached   map[*ir.Block]threadSet
	used      map[*ir.Instruction]threadSet
	branches  *branchEffects
}

func newSimulation(function *ir.Function, waveSize, maxThreads int) *simulation {
	s := &simulation{
		function: function, waveSize: waveSize, constants: map[uint64]*values{},
		active: threadsWhere(func(thread int) bool { return thread < maxThreads }),
	}
	return s.with(nil, 0)
}

// with returns a new simulation in which a loop's variable has the given value.
func (s simulation) with(variable *ir.Instruction, value uint64) *simulation {
	s.values = map[*ir.Instruction]*values{variable: s.constant(value)}
	s.reached, s.used, s.branches = map[*ir.Block]threadSet{}, map[*ir.Instruction]threadSet{}, nil
	return &s
}

func (s *simulation) constant(value uint64) *values {
	if s.constants[value] == nil {
		s.constants[value] = newValues(0, func(int) (uint64, bool) { return value, true })
	}
	return s.constants[value]
}

func (s *simulation) value(operand ir.Operand) *values {
	if number, isConstant := operand.Integer(); isConstant {
		return s.constant(uint64(number) & lowBits(ir.Bits(operand.Type)))
	}
	in := operand.Def
	if in == nil {
		return nil
	}
	v, done := s.values[in]
	if width := ir.Bits(in.Type); !done && width > 0 && width <= 64 {
		s.values[in] = nil // Code that cannot be reached may use its own result.
		v = s.compute(in, width)
		s.values[in] = v
	}
	return v
}

func (s *simulation) compute(in *ir.Instruction, width int) *values {
	switch in.Op {
	case "call":
		return s.call(in, width)
	case "phi":
		return s.phi(in)
	case "select":
		return s.choose(s.value(in.Operands[0]), s.value(in.Operands[1]), s.value(in.Operands[2]))
	case "freeze", "zext", "trunc", "sext":
		v, from := s.value(in.Operands[0]), ir.Bits(in.Operands[0].Type)
		if v == nil {
			return nil
		}
		return newValues(v.origin, func(thread int) (uint64, bool) {
			value, known := v.at(thread)
			if in.Op == "sext" {
				value = uint64(signed(value, from))
			}
			return value & lowBits(width), known
		})
	case "icmp":
		return s.binary(in.Predicate, in.Operands[0], in.Operands[1])
	case "add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor":
		return s.binary(in.Op, in.Operands[0], in.Operands[1])
	}
	return nil
}

func (s *simulation) binary(op string, left, right ir.Operand) *values {
	a, b, width := s.value(left), s.value(right), ir.Bits(left.Type)
	if a == nil && b == nil || width == 0 || width > 64 {
		return nil
	}
	// Some operands decide the result alone: blockIdx.x * blockDim.x is 0 in the first block.
	decisive, canDecide := uint64(0), op == "mul" || op == "and" || op == "or"
	if op == "or" {
		decisive = lowBits(width)
	}
	if (a == nil || b == nil) && !canDecide {
		return nil
	}
	return newValues(a.from()|b.from(), func(thread int) (uint64, bool) {
		x, knowsX := a.at(thread)
		y, knowsY := b.at(thread)
		if knowsX && knowsY {
			return calculate(op, x, y, width)
		}
		return decisive, canDecide && (knowsX && x == decisive || knowsY && y == decisive)
	})
}

func (s *simulation) choose(condition, ifTrue, ifFalse *values) *values {
	if ifTrue == nil && ifFalse == nil {
		return nil
	}
	return newValues(condition.from()|ifTrue.from()|ifFalse.from(), func(thread int) (uint64, bool) {
		x, knowsX := ifTrue.at(thread)
		y, knowsY := ifFalse.at(thread)
		switch c, known := condition.at(thread); {
		case !known:
			return x, knowsX && knowsY && x == y
		case c == 1:
			return x, knowsX
		}
		return y, knowsY
	})
}

func (s *simulation) phi(in *ir.Instruction) *values {
	if in.IsLoopVariable() || !slices.ContainsFunc(in.Operands, func(operand ir.Operand) bool { return s.value(operand) != nil }) {
		return nil
	}
	var from origin
	incoming, arrives := make([]*values, len(in.Operands)), make([]threadSet, len(in.Operands))
	for i, operand := range in.Operands {
		incoming[i], arrives[i] = s.value(operand), s.takes(in.Blocks[i], in.Block)
		from |= incoming[i].from()
	}
	return newValues(from, func(thread int) (value uint64, known bool) {
		for i := range incoming {
			if !arrives[i].has(thread) {
				continue
			}
			next, knowsNext := incoming[i].at(thread)
			if !knowsNext || known && next != value {
				return 0, false
			}
			value, known = next, true
		}
		return value, known
	})
}

func (s *simulation) call(in *ir.Instruction, width int) *values {
	zero := func(int) (uint64, bool) { return 0, true }
	switch {
	case in.Calls("@llvm.amdgcn.workitem.id.x"):
		return newValues(fromX, func(thread int) (uint64, bool) { return uint64(thread), true })
	case in.Calls("@llvm.amdgcn.workitem.id."):
		return newValues(fromRow, zero)
	case in.Calls("@llvm.amdgcn.workgroup.id."):
		return newValues(fromBlock, zero)
	case in.Calls("@llvm.amdgcn.wavefrontsize"):
		return s.constant(uint64(s.waveSize))
	case in.Calls("@llvm.amdgcn.mbcnt."):
		// These count the bits of a mask that lie below the lane, in its lower or its upper half.
		mask, base, half := s.value(in.Argument(0)), s.value(in.Argument(1)), 0
		if in.Calls("@llvm.amdgcn.mbcnt.hi") {
			half = 32
		}
		return newValues(fromLane|base.from(), func(thread int) (uint64, bool) {
			m, knowsMask := mask.at(thread)
			b, knowsBase := base.at(thread)
			return (b + uint64(bits.OnesCount64(m&lowBits(thread%s.waveSize-half)))) & lowBits(width), knowsMask && knowsBase
		})
	case in.Calls("@llvm.umin.", "@llvm.umax.", "@llvm.smin.", "@llvm.smax."):
		return s.binary(in.Callee()[len("@llvm."):][:len("umin")], in.Argument(0), in.Argument(1))
	}
	return nil
}
