package analysis

import (
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/ir"
)

// reaches returns the threads that may get to a block. A branch on an unknown value goes both ways.
func (s *simulation) reaches(block *ir.Block) threadSet {
	threads, done := s.reached[block]
	if done {
		return threads
	}
	s.reached[block] = threads
	if block == s.function.Blocks[0] {
		threads = allThreads
	}
	for _, from := range block.Predecessors {
		if !ir.IsBackEdge(from, block) {
			threads = threads.or(s.takes(from, block))
		}
	}
	s.reached[block] = threads
	return threads
}

// takes returns the threads that may go from one block to another.
func (s *simulation) takes(from, to *ir.Block) threadSet {
	threads, branch := s.reaches(from), from.Terminator()
	if !isChoice(branch) {
		return threads
	}
	condition := s.value(branch.Operands[0])
	if condition == nil {
		return threads
	}
	taken := threadsWhere(func(thread int) bool {
		value, known := condition.at(thread)
		return !known || s.target(branch, value) == to
	})
	// Only the first row of the first block is simulated. Others may take an edge that none here does.
	if taken.empty() && condition.origin&(fromRow|fromBlock) != 0 {
		return threads
	}
	return threads.and(taken)
}

// isChoice reports whether an instruction is a conditional branch or a switch.
func isChoice(in *ir.Instruction) bool {
	return (in.Op == "br" || in.Op == "switch") && len(in.Operands) > 0
}

func (s *simulation) target(branch *ir.Instruction, condition uint64) *ir.Block {
	if branch.Op == "br" {
		return branch.Blocks[1-condition&1]
	}
	for i, option := range branch.Operands[1:] {
		if value, _ := s.value(option).at(0); value == condition {
			return branch.Blocks[i+1]
		}
	}
	return branch.Blocks[0]
}

// branchEffects holds the blocks that are controlled by branches which the simulation cannot decide.
type branchEffects struct {
	// excused blocks stand behind a test that may well be the program's own care for the wave size.
	excused map[*ir.Block]bool
	// optional blocks stand behind a test of a parameter, and inRow blocks behind one of threadIdx.y or z.
	optional, inRow map[*ir.Block]bool
}

func (s *simulation) effects() *branchEffects {
	if s.branches != nil {
		return s.branches
	}
	s.branches = &branchEffects{map[*ir.Block]bool{}, map[*ir.Block]bool{}, map[*ir.Block]bool{}}
	for _, block := range s.function.Blocks {
		branch := block.Terminator()
		if !isChoice(branch) {
			continue
		}
		mark := func(blocks map[*ir.Block]bool, applies bool) {
			if applies {
				for _, controlled := range block.Controlled() {
					blocks[controlled] = true
				}
			}
		}
		condition := branch.Operands[0]
		mark(s.branches.excused, s.excuses(condition) || s.value(condition) == nil && switchesOnWaveSize(branch))
		mark(s.branches.optional, anyTest(condition, testsParameter))
		mark(s.branches.inRow, anyTest(condition, func(test *ir.Instruction) bool {
			return s.value(ir.Operand{Def: test}).from()&(fromRow|fromBlock) == fromRow
		}))
	}
	return s.branches
}

// runs returns the threads that run a block with nothing to excuse what they do there.
func (s *simulation) runs(block *ir.Block) threadSet {
	if s.effects().excused[block] {
		return threadSet{}
	}
	return s.reaches(block).and(s.active)
}

// excuses reports whether a condition compares an unknown value with a wave size, as in "width == 64", or
// limits the lane by an unknown value, as in "lane < count".
func (s *simulation) excuses(condition ir.Operand) bool {
	return anyTest(condition, func(test *ir.Instruction) bool {
		if test.Op != "icmp" || s.value(ir.Operand{Def: test}) != nil {
			return false
		}
		isLane := func(operand ir.Operand) bool { return s.value(operand).repeats(64) && !s.value(operand).repeats(1) }
		if !isEquality(test) && slices.ContainsFunc(test.Operands, isLane) {
			return true
		}
		return comparesWithWaveSize(test) && isUniform(test.Operands[0], maxSteps)
	})
}

// maxSteps bounds a walk from an instruction to its operands.
const maxSteps = 8

// isTooWide stops such a walk at an instruction with many operands, such as the phi after a switch. The
// walk would otherwise take time that grows with the eighth power of their number.
func isTooWide(in *ir.Instruction) bool { return len(in.Operands) > 4 }

