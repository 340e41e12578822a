// Package codeobject finds the AMD GPU code in a built file and describes its targets and kernels.
// It needs no ROCm. It reads a file in small pieces, so its memory does not grow with the size of the code.
package codeobject

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/zstd"
)

// Object is the device code of one translation unit, or of one link, for one target.
type Object struct {
	// Target is the canonical target id, such as gfx90a:xnack-. An opaque object may have none.
	Target string `json:"target"`
	// CodeObjectVersion is zero for an opaque object.
	CodeObjectVersion int `json:"code_object_version"`
	// Kernels have demangled names. The list is never nil. It is empty for version 2, whose
	// metadata has another format.
	Kernels []Kernel `json:"kernels"`
	// Opaque says why the code cannot be read as machine code, as with SPIR-V. It is empty if it can.
	Opaque string `json:"unverified,omitempty"`
	// Member names the member of a static archive that holds the code.
	Member string `json:"member,omitempty"`
	// Unit numbers the bundles of a file, from 0. Objects with the same number are one translation
	// unit for different targets, and the runtime needs one of them to fit the GPU.
	Unit int `json:"-"`
	// Variables holds the mangled names of the global variables, sorted. It is nil if the code object
	// has no symbol table.
	Variables []string `json:"-"`
	// Compressed says that the code's bundle is compressed.
	Compressed bool `json:"-"`
	// Host is the host file whose section .hip_fatbin holds the code. It is zero if there is none.
	Host Extent `json:"-"`
	// BundleOffset is where the code's bundle starts in that section, or in a file of bundles.
	BundleOffset uint64 `json:"-"`
}

// Extent is a range of bytes in the file that was read: all of it, or a member of an archive.
type Extent struct{ Offset, Size int64 }

// Kernel is a GPU kernel and the resources that it uses. LDS and scratch are in bytes.
type Kernel struct {
	Name          string `json:"name"`
	WavefrontSize int    `json:"wavefront_size"`
	VGPRs         int    `json:"vgprs"`
	SGPRs         int    `json:"sgprs"`
	AGPRs         int    `json:"agprs"`
	VGPRSpills    int    `json:"vgpr_spills"`
	SGPRSpills    int    `json:"sgpr_spills"`
	LDS           int    `json:"lds_bytes"`
	Scratch       int    `json:"scratch_bytes"`
	// MangledName is the name by which the runtime finds the kernel.
	MangledName string `json:"-"`
	// Arguments are those that the source declares, in their order, without the runtime's hidden ones.
	Arguments []Argument `json:"-"`
	// MaxWorkgroupSize is the largest number of threads in a block that the kernel may be launched with.
	MaxWorkgroupSize int `json:"-"`
	// Empty says that the kernel does no work: it reads none of its arguments, or it only traps.
	Empty bool `json:"-"`
}

// Argument is the place of a kernel's argument in the buffer that the host fills, in bytes.
type Argument struct{ Offset, Size int }

// ErrNotBinary is the error for a file that is not an ELF file, an archive or a bundle. A thin archive
// gets it too, since it holds only the names of its members.
var ErrNotBinary = errors.New("not a binary that can hold device code")

// ErrDamaged is the error for a file that is truncated or contradicts its own format. A newer format,
// a file past a limit and a failed read give other errors.
var ErrDamaged = errors.New("the file is damaged")

// damage is an error that matches ErrDamaged and has a message of its own.
type damage struct{ error }

func (damage) Is(target error) bool { return target == ErrDamaged }

func damaged(format string, args ...any) error { return damage{fmt.Errorf(format, args...)} }

// Read lists the device code in a file, in the order in which it is stored. A host binary with no
// device code gives no objects and no error. Errors name the file. A large compressed bundle is
// unpacked to a temporary file.
func Read(path string) ([]Object, error) {
	// Check the kind of file first, because opening a named pipe would block.
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: %w: it is not a regular file", path, ErrNotBinary)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	objects, err := ReadFrom(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return objects, nil
}

// scan is the state of reading one file.
type scan struct {
	objects []Object
	// unit is the number that the next object gets.
	unit int
	// members is the path of archive members that leads to what is being read.
	members []string
	// host and bundleOffset say where the bundle that is being read lies.
	host         Extent
	bundleOffset uint64

	// unpacked limits the bytes that are decompressed or searched, and described the memory of the result.
	unpacked  budget
	described budget
	// names holds demangled names, since every target repeats the same kernels.
	names map[string]kernelName
	zstd  *zstd.Decoder
}

// ReadFrom is Read for a file that is already open. Its errors do not name the file.
func ReadFrom(source io.ReaderAt, size int64) ([]Object, error) {
	s := &scan{
		unpacked:  newBudget("the unpacked device code", size, maxUnpackedBytes),
		described: newBudget("the list of objects and kernels", size, maxDescriptionBytes),
		names:     map[string]kernelName{},
	}
	defer func() {
		if s.zstd != nil {
			s.zstd.Close()
		}
	}()
	if err := s.file(region{source: source, size: uint64(size)}); err != nil {
		return nil, err
	}
	return s.objects, nil
}

// file reads a whole file or an archive's member.
func (s *scan) file(r region) error {
	defer s.endUnit()
	kind, err := formatOf(r)
	if err != nil {
		return err
	}
	switch kind {
	case formatELF:
		return s.elfFile(r)
	case formatArchive:
		return s.archive(r)
	case formatThinArchive:
		return fmt.Errorf("%w: a thin archive only names its members; inspect those", ErrNotBinary)
	case formatBundle, formatCompressedBundle, formatOffloadBinary:
		return s.containers(r)
	case formatBitcode:
		return s.bitcodeFile(r)
	case formatSPIRV:
		return s.spirvFile(r)
	case formatKpack:
		return s.add(Object{Opaque: opaqueKpack})
	default:
		return ErrNotBinary
	}
}

// endUnit makes the next object start a new unit.
func (s *scan) endUnit() {
	if last := len(s.objects) - 1; last >= 0 {
		s.unit = s.objects[last].Unit + 1
	}
}

func (s *scan) add(object Object) error {
	object.Unit, object.Host, object.BundleOffset = s.unit, s.host, s.bundleOffset
	if object.Kernels == nil {
		object.Kernels = []Kernel{}
	}
	if len(s.members) > 0 {
		object.Member = s.members[len(s.members)-1]
	}
	s.objects = append(s.objects, object)
	return s.described.spend(objectCost + uint64(len(object.Member)+len(object.Target)))
}
