package diagnose

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// labelled reads the logs that a folder's labels.tsv lists: a header, then a file and a cause a line.
func labelled(t *testing.T, dir string) []sample {
	t.Helper()
	var samples []sample
	for _, row := range strings.Split(strings.TrimSpace(read(t, filepath.Join(dir, "labels.tsv"))), "\n")[1:] {
		fields := strings.Split(row, "\t")
		samples = append(samples, sample{name: fields[0], log: read(t, filepath.Join(dir, fields[0])), cause: results.Cause(fields[1])})
	}
	return samples
}

func publicLogs(t *testing.T) []sample {
	t.Helper()
	dir := os.Getenv("GFXMATRIX_TEST_LOGS")
	if dir == "" {
		t.Skip("set GFXMATRIX_TEST_LOGS to a folder of logs with a labels.tsv")
	}
	samples := labelled(t, dir)
	tables, _ := filepath.Glob(filepath.Join(dir, "*", "labels.tsv"))
	for _, table := range tables {
		samples = append(samples, labelled(t, filepath.Dir(table))...)
	}
	return samples
}

func TestLabelledLogs(t *testing.T) {
	samples := publicLogs(t)
	right := 0
	for _, s := range samples {
		d := first(s.log, options{})
		switch d.Cause {
		case s.cause:
			right++
			t.Logf("%s: %s: %s", s.name, d.Cause, d.Signature)
		case results.Network:
			t.Errorf("%s: %s was taken for network: %s", s.name, s.cause, d.Evidence)
		default:
			t.Logf("%s: missed: got %s, want %s: %s", s.name, d.Cause, s.cause, d.Evidence)
		}
	}
	t.Logf("%d of %d right", right, len(samples))
	if right*100 < len(samples)*97 {
		t.Errorf("%d of %d right, want at least 97%%", right, len(samples))
	}
}
