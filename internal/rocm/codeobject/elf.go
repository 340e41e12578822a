package codeobject

import (
	"bufio"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"strings"
)

const (
	fatbinSection     = ".hip_fatbin"
	offloadingSection = ".llvm.offloading"
	kpackSection      = ".rocm_kpack_ref"

	sectionHeaderBytes = 64
	programHeaderBytes = 56
)

// elfFile reads ELF headers without elf.NewFile. That function hides e_flags, and sets no limit on the
// memory that the names of sections take.
type elfFile struct {
	region
	header elf.Header64
}

func openELF(r region) (elfFile, error) {
	header, err := decode[elf.Header64](r, "the ELF header", 0)
	return elfFile{r, header}, err
}

// is64BitLittleEndian is true for all device code and for every host that ROCm runs on.
func (f elfFile) is64BitLittleEndian() bool {
	return elf.Class(f.header.Ident[elf.EI_CLASS]) == elf.ELFCLASS64 &&
		elf.Data(f.header.Ident[elf.EI_DATA]) == elf.ELFDATA2LSB
}

func (f elfFile) sectionHeader(index uint64) (elf.Section64, error) {
	return decode[elf.Section64](f.from(f.header.Shoff), "a section header", index*sectionHeaderBytes)
}

func (f elfFile) eachSection(visit func(elf.Section64) error) error {
	if f.header.Shoff == 0 {
		return nil
	}
	if f.header.Shentsize != sectionHeaderBytes {
		return damaged("corrupt: a section header has %d bytes, not %d", f.header.Shentsize, sectionHeaderBytes)
	}
	count := uint64(f.header.Shnum)
	if count == 0 { // Too many for the field, so the first section holds the count.
		first, err := f.sectionHeader(0)
		if err != nil {
			return err
		}
		count = first.Size
	}
	if err := checkLimit("the number of sections", count, maxSections); err != nil {
		return err
	}
	table, err := f.slice("the section table", f.header.Shoff, count*sectionHeaderBytes)
	if err != nil {
		return err
	}
	headers := bufio.NewReader(table.reader())
	for range count {
		var section elf.Section64
		if err := binary.Read(headers, binary.LittleEndian, &section); err != nil {
			return err
		}
		if err := visit(section); err != nil {
			return err
		}
	}
	return nil
}

func (f elfFile) sectionNames() (region, error) {
	index := uint64(f.header.Shstrndx)
	if index == uint64(elf.SHN_XINDEX) {
		first, err := f.sectionHeader(0)
		if err != nil {
			return region{}, err
		}
		index = uint64(first.Link)
	}
	section, err := f.sectionHeader(index)
	if err != nil {
		return region{}, err
	}
	return f.slice("the table of section names", section.Off, section.Size)
}

// offloadSections lists the sections of a host file that hold device code or refer to it.
func (f elfFile) offloadSections() ([]part, error) {
	if f.header.Shoff == 0 || f.header.Shstrndx == uint16(elf.SHN_UNDEF) {
		return nil, nil
	}
	names, err := f.sectionNames()
	if err != nil {
		return nil, err
	}
	var sections []part
	err = f.eachSection(func(section elf.Section64) error {
		const llvmOffloading elf.SectionType = 0x6fff4c0b
		kind, flags := elf.SectionType(section.Type), elf.SectionFlag(section.Flags)
		if kind != elf.SHT_PROGBITS && kind != llvmOffloading || flags&elf.SHF_EXECINSTR != 0 {
			return nil
		}
		name, err := names.labelUntil("a section's name", uint64(section.Name), 0)
		if err != nil || !isOffloadSection(name) {
			return err
		}
		content, err := f.slice(fmt.Sprintf("section %q", name), section.Off, section.Size)
		if err != nil {
			return err
		}
		sections = append(sections, part{name, content})
		return checkLimit("the number of sections with device code", uint64(len(sections)), maxBundleEntries)
	})
	if err != nil {
		return nil, err
	}
	return sections, checkDisjoint("sections", sections)
}

func isOffloadSection(name string) bool {
	return name == fatbinSection || name == offloadingSection || name == kpackSection ||
		strings.HasPrefix(name, string(formatBundle))
}

func (s *scan) elfFile(r region) error {
	file, err := openELF(r)
	if err != nil || !file.is64BitLittleEndian() {
		return err
	}
	if elf.Machine(file.header.Machine) == elf.EM_AMDGPU {
		return s.deviceELF(file, "")
	}
	sections, err := file.offloadSections()
	if err != nil {
		return err
	}
	for _, section := range sections {
		if section.name == kpackSection { // The real code is in a kpack archive, and .hip_fatbin is emptied.
			return s.add(Object{Opaque: opaqueKpack})
		}
	}
	defer func() { s.host = Extent{} }()
	for _, section := range sections {
		if s.host = (Extent{}); section.name == fatbinSection {
			s.host = Extent{int64(r.start), int64(r.size)}
		}
		if id, ok := strings.CutPrefix(section.name, string(formatBundle)); ok {
			err = s.image(section.region, id)
		} else {
			err = s.containers(section.region)
		}
		if err != nil {
			return fmt.Errorf("section %q: %w", section.name, err)
		}
	}
	return nil
}
