package analysis

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/ir"
)

// Clang turns k<<<grid, block, lds>>>(a, b) into a call that pushes the configuration, and a call of k's
// stub. The stub pops the configuration, and gives hipLaunchKernel k's handle and the addresses of a and b.
const (
	pushConfiguration = "@__hipPushCallConfiguration"
	popConfiguration  = "@__hipPopCallConfiguration"
	stubMark          = "__device_stub__"
)

// launchers are the runtime's functions that take a handle, a grid, a block, the arguments and an LDS size.
var launchers = []string{"@hipLaunchKernel", "@hipLaunchCooperativeKernel", "@hipExtLaunchKernel"}

// These are the positions of their arguments on x86-64, where a dim3 takes two.
const launcherBlock, launcherArguments, launcherLDS = 3, 5, 6

// handle is the global by which the host knows a kernel.
type handle struct {
	// name and stub are names in the module. For a kernel of another source, stub is empty, and name is
	// whichever of the two the module declares.
	name, stub string
	// kernel is the name that the kernel has on the device.
	kernel string
}

// handlesOf also returns any other constant pointer that is defined elsewhere, since it looks the same.
func handlesOf(module *ir.Module) []handle {
	var handles []handle
	for global := range module.Entities() {
		if strings.HasPrefix(global.Text, "declare ") && strings.Contains(global.Name, stubMark) {
			handles = append(handles, handle{name: global.Name, kernel: kernelOfStub(ir.Symbol(global.Name))})
		}
		if !strings.HasPrefix(global.Text, "@") || !global.HasKeyword("constant") {
			continue
		}
		typ, initial := global.Variable()
		isStub := strings.HasPrefix(initial, "@") && strings.Contains(initial, stubMark) && !strings.Contains(global.Name, "__const.")
		if typ == "ptr" && (initial == "" && !strings.HasPrefix(global.Name, "@_ZT") || isStub && !global.HasKeyword("unnamed_addr")) {
			handles = append(handles, handle{name: global.Name, stub: initial, kernel: ir.Symbol(global.Name)})
		}
	}
	return handles
}

// kernelOfStub takes the mark out of a stub's name. In a mangled name, the identifier's length comes before
// it. That is read as two digits, since a digit before them may end the name of a namespace.
func kernelOfStub(stub string) string {
	before, after, _ := strings.Cut(stub, stubMark)
	start := max(0, len(before)-2)
	length, err := strconv.Atoi(before[start:])
	if err != nil {
		return before + after
	}
	return before[:start] + strconv.Itoa(length-len(stubMark)) + after
}

// hostReader reduces the IR of a host half.
type hostReader struct {
	*bodies
	guards *guards
}

// bodies parses a module's functions, and keeps the first error so that a walk need not pass it along.
type bodies struct {
	module *ir.Module
	err    error
	// uses holds the uses of each global in each function that was searched.
	uses map[string]map[string][]ir.Use
}

// usesOf returns the operands that mention a global.
func (b *bodies) usesOf(global string) []ir.Use {
	var all []ir.Use
	for _, name := range b.module.FunctionsUsing(global) {
		if b.uses[name] == nil {
			b.uses[name] = map[string][]ir.Use{}
			for in := range b.function(name).Instructions() {
				for i, operand := range in.Operands {
					if mentioned := operand.Global(); mentioned != "" {
						b.uses[name][mentioned] = append(b.uses[name][mentioned], ir.Use{Instruction: in, Index: i})
					}
				}
			}
		}
		all = append(all, b.uses[name][global]...)
	}
	return all
}

// callsOf returns the direct calls of a function.
func (b *bodies) callsOf(function string) []*ir.Instruction {
	var calls []*ir.Instruction
	for _, u := range b.usesOf(function) {
		if u.Callee() == function {
			calls = append(calls, u.Instruction)
		}
	}
	return calls
}

// function returns an empty function if the body cannot be read.
func (b *bodies) function(name string) *ir.Function {
	function, err := b.module.Body(name)
	if err != nil {
		b.err = cmp.Or(b.err, err)
		return &ir.Function{}
	}
	return function
}

