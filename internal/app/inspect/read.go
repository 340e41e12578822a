// Package inspect reads built files and wheels, and says whether they will load on a GPU.
package inspect

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/gfxmatrix/gfxmatrix/internal/check"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/codeobject"
)

// A wheel's binaries may unpack to baseUnpackedBytes plus maxExpansion times its size.
const (
	baseUnpackedBytes = 64 << 20
	maxExpansion      = 200
)

// File is one file that was asked about.
type File struct {
	Path string `json:"path"`
	// Objects is never nil. In a wheel, each names its file in Member.
	Objects []codeobject.Object `json:"objects"`
	// Targets holds the answer for each target that was asked about.
	Targets []Answer `json:"targets,omitempty"`

	units []check.Unit
	// loose holds a wheel's code objects that are files of their own. A program loads those by hand, and
	// only the ones for the GPU at hand.
	loose []check.Unit
}

// Read reads a library, a program, an object, an archive or a wheel. Errors name the file.
func Read(path string) (File, error) {
	objects, err := codeobject.Read(path)
	if errors.Is(err, codeobject.ErrNotBinary) && isZip(path) {
		return readWheel(path)
	}
	if err != nil {
		return File{}, err
	}
	return File{Path: path, Objects: append([]codeobject.Object{}, objects...), units: check.UnitsOf(path, path, objects)}, nil
}

func isZip(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var magic [4]byte
	_, err = io.ReadFull(file, magic[:])
	return err == nil && (string(magic[:]) == "PK\x03\x04" || string(magic[:]) == "PK\x05\x06")
}

func readWheel(path string) (File, error) {
	wheel, err := zip.OpenReader(path)
	if err != nil {
		return File{}, fmt.Errorf("%s: the wheel is cut short or corrupt: %w", path, err)
	}
	defer wheel.Close()
	info, err := os.Stat(path)
	if err != nil {
		return File{}, err
	}
	room := baseUnpackedBytes + maxExpansion*uint64(info.Size())
	file := File{Path: path, Objects: []codeobject.Object{}}
	for _, member := range wheel.File {
		if err := file.addMember(member, &room); err != nil {
			return File{}, fmt.Errorf("%s: %s: %w", path, member.Name, err)
		}
	}
	return file, nil
}

// addMember unpacks a wheel's binary to a temporary file, and reads that. It passes over other files.
func (f *File) addMember(member *zip.File, room *uint64) error {
	packed, err := member.Open()
	if err != nil {
		return err
	}
	defer packed.Close()
	content := bufio.NewReader(packed)
	if head, err := content.Peek(codeobject.MagicBytes); err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("cannot unpack: %w", err)
	} else if !codeobject.IsBinary(head) {
		return nil
	}
	if member.UncompressedSize64 > *room {
		return fmt.Errorf("the wheel unpacks to more than %d times its size, which is the limit", maxExpansion)
	}
	*room -= member.UncompressedSize64
	unpacked, err := os.CreateTemp("", "gfxmatrix-wheel-")
	if err != nil {
		return err
	}
	defer os.Remove(unpacked.Name())
	defer unpacked.Close()
	size, err := io.Copy(unpacked, content)
	if err != nil {
		return fmt.Errorf("cannot unpack: %w", err)
	}
	objects, err := codeobject.ReadFrom(unpacked, size)
	if err != nil {
		return err
	}
	for _, unit := range check.UnitsOf(unpacked.Name(), member.Name, objects) {
		if unit.Objects[0].Host.Size == 0 {
			f.loose = append(f.loose, unit)
		} else {
			f.units = append(f.units, unit)
		}
		for _, object := range unit.Objects {
			object.Member = unit.File
			f.Objects = append(f.Objects, object)
		}
	}
	return nil
}
