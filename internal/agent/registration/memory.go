package registration

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"iter"
	"slices"
	"sort"
)

// Functions of other libraries get made-up addresses, just below zero where no section lies.
const (
	registerFatBinary uint64 = 1<<64 - 4096 + 16*iota
	registerFunction
	registerVariable
	registerTexture
	otherImport
)

var imports = map[string]uint64{
	"__hipRegisterFatBinary":  registerFatBinary,
	"__hipRegisterFunction":   registerFunction,
	"__hipRegisterVar":        registerVariable,
	"__hipRegisterManagedVar": registerVariable,
	"__hipRegisterSurface":    registerTexture,
	"__hipRegisterTexture":    registerTexture,
}

// objectGOT is the made-up address of an object file's global offset table, which has a slot for each symbol.
const objectGOT uint64 = 1<<64 - 1<<30

// maxNameBytes limits one name, and maxTextBytes all the names of a file.
const (
	maxNameBytes = 1 << 20
	maxTextBytes = 1 << 30
)

// memory is a file as it would be after loading: each section has an address, and its relocations are
// applied. A section is read when it is first used.
type memory struct {
	file *elf.File
	// sections holds those that have content, in the order of their addresses.
	sections []*section
	// symbols holds the address of each symbol that relocations refer to, by its index.
	symbols   []uint64
	textBytes int
	// err is the first error in reading a section.
	err error
}

type section struct {
	*elf.Section
	address uint64
	// relocations lists the sections that may hold relocations for this one.
	relocations []*elf.Section
	content     []byte
	loaded      bool
}

func load(file *elf.File) (*memory, error) {
	m := &memory{file: file}
	byIndex := make([]*section, len(file.Sections))
	next := uint64(4096)
	for i, header := range file.Sections {
		if header.Flags&elf.SHF_ALLOC == 0 || header.Type == elf.SHT_NOBITS || header.Size == 0 || header.Flags&elf.SHF_COMPRESSED != 0 {
			continue
		}
		s := &section{Section: header, address: header.Addr}
		if m.isObject() { // No linker has placed its sections yet.
			s.address, next = next, next+header.Size
		}
		byIndex[i], m.sections = s, append(m.sections, s)
	}
	slices.SortStableFunc(m.sections, func(a, b *section) int { return cmp.Compare(a.address, b.address) })

	var dynamic []*elf.Section
	for _, header := range file.Sections {
		switch {
		case header.Type != elf.SHT_RELA:
		case m.isObject() && int(header.Info) < len(byIndex) && byIndex[header.Info] != nil:
			byIndex[header.Info].relocations = append(byIndex[header.Info].relocations, header)
		case !m.isObject() && header.Flags&elf.SHF_ALLOC != 0:
			dynamic = append(dynamic, header)
		}
	}
	for _, s := range m.sections {
		if !m.isObject() && s.Flags&elf.SHF_WRITE != 0 {
			s.relocations = dynamic
		}
	}
	return m, m.loadSymbols(byIndex)
}

func (m *memory) isObject() bool { return m.file.Type == elf.ET_REL }

func (m *memory) loadSymbols(sections []*section) error {
	read := m.file.DynamicSymbols
	if m.isObject() {
		read = m.file.Symbols
	}
	symbols, err := read()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return err
	}
	// A file with 65,280 sections or more keeps the section of each symbol in a table of its own.
	var extended []byte
	if table := m.file.SectionByType(elf.SHT_SYMTAB_SHNDX); table != nil && m.isObject() {
		if extended, err = table.Data(); err != nil {
			return err
		}
	}
	m.symbols = make([]uint64, len(symbols)+1) // debug/elf leaves out symbol 0.
	for i, symbol := range symbols {
		index := int(symbol.Section)
		if at := 4 * (i + 1); symbol.Section == elf.SHN_XINDEX && at+4 <= len(extended) {
			index = int(binary.LittleEndian.Uint32(extended[at:]))
		}
		switch {
		case imports[symbol.Name] != 0:
			m.symbols[i+1] = imports[symbol.Name]
		case index >= len(sections) || sections[index] == nil:
			m.symbols[i+1] = otherImport
		case m.isObject():
			m.symbols[i+1] = sections[index].address + symbol.Value
		default:
			m.symbols[i+1] = symbol.Value
		}
	}
	return nil
}

