package codeobject

import (
	"debug/elf"
	"strings"
)

// format is a kind of file, and its value is the magic that such a file starts with.
type format string

const (
	formatUnknown          format = ""
	formatELF              format = elf.ELFMAG
	formatArchive          format = "!<arch>\n"
	formatThinArchive      format = "!<thin>\n"
	formatBundle           format = "__CLANG_OFFLOAD_BUNDLE__"
	formatCompressedBundle format = "CCOB"
	formatOffloadBinary    format = "\x10\xff\x10\xad"
	formatBitcode          format = "BC\xc0\xde"
	formatSPIRV            format = "\x03\x02\x23\x07"
	formatKpack            format = "KPAK"
)

var formats = []format{
	formatELF, formatArchive, formatThinArchive, formatBundle, formatCompressedBundle,
	formatOffloadBinary, formatBitcode, formatSPIRV, formatKpack,
}

func (f format) size() uint64 { return uint64(len(f)) }

func formatOf(r region) (format, error) {
	head, err := r.head(uint64(MagicBytes))
	return formatStarting(head), err
}

func formatStarting(head []byte) format {
	for _, candidate := range formats {
		if strings.HasPrefix(string(head), string(candidate)) {
			return candidate
		}
	}
	return formatUnknown
}

// MagicBytes is how much of a file's start IsBinary needs.
const MagicBytes = len(formatBundle)

// IsBinary reports whether a file that starts with these bytes can hold device code.
func IsBinary(head []byte) bool {
	kind := formatStarting(head)
	return kind != formatUnknown && kind != formatThinArchive
}
