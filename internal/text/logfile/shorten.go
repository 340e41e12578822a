// Package logfile bounds the size of a kept log.
package logfile

import (
	"fmt"
	"io"
	"strings"
)

// A log of up to 8 MiB is kept whole. Of a longer one, these parts are.
const (
	head   = 3 << 20
	around = 1 << 20
	tail   = 4 << 20
)

// Shorten returns a log's start, its end, and the part around the evidence at the given offset. A line
// marks each gap. That line repeats the verdict, in case the evidence was inside a huge line and got cut.
func Shorten(log io.ReaderAt, size, evidence int64, verdict string) io.Reader {
	if size <= head+around+tail {
		return io.NewSectionReader(log, 0, size)
	}
	if verdict != "" {
		verdict = "; " + verdict
	}
	var parts []io.Reader
	var kept int64
	for _, span := range [][2]int64{{0, head}, {evidence - around/2, evidence + around/2}, {size - tail, size}} {
		start, end := max(min(span[0], size-tail), kept), min(span[1], size)
		if start >= end {
			continue
		}
		if start > kept {
			parts = append(parts, strings.NewReader(fmt.Sprintf("\n[gfxmatrix: %d bytes left out%s]\n", start-kept, verdict)))
		}
		parts = append(parts, io.NewSectionReader(log, start, end-start))
		kept = end
	}
	return io.MultiReader(parts...)
}
