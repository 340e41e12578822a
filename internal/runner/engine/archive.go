package engine

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"

	"dagger.io/dagger"

	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/job"
)

// download runs a container, and unpacks the archive that it leaves as the output of the job in dir.
func download(ctx context.Context, container *dagger.Container, dir string) error {
	archive := filepath.Join(dir, job.ArchiveFile)
	if _, err := container.File(path.Join(outPath, job.ArchiveFile)).Export(ctx, archive); err != nil {
		return err
	}
	defer os.Remove(archive)
	out := runner.OutputIn(dir)
	if err := errors.Join(os.RemoveAll(out), os.Mkdir(out, 0o755)); err != nil {
		return err
	}
	return unpack(archive, out)
}

// unpack writes only regular files, and only inside dir: a build could have written the archive.
func unpack(archive, dir string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	entries := tar.NewReader(bufio.NewReaderSize(file, 1<<16))
	for {
		header, err := entries.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err == nil && header.Typeflag == tar.TypeReg:
			err = unpackFile(root, header, entries)
		}
		if err != nil {
			return err
		}
	}
}

func unpackFile(root *os.Root, header *tar.Header, content io.Reader) error {
	if err := root.MkdirAll(path.Dir(header.Name), 0o755); err != nil {
		return err
	}
	file, err := root.OpenFile(header.Name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, header.FileInfo().Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