func (m *memory) named(name string) []*section {
	return slices.DeleteFunc(slices.Clone(m.sections), func(s *section) bool { return s.Name != name })
}

// records yields the address of each record in a section that is a table.
func (m *memory) records(s *section, size uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		length := uint64(len(m.contentOf(s)))
		for offset := uint64(0); offset+size <= length; offset += size {
			if !yield(s.address + offset) {
				return
			}
		}
	}
}

// from returns the bytes from an address to the end of its section, or nil outside all sections.
func (m *memory) from(address uint64) []byte {
	i := sort.Search(len(m.sections), func(i int) bool { return m.sections[i].address > address }) - 1
	if i < 0 || address-m.sections[i].address >= m.sections[i].Size {
		return nil
	}
	content := m.contentOf(m.sections[i])
	return content[min(address-m.sections[i].address, uint64(len(content))):]
}

// word reads eight bytes. It gives 0 outside all sections, as .bss would.
func (m *memory) word(address uint64) uint64 {
	if slot := (address - objectGOT) / pointerBytes; m.isObject() && slot < uint64(len(m.symbols)) {
		return m.symbols[slot]
	}
	var word [pointerBytes]byte
	copy(word[:], m.from(address))
	return binary.LittleEndian.Uint64(word[:])
}

// text reads a C string that is not empty.
func (m *memory) text(address uint64) (string, bool) {
	data := m.from(address)
	text, _, ended := bytes.Cut(data[:min(len(data), maxNameBytes, max(maxTextBytes-m.textBytes, 0))], []byte{0})
	m.textBytes += len(text)
	return string(text), ended && len(text) > 0
}

func (m *memory) contentOf(s *section) []byte {
	if s.loaded {
		return s.content
	}
	var err error
	s.loaded = true
	s.content, err = s.Data()
	m.err = cmp.Or(m.err, err)
	for _, table := range s.relocations {
		entries, err := table.Data()
		m.err = cmp.Or(m.err, err)
		const entryBytes = 24
		for ; len(entries) >= entryBytes; entries = entries[entryBytes:] {
			m.relocate(s, entries)
		}
	}
	return s.content
}

// relocate applies one Elf64_Rela entry, if it is for this section. The formulas are the x86-64 psABI's.
func (m *memory) relocate(s *section, entry []byte) {
	offset, info, addend := binary.LittleEndian.Uint64(entry), binary.LittleEndian.Uint64(entry[8:]), binary.LittleEndian.Uint64(entry[16:])
	if !m.isObject() {
		offset -= s.address
	}
	index := uint64(elf.R_SYM64(info))
	if offset >= uint64(len(s.content)) || index >= uint64(len(m.symbols)) {
		return
	}
	symbol, slot, place := m.symbols[index], objectGOT+index*pointerBytes, s.address+offset
	value, width := addend, 8
	switch elf.R_X86_64(elf.R_TYPE64(info)) {
	case elf.R_X86_64_RELATIVE:
	case elf.R_X86_64_64, elf.R_X86_64_GLOB_DAT, elf.R_X86_64_JMP_SLOT:
		value += symbol
	case elf.R_X86_64_32, elf.R_X86_64_32S:
		value, width = value+symbol, 4
	case elf.R_X86_64_PC32, elf.R_X86_64_PLT32:
		value, width = value+symbol-place, 4
	case elf.R_X86_64_GOTPCREL, elf.R_X86_64_GOTPCRELX, elf.R_X86_64_REX_GOTPCRELX:
		value, width = value+slot-place, 4
	case elf.R_X86_64_GOTPC32:
		value, width = value+objectGOT-place, 4
	case elf.R_X86_64_GOTPC64:
		value += objectGOT - place
	case elf.R_X86_64_GOTOFF64, elf.R_X86_64_PLTOFF64:
		value += symbol - objectGOT
	case elf.R_X86_64_GOT64:
		value += slot - objectGOT
	default:
		return
	}
	var encoded [8]byte
	binary.LittleEndian.PutUint64(encoded[:], value)
	copy(s.content[offset:], encoded[:width])
}
