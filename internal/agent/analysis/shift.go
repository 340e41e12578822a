package analysis

import (
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
)

// hasVariableShift reports whether a function's text shifts a 32-bit integer by something other than a constant.
func hasVariableShift(text string) bool {
	for _, op := range []string{"= shl ", "= lshr ", "= ashr "} {
		for rest, found := text, true; found; {
			_, rest, found = strings.Cut(rest, op)
			if line, _, _ := strings.Cut(rest, "\n"); strings.Contains(line, "i32 ") && strings.Contains(line, ", %") {
				return true
			}
		}
	}
	return false
}

// narrowShifts finds the shifts of 32-bit values whose amount follows the lane of a wave64 past 31.
func (s *simulation) narrowShifts() []suspect {
	var found []suspect
	for in := range s.function.Instructions() {
		if in.Op != "shl" && in.Op != "lshr" && in.Op != "ashr" || in.Type != "i32" || in.Operands[1].Def == nil {
			continue
		}
		amounts := s.value(in.Operands[1])
		if amounts == nil || amounts.repeats(32) {
			continue
		}
		shift := suspect{Assumption: facts.Assumption{Kind: facts.NarrowShift, AlongX: amounts.origin&(fromX|fromRow) == fromX}, at: in}
		// An amount that does not start anew in each wave is a lane only in a block of one wave.
		followsLane := amounts.repeats(64) || !s.active.has(64)
		shift.OneWave = !followsLane
		tooFar := threadsWhere(func(thread int) bool {
			amount, known := amounts.at(thread)
			return known && amount >= 32 && (followsLane || thread < 64)
		})
		if tooFar.empty() {
			continue
		}
		// If the index of a thread in the lower half goes too far already, the wave size is not the reason.
		if shift.threads = tooFar.and(s.uses(in)); shift.threads.empty() || !amounts.repeats(64) && !upperLanes.has(shift.threads.first()) {
			continue
		}
		for thread := range sampled {
			if shift.threads.has(thread) {
				shift.Amount = max(shift.Amount, int(signed(amounts.of[thread], 32)))
			}
		}
		found = append(found, shift)
	}
	return found
}
