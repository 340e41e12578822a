package matrix

import (
	"os"
	"path"

	"github.com/gfxmatrix/gfxmatrix/internal/runner/job"
	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

func (r *run) saveArtifacts(a *attempt, cell *results.Cell) error {
	for _, name := range a.Report.Artifacts {
		saved, err := r.saveFile(path.Join("artifacts", cell.ID, name), a.path(job.ArtifactsFolder, name))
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