// readHost takes the instructions from optimized, which is the module itself unless that was compiled
// without optimization.
func readHost(module, optimized *ir.Module) (*facts.Host, error) {
	host := &facts.Host{}
	handles := handlesOf(module)
	if len(handles) == 0 {
		return host, nil
	}
	b := &bodies{module: optimized, uses: map[string]map[string][]ir.Use{}}
	r := &hostReader{b, findGuards(b)}
	registered, err := deviceNames(module)
	for _, h := range handles {
		h.kernel = kernelName(cmp.Or(registered[h.name], h.kernel))
		if h.stub != "" {
			stub := module.Entity(h.stub)
			exported := !stub.HasKeyword("internal") && !stub.HasKeyword("linkonce_odr")
			host.Stubs = append(host.Stubs, facts.Stub{Kernel: h.kernel, ArgumentSizes: r.argumentSizes(h), Exported: exported})
		}
		host.Launches = append(host.Launches, r.launches(h)...)
	}
	return host, cmp.Or(err, b.err)
}

// deviceNames reads the calls that register each handle under the name of its kernel. The two differ if
// the host mangles a type in another way. Relocatable device code may have no such calls.
func deviceNames(module *ir.Module) (map[string]string, error) {
	b := &bodies{module: module, uses: map[string]map[string][]ir.Use{}}
	names := map[string]string{}
	for _, call := range b.callsOf("@__hipRegisterFunction") {
		_, text := module.Entity(call.Argument(2).Global()).Variable()
		names[call.Argument(1).Global()] = strings.TrimSuffix(ir.Unquote(strings.TrimPrefix(text, "c")), "\x00")
	}
	return names, b.err
}

// argumentSizes measures the variables whose addresses the kernel's stub, or an inlined copy, passes on.
func (r *hostReader) argumentSizes(h handle) []int {
	var sizes []int
	for _, u := range r.usesOf(h.name) {
		if !u.Calls(launchers...) || !isInStub(u.Instruction) {
			continue
		}
		for i, address := range r.argumentAddresses(u.Instruction) {
			if i == len(sizes) {
				sizes = append(sizes, 0)
			}
			sizes[i] = cmp.Or(sizes[i], r.variableSize(address, h.stub))
		}
	}
	return sizes
}

// isInStub tells a stub's launch from one that the program makes itself, with addresses of any type.
func isInStub(launch *ir.Instruction) bool {
	lds := launch.Argument(launcherLDS).Def
	return lds != nil && lds.Op == "load" && lds.Operands[0].Def != nil &&
		slices.ContainsFunc(lds.Operands[0].Def.Users, func(user *ir.Instruction) bool { return user.Calls(popConfiguration) })
}

// argumentAddresses returns what is stored in the array of addresses that a launch is given. An entry is
// nil if it is not the result of an instruction.
func (r *hostReader) argumentAddresses(launch *ir.Instruction) []*ir.Instruction {
	const pointerSize, maxArguments = 8, 4096
	array := launch.Argument(launcherArguments).Def
	if array == nil || array.Op != "alloca" {
		return nil
	}
	var addresses []*ir.Instruction
	var visit func(pointer *ir.Instruction, offset, steps int)
	visit = func(pointer *ir.Instruction, offset, steps int) {
		for _, u := range pointer.Uses() {
			if step, known := r.module.Offset(u.Instruction); u.Op == "getelementptr" && known && steps > 0 {
				visit(u.Instruction, offset+step, steps-1)
			}
			if index := offset / pointerSize; u.Op == "store" && u.Index == 1 && index >= 0 && index < maxArguments {
				addresses = append(addresses, make([]*ir.Instruction, max(0, index+1-len(addresses)))...)
				addresses[index] = u.Operands[0].Def
			}
		}
	}
	visit(array, 0, maxSteps)
	return addresses
}

// variableSize returns the size of the variable at an address, or 0 if it is not known. A class with its
// own copy constructor is not in the stub, but in the stub's caller.
func (r *hostReader) variableSize(address *ir.Instruction, stub string) int {
	switch {
	case address == nil:
	case address.Op == "alloca" && len(address.Operands) == 0, address.Op == "parameter" && address.Element != "":
		size, err := r.module.SizeOf(address.Element)
		r.err = cmp.Or(r.err, err)
		return size
	case address.Op == "parameter" && address.Block.Function.Name == stub:
		for _, call := range r.callsOf(stub) {
			if passed := call.Argument(slices.Index(address.Block.Function.Parameters, address)).Def; passed != nil && passed.Op == "alloca" {
				return r.variableSize(passed, stub)
			}
		}
	}
	return 0
}
