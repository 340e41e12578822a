// Package text turns the bytes of a file into text. Its subpackages word things for people.
package text

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads a text file as UTF-8. It drops a byte order mark, and converts the UTF-16 that
// PowerShell and Notepad write. A file without a mark passes unchanged, so offsets into it stay right.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
