package registration

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// folderSuffix follows the name of a copy of device code, in the name of the folder that Save writes.
// The folder has a file for each different host, since two host files can hold the same device code.
const folderSuffix = ".hosts"

// Saved is what Read returned, in a form that can leave the container in place of the host code.
type Saved struct {
	Units []Unit `json:",omitempty"`
	Error string `json:",omitempty"`
}

// Save reads a host file, and writes what it registers beside the copy of its device code.
func Save(host io.ReaderAt, copyPath string) error {
	units, err := Read(host)
	saved := Saved{Units: units}
	if err != nil {
		saved.Error = err.Error()
	}
	data, err := json.Marshal(saved)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(copyPath+folderSuffix, 0o755); err != nil {
		return err
	}
	// Commands that run side by side may write the same file, but then they write the same bytes.
	file, err := os.OpenFile(filepath.Join(copyPath+folderSuffix, fmt.Sprintf("%x", sha256.Sum256(data))), os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// Load returns all that Save wrote for a copy of device code. That is nothing if the copy is a whole file.
func Load(copyPath string) []Saved {
	entries, _ := os.ReadDir(copyPath + folderSuffix)
	hosts := make([]Saved, len(entries))
	for i, entry := range entries {
		data, err := os.ReadFile(filepath.Join(copyPath+folderSuffix, entry.Name()))
		if err != nil || json.Unmarshal(data, &hosts[i]) != nil {
			hosts[i] = Saved{Error: "the record of its host code is damaged"}
		}
	}
	return hosts
}
