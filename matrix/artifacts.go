package matrix

import (
	"io"
	"os"
	"path"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/secrets"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// furtherCompressions are the formats that the agent cannot unpack, because Go's standard library lacks them.
var furtherCompressions = []secrets.Compression{
	{Magic: "\xfd7zXZ\x00", Open: func(r io.Reader) (io.ReadCloser, error) {
		unpacked, err := xz.NewReader(r)
		return io.NopCloser(unpacked), err
	}},
	{Magic: "\x28\xb5\x2f\xfd", Open: func(r io.Reader) (io.ReadCloser, error) {
		unpacked, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return unpacked.IOReadCloser(), nil
	}},
}

var reasonsToLeaveOut = map[secrets.SearchResult]string{
	secrets.HoldsSecret: "it holds a secret",
	secrets.Unchecked:   "it nests too deeply, or unpacks to too much, to be searched for secrets",
}

func (r *runState) saveArtifacts(a *attempt, cell *results.Cell) error {
	for _, name := range a.Report.Artifacts {
		file := a.path(job.ArtifactsFolder, name)
		// The agent has searched it too, but cannot open every format.
		result, err := r.masker.Search(file, furtherCompressions...)
		if err != nil {
			return err
		}
		if result != secrets.Clean {
			cell.Notes = append(cell.Notes, "the artifact "+name+" was left out: "+reasonsToLeaveOut[result])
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

func (r *runState) saveFile(name, file string) (string, error) {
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
