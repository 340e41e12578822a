package reducer

import (
	"slices"

	"github.com/ianlancetaylor/demangle"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/ir"
)

// Frames returns the source position of an instruction of a function, followed by the calls that lead
// to it, innermost first. Calls that were not inlined come from the nearest callers. If the instruction is
// empty or has no position, the first frame is the function's definition.
func Frames(m *ir.Module, function, instruction string) []ir.Frame {
	frames := m.Frames(instruction)
	if len(frames) == 0 {
		definition := m.Definition(function)
		if definition.Function == "" {
			definition.Function = demangle.Filter(ir.Symbol(function), demangle.NoParams)
		}
		frames = []ir.Frame{definition}
	}
	const maxFunctions = 64
	callees := []string{function}
	for i := 0; i < min(len(callees), maxFunctions); i++ {
		for _, caller := range m.Users(callees[i]) {
			body := instructions(m, caller)
			at := slices.IndexFunc(body, func(in *ir.Instruction) bool { return in.Callee() == callees[i] })
			if at >= 0 && !slices.Contains(callees, caller) {
				frames, callees = append(frames, m.Frames(body[at].Text)...), append(callees, caller)
			}
		}
	}
	return frames
}

// supporting are the opcodes that a reduced function keeps only to feed the instruction that matters, or
// to keep its result alive.
var supporting = []string{
	"store", "load", "alloca", "phi", "getelementptr", "sext", "zext", "trunc", "bitcast", "addrspacecast",
	"insertelement", "extractelement", "insertvalue", "extractvalue",
}

// Culprit returns the instruction of a reduced module that most likely causes its crash, and its function.
// It considers only instructions with a source line, and returns an empty one if there is none.
func Culprit(m *ir.Module) (function, instruction string) {
	for _, function = range m.Functions() {
		for _, in := range instructions(m, function) {
			if frames := m.Frames(in.Text); len(frames) == 0 || frames[0].Line == 0 || in.IsTerminator() && in.Op != "call" {
				continue
			}
			if !slices.Contains(supporting, in.Op) && !in.Calls("@llvm.lifetime.") {
				return function, in.Text
			}
			if instruction == "" {
				instruction = in.Text
			}
		}
	}
	return function, instruction
}
