package analysis

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/ir"
)

// ballots are the intrinsics behind __ballot and __activemask. Older HIP headers use the comparisons,
// and older clangs read the exec register for a ballot of true.
var ballots = []string{"@llvm.amdgcn.ballot.", "@llvm.amdgcn.icmp.", "@llvm.amdgcn.fcmp.", "@llvm.read_register.i64"}

var upperLanes = threadsWhere(func(thread int) bool { return thread%64 >= 32 })

// halfBallots finds the ballots of which a function reads the lower 32 bits and no others.
func (s *simulation) halfBallots() []suspect {
	var calls []*ir.Instruction
	// A function may ask the same question twice, once for each half.
	read := map[string]uint64{}
	masks := bitMasks{read: map[*ir.Instruction]uint64{}, possible: map[*ir.Instruction]uint64{}}
	for in := range s.function.Instructions() {
		if in.Calls(ballots...) {
			calls = append(calls, in)
			read[question(in)] |= masks.readBits(in)
		}
	}
	var found []suspect
	for _, ballot := range calls {
		// Code that reads only a few bits asks about particular lanes. It does not take them for the wave.
		const nearlyHalf = 30
		if read[question(ballot)]>>32 != 0 || bits.OnesCount64(masks.readBits(ballot)) < nearlyHalf {
			continue
		}
		found = append(found, suspect{facts.Assumption{Kind: facts.HalfBallot}, ballot, s.voters(ballot).and(upperLanes)})
	}
	return found
}

func question(ballot *ir.Instruction) string {
	var text strings.Builder
	for _, operand := range ballot.Operands[:len(ballot.Operands)-1] {
		text.WriteString(operand.Text + " ")
	}
	return text.String()
}

// voters returns the threads that may vote yes.
func (s *simulation) voters(ballot *ir.Instruction) threadSet {
	vote := ballot.Argument(0)
	if !ballot.Calls("@llvm.amdgcn.ballot.") {
		// The third argument is the number of one of LLVM's predicates.
		predicates := []string{"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"}
		number, _ := ballot.Argument(2).Integer()
		if number < 32 || int(number) >= 32+len(predicates) {
			return allThreads
		}
		vote = ir.Operand{Def: &ir.Instruction{Op: "icmp", Type: "i1", Predicate: predicates[number-32], Operands: ballot.Operands[:2]}}
	}
	if s.excusesVote(vote) || s.excusesVote(withoutCasts(ballot.Argument(0))) {
		return threadSet{}
	}
	// The other blocks and rows may vote otherwise than the simulated ones.
	if yes := s.value(vote).mayBe(1); !yes.empty() || s.value(vote).from()&(fromRow|fromBlock) == 0 {
		return yes
	}
	return allThreads
}

// excusesVote is like excuses, but also sees the "lane < count" of a && that has become a branch.
func (s *simulation) excusesVote(vote ir.Operand) bool {
	return s.excuses(vote) || anyTest(vote, func(part *ir.Instruction) bool {
		return part.Op == "phi" && slices.ContainsFunc(part.Blocks, func(from *ir.Block) bool { return s.effects().excused[from] })
	})
}

func withoutCasts(value ir.Operand) ir.Operand {
	for range maxSteps {
		if in := value.Def; in != nil && slices.Contains([]string{"zext", "bitcast", "freeze"}, in.Op) {
			value = in.Operands[0]
		}
	}
	return value
}

// bitMasks works out which bits of a function's integers matter. Where it is in doubt, all do.
type bitMasks struct {
	read, possible map[*ir.Instruction]uint64
}

func allBits(typ string) uint64 {
	if ir.Bits(typ) == 0 {
		return lowBits(64)
	}
	return lowBits(ir.Bits(typ))
}

// upTo returns a mask of all bits up to the highest of the given ones.
func upTo(mask uint64) uint64 { return lowBits(bits.Len64(mask)) }

