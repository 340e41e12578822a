package check

import (
	"strings"
	"unicode"
)

const (
	// maxNamedFiles is the number of files or targets that a message names before it counts the rest.
	maxNamedFiles = 3
	// maxNameBytes shortens a kernel's name in a message. The signature and the field Kernel hold all of it.
	maxNameBytes = 160
)

// shortName leaves out the middle of a long name. It cuts between words, because half of a secret
// could not be masked.
func shortName(name string) string {
	if len(name) <= maxNameBytes {
		return name
	}
	inWord := func(r rune) bool {
		return r == '_' || r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r)
	}
	const tailBytes = maxNameBytes / 3
	return strings.TrimRightFunc(name[:maxNameBytes-tailBytes], inWord) + "…" + strings.TrimLeftFunc(name[len(name)-tailBytes:], inWord)
}
