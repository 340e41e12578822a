package codeobject

import (
	"encoding/binary"
	"slices"
)

// This file tells whether a kernel's machine code does any work. It does not disassemble the code. It
// looks at each 32-bit word as if an instruction began there, which is enough to find the two things
// that real kernels do early: load an argument, and access memory.

// maxEmptyKernelBytes is more than the code of an inlined assert or printf. A larger kernel is not empty.
const maxEmptyKernelBytes = 64 << 10

// instructionSet holds the encodings that differ between generations, from AMD's ISA manuals.
type instructionSet struct {
	// scalarMemory and vectorMemory are the top six bits of those instructions.
	scalarMemory uint32
	vectorMemory []uint32
	// opcodeShift and opcodeMask place the opcode of a scalar memory instruction.
	opcodeShift, opcodeMask uint32
	// The opcodes of s_mov_b32, s_getpc_b64 and s_swappc_b64. That of s_mov_b64 follows s_mov_b32's,
	// and that of s_setpc_b64 precedes s_swappc_b64's.
	move, getPC, call uint32
}

var (
	flatBufferImage = []uint32{0b110111, 0b111000, 0b111010, 0b111100}
	// instructionSets is keyed by the major number of the target.
	instructionSets = map[int]instructionSet{
		8:  {0b110000, flatBufferImage, 18, 0xff, 0, 0x1c, 0x1e},
		9:  {0b110000, flatBufferImage, 18, 0xff, 0, 0x1c, 0x1e},
		10: {0b111101, flatBufferImage, 18, 0xff, 3, 0x1f, 0x21},
		11: {0b111101, flatBufferImage, 18, 0xff, 0, 0x47, 0x49},
		12: {0b111101, []uint32{0b111011, 0b110001, 0b110100, 0b111001}, 13, 0x3f, 0, 0x47, 0x49},
	}
)

// descriptor is the 64 bytes of a kernel descriptor.
type descriptor struct {
	_ [56]byte
	// Properties has a bit for each value that the kernel gets in scalar registers.
	Properties uint16
	// Preload counts, in its low seven bits, the words of arguments that the GPU loads for the kernel.
	Preload uint16
	_       [4]byte
}

// argumentPointer returns the first of the two scalar registers that point at the kernel's arguments.
func (d descriptor) argumentPointer() (register uint32, present bool) {
	// These come before it, if the kernel asks for them: the scratch buffer, the dispatch and the queue.
	for bit, size := range []uint32{4, 2, 2} {
		register += size * uint32(d.Properties>>bit&1)
	}
	return register, d.Properties>>3&1 == 1
}

// isEmpty reports whether a kernel reads none of its arguments or touches no memory. Such a kernel
// does nothing, or only traps or asserts. A kernel that cannot be read is not empty.
func (s *scan) isEmpty(file elfFile, generation int, kernel Kernel, symbols map[string]symbol) (bool, error) {
	set, known := instructionSets[generation]
	code := file.bytesOf(symbols[kernel.MangledName])
	if !known || code.size == 0 || code.size > maxEmptyKernelBytes {
		return false, nil
	}
	start, err := decode[descriptor](file.bytesOf(symbols[kernel.MangledName+descriptorSuffix]), "a kernel descriptor", 0)
	if err != nil {
		return false, nil //nolint:nilerr // The kernel is left unjudged.
	}
	if err := s.unpacked.spend(code.size); err != nil {
		return false, err
	}
	instructions, err := code.head(code.size)
	if err != nil {
		return false, err
	}
	if !set.accessesMemory(instructions) {
		return true, nil
	}
	if len(kernel.Arguments) == 0 || start.Preload&0x7f > 0 {
		return false, nil
	}
	last := kernel.Arguments[len(kernel.Arguments)-1]
	pointer, present := start.argumentPointer()
	return !present || !set.loadsArgument(instructions, pointer, uint32(last.Offset+last.Size)), nil
}

// oneOperand takes apart a scalar instruction with one operand (SOP1).
func oneOperand(word uint32) (opcode, to, from uint32, ok bool) {
	return word >> 8 & 0xff, word >> 16 & 0x7f, word & 0xff, word>>23 == 0b101111101
}

// scalarLoad tells a scalar load from the stores and atomics that share its encoding. The opcodes up
// to 15 are all loads.
func (set instructionSet) scalarLoad(word uint32) bool {
	return word>>26 == set.scalarMemory && word>>set.opcodeShift&set.opcodeMask < 16
}

// accessesMemory reports whether the code may do more with memory than scalar loads. A call may.
func (set instructionSet) accessesMemory(code []byte) bool {
	for ; len(code) >= 4; code = code[4:] {
		word := binary.LittleEndian.Uint32(code)
		opcode, _, _, isScalar := oneOperand(word)
		switch {
		case set.scalarLoad(word):
			code = code[min(4, len(code)-4):] // Its second word is an offset.
		case word>>26 == set.scalarMemory, slices.Contains(set.vectorMemory, word>>26):
			return true
		case isScalar && (opcode == set.call || opcode == set.call-1):
			return true
		}
	}
	return false
}

// loadsArgument reports whether the code has a scalar load from the first bytes of the arguments. The
// runtime's own arguments, which assert and printf read, lie after them.
func (set instructionSet) loadsArgument(code []byte, pointer, argumentBytes uint32) bool {
	var holdsPointer [256]bool
	holdsPointer[pointer] = true
	for ; len(code) >= 8; code = code[4:] {
		word := binary.LittleEndian.Uint32(code)
		opcode, to, from, isScalar := oneOperand(word)
		switch {
		case set.scalarLoad(word):
			const offsetMask = 1<<20 - 1
			if base := 2 * (word & 0x3f); holdsPointer[base] && binary.LittleEndian.Uint32(code[4:])&offsetMask < argumentBytes {
				return true
			}
			holdsPointer[word>>6&0x7f], code = false, code[4:]
		case isScalar && (opcode == set.move || opcode == set.move+1):
			holdsPointer[to] = holdsPointer[from]
		case isScalar && opcode == set.getPC:
			holdsPointer[to] = false
		}
	}
	return false
}
