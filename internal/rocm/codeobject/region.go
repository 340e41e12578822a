package codeobject

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"slices"
)

// region is a range of a file. Every offset and size that a file declares goes through slice,
// which is the one place where bounds are checked.
type region struct {
	source      io.ReaderAt
	start, size uint64
}

func (r region) slice(what string, offset, size uint64) (region, error) {
	if offset > r.size || size > r.size-offset {
		return region{}, damaged("truncated or corrupt: %s needs %d bytes at offset %d, but the data ends at %d",
			what, size, offset, r.size)
	}
	return region{r.source, r.start + offset, size}, nil
}

// from returns the region from an offset on. It is empty if the offset is past the end.
func (r region) from(offset uint64) region {
	offset = min(offset, r.size)
	return region{r.source, r.start + offset, r.size - offset}
}

func (r region) reader() io.Reader {
	return io.NewSectionReader(r.source, int64(r.start), int64(r.size))
}

// head reads the first bytes, or all of them if there are fewer.
func (r region) head(count uint64) ([]byte, error) {
	data := make([]byte, min(count, r.size))
	_, err := io.ReadFull(r.reader(), data)
	return data, err
}

// decode reads a little-endian value of fixed size.
func decode[T any](r region, what string, offset uint64) (T, error) {
	var value T
	part, err := r.slice(what, offset, uint64(binary.Size(value)))
	if err != nil {
		return value, err
	}
	return value, binary.Read(part.reader(), binary.LittleEndian, &value)
}

// label reads a string of known length.
func (r region) label(what string, offset, size uint64) (string, error) {
	if err := checkLimit("the length of "+what, size, maxLabelBytes); err != nil {
		return "", err
	}
	part, err := r.slice(what, offset, size)
	if err != nil {
		return "", err
	}
	text, err := part.head(size)
	return string(text), err
}

// labelUntil reads a string up to its terminator, and cuts it off at maxLabelBytes.
func (r region) labelUntil(what string, offset uint64, terminator byte) (string, error) {
	if _, err := r.slice(what, offset, 1); err != nil {
		return "", err
	}
	text, err := r.from(offset).head(maxLabelBytes)
	text, _, _ = bytes.Cut(text, []byte{terminator})
	return string(text), err
}

// skipZeros returns the region from its first byte that is not zero.
func (r region) skipZeros() (region, error) {
	for r.size > 0 {
		chunk, err := r.head(4096)
		if err != nil {
			return region{}, err
		}
		rest := bytes.TrimLeft(chunk, "\x00")
		r = r.from(uint64(len(chunk) - len(rest)))
		if len(rest) > 0 {
			break
		}
	}
	return r, nil
}

// part is a section or a bundle's entry.
type part struct {
	name string
	region
}

// checkDisjoint refuses parts that overlap. Otherwise a small file could have the same bytes read many times.
func checkDisjoint(what string, parts []part) error {
	var previous part
	for _, next := range slices.SortedFunc(slices.Values(parts), func(a, b part) int { return cmp.Compare(a.start, b.start) }) {
		if next.size == 0 {
			continue
		}
		if next.start < previous.start+previous.size {
			return damaged("corrupt: %s %q and %q overlap", what, previous.name, next.name)
		}
		previous = next
	}
	return nil
}