// readBits returns the bits of a result that anything depends on.
func (m bitMasks) readBits(in *ir.Instruction) uint64 {
	read, done := m.read[in]
	if done {
		return read
	}
	m.read[in] = allBits(in.Type)
	for _, u := range in.Uses() {
		read |= m.readOfOperand(u.Instruction, u.Index)
	}
	m.read[in] = read & allBits(in.Type)
	return m.read[in]
}

func (m bitMasks) readOfOperand(user *ir.Instruction, index int) uint64 {
	if width := ir.Bits(user.Type); width == 0 || width > 64 {
		return lowBits(64)
	}
	switch user.Op {
	case "trunc", "zext", "or", "xor", "phi", "freeze":
		return m.readBits(user)
	case "select":
		if index > 0 {
			return m.readBits(user)
		}
	case "and":
		return m.readBits(user) & m.possibleBits(user.Operands[1-index])
	case "add", "sub", "mul":
		return upTo(m.readBits(user))
	case "lshr":
		if index == 0 {
			return m.shifted(m.readBits(user), user.Operands[1], func(mask, amount uint64) uint64 { return mask << amount })
		}
	case "shl":
		if index == 0 {
			return m.shifted(m.readBits(user), user.Operands[1], func(mask, amount uint64) uint64 { return mask >> amount })
		}
	}
	return lowBits(64)
}

// shifted joins the results of shifting a mask by each amount that an operand can have.
func (m bitMasks) shifted(mask uint64, amount ir.Operand, shift func(mask, amount uint64) uint64) (result uint64) {
	possible := m.possibleBits(amount)
	if amount.Def == nil && possible < 64 {
		return shift(mask, possible)
	}
	for candidate := range uint64(64) {
		if candidate&^possible == 0 {
			result |= shift(mask, candidate)
		}
	}
	return result
}

// possibleBits returns the bits that can be set in a value.
func (m bitMasks) possibleBits(operand ir.Operand) uint64 {
	if value, isConstant := operand.Integer(); isConstant {
		return uint64(value) & allBits(operand.Type)
	}
	in := operand.Def
	if in == nil {
		return allBits(operand.Type)
	}
	if _, done := m.possible[in]; !done {
		m.possible[in] = allBits(in.Type)
		m.possible[in] &= m.possibleResult(in)
	}
	return m.possible[in]
}

func (m bitMasks) possibleResult(in *ir.Instruction) (possible uint64) {
	if width := ir.Bits(in.Type); width == 0 || width > 64 {
		return lowBits(64)
	}
	if amount, isMask := lowerLanesMask(in); isMask {
		return lowBits(int(min(64, m.possibleBits(amount))))
	}
	switch in.Op {
	case "zext", "trunc", "freeze":
		return m.possibleBits(in.Operands[0])
	case "and":
		return m.possibleBits(in.Operands[0]) & m.possibleBits(in.Operands[1])
	case "urem":
		return upTo(m.possibleBits(in.Operands[1]) - 1)
	case "shl":
		return m.shifted(m.possibleBits(in.Operands[0]), in.Operands[1], func(mask, amount uint64) uint64 { return mask << amount })
	case "or", "xor", "phi", "select":
		for _, operand := range in.Operands {
			possible |= m.possibleBits(operand)
		}
		return possible
	}
	return lowBits(64)
}

// lowerLanesMask recognizes (1 << amount) - 1, which LLVM also writes as ~(-1 << amount).
func lowerLanesMask(in *ir.Instruction) (amount ir.Operand, isMask bool) {
	if in.Op != "add" && in.Op != "xor" || in.Operands[1].Text != "-1" {
		return amount, false
	}
	shift := in.Operands[0].Def
	if shift == nil || shift.Op != "shl" {
		return amount, false
	}
	return shift.Operands[1], slices.Contains([]string{"add 1", "xor -1"}, in.Op+" "+shift.Operands[0].Text)
}
