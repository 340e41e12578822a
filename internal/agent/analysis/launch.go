package analysis

import (
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/ir"
)

// launches returns a launch for each place that uses a kernel's handle or its stub.
func (r *hostReader) launches(h handle) []facts.Launch {
	var all []facts.Launch
	for _, u := range slices.Concat(r.usesOf(h.name), r.usesOf(h.stub)) {
		if u.Block.Function.Name == h.stub || u.Calls("@__hipRegister", "@hipFunc", "@hipOccupancy", "@hipKernelNameRef") {
			continue
		}
		for _, launch := range r.launchesAt(u, maxSteps) {
			// A pointer that only looks like a handle is never launched.
			if launch.Kernel = h.kernel; !slices.Contains(all, launch) && (h.stub != "" || launch.Threads() > 0 || isLaunched(u)) {
				all = append(all, launch)
			}
		}
	}
	return all
}

func isLaunched(u ir.Use) bool {
	return isCallee(u) || u.Calls(launchers...) || u.Op == "load" && slices.ContainsFunc(u.Uses(), isCallee)
}

func isCallee(u ir.Use) bool { return u.Op == "call" && u.Index == len(u.Operands)-1 }

// launchesAt follows a use of a handle to the launches that it leads to. If the handle is stored or
// passed on, the launch has no sizes.
func (r *hostReader) launchesAt(u ir.Use, steps int) []facts.Launch {
	if (u.Op == "load" || u.Op == "select") && steps > 0 {
		var all []facts.Launch
		for _, next := range u.Uses() {
			all = append(all, r.launchesAt(next, steps-1)...)
		}
		if u.Op == "select" {
			for i := range all {
				all[i].Guard = max(all[i].Guard, r.guards.ofCondition(u.Operands[0]))
			}
		}
		return all
	}
	at, guard := u.Instruction, r.guards.ofBlock(u.Block)
	if u.Op == "phi" {
		// The optimizer joins the ends of launches that differ in the kernel.
		at = u.Blocks[u.Index].Terminator()
		guard = r.guards.ofEdge(at.Block)
	}
	function := at.Block.Function.Name
	launch := facts.Launch{
		Guard: guard, PassesGPU: r.passesGPU(u.Instruction), Position: locate(r.module.Frames(at.Text)),
		Uncalled: r.guards.isUncalled(function),
	}
	if u.Calls(launchers...) && !isInStub(at) {
		return []facts.Launch{withSizes(launch, at, launcherBlock, launcherLDS)}
	}
	if u.Op != "phi" && !u.Calls(launchers...) && !isCallee(u) {
		return []facts.Launch{launch}
	}
	var all []facts.Launch
	for _, push := range pushesBefore(at) {
		const pushedBlock, pushedLDS = 2, 4
		pushed := withSizes(launch, push, pushedBlock, pushedLDS)
		pushed.Guard, pushed.Position = max(guard, r.guards.ofBlock(push.Block)), locate(r.module.Frames(push.Text))
		all = append(all, pushed)
	}
	if len(all) == 0 {
		return []facts.Launch{launch}
	}
	return all
}

// withSizes adds the constant sizes among a call's arguments. A dim3 is x and y in one i64, and z in the next.
func withSizes(launch facts.Launch, call *ir.Instruction, block, lds int) facts.Launch {
	const maxSide = 1 << 20
	xy, knowsXY := call.Argument(block).Integer()
	z, knowsZ := call.Argument(block + 1).Integer()
	if sides := [3]int{int(uint32(xy)), int(uint32(xy >> 32)), int(z)}; knowsXY && knowsZ && slices.Min(sides[:]) > 0 && slices.Max(sides[:]) < maxSide {
		launch.Block = sides
	}
	if size, known := call.Argument(lds).Integer(); known && size > 0 && size < 1<<40 {
		launch.LDS = int(size)
	}
	return launch
}

// pushesBefore returns the calls that can have pushed the configuration of a launch. It returns nil if
// any path to the launch has no such call after the previous launch.
func pushesBefore(launch *ir.Instruction) []*ir.Instruction {
	var pushes []*ir.Instruction
	seen := map[*ir.Block]bool{}
	var search func(block *ir.Block, end int) bool
	search = func(block *ir.Block, end int) bool {
		for _, in := range slices.Backward(block.Instructions[:end]) {
			if in.Calls(pushConfiguration) {
				pushes = append(pushes, in)
				return true
			}
			if in.Calls(launchers...) || in.Op == "call" && (in.Callee() == "" || strings.Contains(in.Callee(), stubMark)) {
				return false
			}
		}
		return len(block.Predecessors) > 0 && !slices.ContainsFunc(block.Predecessors, func(from *ir.Block) bool {
			first := !seen[from]
			seen[from] = true
			return first && !search(from, len(from.Instructions))
		})
	}
	if !search(launch.Block, slices.Index(launch.Block.Instructions, launch)) {
		return nil
	}
	return pushes
}

// passesGPU reports whether a launch, or the call of a stub, has an argument that depends on the GPU.
func (r *hostReader) passesGPU(call *ir.Instruction) bool {
	if call.Calls(launchers...) {
		return slices.ContainsFunc(r.argumentAddresses(call), func(address *ir.Instruction) bool { return r.guards.fromGPU[address] })
	}
	return call.Op == "call" && slices.ContainsFunc(call.Operands, r.guards.isFromGPU)
}
