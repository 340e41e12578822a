package analysis

import (
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/ir"
)

// shuffles are the intrinsics that read another lane's value. The first is behind __shfl and its relatives.
var shuffles = []string{"@llvm.amdgcn.ds.bpermute", "@llvm.amdgcn.readlane", "@llvm.amdgcn.wave.shuffle"}

// source returns the operand that says which lane a shuffle reads, and the number that it has for lane 1.
func source(shuffle *ir.Instruction) (index ir.Operand, unit uint64) {
	if shuffle.Calls(shuffles[0]) {
		return shuffle.Argument(0), 4
	}
	return shuffle.Argument(1), 1
}

func shuffled(shuffle *ir.Instruction) ir.Operand {
	if shuffle.Calls(shuffles[0]) {
		return shuffle.Argument(1)
	}
	return shuffle.Argument(0)
}

// farShuffles finds the shuffles that ask for the upper half of a wave64, which a wave32 lacks.
func (s *simulation) farShuffles() []suspect {
	var found []suspect
	for in := range s.function.Instructions() {
		if !in.Calls(shuffles...) {
			continue
		}
		index, _ := source(in)
		simulations := []*simulation{s}
		if s.value(index) == nil {
			simulations = s.iterations(loopVariable(index, maxSteps))
		}
		for _, iteration := range simulations {
			if lane, far := iteration.reachesPastWave(in); far && !iteration.uses(in).empty() {
				found = append(found, suspect{facts.Assumption{Kind: facts.FarShuffle, Amount: lane}, in, iteration.uses(in)})
				break
			}
		}
	}
	return found
}

// reachesPastWave reports whether no lane of a shuffle gets the value that it asks for. It returns the
// first lane that is asked for, or 0 if the shuffle makes each lane read itself.
func (s *simulation) reachesPastWave(shuffle *ir.Instruction) (lane int, far bool) {
	index, unit := source(shuffle)
	sources := s.value(index)
	for thread := range 32 {
		value, known := sources.at(thread)
		switch value /= unit; {
		case known && value >= 32 && value < 64:
			if lane == 0 {
				lane = int(value)
			}
		case !known || value != uint64(thread):
			return 0, false
		}
	}
	// HIP makes a lane read itself in place of one beyond the wave. That is also what a distance of 0 gives.
	return lane, lane != 0 || s.turnedDownDistance(index, maxSteps) || s.continuesLadder(shuffle) || doubles(shuffle, shuffle, 2)
}

// turnedDownDistance reports whether an index comes from a choice between two lanes that lie 32 or more apart.
func (s *simulation) turnedDownDistance(index ir.Operand, steps int) bool {
	in := index.Def
	if in == nil || steps == 0 || in.Op == "phi" || isTooWide(in) {
		return false
	}
	if in.Op == "select" {
		a, b := s.value(in.Operands[1]), s.value(in.Operands[2])
		near := threadsWhere(func(thread int) bool {
			x, knowsX := a.at(thread)
			y, knowsY := b.at(thread)
			distance := signed(x-y, 32)
			return !knowsX || !knowsY || max(distance, -distance) < 32
		})
		if near.empty() {
			return true
		}
	}
	return slices.ContainsFunc(in.Operands, func(operand ir.Operand) bool { return s.turnedDownDistance(operand, steps-1) })
}

// doubles reports whether a result of a shuffle is added to the very value that was shuffled.
func doubles(shuffle, result *ir.Instruction, steps int) bool {
	return slices.ContainsFunc(result.Uses(), func(u ir.Use) bool {
		if u.Op == "add" || u.Op == "fadd" {
			return withoutCasts(u.Operands[1-u.Index]) == withoutCasts(shuffled(shuffle))
		}
		return (u.Op == "bitcast" || u.Op == "freeze") && steps > 0 && doubles(shuffle, u.Instruction, steps-1)
	})
}

// continuesLadder reports whether a shuffle takes its value from one over a distance of 16, or gives it
// to one. In a reduction or a scan that is the step over 32, of which the optimizer leaves no other trace.
func (s *simulation) continuesLadder(shuffle *ir.Instruction) bool {
	for other := range s.function.Instructions() {
		if other.Calls(shuffles...) && s.spans16(other) && (feeds(other, shuffled(shuffle), maxSteps) || feeds(shuffle, shuffled(other), maxSteps)) {
			return true
		}
	}
	return false
}

// spans16 reports whether lane 1 reads lane 17 or the reverse, and likewise for lanes 2 and 18.
func (s *simulation) spans16(shuffle *ir.Instruction) bool {
	index, unit := source(shuffle)
	reads := func(lane, other int) bool {
		value, known := s.value(index).at(lane)
		return known && value == uint64(other)*unit
	}
	return reads(1, 17) && reads(2, 18) || reads(17, 1) && reads(18, 2)
}

// feeds reports whether a value is computed from a shuffle's result, with no other shuffle between them.
func feeds(shuffle *ir.Instruction, value ir.Operand, steps int) bool {
	in := value.Def
	if in == shuffle || in == nil || steps == 0 || in.Calls(shuffles...) || isTooWide(in) {
		return in == shuffle
	}
	return slices.ContainsFunc(in.Operands, func(operand ir.Operand) bool { return feeds(shuffle, operand, steps-1) })
}

// loopVariable returns a loop's variable that a value is computed from, or nil.
func loopVariable(value ir.Operand, steps int) *ir.Instruction {
	in := value.Def
	if in == nil || in.IsLoopVariable() {
		return in
	}
	for _, operand := range in.Operands {
		if steps > 0 && in.Op != "load" && !isTooWide(in) {
			if variable := loopVariable(operand, steps-1); variable != nil {
				return variable
			}
		}
	}
	return nil
}

// iterations returns a simulation for each value of a loop's variable, as far as constants decide that
// the loop gets there. Below -O2 the compiler does not unroll "for (d = 32; d > 0; d /= 2)".
func (s *simulation) iterations(variable *ir.Instruction) []*simulation {
	if variable == nil || len(variable.Operands) != 2 {
		return nil
	}
	back := slices.IndexFunc(variable.Blocks, func(from *ir.Block) bool { return ir.IsBackEdge(from, variable.Block) })
	var all []*simulation
	for value := s.value(variable.Operands[1-back]); value.repeats(1) && len(all) < maxSteps; {
		iteration := s.with(variable, value.of[0])
		if len(all) > 0 && !iteration.decidesExit(variable, variable.Operands[back].Def) {
			break
		}
		all = append(all, iteration)
		if iteration.takes(variable.Blocks[back], variable.Block).empty() {
			break
		}
		value = iteration.value(variable.Operands[back])
	}
	return all
}

// decidesExit reports whether every branch on a loop's variable, or on its next value, is decided.
func (s *simulation) decidesExit(variable, next *ir.Instruction) bool {
	if next == nil {
		return false
	}
	tests := slices.DeleteFunc(slices.Concat(variable.Users, next.Users), func(user *ir.Instruction) bool {
		return user.Op != "icmp" || !slices.ContainsFunc(user.Users, isChoice)
	})
	return len(tests) > 0 && !slices.ContainsFunc(tests, func(test *ir.Instruction) bool { return s.value(ir.Operand{Def: test}) == nil })
}
