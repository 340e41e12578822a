package codeobject

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/klauspost/compress/zstd"
)

const (
	methodZlib = 0
	methodZstd = 1
)

var errUnknownMethod = errors.New("is neither zlib nor zstd")

type compressedHeader struct {
	method uint16
	// size is the header's length, and total that of the header and the data. Version 1 has no total.
	size, total, unpacked uint64
}

func readCompressedHeader(r region) (compressedHeader, error) {
	const what, commonBytes = "the compressed bundle's header", 8
	common, err := decode[struct{ Version, Method uint16 }](r, what, formatCompressedBundle.size())
	if err != nil {
		return compressedHeader{}, err
	}
	switch common.Version {
	case 1:
		unpacked, err := decode[uint32](r, what, commonBytes)
		return compressedHeader{common.Method, 20, 0, uint64(unpacked)}, err
	case 2:
		sizes, err := decode[[2]uint32](r, what, commonBytes)
		return compressedHeader{common.Method, 24, uint64(sizes[0]), uint64(sizes[1])}, err
	case 3:
		sizes, err := decode[[2]uint64](r, what, commonBytes)
		return compressedHeader{common.Method, 32, sizes[0], sizes[1]}, err
	default:
		return compressedHeader{}, fmt.Errorf("compressed with header version %d; versions 1 to 3 can be read", common.Version)
	}
}

func (s *scan) compressedBundle(r region) (uint64, error) {
	header, err := readCompressedHeader(r)
	if err != nil {
		return 0, err
	}
	if header.total != 0 {
		if r, err = r.slice("the compressed bundle", 0, header.total); err != nil {
			return 0, err
		}
	}
	if err := checkLimit("the unpacked size", header.unpacked, maxBundleBytes); err != nil {
		return 0, err
	}
	if err := s.unpacked.spend(header.unpacked); err != nil {
		return 0, err
	}
	store, err := newSpool(header.unpacked)
	if err != nil {
		return 0, err
	}
	defer store.Close()
	packed, err := s.unpack(store, r.from(header.size), header)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return 0, damaged("truncated or corrupt: the compressed data ends too soon")
	case isBadData(err):
		return 0, damaged("cannot unpack: %w", err)
	case err != nil:
		return 0, fmt.Errorf("cannot unpack: %w", err)
	}
	plain := region{source: store, size: header.unpacked}
	kind, err := formatOf(plain)
	if err != nil {
		return 0, err
	}
	if kind != formatBundle {
		return 0, damaged("corrupt: it does not unpack to a plain bundle")
	}
	first := len(s.objects)
	_, err = s.bundle(plain)
	for i := first; i < len(s.objects); i++ {
		s.objects[i].Compressed = true
	}
	return max(header.total, header.size+packed), err
}

// isBadData reports whether an error means corrupt input, and not a limit of ours or a fault of the disk.
func isBadData(err error) bool {
	_, ofDisk := errors.AsType[*fs.PathError](err)
	return err != nil && !ofDisk && !errors.Is(err, errUnknownMethod) &&
		!errors.Is(err, zstd.ErrWindowSizeExceeded) && !errors.Is(err, zstd.ErrDecoderSizeExceeded)
}

// unpack writes exactly the declared size, and returns the length of the compressed stream.
func (s *scan) unpack(to io.Writer, from region, header compressedHeader) (uint64, error) {
	switch header.method {
	case methodZlib:
		counted := &io.LimitedReader{R: from.reader(), N: int64(from.size)}
		buffered := bufio.NewReader(counted)
		stream, err := zlib.NewReader(buffered)
		if err != nil {
			return 0, err
		}
		err = copyExactly(to, stream, header.unpacked)
		return from.size - uint64(counted.N) - uint64(buffered.Buffered()), err
	case methodZstd:
		frame, err := zstdFrame(from)
		if err != nil {
			return 0, err
		}
		if s.zstd == nil {
			s.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1),
				zstd.WithDecoderMaxWindow(min(maxZstdWindow, s.unpacked.limit)))
			if err != nil {
				return 0, err
			}
		}
		if err := s.zstd.Reset(frame.reader()); err != nil {
			return 0, err
		}
		return frame.size, copyExactly(to, s.zstd, header.unpacked)
	default:
		return 0, fmt.Errorf("compression method %d %w", header.method, errUnknownMethod)
	}
}

func copyExactly(to io.Writer, from io.Reader, size uint64) error {
	copied, err := io.Copy(to, io.LimitReader(from, int64(size)+1))
	if err == nil && uint64(copied) != size {
		return damaged("corrupt: the data does not have the declared size of %d bytes", size)
	}
	return err
}

// zstdFrame finds where the first frame ends. The decoder would go on into the next bundle.
func zstdFrame(r region) (region, error) {
	const blockHeaderBytes, checksumBytes, runLengthBlock = 3, 4, 1
	head, err := r.head(zstd.HeaderMaxSize)
	if err != nil {
		return region{}, err
	}
	var frame zstd.Header
	if err := frame.Decode(head); err != nil {
		return region{}, err
	}
	length := uint64(frame.HeaderSize)
	blocks := bufio.NewReader(r.from(length).reader())
	for last := false; !last; {
		var raw [blockHeaderBytes]byte
		if _, err := io.ReadFull(blocks, raw[:]); err != nil {
			return region{}, err
		}
		block := int(raw[0]) | int(raw[1])<<8 | int(raw[2])<<16
		size := block >> 3
		if block>>1&3 == runLengthBlock {
			size = 1
		}
		if _, err := blocks.Discard(size); err != nil {
			return region{}, err
		}
		last = block&1 == 1
		length += blockHeaderBytes + uint64(size)
	}
	if frame.HasCheckSum {
		length += checksumBytes
	}
	return r.slice("the zstd frame", 0, length)
}

// spool holds an unpacked bundle, in memory or in a file. A stream would not do, since it is read out of order.
type spool interface {
	io.WriteCloser
	io.ReaderAt
}

func newSpool(size uint64) (spool, error) {
	if size <= maxBundleInMemory {
		return &memorySpool{}, nil
	}
	file, err := os.CreateTemp("", "gfxmatrix-bundle-")
	if err != nil {
		return nil, fmt.Errorf("no room to unpack %d MiB: %w", size>>20, err)
	}
	return fileSpool{file}, nil
}

type memorySpool struct{ bytes.Buffer }

func (m *memorySpool) ReadAt(to []byte, offset int64) (int, error) {
	return bytes.NewReader(m.Bytes()).ReadAt(to, offset)
}

func (*memorySpool) Close() error { return nil }

type fileSpool struct{ *os.File }

func (f fileSpool) Close() error { return errors.Join(f.File.Close(), os.Remove(f.Name())) }