// isUniform reports whether a value is computed from parameters and constant memory alone, such as
// blockDim.x or a member of an argument.
func isUniform(operand ir.Operand, steps int) bool {
	in := operand.Def
	switch {
	case in == nil || in.Op == "parameter":
		return true
	case steps == 0 || isTooWide(in):
		return false
	case in.Op == "load":
		return in.Operands[0].Type == "ptr addrspace(4)" || in.Operands[0].Global() != ""
	case in.Op == "call":
		return in.Calls("@llvm.amdgcn.workgroup.id.", "@llvm.umin.", "@llvm.smin.")
	}
	return !slices.ContainsFunc(in.Operands, func(operand ir.Operand) bool { return !isUniform(operand, steps-1) })
}

// anyTest reports whether a condition is made of a part for which is holds. The parts of "a && !b" are a and b.
func anyTest(condition ir.Operand, is func(*ir.Instruction) bool) bool {
	seen := map[*ir.Instruction]bool{nil: true}
	var visit func(ir.Operand) bool
	visit = func(operand ir.Operand) bool {
		in := operand.Def
		if seen[in] {
			return false
		}
		seen[in] = true
		if in.Type == "i1" && slices.Contains([]string{"and", "or", "xor", "select", "freeze", "phi"}, in.Op) && slices.ContainsFunc(in.Operands, visit) {
			return true
		}
		return is(in)
	}
	return visit(condition)
}

func isEquality(test *ir.Instruction) bool { return test.Predicate == "eq" || test.Predicate == "ne" }

// comparesWithWaveSize reports whether an icmp tells 32 from 64. LLVM writes "x >= 64" as "x > 63".
func comparesWithWaveSize(test *ir.Instruction) bool {
	limit, _ := test.Operands[1].Integer()
	if isCounter(test.Operands[0].Def) {
		return false
	}
	return limit == 32 || limit == 64 || !isEquality(test) && (limit == 33 || limit == 63)
}

func switchesOnWaveSize(branch *ir.Instruction) bool {
	return branch.Op == "switch" && slices.ContainsFunc(branch.Operands[1:], func(option ir.Operand) bool {
		return option.Text == "32" || option.Text == "64"
	})
}

// isCounter reports whether a value is a loop's counter, or its value for the next iteration.
func isCounter(in *ir.Instruction) bool {
	if in != nil && in.Op == "add" {
		in = in.Operands[0].Def
	}
	return in != nil && in.IsLoopVariable() && slices.ContainsFunc(in.Operands, func(next ir.Operand) bool {
		return next.Def != nil && next.Def.Op == "add" && next.Def.Operands[0].Def == in
	})
}

// testsParameter reports whether a condition is a flag or a mode that the kernel was given.
func testsParameter(test *ir.Instruction) bool {
	return (test.Op != "icmp" || isEquality(test)) && isUniform(ir.Operand{Def: test}, maxSteps)
}

// uses returns the threads in which an instruction's result has an effect. The optimizer computes both
// sides of "lane < 32 ? 1u << lane : 0", so that an instruction runs proves nothing.
func (s *simulation) uses(in *ir.Instruction) threadSet {
	threads, done := s.used[in]
	if done {
		return threads
	}
	s.used[in] = threads
	for _, u := range in.Uses() {
		threads = threads.or(s.usesOperand(u.Instruction, u.Index))
	}
	s.used[in] = threads.and(s.runs(in.Block))
	return s.used[in]
}

func (s *simulation) usesOperand(user *ir.Instruction, index int) threadSet {
	switch user.Op {
	case "phi":
		from := user.Blocks[index]
		arrives := s.takes(from, user.Block).and(s.runs(from))
		if user.IsLoopVariable() {
			return arrives
		}
		return arrives.and(s.uses(user))
	case "select":
		if index == 0 {
			return s.uses(user)
		}
		if s.excuses(user.Operands[0]) {
			return threadSet{}
		}
		return s.uses(user).and(s.value(user.Operands[0]).mayBe(uint64(2 - index)))
	case "and", "mul":
		other := s.value(user.Operands[1-index])
		return s.uses(user).and(threadsWhere(func(thread int) bool {
			value, known := other.at(thread)
			return !known || value != 0
		}))
	case "call":
		if user.Calls("@llvm.assume") {
			return threadSet{}
		}
		// Other intrinsics only compute their result, but those of the GPU may act on memory or other lanes.
		if user.Name != "" && user.Calls("@llvm.") && !user.Calls("@llvm.amdgcn.") {
			return s.uses(user)
		}
	default:
		if user.Name != "" && user.Op != "atomicrmw" && user.Op != "cmpxchg" {
			return s.uses(user)
		}
	}
	return s.runs(user.Block)
}
