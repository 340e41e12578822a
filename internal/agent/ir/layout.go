package ir

import (
	"cmp"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

// layout holds the rules of a module's data layout string, in bytes.
type layout struct {
	// alignments has the keys of that string, such as i64, f80, v96 and p3.
	alignments map[string]int
	// pointerSizes is by address space.
	pointerSizes map[string]int
	// named holds the named structs that were measured. One that is being measured has the zero shape.
	named map[string]shape
}

// shape is how a type lies in memory.
type shape struct {
	size, alignment int
	// offsets and fields describe a struct's fields.
	offsets []int
	fields  []string
}

// maxSize is beyond any real type. It keeps sizes from overflowing.
const maxSize = 1 << 40

func parseLayout(text string) *layout {
	l := &layout{
		alignments:   map[string]int{"i1": 1, "i8": 1, "i16": 2, "i32": 4, "i64": 4, "p0": 8},
		pointerSizes: map[string]int{"p0": 8},
		named:        map[string]shape{},
	}
	for rule := range strings.SplitSeq(text, "-") {
		parts := strings.Split(rule, ":")
		bytesAt := func(i int) int {
			number, _ := strconv.ParseUint(parts[i], 10, 16) // A rule that is not about sizes gives 0.
			return max(1, int(number)/8)
		}
		switch key := parts[0]; {
		case strings.HasPrefix(key, "p") && len(parts) > 2:
			key = "p" + cmp.Or(strings.TrimLeft(key, "pue"), "0")
			l.pointerSizes[key], l.alignments[key] = bytesAt(1), bytesAt(2)
		case len(parts) > 1:
			l.alignments[key] = bytesAt(1)
		}
	}
	return l
}

// SizeOf returns the number of bytes that a type takes in memory, with its padding, as sizeof does.
func (m *Module) SizeOf(typ string) (int, error) {
	s, err := m.shapeOf(typ, 0)
	return s.size, err
}

func (m *Module) shapeOf(typ string, depth int) (shape, error) {
	if m.layout == nil {
		m.layout = parseLayout(m.target("datalayout"))
	}
	l := m.layout
	switch {
	case typ == "" || depth > maxDepth:
	case typ == "ptr" || strings.HasPrefix(typ, "ptr ") || strings.HasSuffix(typ, "*"):
		key := "p0"
		if space, found := strings.CutPrefix(typ, "ptr addrspace"); found && l.pointerSizes["p"+inside(space)] > 0 {
			key = "p" + inside(space)
		}
		return padded(l.pointerSizes[key], l.alignments[key]), nil
	case Bits(typ) > 0:
		return padded((Bits(typ)+7)/8, l.integerAlignment(Bits(typ))), nil
	case floatBits(typ) > 0:
		return l.aligned("f", floatBits(typ)), nil
	case typ[0] == '%':
		return m.namedShape(typ, depth)
	case strings.HasPrefix(typ, "<{"):
		return m.structShape(inside(typ[1:]), true, depth)
	case typ[0] == '{':
		return m.structShape(inside(typ), false, depth)
	case typ[0] == '[' || typ[0] == '<':
		return m.sequenceShape(typ, depth)
	}
	return shape{}, fmt.Errorf("the size of the type %.80q is not known", typ)
}

func (m *Module) namedShape(name string, depth int) (shape, error) {
	s, seen := m.layout.named[name]
	if !seen {
		m.layout.named[name] = shape{}
		// The error is replaced below, with one that names the struct.
		s, _ = m.shapeOf(strings.TrimPrefix(m.byName[name].Text, name+" = type "), depth+1)
		m.layout.named[name] = s
	}
	if s.alignment == 0 {
		return s, fmt.Errorf("the size of the type %.80q is not known", name)
	}
	return s, nil
}

func (m *Module) structShape(fields string, packed bool, depth int) (shape, error) {
	s := shape{alignment: 1, fields: split(fields, ',')}
	for _, typ := range s.fields {
		field, err := m.shapeOf(typ, depth+1)
		if err != nil {
			return shape{}, err
		}
		if !packed {
			s.size, s.alignment = roundUp(s.size, field.alignment), max(s.alignment, field.alignment)
		}
		s.offsets, s.size = append(s.offsets, s.size), min(s.size+field.size, maxSize)
	}
	s.size = roundUp(s.size, s.alignment)
	return s, nil
}

// sequenceShape measures an array or a vector.
func (m *Module) sequenceShape(typ string, depth int) (shape, error) {
	number, elementType, _ := strings.Cut(inside(typ), " x ")
	element, err := m.shapeOf(elementType, depth+1)
	if err != nil {
		return shape{}, err
	}
	count, err := strconv.Atoi(number)
	if err != nil || count < 0 || count > maxSize/max(1, element.size) {
		return shape{}, fmt.Errorf("the size of the type %.80q is not known", typ)
	}
	if typ[0] == '[' {
		return shape{size: count * element.size, alignment: element.alignment}, nil
	}
	return m.layout.aligned("v", count*cmp.Or(Bits(elementType), 8*element.size)), nil
}

// aligned measures a float or a vector. Without a rule, it is aligned to its size, rounded up to a power of two.
func (l *layout) aligned(kind string, width int) shape {
	size := (width + 7) / 8
	return padded(size, cmp.Or(l.alignments[kind+strconv.Itoa(width)], 1<<bits.Len(uint(max(1, size)-1))))
}

// integerAlignment takes the rule of the next wider integer that has one, or else that of the widest.
func (l *layout) integerAlignment(width int) (alignment int) {
	for wider := 8; wider <= 128; wider *= 2 {
		if alignment = cmp.Or(l.alignments["i"+strconv.Itoa(wider)], alignment); wider >= width {
			break
		}
	}
	return alignment
}

func padded(size, alignment int) shape {
	return shape{size: roundUp(size, alignment), alignment: alignment}
}

func roundUp(size, alignment int) int { return (size + alignment - 1) / alignment * alignment }

// Offset returns the number of bytes that a getelementptr adds to its pointer, if that is a constant.
func (m *Module) Offset(address *Instruction) (offset int, known bool) {
	typ := "[0 x " + address.Element + "]"
	for _, operand := range address.Operands[min(1, len(address.Operands)):] {
		index, constant := operand.Integer()
		s, err := m.shapeOf(typ, 0)
		switch {
		case !constant || err != nil:
			return 0, false
		case typ[0] == '[':
			_, typ, _ = strings.Cut(inside(typ), " x ")
			size, _ := m.SizeOf(typ) // The array has a size, so its element has one.
			offset += int(index) * size
		case index >= 0 && int(index) < len(s.fields):
			offset, typ = offset+s.offsets[index], s.fields[index]
		default:
			return 0, false
		}
	}
	return offset, true
}
