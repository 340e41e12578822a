package results

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"unique"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxUnpacked limits the JSON text of one cell's packed kernels, so that a damaged file cannot take all memory.
const maxUnpacked = 1 << 30

// PackedKernels is a list of kernels that results.json holds as one compressed string. It keeps that
// string beside the list, because the results are saved again after every cell.
type PackedKernels struct {
	kernels []Kernel
	text    []byte
}

func pack(kernels []Kernel) *PackedKernels {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	// Neither can fail: the buffer takes every write, and a kernel holds only text and numbers.
	_ = json.MarshalWrite(w, kernels, jsontext.AllowInvalidUTF8(true))
	_ = w.Close()
	return &PackedKernels{shareNames(kernels), base64.StdEncoding.AppendEncode(nil, compressed.Bytes())}
}

// shareNames lets cells share one copy of each name, as most of them have the same kernels.
func shareNames(kernels []Kernel) []Kernel {
	for i := range kernels {
		kernels[i].Name = unique.Make(kernels[i].Name).Value()
	}
	return kernels
}

// MarshalText returns the compressed list, in base64.
func (p *PackedKernels) MarshalText() ([]byte, error) { return p.text, nil }

// UnmarshalText reads what MarshalText returned.
func (p *PackedKernels) UnmarshalText(text []byte) error {
	var kernels []Kernel
	r, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(text)))
	if err == nil {
		err = json.UnmarshalRead(io.LimitReader(r, maxUnpacked), &kernels)
	}
	if err != nil {
		return err
	}
	*p = PackedKernels{shareNames(kernels), bytes.Clone(text)}
	return nil
}

// Equal reports whether both hold the same kernels.
func (p *PackedKernels) Equal(other *PackedKernels) bool {
	return p == other || p != nil && other != nil && bytes.Equal(p.text, other.text)
}
