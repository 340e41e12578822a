package fsutil

import (
	"io"
	"io/fs"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Replace writes a file atomically. Whenever the program or the machine stops, the file has either its
// old content or all of the new.
func Replace(name string, permissions fs.FileMode, write func(io.Writer) error) error {
	file, err := renameio.NewPendingFile(name, renameio.WithTempDir(filepath.Dir(name)), renameio.WithPermissions(permissions))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }() // It fails only if the temporary file is already gone.
	if err := write(file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// ReplaceWith is Replace for content that is in memory.
func ReplaceWith(name string, permissions fs.FileMode, content []byte) error {
	return Replace(name, permissions, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
