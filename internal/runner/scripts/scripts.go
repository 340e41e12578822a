// Package scripts holds what runs inside a row: the same bash for a container and for this machine.
// The scripts only act and collect; what the collected files mean is decided in Go.
package scripts

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

//go:embed bash/*.sh
var embedded embed.FS

// Write puts the scripts in a new folder, which a runner makes available as $GFXMATRIX_SCRIPTS.
func Write(dir string) error {
	files, err := fs.Sub(embedded, "bash")
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	return errors.Join(os.Chmod(filepath.Join(dir, "compiler.sh"), 0o755), os.Chmod(filepath.Join(dir, "list-headers.sh"), 0o755))
}
