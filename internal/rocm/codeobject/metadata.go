package codeobject

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

type metadata struct {
	target  string
	kernels []Kernel
}

// metadataDecoder reads MessagePack a value at a time, because decoding into a struct trusts the
// lengths in the data and recurses as deep as the data nests.
type metadataDecoder struct {
	*msgpack.Decoder
	// input is the reader that the decoder uses, so that skip can discard bytes from it directly.
	input *bufio.Reader
}

func (s *scan) decodeMetadata(note region, meta *metadata) error {
	input := bufio.NewReader(note.reader())
	d := metadataDecoder{msgpack.NewDecoder(input), input}
	err := d.eachKey(func(key string) error {
		switch key {
		case "amdhsa.target":
			id, err := d.text("the target", maxLabelBytes)
			meta.target = targetIn(id)
			return err
		case "amdhsa.kernels":
			return s.decodeKernels(d, meta)
		default:
			return d.skip()
		}
	})
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return damaged("truncated or corrupt: it declares more than its note holds")
	}
	return err
}

func (s *scan) decodeKernels(d metadataDecoder, meta *metadata) error {
	count, err := d.DecodeArrayLen()
	if err != nil {
		return err
	}
	if err := s.described.spend(uint64(max(count, 0)) * kernelCost); err != nil {
		return err
	}
	for range count {
		kernel, err := s.decodeKernel(d)
		if err != nil {
			return err
		}
		if kernel.Name, kernel.MangledName, err = s.kernelNames(kernel.MangledName); err != nil {
			return err
		}
		meta.kernels = append(meta.kernels, kernel)
	}
	return nil
}

func (s *scan) decodeKernel(d metadataDecoder) (Kernel, error) {
	var kernel Kernel
	numbers := map[string]*int{
		".wavefront_size":             &kernel.WavefrontSize,
		".vgpr_count":                 &kernel.VGPRs,
		".sgpr_count":                 &kernel.SGPRs,
		".agpr_count":                 &kernel.AGPRs,
		".vgpr_spill_count":           &kernel.VGPRSpills,
		".sgpr_spill_count":           &kernel.SGPRSpills,
		".group_segment_fixed_size":   &kernel.LDS,
		".private_segment_fixed_size": &kernel.Scratch,
		".max_flat_workgroup_size":    &kernel.MaxWorkgroupSize,
	}
	err := d.eachKey(func(key string) (err error) {
		switch field := numbers[key]; {
		case key == ".name":
			kernel.MangledName, err = d.text("a kernel's name", maxKernelNameBytes)
		case key == ".args":
			kernel.Arguments, err = s.decodeArguments(d)
		case field != nil:
			*field, err = d.number(key)
		default:
			err = d.skip()
		}
		return err
	})
	if err == nil && kernel.MangledName == "" {
		err = damaged("corrupt: a kernel has no name")
	}
	return kernel, err
}

func (s *scan) decodeArguments(d metadataDecoder) ([]Argument, error) {
	count, err := d.DecodeArrayLen()
	if err != nil {
		return nil, err
	}
	var arguments []Argument
	for range count {
		var argument Argument
		var kind string
		err := d.eachKey(func(key string) (err error) {
			switch key {
			case ".offset":
				argument.Offset, err = d.number(key)
			case ".size":
				argument.Size, err = d.number(key)
			case ".value_kind":
				kind, err = d.text("an argument's kind", maxLabelBytes)
			default:
				err = d.skip()
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		if strings.HasPrefix(kind, "hidden_") {
			continue
		}
		if err := s.described.spend(argumentCost); err != nil {
			return nil, err
		}
		arguments = append(arguments, argument)
	}
	return arguments, nil
}

func (d metadataDecoder) number(key string) (int, error) {
	number, err := d.DecodeUint64()
	if err != nil {
		return 0, fmt.Errorf("%s: %w", key, err)
	}
	return int(number), checkLimit(key, number, math.MaxUint32)
}

// eachKey reads a map. The visitor must consume the key's value.
func (d metadataDecoder) eachKey(visit func(key string) error) error {
	count, err := d.DecodeMapLen()
	if err != nil {
		return err
	}
	for range count {
		key, err := d.text("a key", maxLabelBytes)
		if err != nil {
			return err
		}
		if err := visit(key); err != nil {
			return err
		}
	}
	return nil
}

func (d metadataDecoder) text(what string, limit uint64) (string, error) {
	length, err := d.DecodeBytesLen()
	if err != nil || length <= 0 {
		return "", err
	}
	if uint64(length) > limit {
		return "", checkLimit("the length of "+what, uint64(length), limit)
	}
	text := make([]byte, length)
	err = d.ReadFull(text)
	return string(text), err
}

// skip passes over one value of any depth and size, in constant memory.
func (d metadataDecoder) skip() error {
	for pending := 1; pending > 0; pending-- {
		code, err := d.PeekCode()
		if err != nil {
			return err
		}
		var values, pairs, bytes int
		switch {
		case msgpcode.IsFixedArray(code), code == msgpcode.Array16, code == msgpcode.Array32:
			values, err = d.DecodeArrayLen()
		case msgpcode.IsFixedMap(code), code == msgpcode.Map16, code == msgpcode.Map32:
			pairs, err = d.DecodeMapLen()
		case msgpcode.IsString(code), msgpcode.IsBin(code):
			bytes, err = d.DecodeBytesLen()
		case msgpcode.IsExt(code):
			_, bytes, err = d.DecodeExtHeader()
		default:
			err = d.Skip()
		}
		if err != nil {
			return err
		}
		if _, err := d.input.Discard(bytes); err != nil {
			return err
		}
		if pending += values + 2*pairs; pending > math.MaxInt32 {
			return io.ErrUnexpectedEOF
		}
	}
	return nil
}
