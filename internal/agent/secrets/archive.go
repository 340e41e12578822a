package secrets

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
)

const (
	// maxNesting counts each layer, so a wheel in a .tar.gz has three.
	maxNesting = 8
	// All layers together may unpack to baseBudget plus maxExpansion times the size of the file.
	baseBudget   = 1 << 30
	maxExpansion = 200

	zipMagic, arMagic        = "PK\x03\x04", "!<arch>\n"
	tarMagic, tarMagicOffset = "ustar", 257
)

// SearchResult is the result of searching a file.
type SearchResult int

// The results of a search.
const (
	Clean SearchResult = iota
	HoldsSecret
	// Unchecked is an archive that nests too deeply, or unpacks to too much, to be searched whole.
	Unchecked
)

// Compression is a compressed format, known by its first bytes.
type Compression struct {
	Magic string
	Open  func(io.Reader) (io.ReadCloser, error)
}

// InFile reports whether Search finds a secret, using only the formats of the standard library.
func (m *Masker) InFile(name string) (bool, error) {
	result, err := m.Search(name)
	return result == HoldsSecret, err
}

// Search looks for secrets in a file, and inside tar, zip, ar, gzip, bzip2 and the further formats,
// however they nest. A damaged archive is searched as far as it can be read.
func (m *Masker) Search(name string, further ...Compression) (SearchResult, error) {
	if m.Empty() {
		return Clean, nil
	}
	file, err := os.Open(name)
	if err != nil {
		return Clean, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return Clean, err
	}
	s := &search{masker: m, budget: baseBudget + maxExpansion*info.Size(), file: file}
	s.compressions = append([]Compression{
		{"\x1f\x8b", func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }},
		{"BZh", func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil }},
	}, further...)
	if err := s.layer(file, 0); s.result == Clean {
		return Clean, errors.Join(err, s.err)
	}
	return s.result, nil
}

type search struct {
	masker       *Masker
	compressions []Compression
	file         *os.File
	budget       int64
	result       SearchResult
	// err is a fault of this machine, as opposed to damage in an archive.
	err error
}

var errSearchEnded = errors.New("the search has ended")

// scanner searches the bytes that are read through it.
type scanner struct {
	*search
	from io.Reader
	text stream
}

func (s *scanner) Read(p []byte) (int, error) {
	if s.result != Clean {
		return 0, errSearchEnded
	}
	n, err := s.from.Read(p)
	_, _ = s.text.Write(p[:n]) // Its output is discarded, which cannot fail.
	if err != nil {
		_ = s.text.Close()
	}
	if s.budget -= int64(n); s.text.found {
		s.result = HoldsSecret
	} else if s.budget < 0 && s.result == Clean {
		s.result = Unchecked
	}
	return n, err
}

// layer searches a stream's raw bytes, which include an archive's names and comments, and then what it
// unpacks to. It returns the error of reading r. Inside an archive that means damage, and callers ignore it.
func (s *search) layer(r io.Reader, depth int) error {
	if depth > maxNesting && s.result == Clean {
		s.result = Unchecked
	}
	content := bufio.NewReader(&scanner{search: s, from: r, text: stream{masker: s.masker, out: io.Discard}})
	head, _ := content.Peek(tarMagicOffset + len(tarMagic)) // A short file has less.
	switch {
	case bytes.HasPrefix(head[min(len(head), tarMagicOffset):], []byte(tarMagic)):
		s.inTar(content, depth+1)
	case bytes.HasPrefix(head, []byte(zipMagic)):
		s.err = errors.Join(s.err, s.inZip(content, depth+1))
	case bytes.HasPrefix(head, []byte(arMagic)):
		s.inAr(content, depth+1)
	default:
		s.inCompressed(content, head, depth+1)
	}
	_, err := io.Copy(io.Discard, content)
	return err
}

func (s *search) inCompressed(r io.Reader, head []byte, depth int) {
	for _, format := range s.compressions {
		if bytes.HasPrefix(head, []byte(format.Magic)) {
			if unpacked, err := format.Open(r); err == nil {
				_ = s.layer(unpacked, depth)
				unpacked.Close()
			}
			return
		}
	}
}

func (s *search) inTar(r io.Reader, depth int) {
	archive := tar.NewReader(r)
	for _, err := archive.Next(); err == nil && s.result == Clean; _, err = archive.Next() {
		_ = s.layer(archive, depth)
	}
}

// inAr reads the format of static libraries and Debian packages.
func (s *search) inAr(r *bufio.Reader, depth int) {
	_, err := r.Discard(len(arMagic))
	for err == nil && s.result == Clean {
		var header [60]byte
		if _, err := io.ReadFull(r, header[:]); err != nil {
			return
		}
		size, sizeErr := strconv.ParseUint(strings.TrimSpace(string(header[48:58])), 10, 63)
		if sizeErr != nil {
			return
		}
		_ = s.layer(io.LimitReader(r, int64(size)), depth)
		_, err = r.Discard(int(size % 2))
	}
}

// inZip needs a file, since a zip's index is at its end. One inside another archive is copied out.
func (s *search) inZip(r io.Reader, depth int) (err error) {
	file := s.file
	if depth > 1 {
		if file, err = os.CreateTemp("", "gfxmatrix-zip-"); err != nil {
			return err
		}
		defer file.Close()
		if err := os.Remove(file.Name()); err != nil {
			return err
		}
		if _, err := io.Copy(file, r); errors.As(err, new(*os.PathError)) {
			return err
		}
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	archive, _ := zip.NewReader(file, info.Size())
	for i := 0; archive != nil && i < len(archive.File) && s.result == Clean; i++ {
		if entry, err := archive.File[i].Open(); err == nil {
			_ = s.layer(entry, depth)
			entry.Close()
		} else if packed, err := archive.File[i].OpenRaw(); err == nil {
			_ = s.layer(packed, depth) // Zip's rarer methods start with their own magic.
		}
	}
	return nil
}
