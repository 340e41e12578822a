package collect

import (
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/registration"
)

const bundleMagic = "__CLANG_OFFLOAD_BUNDLE__"

var (
	bundleMagics = []string{bundleMagic, "CCOB"}
	// The other formats that are device code as a whole: SPIR-V, LLVM's offload binary and kpack.
	deviceMagics = []string{"\x03\x02\x23\x07", "\x10\xff\x10\xad", "KPAK"}
	// deviceSections hold device code in a host file.
	deviceSections = []string{".hip_fatbin", ".llvm.offloading", ".rocm_kpack_ref", bundleMagic}
	// marks are strings that show device code in a file that is not parsed here: an archive, bitcode or a damaged file.
	marks = []string{"amdgcn-amd", "amdgpu-amd", "AMDGPU", ".hip_fatbin", ".llvm.offloading", ".rocm_kpack", bundleMagic, "CCOB"}
)

// SaveDeviceCode copies the part of a file that may hold device code into a folder, and names the
// copy by its digest. It returns the digest, which is empty for a file with no device code.
func SaveDeviceCode(name, folder string) (digest string, err error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	code, err := deviceCodeIn(file)
	if code == nil || err != nil {
		return "", err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	// Compiles run side by side and may make the same code, so the copy appears whole or not at all.
	unfinished := filepath.Join(folder, "unfinished-"+strconv.Itoa(os.Getpid()))
	defer os.Remove(unfinished)
	hash := sha256.New()
	if err := writeFile(unfinished, io.TeeReader(code, hash), 0o644); err != nil {
		return "", err
	}
	digest = hex.EncodeToString(hash.Sum(nil))
	if _, isSection := code.(*io.SectionReader); isSection {
		// The host code stays behind, so the checks get a list of what it registers.
		if err := registration.Save(file, filepath.Join(folder, digest)); err != nil {
			return "", err
		}
	}
	return digest, os.Rename(unfinished, filepath.Join(folder, digest))
}

// isFinal reports whether a file is a program or a library for the host.
func isFinal(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	parsed, err := elf.NewFile(file)
	return startsWith(file, "!<arch>\n") || err == nil && parsed.Machine != elf.EM_AMDGPU && parsed.Type != elf.ET_REL
}

// neededLibraries lists the shared libraries that a program or a library loads.
func neededLibraries(name string) []string {
	parsed, err := elf.Open(name)
	if err != nil {
		return nil // The build may have moved or removed it.
	}
	defer parsed.Close()
	libraries, _ := parsed.ImportedLibraries()
	return libraries
}

// deviceCodeIn returns the part of a file to send: the section .hip_fatbin if it has a usual one, or else
// the whole file. It returns nil for a file with no device code.
func deviceCodeIn(file *os.File) (io.Reader, error) {
	switch {
	case startsWith(file, bundleMagics...), startsWith(file, deviceMagics...):
		return file, nil
	case !startsWith(file, elf.ELFMAG, "!<arch>\n", "BC\xc0\xde"):
		return nil, nil
	}
	parsed, err := elf.NewFile(file)
	if err != nil {
		if marked, err := holdsAny(file, marks); !marked {
			return nil, err
		}
		return file, nil
	}
	if fatbin := parsed.Section(".hip_fatbin"); fatbin != nil && fatbin.ReaderAt != nil && startsWith(fatbin, bundleMagics...) {
		return io.NewSectionReader(file, int64(fatbin.Offset), int64(fatbin.FileSize)), nil
	}
	if parsed.Machine == elf.EM_AMDGPU || slices.ContainsFunc(parsed.Sections, isDeviceSection) {
		return file, nil
	}
	return nil, nil
}

func isDeviceSection(section *elf.Section) bool {
	return slices.ContainsFunc(deviceSections, func(prefix string) bool { return strings.HasPrefix(section.Name, prefix) })
}

func startsWith(file io.ReaderAt, magics ...string) bool {
	var start [len(bundleMagic)]byte
	n, _ := file.ReadAt(start[:], 0) // The file may be shorter than the buffer.
	return slices.ContainsFunc(magics, func(magic string) bool { return bytes.HasPrefix(start[:n], []byte(magic)) })
}

// holdsAny searches a file for the marks. It reads pieces that overlap, so that no mark is split.
func holdsAny(file io.ReaderAt, marks []string) (bool, error) {
	piece := make([]byte, 256<<10)
	for offset := int64(0); ; offset += int64(len(piece) - len(bundleMagic)) {
		n, err := file.ReadAt(piece, offset)
		if slices.ContainsFunc(marks, func(mark string) bool { return bytes.Contains(piece[:n], []byte(mark)) }) {
			return true, nil
		}
		if errors.Is(err, io.EOF) {
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
}

func writeFile(name string, content io.Reader, mode os.FileMode) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
