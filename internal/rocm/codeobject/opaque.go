package codeobject

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
)

// The reasons why code cannot be read as machine code.
const (
	opaqueBitcode = "relocatable device code (LLVM bitcode) becomes machine code only when linked"
	opaqueHostLTO = "device code inside a host object for link-time optimization can be read only when linked"
	opaqueSPIRV   = "SPIR-V becomes machine code only at run time"
	opaqueKpack   = "kpack keeps device code in an archive of its own format"
	opaqueNotHSA  = "the code object is for a runtime other than ROCm's"
	opaqueUnknown = "the device code is in an unknown format"
)

// The architecture in a triple is amdgcn or, in the newest LLVM, amdgpu with a version: amdgpu9.0a.
var (
	amdTriple = regexp.MustCompile(`amdg(cn|pu)`)
	hsaTriple = regexp.MustCompile(`amdg(cn|pu[0-9a-z.]*)-amd-amdhsa`)
)

// image reads one entry of a bundle or an offload binary. The entry's id holds its triple and its target.
func (s *scan) image(r region, id string) error {
	spirv := strings.Contains(id, "spirv")
	if r.size == 0 || !spirv && !amdTriple.MatchString(id) {
		return nil
	}
	kind, err := formatOf(r)
	switch {
	case err != nil:
		return err
	case strings.HasSuffix(id, gfx.SPIRV):
		return s.add(Object{Target: gfx.SPIRV, Opaque: opaqueSPIRV})
	case spirv || kind == formatSPIRV:
		return s.add(Object{Opaque: opaqueSPIRV})
	case kind == formatELF:
		file, err := openELF(r)
		if err != nil {
			return err
		}
		return s.deviceELF(file, targetIn(id))
	case kind == formatBitcode:
		return s.add(Object{Target: targetIn(id), Opaque: opaqueBitcode})
	default:
		return s.add(Object{Target: targetIn(id), Opaque: opaqueUnknown})
	}
}

// bitcodeFile adds a bitcode file if it holds device code. It searches the string table at the end of
// the file, which has the triple and the names of sections as plain text.
func (s *scan) bitcodeFile(r region) error {
	const tailBytes = 1 << 20
	tail, err := r.from(r.size - min(r.size, tailBytes)).head(tailBytes)
	switch {
	case err != nil:
		return err
	case bytes.Contains(tail, []byte(fatbinSection)):
		return s.add(Object{Opaque: opaqueHostLTO})
	case hsaTriple.Match(tail):
		return s.add(Object{Opaque: opaqueBitcode})
	default:
		return nil
	}
}

// spirvFile adds a SPIR-V module if it declares the Kernel capability. A graphics shader does not.
func (s *scan) spirvFile(r region) error {
	const (
		headerBytes      = 20
		opCapability     = 2<<16 | 17
		capabilityKernel = 6
	)
	for offset := uint64(headerBytes); ; offset += 8 {
		instruction, err := decode[struct{ Op, Operand uint32 }](r, "a SPIR-V instruction", offset)
		if err != nil || instruction.Op != opCapability {
			return err
		}
		if instruction.Operand == capabilityKernel {
			return s.add(Object{Opaque: opaqueSPIRV})
		}
	}
}
