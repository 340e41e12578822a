// Package registration reads which kernels and variables the host code of a file registers with the
// HIP runtime. The runtime later looks each name up in the GPU's code object, and aborts if it is not there.
//
// For each source file clang writes a constructor that calls __hipRegisterFatBinary, and then
// __hipRegisterFunction or __hipRegisterVar once for each name. No table lists the names, and a
// stripped file has no symbols for them. So this package interprets the constructors, which use only
// a few simple x86-64 instructions.
package registration

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
)

// Unit is what the host registers for one bundle of device code. That is one source file or, with
// -fgpu-rdc, all that were linked together.
type Unit struct {
	// Offset is where the bundle starts in the section .hip_fatbin.
	Offset uint64
	// Kernels and Variables hold mangled names.
	Kernels   []string `json:",omitempty"`
	Variables []string `json:",omitempty"`
	// Incomplete says that a constructor could not be followed to its end, so names may be lacking.
	Incomplete bool `json:",omitempty"`
}

const (
	fatbinSection = ".hip_fatbin"
	// wrapperSection holds the argument of each call of __hipRegisterFatBinary: a magic number, a
	// version, and then a pointer to the bundle.
	wrapperSection       = ".hipFatBinSegment"
	wrapperMagic         = 0x48495046
	wrapperPointerOffset = 8

	pointerBytes = 8
	// maxInstructions limits the work on one file. It is enough for about a million names.
	maxInstructions = 1 << 24
)

// Read lists the units of an object, a library or a program, in the order of their bundles. A bundle
// that the host never hands to the runtime has no unit.
func Read(source io.ReaderAt) (units []Unit, err error) {
	defer func() { // debug/elf does not promise to survive a damaged file.
		if failure := recover(); failure != nil {
			units, err = nil, fmt.Errorf("the ELF file is damaged: %v", failure)
		}
	}()
	file, err := elf.NewFile(source)
	if err != nil {
		return nil, err
	}
	if file.Machine != elf.EM_X86_64 || file.Class != elf.ELFCLASS64 {
		return nil, errors.New("the host code is not for x86-64")
	}
	memory, err := load(file)
	if err != nil {
		return nil, err
	}
	units = unitsIn(memory)
	return units, memory.err
}

func unitsIn(memory *memory) []Unit {
	fatbin := memory.named(fatbinSection)
	if len(fatbin) == 0 {
		return nil
	}
	registered := runConstructors(memory)
	byOffset := map[uint64]*Unit{}
	for _, wrapper := range wrappers(memory) {
		offset := memory.word(wrapper+wrapperPointerOffset) - fatbin[0].address
		if offset >= fatbin[0].Size {
			continue
		}
		unit := cmp.Or(byOffset[offset], &Unit{Offset: offset})
		byOffset[offset] = unit
		names, found := registered[wrapper]
		unit.Kernels = append(unit.Kernels, names.Kernels...)
		unit.Variables = append(unit.Variables, names.Variables...)
		unit.Incomplete = unit.Incomplete || names.Incomplete || !found
	}
	var units []Unit
	for _, offset := range slices.Sorted(maps.Keys(byOffset)) {
		units = append(units, *byOffset[offset])
	}
	addOffloadEntries(memory, units)
	return units
}

func wrappers(memory *memory) []uint64 {
	var addresses []uint64
	for _, section := range memory.named(wrapperSection) {
		for address := range memory.records(section, pointerBytes) {
			if uint32(memory.word(address)) == wrapperMagic {
				addresses = append(addresses, address)
			}
		}
	}
	return addresses
}

// runConstructors returns what each constructor of the file registers, by the address of its wrapper.
func runConstructors(memory *memory) map[uint64]Unit {
	registered := map[uint64]Unit{}
	budget := maxInstructions
	for _, section := range memory.sections {
		if section.Type != elf.SHT_INIT_ARRAY && section.Name != ".ctors" {
			continue
		}
		for slot := range memory.records(section, pointerBytes) {
			cpu := newCPU(memory, &budget)
			finished := cpu.run(memory.word(slot), 0)
			// clang writes no constructor for a file with nothing to register, so an empty one was misread.
			if cpu.wrapper != 0 && cpu.registrations > 0 {
				cpu.unit.Incomplete = !finished
				registered[cpu.wrapper] = cpu.unit
			}
		}
	}
	return registered
}
