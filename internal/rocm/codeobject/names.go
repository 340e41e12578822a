package codeobject

import "github.com/ianlancetaylor/demangle"

const (
	maxMangledBytes = 1 << 15
	// A name that demangles to 1<<maxDemangledBits bytes stays mangled: cut short, it might no
	// longer differ from another kernel's.
	maxDemangledBits = 16
)

func (s *scan) kernelName(mangled string) (string, error) {
	if name, seen := s.names[mangled]; seen {
		return name, nil
	}
	name := demangled(mangled)
	s.names[mangled] = name
	return name, s.described.spend(uint64(len(mangled) + len(name)))
}

// demangled gives the name itself for what it cannot demangle, such as an extern "C" kernel.
func demangled(mangled string) (name string) {
	if len(mangled) > maxMangledBytes {
		return mangled
	}
	defer func() {
		if recover() != nil {
			name = mangled
		}
	}()
	name = demangle.Filter(mangled, demangle.LLVMStyle, demangle.NoRust, demangle.MaxLength(maxDemangledBits))
	if len(name) >= 1<<maxDemangledBits {
		return mangled
	}
	return name
}
