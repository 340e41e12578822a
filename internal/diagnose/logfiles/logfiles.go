// Package logfiles opens logs as CI systems hand them out: plain, gzipped, or as the zip archive of a run.
package logfiles

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/text"
)

// Log is the text of one log.
type Log struct {
	io.Reader
	// Name is that of the file in an archive; empty for a log on its own.
	Name string
	// Marked says that GitHub marked an error in this log of an archive.
	Marked bool
}

// Each calls read at least once, for each log in a file. Of a GitHub run it takes the jobs that failed.
func Each(file *os.File, read func(Log) error) error {
	content := bufio.NewReader(file)
	if start, _ := content.Peek(4); !bytes.Equal(start, []byte("PK\x03\x04")) && !bytes.Equal(start, []byte("PK\x05\x06")) {
		return unpacked(Log{Reader: content}, read)
	}
	// The index of an archive is at its end, and standard input cannot seek.
	spool, err := os.CreateTemp("", "gfxmatrix-logs-*.zip")
	if err != nil {
		return err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	size, err := io.Copy(spool, content)
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(spool, size)
	if err != nil {
		return fmt.Errorf("the zip archive is damaged or cut short: %w", err)
	}
	return eachInArchive(archive, read)
}

func eachInArchive(archive *zip.Reader, read func(Log) error) error {
	files := slices.DeleteFunc(archive.File, func(f *zip.File) bool { return f.FileInfo().IsDir() })
	if len(files) == 0 {
		return errors.New("the zip archive is empty")
	}
	var marked []*zip.File
	for _, f := range files {
		if err := open(f, false, func(log Log) error {
			found, err := holds(text.Decode(log), []byte("##[error]"))
			if found {
				marked = append(marked, f)
			}
			return err
		}); err != nil {
			return err
		}
	}
	// GitHub puts each job's whole log at the top, and repeats it step by step in a folder.
	if jobs := slices.DeleteFunc(slices.Clone(marked), func(f *zip.File) bool { return strings.Contains(f.Name, "/") }); len(jobs) > 0 {
		marked = jobs
	}
	if len(marked) > 0 {
		files = marked
	}
	for _, f := range files {
		if err := open(f, len(marked) > 0, read); err != nil {
			return err
		}
	}
	return nil
}

func open(f *zip.File, marked bool, read func(Log) error) error {
	content, err := f.Open()
	if err == nil {
		defer content.Close()
		err = unpacked(Log{content, f.Name, marked}, read)
	}
	if err != nil {
		return fmt.Errorf("%q: %w", f.Name, err)
	}
	return nil
}

func unpacked(log Log, read func(Log) error) (err error) {
	content := bufio.NewReader(log.Reader)
	log.Reader = content
	if start, _ := content.Peek(2); bytes.Equal(start, []byte{0x1f, 0x8b}) {
		if log.Reader, err = gzip.NewReader(content); err != nil {
			return fmt.Errorf("the gzip file is damaged: %w", err)
		}
	}
	return read(log)
}

// holds reports whether a stream contains wanted.
func holds(r io.Reader, wanted []byte) (bool, error) {
	for window := bufio.NewReaderSize(r, 1<<16); ; {
		part, err := window.Peek(window.Size())
		if found := bytes.Contains(part, wanted); found || errors.Is(err, io.EOF) {
			return found, nil
		} else if err != nil {
			return false, err
		}
		_, _ = window.Discard(len(part) - len(wanted)) // These bytes are already buffered.
	}
}
