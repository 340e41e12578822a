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

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
)

// download runs a container, and unpacks the archive that it leaves into the output folder of the job in
// dir.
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

// unpack extracts only regular files, and only inside dir, because a build could have tampered with the
// archive.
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
	u := unpacker{root: root, buffer: make([]byte, 1<<16)}
	defer u.leaveFolder()
	entries := tar.NewReader(bufio.NewReaderSize(file, 1<<16))
	for {
		header, err := entries.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err == nil && header.Typeflag == tar.TypeReg:
			err = u.write(header, entries)
		}
		if err != nil {
			return err
		}
	}
}

// unpacker keeps the last file's folder open. That saves time, because os.Root opens every folder of a
// path in turn.
type unpacker struct {
	root, folder *os.Root
	folderName   string
	buffer       []byte
}

func (u *unpacker) write(header *tar.Header, content io.Reader) (err error) {
	if name := path.Dir(header.Name); name != u.folderName {
		u.leaveFolder()
		if err := u.root.MkdirAll(name, 0o755); err != nil {
			return err
		}
		if u.folder, err = u.root.OpenRoot(name); err != nil {
			return err
		}
		u.folderName = name
	}
	file, err := u.folder.OpenFile(path.Base(header.Name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, header.FileInfo().Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	// Hide the file's ReadFrom method, which would allocate a new buffer for each file.
	_, err = io.CopyBuffer(struct{ io.Writer }{file}, content, u.buffer)
	return errors.Join(err, file.Close())
}

func (u *unpacker) leaveFolder() {
	if u.folder != nil {
		u.folder.Close()
	}
	u.folder, u.folderName = nil, ""
}
