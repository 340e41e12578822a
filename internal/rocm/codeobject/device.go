package codeobject

import (
	"debug/elf"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

const (
	osABIHSA = 64
	// firstCodeObjectVersion is the code object version of a file whose ELF ABI version is 0.
	firstCodeObjectVersion = 2
	// firstWithFeatureFlags is the first version whose flags tell "on" from "any".
	firstWithFeatureFlags = 4

	metadataOwner = "AMDGPU\x00"
	metadataType  = 32
)

// deviceELF reads a code object. claimed is the target that its bundle names. It is used only if the
// object's own header is not enough: for an unknown processor, or for the features before version 4.
func (s *scan) deviceELF(file elfFile, claimed string) error {
	if machine := elf.Machine(file.header.Machine); !file.is64BitLittleEndian() || machine != elf.EM_AMDGPU {
		return damaged("corrupt: the ELF file is not 64-bit AMD GPU code")
	}
	processor, known := gfx.ProcessorOf(uint8(file.header.Flags))
	if file.header.Ident[elf.EI_OSABI] != osABIHSA {
		return s.add(Object{Target: processor, Opaque: opaqueNotHSA})
	}
	meta, err := s.metadataOf(file)
	if err != nil {
		return err
	}
	object := Object{
		CodeObjectVersion: int(file.header.Ident[elf.EI_ABIVERSION]) + firstCodeObjectVersion,
		Kernels:           meta.kernels,
	}
	if meta.target != "" {
		claimed = meta.target
	}
	claimedProcessor, _, _ := strings.Cut(claimed, ":")
	if !known {
		processor = claimedProcessor
	}
	switch {
	case processor == "":
		return fmt.Errorf("the code object is for the unknown machine %#x and names no target", uint8(file.header.Flags))
	case object.CodeObjectVersion >= firstWithFeatureFlags:
		object.Target = processor + featuresOf(file.header.Flags)
	case processor == claimedProcessor:
		object.Target = claimed
	default:
		object.Target = processor
	}
	symbols, err := s.symbolsOf(file)
	if err != nil {
		return err
	}
	if object.Variables, err = s.variablesIn(symbols); err != nil {
		return err
	}
	generation := gfx.Target{Processor: processor}.Generation()
	for i, kernel := range object.Kernels {
		if object.Kernels[i].Empty, err = s.isEmpty(file, generation, kernel, symbols); err != nil {
			return err
		}
	}
	return s.add(object)
}

// featuresOf returns the features in e_flags, as a target id writes them. Each has two bits: unsupported, any, off or on.
func featuresOf(flags uint32) string {
	return [4]string{2: ":sramecc-", 3: ":sramecc+"}[flags>>10&3] + [4]string{2: ":xnack-", 3: ":xnack+"}[flags>>8&3]
}

var targetAtEnd = regexp.MustCompile(`(?:^|-)(gfx[0-9a-z-]+)((?::[a-z]+[+-])*)$`)

// targetIn returns the canonical target at the end of an id such as hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-.
// It returns "" if there is none.
func targetIn(id string) string {
	match := targetAtEnd.FindStringSubmatch(id)
	if match == nil {
		return ""
	}
	features := strings.Split(match[2], ":")
	slices.Sort(features)
	return match[1] + strings.Join(features, ":")
}

// metadataOf joins all metadata notes. A file that was linked from several code objects has one for each.
func (s *scan) metadataOf(file elfFile) (metadata, error) {
	var meta metadata
	areas, err := file.noteAreas()
	if err != nil {
		return meta, err
	}
	for _, area := range areas {
		for rest := area.region; rest.size > 0; {
			var body region
			if body, rest, err = nextMetadataNote(rest); err != nil {
				return meta, err
			}
			if body.size == 0 {
				continue
			}
			if err := s.decodeMetadata(body, &meta); err != nil {
				return meta, fmt.Errorf("kernel metadata: %w", err)
			}
		}
	}
	return meta, nil
}

// nextMetadataNote reads the first note of an area. It returns an empty body if that is not a metadata note.
func nextMetadataNote(area region) (body, rest region, err error) {
	const headerBytes = 12
	header, err := decode[struct{ OwnerSize, BodySize, Type uint32 }](area, "a note", 0)
	if err != nil {
		return body, rest, err
	}
	if header.OwnerSize == 0 { // The rest is padding, which can be long.
		return body, region{}, nil
	}
	owner, err := area.label("a note's owner", headerBytes, uint64(header.OwnerSize))
	if err != nil {
		return body, rest, err
	}
	offset := headerBytes + alignUp(uint64(header.OwnerSize), 4)
	body, err = area.slice("a note", offset, uint64(header.BodySize))
	rest = area.from(offset + alignUp(body.size, 4))
	if owner != metadataOwner || header.Type != metadataType {
		body = region{}
	}
	return body, rest, err
}

func alignUp(size, alignment uint64) uint64 { return (size + alignment - 1) / alignment * alignment }

// noteAreas lists the note sections or, in a file stripped of its sections, the note segments.
func (f elfFile) noteAreas() ([]part, error) {
	var areas []part
	add := func(offset, size uint64) error {
		area, err := f.slice("the notes", offset, size)
		if err != nil {
			return err
		}
		areas = append(areas, part{fmt.Sprintf("%#x", offset), area})
		return checkLimit("the number of note sections", uint64(len(areas)), maxBundleEntries)
	}
	err := f.eachSection(func(section elf.Section64) error {
		if elf.SectionType(section.Type) != elf.SHT_NOTE {
			return nil
		}
		return add(section.Off, section.Size)
	})
	for i := uint64(0); err == nil && f.header.Shoff == 0 && i < uint64(f.header.Phnum); i++ {
		var segment elf.Prog64
		segment, err = decode[elf.Prog64](f.from(f.header.Phoff), "a program header", i*programHeaderBytes)
		if err == nil && elf.ProgType(segment.Type) == elf.PT_NOTE {
			err = add(segment.Off, segment.Filesz)
		}
	}
	if err != nil {
		return nil, err
	}
	return areas, checkDisjoint("the notes at", areas)
}
