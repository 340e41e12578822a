package logfile

import (
	"io"
	"strings"
	"testing"
)

func shortened(t *testing.T, log string, evidence int) string {
	t.Helper()
	kept, err := io.ReadAll(Shorten(strings.NewReader(log), int64(len(log)), int64(evidence), "the verdict"))
	if err != nil {
		t.Fatal(err)
	}
	return string(kept)
}

func TestLogWithinTheLimitIsWhole(t *testing.T) {
	if log := strings.Repeat("x", 8<<20); shortened(t, log, 0) != log {
		t.Error("a log of 8 MiB was changed")
	}
}

func TestLongLogKeepsStartEvidenceAndEnd(t *testing.T) {
	const size = 20 << 20
	for _, at := range []int{10, head - 3, size / 2, size - tail - 3, size - 10} {
		log := "START" + strings.Repeat("x", at) + "EVIDENCE" + strings.Repeat("x", size-at) + "END"
		kept := shortened(t, log, at+len("START"))
		if !strings.HasPrefix(kept, "START") || strings.Count(kept, "EVIDENCE") != 1 || !strings.HasSuffix(kept, "END") ||
			!strings.Contains(kept, "bytes left out; the verdict]") || len(kept) > 8<<20+200 {
			t.Errorf("with the evidence at %d, the %d bytes kept lack a part or are too many", at, len(kept))
		}
	}
}
