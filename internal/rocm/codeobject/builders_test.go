package codeobject

import (
	"bytes"
	"compress/zlib"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/zstd"
	"github.com/vmihailenco/msgpack/v5"
)

// These build the files that no compiler at hand writes.

const (
	hipID         = "hipv4-amdgcn-amd-amdhsa--"
	machineGFX90a = 0x3f
)

type piece struct {
	name string
	data []byte
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fixture(name string) []byte { return must(os.ReadFile(filepath.Join("testdata", name))) }

func readBytes(data []byte) ([]Object, error) {
	return ReadFrom(bytes.NewReader(data), int64(len(data)))
}

// pack joins strings and little-endian values.
func pack(values ...any) []byte {
	var data []byte
	for _, value := range values {
		switch value := value.(type) {
		case string:
			data = append(data, value...)
		case format:
			data = append(data, value...)
		default:
			data = must(binary.Append(data, binary.LittleEndian, value))
		}
	}
	return data
}

func patched(data []byte, offset int, values ...any) []byte {
	data = slices.Clone(data)
	copy(data[offset:], pack(values...))
	return data
}

func bundleOf(entries ...piece) []byte {
	offset := len(formatBundle) + 8
	for _, entry := range entries {
		offset += 24 + len(entry.name)
	}
	header, body := pack(formatBundle, uint64(len(entries))), []byte{}
	for _, entry := range entries {
		header = append(header, pack(uint64(offset+len(body)), uint64(len(entry.data)), uint64(len(entry.name)), entry.name)...)
		body = append(body, entry.data...)
	}
	return append(header, body...)
}

func compress(version, method uint16, plain []byte) []byte {
	var packed bytes.Buffer
	if method == methodZlib {
		writer := zlib.NewWriter(&packed)
		must(writer.Write(plain))
		writer.Close()
	} else {
		packed.Write(must(zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))).EncodeAll(plain, nil))
	}
	sizes := map[uint16][]byte{
		1: pack(uint32(len(plain))),
		2: pack(uint32(24+packed.Len()), uint32(len(plain))),
		3: pack(uint64(32+packed.Len()), uint64(len(plain))),
	}
	return pack(formatCompressedBundle, version, method, sizes[version], uint64(0), packed.Bytes())
}

func elfOf(header elf.Header64, kind elf.SectionType, sections ...piece) []byte {
	const headerBytes = 64
	var body []byte
	names, table := []byte{0}, []elf.Section64{{}}
	for _, section := range sections {
		table = append(table, elf.Section64{
			Name: uint32(len(names)), Type: uint32(kind), Off: uint64(headerBytes + len(body)), Size: uint64(len(section.data)),
		})
		names, body = append(names, section.name+"\x00"...), append(body, section.data...)
	}
	table = append(table, elf.Section64{Type: uint32(elf.SHT_STRTAB), Off: uint64(headerBytes + len(body)), Size: uint64(len(names))})
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	header.Shoff, header.Shentsize = uint64(headerBytes+len(body)+len(names)), sectionHeaderBytes
	header.Shnum, header.Shstrndx = uint16(len(table)), uint16(len(table)-1)
	return pack(header, body, names, table)
}

// Offsets in an ELF header.
const (
	atABIVersion   = 8
	atSectionTable = 40
	atFlags        = 48
	atSectionCount = 60
)

func sectionHeaderAt(file []byte, index int) int {
	return int(binary.LittleEndian.Uint64(file[atSectionTable:])) + index*sectionHeaderBytes
}

func hostOf(sections ...piece) []byte {
	return elfOf(elf.Header64{Machine: uint16(elf.EM_X86_64)}, elf.SHT_PROGBITS, sections...)
}

// deviceOf is a code object of version 5 with a metadata note for each body.
func deviceOf(flags uint32, bodies ...[]byte) []byte {
	var notes []byte
	for _, body := range bodies {
		notes = pack(notes, uint32(7), uint32(len(body)), uint32(metadataType), "AMDGPU\x00\x00", body, make([]byte, -len(body)&3))
	}
	header := elf.Header64{Machine: uint16(elf.EM_AMDGPU), Flags: flags}
	header.Ident[elf.EI_OSABI], header.Ident[elf.EI_ABIVERSION] = osABIHSA, 3
	return elfOf(header, elf.SHT_NOTE, piece{".note", notes})
}

func kernelsNamed(names ...string) []byte {
	var kernels []map[string]string
	for _, name := range names {
		kernels = append(kernels, map[string]string{".name": name})
	}
	return must(msgpack.Marshal(map[string][]map[string]string{"amdhsa.kernels": kernels}))
}

// key is a short MessagePack string.
func key(text string) []byte { return pack(uint8(0xa0+len(text)), text) }

func archiveOf(members ...piece) []byte {
	data := []byte(formatArchive)
	for _, member := range members {
		data = fmt.Appendf(data, "%-48s%-10d`\n%s", member.name, len(member.data), member.data)
		data = append(data, "\n"[:len(data)%2]...)
	}
	return data
}

func plainObject(target string, names ...string) Object {
	object := Object{Target: target, CodeObjectVersion: 5, Kernels: []Kernel{}}
	for _, name := range names {
		object.Kernels = append(object.Kernels, Kernel{Name: name})
	}
	return object
}

func opaque(target, reason string) Object {
	return Object{Target: target, Opaque: reason, Kernels: []Kernel{}}
}

func inMember(name string, objects []Object) []Object {
	objects = slices.Clone(objects)
	for i := range objects {
		objects[i].Member = name
	}
	return objects
}

// offloadBinaryOf writes version 2, with an entry for each target. Its values have no terminator.
func offloadBinaryOf(images ...piece) []byte {
	const keyBytes, names, triple = 24, "triple\x00arch\x00", "amdgpu-amd-amdhsa"
	var entries, data []byte
	start := uint64(offloadHeaderBytes + len(images)*offloadEntryBytes)
	for _, image := range images {
		keys := start + uint64(len(data))
		text := keys + 2*keyBytes
		values := text + uint64(len(names))
		entries = pack(entries, uint64(0), keys, uint64(2), values+uint64(len(triple+image.name)), uint64(len(image.data)))
		data = pack(data, text, values, uint64(len(triple)),
			text+uint64(len("triple\x00")), values+uint64(len(triple)), uint64(len(image.name)), names, triple, image.name, image.data)
	}
	return pack(formatOffloadBinary, uint32(2), start+uint64(len(data)), uint64(offloadHeaderBytes), uint64(len(images)), entries, data)
}
