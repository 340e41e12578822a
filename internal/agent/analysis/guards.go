package analysis

import (
	"slices"
	"strings"
	"unicode"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/ir"
)

// queries are the runtime's functions that write a property of the GPU to memory.
var queries = []string{
	"@hipGetDeviceProperties", "@hipDeviceGetAttribute", "@hipDeviceGetName", "@hipDeviceComputeCapability",
	"@hipFuncGetAttribute", "@hipOccupancy", "@hipModuleOccupancy",
}

// gpuWords mark a function or a variable of another source as one that tells about the GPU.
var gpuWords = []string{"warp", "wave", "gfx", "cdna", "rdna", "gcn", "arch", "lds", "smem", "shared"}

// guards works out which code of a host half runs only after a test of the GPU. It follows what the
// runtime's queries return through values, memory and calls, and errs towards finding too much.
type guards struct {
	*bodies
	// fromGPU holds the values that depend on the GPU, and the pointers to memory that does.
	fromGPU map[*ir.Instruction]bool
	globals map[string]bool
	// byBlock and byFunction are filled as they are needed.
	byBlock    map[*ir.Function]map[*ir.Block]facts.Guard
	byFunction map[string]facts.Guard
}

func findGuards(b *bodies) *guards {
	g := &guards{
		bodies: b, fromGPU: map[*ir.Instruction]bool{}, globals: map[string]bool{},
		byBlock: map[*ir.Function]map[*ir.Block]facts.Guard{}, byFunction: map[string]facts.Guard{},
	}
	for entity := range b.module.Entities() {
		switch {
		case hasPrefix(entity.Name, queries...):
			for _, call := range b.callsOf(entity.Name) {
				g.markWritten(call)
			}
		case entity.IsDefinition():
			// A caller in another source may pass the properties.
			if strings.Contains(entity.Name, "hipDeviceProp") && strings.Contains(entity.Text, pushConfiguration) {
				g.markAll(b.function(entity.Name).Parameters)
			}
		case tellsAboutGPU(entity) && strings.HasPrefix(entity.Text, "@"):
			g.markGlobal(entity.Name)
		case tellsAboutGPU(entity):
			g.markAll(b.callsOf(entity.Name))
		}
	}
	return g
}

// tellsAboutGPU goes by the name of a function or a variable that is defined elsewhere.
func tellsAboutGPU(entity ir.Entity) bool {
	declared := strings.HasPrefix(entity.Text, "declare ") || entity.HasKeyword("external") && entity.HasKeyword("global")
	if !declared || isRuntime(entity.Name) || hasPrefix(entity.Name, "@_ZNSt", "@_ZNKSt", "@_ZSt", "@llvm.") || strings.Contains(entity.Name, stubMark) {
		return false
	}
	name := entity.Name
	for i := 1; i < len(name); i++ {
		startsWord := !unicode.IsLetter(rune(name[i-1])) || unicode.IsUpper(rune(name[i]))
		if startsWord && hasPrefix(strings.ToLower(name[i:min(i+len("shared"), len(name))]), gpuWords...) {
			return true
		}
	}
	return false
}

