package registration

import "slices"

// The registers that have a role here, by their number in an instruction.
const (
	rax = 0
	rcx = 1
	rsp = 4
	rbp = 5
	rdi = 7
)

// escape is the first byte of a two-byte opcode.
const escape = 0x0f

// decoder takes one x86-64 instruction apart, from left to right.
type decoder struct {
	code   []byte
	length int
	rex    byte
	// narrow says that the instruction has the prefix for 16-bit operands.
	narrow bool
}

// operands is what a ModRM byte names: a register, and another register or an address.
type operands struct {
	register, other int
	inMemory        bool
	// address counts from the end of the instruction if relative is set.
	address  uint64
	relative bool
}

func (d *decoder) truncated() bool { return d.length > len(d.code) }

func (d *decoder) byte() byte {
	if d.length++; d.truncated() {
		return 0
	}
	return d.code[d.length-1]
}

// immediate reads a signed number of that many bytes.
func (d *decoder) immediate(bytes int) uint64 {
	var value uint64
	for i := range bytes {
		value |= uint64(d.byte()) << (8 * i)
	}
	unused := 64 - 8*bytes
	return uint64(int64(value<<unused) >> unused)
}

// wide reports whether the operands have 64 bits.
func (d *decoder) wide() bool { return d.rex&8 != 0 }

// extended adds to a register's number the bit that the REX prefix holds for it.
func (d *decoder) extended(number, rexBit byte) int { return int(number&7 | d.rex>>rexBit&1<<3) }

var legacyPrefixes = []byte{0x2e, 0x3e, 0x66, 0x67, 0xf0, 0xf2, 0xf3}

// opcode reads the prefixes and the opcode. A two-byte opcode is 0x0fNN, in its AVX form too.
func (d *decoder) opcode() int {
	const maxPrefixes = 14
	first := d.byte()
	for slices.Contains(legacyPrefixes, first) && d.length <= maxPrefixes {
		d.narrow = d.narrow || first == 0x66
		first = d.byte()
	}
	if first&0xf0 == 0x40 {
		d.rex, first = first, d.byte()
	}
	switch first {
	case escape:
	case 0xc5: // VEX and EVEX prefixes.
		d.length++
	case 0xc4:
		d.length += 2
	case 0x62:
		d.length += 3
	default:
		return int(first)
	}
	return escape<<8 | int(d.byte())
}

func (d *decoder) operands(registers *[16]uint64) operands {
	modRM := d.byte()
	mode := modRM >> 6
	o := operands{register: d.extended(modRM>>3, 2), other: d.extended(modRM, 0), inMemory: mode != 3}
	if !o.inMemory {
		return o
	}
	base, hasSIB := o.other, modRM&7 == rsp
	if hasSIB {
		sib := d.byte()
		base = d.extended(sib, 0)
		if index := d.extended(sib>>3, 1); index != rsp {
			o.address = registers[index] << (sib >> 6)
		}
	}
	switch {
	case mode == 0 && base&7 == rbp:
		o.address, o.relative = o.address+d.immediate(4), !hasSIB
	case mode == 0:
		o.address += registers[base]
	case mode == 1:
		o.address += registers[base] + d.immediate(1)
	default:
		o.address += registers[base] + d.immediate(4)
	}
	return o
}
