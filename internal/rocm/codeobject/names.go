package codeobject

import (
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

var uniqueSuffix = regexp.MustCompile(`\.(intern|static)\.[0-9a-f_]+$`)

const (
	maxMangledBytes = 1 << 15
	// A name that demangles to 1<<maxDemangledBits bytes or more stays mangled. If it were cut short, two
	// kernels might get the same name.
	maxDemangledBits = 16
)

// kernelName is a kernel's name in both forms.
type kernelName struct{ demangled, mangled string }

// kernelNames demangles a name once for the whole file, and lets all its targets share the two strings.
func (s *scan) kernelNames(name string) (demangled, mangled string, err error) {
	known, seen := s.names[name]
	if !seen {
		known = kernelName{Demangle(name), name}
		s.names[name] = known
		err = s.described.spend(uint64(len(known.mangled) + len(known.demangled)))
	}
	return known.demangled, known.mangled, err
}

// Demangle returns the name of a kernel or a variable as the source writes it. A name that is not
// mangled, such as that of an extern "C" kernel, comes back as it is.
func Demangle(mangled string) string { return demangleWith(mangled) }

// FunctionName is Demangle without the template arguments, the parameters and the return type. All
// instances of a template share it.
func FunctionName(mangled string) string {
	return demangleWith(mangled, demangle.NoParams, demangle.NoTemplateParams)
}

func demangleWith(mangled string, options ...demangle.Option) (name string) {
	// With -fgpu-rdc, clang ends a static name with a hash of the command line, which differs in each cell.
	if strings.Contains(mangled, ".") {
		mangled = uniqueSuffix.ReplaceAllString(mangled, "")
	}
	if len(mangled) > maxMangledBytes {
		return mangled
	}
	defer func() {
		if recover() != nil {
			name = mangled
		}
	}()
	name = demangle.Filter(mangled, append(options, demangle.LLVMStyle, demangle.NoRust, demangle.MaxLength(maxDemangledBits))...)
	if len(name) >= 1<<maxDemangledBits {
		return mangled
	}
	return name
}