// isRuntime reports whether a function only returns a status, or only prints, whatever it is given.
func isRuntime(function string) bool {
	return hasPrefix(function, "@hip", "@__hip", "@roc", "@llvm.lifetime.", "@_ZNSo", "@_ZSt16__ostream_insert", "@_ZStls", "@puts", "@fputs") ||
		strings.HasSuffix(function, "printf") || strings.HasSuffix(function, "printf_chk")
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func (g *guards) isFromGPU(operand ir.Operand) bool {
	return g.fromGPU[operand.Def] || g.globals[operand.Global()]
}

func (g *guards) markAll(values []*ir.Instruction) {
	for _, value := range values {
		g.mark(value)
	}
}

func (g *guards) mark(value *ir.Instruction) {
	if !g.fromGPU[value] {
		g.fromGPU[value] = true
		for _, u := range value.Uses() {
			g.spread(u)
		}
	}
}

func (g *guards) markGlobal(name string) {
	if !g.globals[name] && strings.HasPrefix(g.module.Entity(name).Text, "@") && !g.module.Entity(name).HasKeyword("constant") {
		g.globals[name] = true
		for _, u := range g.usesOf(name) {
			g.spread(u)
		}
	}
}

// spread marks what follows from an operand that depends on the GPU.
func (g *guards) spread(u ir.Use) {
	switch callee := u.Callee(); {
	case u.Op == "store":
		if u.Index == 0 {
			g.markMemory(u.Operands[1], maxSteps)
		}
	case u.Op == "ret":
		g.markAll(g.callsOf(u.Block.Function.Name))
	case isChoice(u.Instruction):
		// A value that is chosen by the branch depends on it, as in "if (isGfx9) return 64".
		for _, block := range append(u.Block.Controlled(), u.Block) {
			for _, next := range block.Successors() {
				g.markChoices(next)
			}
		}
	case isRuntime(callee) || strings.Contains(callee, stubMark):
	case g.module.Entity(callee).IsDefinition():
		if parameters := g.function(callee).Parameters; u.Index < len(parameters) {
			g.mark(parameters[u.Index])
		}
	case u.Op == "call":
		// An unknown function may copy what it is given to its first argument, as memcpy and constructors do.
		if u.Index > 0 && u.Argument(0).Type == "ptr" {
			g.markMemory(u.Argument(0), maxSteps)
		}
		g.mark(u.Instruction)
	default:
		g.mark(u.Instruction)
	}
}

func (g *guards) markChoices(block *ir.Block) {
	for _, in := range block.Instructions {
		if in.Op == "phi" && !in.IsLoopVariable() && !slices.ContainsFunc(in.Operands, func(o ir.Operand) bool { return o.Def != nil }) {
			g.mark(in)
		}
	}
}

// markWritten marks the memory behind a call's pointers.
func (g *guards) markWritten(call *ir.Instruction) {
	for _, argument := range call.Operands[:len(call.Operands)-1] {
		if argument.Type == "ptr" {
			g.markMemory(argument, maxSteps)
		}
	}
}

// markMemory marks the whole variable that a pointer points into.
func (g *guards) markMemory(pointer ir.Operand, steps int) {
	in := pointer.Def
	switch {
	case in == nil:
		g.markGlobal(pointer.Global())
	case (in.Op == "getelementptr" || in.Op == "load") && steps > 0:
		g.mark(in)
		g.markMemory(in.Operands[0], steps-1)
	case in.Op == "parameter" && steps > 0:
		g.mark(in)
		function := in.Block.Function
		for _, call := range g.callsOf(function.Name) {
			if passed := call.Argument(slices.Index(function.Parameters, in)); !g.isFromGPU(passed) {
				g.markMemory(passed, steps-1)
			}
		}
	default:
		g.mark(in)
	}
}

// ofCondition says what a condition tests.
func (g *guards) ofCondition(condition ir.Operand) facts.Guard {
	switch {
	case anyTest(condition, g.testsWave):
		return facts.TestsWave
	case anyTest(condition, func(test *ir.Instruction) bool { return g.fromGPU[test] }):
		return facts.TestsGPU
	}
	return facts.Unguarded
}

// testsWave tells a test of the wave size, the GPU's name or its generation from one of a count, such
// as that of its compute units. A comparison with 32 or 64 counts wherever the value came from.
func (g *guards) testsWave(test *ir.Instruction) bool {
	if test.Op != "icmp" {
		return g.fromGPU[test] && slices.Contains([]string{"call", "load", "trunc", "parameter", "phi"}, test.Op)
	}
	tested := test.Operands[0]
	if isCounter(tested.Def) {
		return false
	}
	if !g.fromGPU[test] {
		return isEquality(test) && comparesWithWaveSize(test)
	}
	const newestGeneration, firstProcessor, lastProcessor, shortestText = 13, 800, 1399, 1 << 14
	switch limit, isConstant := test.Operands[1].Integer(); {
	case comparesWithWaveSize(test):
		return true
	case !isConstant:
		return isEquality(test)
	case limit == 0:
		// This is a flag, or the result of comparing names.
		return tested.Def != nil && slices.Contains([]string{"call", "load", "phi", "parameter", "and"}, tested.Def.Op) && isEquality(test)
	case !isEquality(test):
		return limit >= 8 && limit <= newestGeneration || limit >= firstProcessor && limit <= lastProcessor && limit != 1023 && limit != 1024
	default:
		// The optimizer compares short texts as integers.
		return limit <= lastProcessor || limit >= shortestText || tested.Type == "i16"
	}
}

func (g *guards) ofBranch(branch *ir.Instruction) facts.Guard {
	guard := facts.Unguarded
	switch {
	case !isChoice(branch):
	case branch.Op == "br":
		guard = g.ofCondition(branch.Operands[0])
	case switchesOnWaveSize(branch) || g.isFromGPU(branch.Operands[0]):
		guard = facts.TestsWave
	}
	// In a library such a test may only reject one of its functions.
	if guard == facts.TestsWave && len(branch.Blocks) == 2 && slices.ContainsFunc(branch.Blocks, exitsWithError) && !g.isUncalled(branch.Block.Function.Name) {
		return facts.RequiresWave
	}
	return guard
}

func exitsWithError(block *ir.Block) bool {
	return slices.ContainsFunc(block.Instructions, func(in *ir.Instruction) bool {
		return in.Callee() == "@abort" || in.Callee() == "@__assert_fail" || in.Callee() == "@exit" && in.Argument(0).Text != "0"
	})
}

// ofEdge says what has been tested when a block is left.
func (g *guards) ofEdge(from *ir.Block) facts.Guard {
	return max(g.ofBlock(from), g.ofBranch(from.Terminator()))
}

// ofBlock says what has been tested when a block runs, in its function or in all the callers.
func (g *guards) ofBlock(block *ir.Block) facts.Guard {
	function := block.Function
	if g.byBlock[function] == nil {
		g.byBlock[function] = map[*ir.Block]facts.Guard{}
		for _, branching := range function.Blocks {
			if guard := g.ofBranch(branching.Terminator()); guard != facts.Unguarded {
				for _, controlled := range branching.Controlled() {
					g.byBlock[function][controlled] = max(g.byBlock[function][controlled], guard)
				}
			}
		}
	}
	return max(g.byBlock[function][block], g.ofFunction(function.Name))
}

// ofFunction returns the strongest guard among the uses of a function.
func (g *guards) ofFunction(name string) facts.Guard {
	guard, done := g.byFunction[name]
	if done {
		return guard
	}
	g.byFunction[name] = facts.Unguarded
	for _, u := range g.usesOf(name) {
		switch u.Op {
		case "phi":
			guard = max(guard, g.ofEdge(u.Blocks[u.Index]))
		case "select":
			guard = max(guard, g.ofCondition(u.Operands[0]))
		}
		guard = max(guard, g.ofBlock(u.Block))
	}
	g.byFunction[name] = guard
	return guard
}

// isUncalled reports whether no chain of calls in this source leads from main to a function.
func (g *guards) isUncalled(function string) bool {
	return !slices.Contains(g.module.WithUsers([]string{function}), "@main")
}
