package matrix

import (
	"io/fs"
	"os"
	"path"

	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// artifacts names the regular files that the job collected. Links are never followed.
func (a *attempt) artifacts() []string {
	var names []string
	// A job without artifacts has no such folder.
	_ = fs.WalkDir(os.DirFS(a.path("artifacts")), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			names = append(names, name)
		}
		return nil
	})
	return names
}

func (r *run) saveArtifacts(a *attempt, cell *results.Cell) error {
	for _, name := range a.artifacts() {
		file := a.path("artifacts", name)
		secret, err := r.masker.InFile(file)
		if err != nil {
			return err
		}
		// Masking would corrupt a binary.
		if secret || r.masker.Mask(name) != name {
			cell.Notes = append(cell.Notes, "the artifact "+r.masker.Mask(name)+" was left out: it holds a secret")
			continue
		}
		saved, err := r.saveFile(path.Join("artifacts", cell.ID, name), file)
		if err != nil {
			return err
		}
		cell.Artifacts = append(cell.Artifacts, saved)
	}
	return nil
}

func (r *run) saveFile(name, file string) (string, error) {
	content, err := os.Open(file)
	if err != nil {
		return "", err
	}
	defer content.Close()
	info, err := content.Stat()
	if err != nil {
		return "", err
	}
	return r.Recorder.Save(name, content, info.Mode().Perm()|0o600)
}
