package codeobject

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"slices"
	"strings"
)

const (
	symbolBytes = 24
	// descriptorSuffix ends the name of a kernel's descriptor, which tells the GPU how to start it.
	descriptorSuffix = ".kd"
)

// symbol is a function or a variable that a code object defines.
type symbol struct {
	isVariable    bool
	section       uint16
	address, size uint64
}

// symbolsOf reads the defined symbols of a code object. It returns nil if there is no symbol table.
func (s *scan) symbolsOf(file elfFile) (map[string]symbol, error) {
	tables := map[elf.SectionType]elf.Section64{}
	err := file.eachSection(func(section elf.Section64) error {
		if kind := elf.SectionType(section.Type); kind == elf.SHT_SYMTAB || kind == elf.SHT_DYNSYM {
			tables[kind] = section
		}
		return nil
	})
	if err != nil || len(tables) == 0 {
		return nil, err
	}
	symbols := map[string]symbol{}
	for _, table := range tables {
		if err := s.readSymbolTable(file, table, symbols); err != nil {
			return nil, err
		}
	}
	return symbols, nil
}

func (s *scan) readSymbolTable(file elfFile, table elf.Section64, symbols map[string]symbol) error {
	entries, err := file.content("the symbol table", table)
	if err != nil {
		return err
	}
	nameTable, err := file.sectionHeader(uint64(table.Link))
	if err != nil {
		return err
	}
	names, err := file.content("the table of symbol names", nameTable)
	if err != nil {
		return err
	}
	for ; len(entries) >= symbolBytes; entries = entries[symbolBytes:] {
		nameOffset, kind := int(binary.LittleEndian.Uint32(entries)), elf.ST_TYPE(entries[4])
		section := binary.LittleEndian.Uint16(entries[6:])
		if kind != elf.STT_OBJECT && kind != elf.STT_FUNC || section == uint16(elf.SHN_UNDEF) {
			continue
		}
		name, _, _ := bytes.Cut(names[min(nameOffset, len(names)):], []byte{0})
		if err := s.unpacked.spend(uint64(len(name))); err != nil {
			return err
		}
		symbols[string(name)] = symbol{
			isVariable: kind == elf.STT_OBJECT, section: section,
			address: binary.LittleEndian.Uint64(entries[8:]), size: binary.LittleEndian.Uint64(entries[16:]),
		}
	}
	return nil
}

// content reads a whole section.
func (f elfFile) content(what string, section elf.Section64) ([]byte, error) {
	content, err := f.slice(what, section.Off, section.Size)
	if err != nil {
		return nil, err
	}
	if err := checkLimit("the size of "+what, content.size, maxSymbolTableBytes); err != nil {
		return nil, err
	}
	return content.head(content.size)
}

// bytesOf finds a symbol's code or data. It is empty if the file does not hold it.
func (f elfFile) bytesOf(symbol symbol) region {
	section, err := f.sectionHeader(uint64(symbol.section))
	if err != nil || symbol.address < section.Addr {
		return region{}
	}
	content, _ := f.from(section.Off).slice("a symbol", symbol.address-section.Addr, symbol.size)
	return content
}

// variablesIn lists the variables among the symbols, sorted. It returns nil only if symbols is nil.
func (s *scan) variablesIn(symbols map[string]symbol) ([]string, error) {
	if symbols == nil {
		return nil, nil
	}
	variables := []string{}
	for name, symbol := range symbols {
		if !symbol.isVariable || strings.HasSuffix(name, descriptorSuffix) {
			continue
		}
		if err := s.described.spend(variableCost + uint64(len(name))); err != nil {
			return nil, err
		}
		variables = append(variables, name)
	}
	slices.Sort(variables)
	return variables, nil
}
