package cache

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
)

const (
	elfMagic = "\x7fELF"

	fileHeaderSize    = 64
	sectionHeaderSize = 64
	symbolSize        = 24
	// maxAlignment is a huge page. It limits the padding that an object can ask for.
	maxAlignment = 2 << 20

	// Offsets of fields in the file's header.
	headerTableAt, namesIndexAt = 40, 62

	symbolTableType, noBitsType = 2, 8
	// extendedIndex says that an index is too large for its field, and is stored in the first section's header.
	extendedIndex = 0xffff
)

// object is a 64-bit little-endian ELF object as LLVM writes it, with one table for the names of
// sections and symbols. It is written back in LLVM's layout, so that it equals a compiled one.
type object struct {
	header   []byte
	sections []section
	// names and symbols are the indexes of those two tables.
	names, symbols int
}

type section struct {
	sectionHeader
	name string
	data []byte
}

type sectionHeader struct {
	Name, Type                   uint32
	Flags, Address, Offset, Size uint64
	Link, Info                   uint32
	Alignment, EntrySize         uint64
}

func readObject(data []byte) (*object, bool) {
	if len(data) < fileHeaderSize || !bytes.HasPrefix(data, []byte(elfMagic+"\x02\x01")) {
		return nil, false
	}
	data = slices.Clone(data)
	size, table := uint64(len(data)), binary.LittleEndian.Uint64(data[headerTableAt:])
	if table < fileHeaderSize || table >= size {
		return nil, false
	}
	headers := make([]sectionHeader, (size-table)/sectionHeaderSize)
	if n, err := binary.Decode(data[table:], binary.LittleEndian, headers); err != nil || n == 0 || uint64(n) != size-table {
		return nil, false
	}
	o := &object{header: data[:fileHeaderSize], names: int(binary.LittleEndian.Uint16(data[namesIndexAt:]))}
	if o.names == extendedIndex {
		o.names = int(headers[0].Link)
	}
	for i, header := range headers {
		s := section{sectionHeader: header}
		// Section 0 has no content, and all others come after the file's header.
		if header.Alignment > maxAlignment || (i == 0) != (header.Offset < fileHeaderSize) {
			return nil, false
		}
		if i > 0 && header.Type != noBitsType {
			if header.Offset > size || header.Size > size-header.Offset {
				return nil, false
			}
			s.data = data[header.Offset : header.Offset+header.Size]
		}
		if header.Type == symbolTableType {
			o.symbols = i
		}
		o.sections = append(o.sections, s)
	}
	if o.symbols == 0 || o.names == 0 || o.names == o.symbols || o.names >= len(headers) || int(headers[o.symbols].Link) != o.names || headers[o.symbols].Size%symbolSize != 0 {
		return nil, false
	}
	for i := range o.sections {
		o.sections[i].name = o.nameAt(o.sections[i].Name)
	}
	return o, true
}

func (o *object) nameAt(offset uint32) string {
	table := o.sections[o.names].data
	name, _, _ := bytes.Cut(table[min(int(offset), len(table)):], []byte{0})
	return string(name)
}

// resizeSymbols gives a new size to the symbols that span a whole section.
func (o *object) resizeSymbols(section, from, to int) {
	for symbol := range slices.Chunk(o.sections[o.symbols].data, symbolSize) {
		if int(binary.LittleEndian.Uint16(symbol[6:])) == section && binary.LittleEndian.Uint64(symbol[16:]) == uint64(from) {
			binary.LittleEndian.PutUint64(symbol[16:], uint64(to))
		}
	}
}

// rename changes the names of all sections and symbols.
func (o *object) rename(change func(string) string) {
	symbols := slices.Collect(slices.Chunk(o.sections[o.symbols].data, symbolSize))
	var names []string
	for _, s := range o.sections {
		names = append(names, change(s.name))
	}
	for _, symbol := range symbols {
		names = append(names, change(o.nameAt(binary.LittleEndian.Uint32(symbol))))
	}
	table, offsets := stringTable(names)
	o.sections[o.names].data = table
	for i := range o.sections {
		o.sections[i].name, o.sections[i].Name = names[i], offsets[names[i]]
	}
	for i, symbol := range symbols {
		binary.LittleEndian.PutUint32(symbol, offsets[names[len(o.sections)+i]])
	}
}

// stringTable orders names as LLVM does: from their ends, so that one that ends another shares its bytes.
func stringTable(names []string) ([]byte, map[string]uint32) {
	offsets := map[string]uint32{}
	for _, name := range names {
		offsets[name] = 0
	}
	delete(offsets, "")
	table, previous := []byte{0}, ""
	for _, name := range slices.SortedFunc(maps.Keys(offsets), descendingFromTheEnd) {
		if !strings.HasSuffix(previous, name) {
			table, previous = append(append(table, name...), 0), name
		}
		offsets[name] = uint32(len(table) - 1 - len(name))
	}
	return table, offsets
}

func descendingFromTheEnd(a, b string) int {
	for i := 1; i <= min(len(a), len(b)); i++ {
		if order := cmp.Compare(b[len(b)-i], a[len(a)-i]); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(b), len(a))
}

// bytes lays the sections out in their old order, each at its alignment, and their headers last.
func (o *object) bytes() []byte {
	order := make([]int, len(o.sections))
	headers := make([]sectionHeader, len(o.sections))
	for i, s := range o.sections {
		order[i], headers[i] = i, s.sectionHeader
	}
	// An empty section comes before the one with which it shares its offset.
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(headers[a].Offset, headers[b].Offset), cmp.Compare(len(o.sections[a].data), len(o.sections[b].data)))
	})
	out := slices.Clone(o.header)
	align := func(to uint64) uint64 {
		out = append(out, make([]byte, -uint64(len(out))%max(to, 1))...)
		return uint64(len(out))
	}
	for _, i := range order[1:] {
		headers[i].Offset = align(headers[i].Alignment)
		if headers[i].Type != noBitsType {
			headers[i].Size = uint64(len(o.sections[i].data))
		}
		out = append(out, o.sections[i].data...)
	}
	table := align(8)
	binary.LittleEndian.PutUint64(out[headerTableAt:], table)
	out, _ = binary.Append(out, binary.LittleEndian, headers)
	return out
}
