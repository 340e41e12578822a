package registration

const (
	// maxIdle is the number of instructions that a function may run without a call of the HIP runtime.
	// One that runs more does something else, and may never end.
	maxIdle = 64
	// maxCallDepth is enough for the constructor, the function that registers the names, and a PLT entry.
	maxCallDepth = 2
	// maxStores limits the memory that one constructor writes.
	maxStores = 1 << 16

	stackTop = 1 << 62
)

// cpu interprets one constructor. It knows the instructions that clang uses there: moves, additions,
// calls and one test. Any other instruction stops it, so that it never guesses a name.
type cpu struct {
	memory    *memory
	registers [16]uint64
	// stored holds what the constructor wrote, by address.
	stored map[uint64]uint64
	// budget is the number of instructions left for the whole file.
	budget *int

	// wrapper is the argument of __hipRegisterFatBinary.
	wrapper       uint64
	registrations int
	unit          Unit
}

func newCPU(memory *memory, budget *int) *cpu {
	c := &cpu{memory: memory, budget: budget, stored: map[uint64]uint64{}}
	c.registers[rsp] = stackTop
	return c
}

// flow says how execution goes on after an instruction.
type flow int

const (
	flowNext flow = iota
	flowJump
	flowCall
	flowReturn
	flowUnknown
)

// run interprets a function, and reports whether it could follow it to its end.
func (c *cpu) run(address uint64, depth int) bool {
	for idle, registrations := 0, c.registrations; address < registerFatBinary; idle++ {
		if c.registrations > registrations {
			idle, registrations = 0, c.registrations
		}
		if *c.budget--; *c.budget < 0 || idle > maxIdle || len(c.stored) > maxStores {
			return false
		}
		d := &decoder{code: c.memory.from(address)}
		flow, target := c.execute(d, address)
		address += uint64(d.length)
		switch {
		case flow == flowUnknown || d.truncated():
			return false
		case flow == flowReturn:
			return true
		case flow == flowJump && c.registrations > 0 && depth == 0 && c.registers[rsp] == stackTop:
			// A jump with an empty stack is the constructor's last call, that of atexit.
			return c.call(target, depth)
		case flow == flowJump:
			address = target
		case flow == flowCall && !c.call(target, depth):
			return false
		}
	}
	return c.callImport(address)
}

// call follows a call. A function that cannot be followed and registers nothing, such as atexit or a
// sanitizer's hook, is passed over.
func (c *cpu) call(target uint64, depth int) bool {
	if target >= registerFatBinary {
		return c.callImport(target)
	}
	if c.wrapper == 0 && depth > 0 { // Only the constructor itself calls __hipRegisterFatBinary.
		return false
	}
	registers, registrations := c.registers, c.registrations
	c.push(0)
	finished := depth < maxCallDepth && c.run(target, depth+1)
	if !finished {
		c.registers = registers
	}
	c.registers[rsp] = registers[rsp]
	return finished || c.registrations == registrations
}

func (c *cpu) callImport(function uint64) bool {
	switch function {
	case registerFatBinary:
		c.wrapper = c.registers[rdi]
	case registerFunction, registerVariable:
		name, found := c.memory.text(c.registers[rcx]) // Each takes the device's name as its fourth argument.
		switch c.registrations++; {
		case !found:
			return false
		case function == registerFunction:
			c.unit.Kernels = append(c.unit.Kernels, name)
		default:
			c.unit.Variables = append(c.unit.Variables, name)
		}
	case registerTexture:
		c.registrations++
	}
	c.registers[rax], c.registers[rcx] = 0, 0
	return true
}

