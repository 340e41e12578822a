package output

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The manifest is not a hidden file, because upload tools tend to skip those.
const (
	manifestName = "gfxmatrix-files.txt"
	manifestHead = "# The files that gfxmatrix wrote here. The next run removes those that are unchanged."
)

// checksum is a file's CRC-32.
type checksum uint64

// growing stands in for the checksum of a log that is being written. It is too large to be a CRC-32.
// The log is ours whatever it holds, so that the next run removes what a killed one left.
const growing checksum = 1 << 32

// manifest lists the files that gfxmatrix wrote. A name is added before its file is created, so a killed
// run leaves no unlisted file.
type manifest struct {
	file      *os.File
	checksums map[string]checksum
}

// Written lists the files that gfxmatrix wrote in dir. It is empty unless dir is an output folder.
func Written(dir string) []string {
	content, err := os.ReadFile(filepath.Join(dir, manifestName))
	if err != nil {
		return nil
	}
	return slices.AppendSeq([]string{manifestName, ResultsName, unfinished}, maps.Keys(parseManifest(string(content))))
}

func openManifest(root *os.Root) (*manifest, error) {
	file, err := root.OpenFile(manifestName, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(file)
	if len(content) > 0 && !strings.HasPrefix(string(content), manifestHead) {
		err = fmt.Errorf("gfxmatrix did not write its %s; move that file, or give another --out", manifestName)
	}
	if err == nil && len(content) == 0 {
		_, err = fmt.Fprintln(file, manifestHead)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return &manifest{file, parseManifest(string(content))}, nil
}

func parseManifest(content string) map[string]checksum {
	checksums := map[string]checksum{}
	for line := range strings.Lines(content) {
		var sum checksum
		var name string
		if _, err := fmt.Sscanf(line, "%x %q", &sum, &name); err == nil {
			checksums[name] = sum
		}
	}
	return checksums
}

func (m *manifest) add(name string, sum checksum) error {
	m.checksums[name] = sum
	_, err := fmt.Fprintf(m.file, "%08x %q\n", sum, name)
	return err
}

func (m *manifest) reset(checksums map[string]checksum) error {
	clear(m.checksums)
	err := m.file.Truncate(int64(len(manifestHead)))
	_, headErr := fmt.Fprintln(m.file)
	err = errors.Join(err, headErr)
	for _, name := range slices.Sorted(maps.Keys(checksums)) {
		err = errors.Join(err, m.add(name, checksums[name]))
	}
	return err
}