// execute runs the instruction at an address. The target is where a jump or a call leads.
func (c *cpu) execute(d *decoder, address uint64) (next flow, target uint64) {
	relative := func(bytes int) uint64 {
		distance := d.immediate(bytes)
		return address + uint64(d.length) + distance
	}
	switch opcode := d.opcode(); {
	case opcode == 0x90, opcode == 0x0f77: // nop, vzeroupper
	case opcode&^7 == 0x50: // push
		c.push(c.registers[d.extended(byte(opcode), 0)])
	case opcode&^7 == 0x58: // pop
		c.registers[d.extended(byte(opcode), 0)] = c.load(c.registers[rsp])
		c.registers[rsp] += pointerBytes
	case opcode == 0x6a:
		c.push(d.immediate(1))
	case opcode == 0x68:
		c.push(d.immediate(4))
	case opcode&^7 == 0xb8 && d.wide(): // mov of a constant
		c.registers[d.extended(byte(opcode), 0)] = d.immediate(8)
	case opcode&^7 == 0xb8 && !d.narrow:
		c.registers[d.extended(byte(opcode), 0)] = uint64(uint32(d.immediate(4)))
	// The only test is whether the bundle's handle is still null, and it is. So je jumps and jne does not.
	case opcode == 0x75:
		d.immediate(1)
	case opcode == 0x0f85:
		d.immediate(4)
	case opcode == 0x74, opcode == 0xeb:
		return flowJump, relative(1)
	case opcode == 0x0f84, opcode == 0xe9:
		return flowJump, relative(4)
	case opcode == 0xe8:
		return flowCall, relative(4)
	case opcode == 0xc3:
		return flowReturn, 0
	default:
		return c.executeWithOperands(d, opcode, address)
	}
	return flowNext, 0
}

// immediateBytes is the size of the constant that ends an instruction, by opcode.
var immediateBytes = map[int]int{0x81: 4, 0x83: 1, 0xc7: 4}

func (c *cpu) executeWithOperands(d *decoder, opcode int, address uint64) (next flow, target uint64) {
	o := d.operands(&c.registers)
	switch opcode {
	case 0x0f1e, 0x0f1f, // endbr64, nop
		0x0f11, 0x0f29, 0x0f57, 0x0f7f, 0x0fef, // The vector instructions that zero the arguments on the stack.
		0x39, 0x3b, 0x85: // cmp, test
		return flowNext, 0
	}
	if d.narrow {
		return flowUnknown, 0
	}
	var constant uint64
	if bytes := immediateBytes[opcode]; bytes > 0 {
		constant = d.immediate(bytes)
	}
	if o.relative {
		o.address += address + uint64(d.length)
	}
	register, other := c.registers[o.register], c.registers[o.other]
	if o.inMemory && opcode != 0x8d {
		other = c.load(o.address)
	}
	setRegister := func(value uint64) { c.set(operands{other: o.register}, value, d.wide()) }
	setOther := func(value uint64) { c.set(o, value, d.wide()) }
	// In the opcodes 81, 83 and ff the register's field says which operation is meant.
	arithmetic, operation := opcode == 0x81 || opcode == 0x83, o.register&7
	switch {
	case opcode == 0x8d: // lea
		setRegister(o.address)
	case opcode == 0x8b: // mov
		setRegister(other)
	case opcode == 0x89:
		setOther(register)
	case opcode == 0xc7:
		setOther(constant)
	case opcode == 0x03: // add
		setRegister(register + other)
	case opcode == 0x01:
		setOther(other + register)
	case opcode == 0x31: // xor
		setOther(other ^ register)
	case arithmetic && operation == 0: // add
		setOther(other + constant)
	case arithmetic && operation == 4: // and
		setOther(other & constant)
	case arithmetic && operation == 5: // sub
		setOther(other - constant)
	case arithmetic && operation == 7: // cmp
	case opcode == 0xff && operation == 0: // inc
		setOther(other + 1)
	case opcode == 0xff && operation == 2:
		return flowCall, other
	case opcode == 0xff && operation == 4:
		return flowJump, other
	case opcode == 0xff && operation == 6:
		c.push(other)
	default:
		return flowUnknown, 0
	}
	return flowNext, 0
}

func (c *cpu) set(to operands, value uint64, wide bool) {
	if !wide {
		value = uint64(uint32(value))
	}
	if to.inMemory {
		c.stored[to.address] = value
	} else {
		c.registers[to.other] = value
	}
}

func (c *cpu) load(address uint64) uint64 {
	if value, written := c.stored[address]; written {
		return value
	}
	return c.memory.word(address)
}

func (c *cpu) push(value uint64) {
	c.registers[rsp] -= pointerBytes
	c.stored[c.registers[rsp]] = value
}
