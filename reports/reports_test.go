package reports_test

import (
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports"
	"github.com/gfxmatrix/gfxmatrix/reports/grid/gridtest"
)

var update = flag.Bool("update", false, "rewrite the golden files")

type report func(io.Writer, *results.Run) error

// formats is every report, by the name of its golden file.
var formats = map[string]report{
	"terminal.txt":    terminal,
	"summary.md":      reports.Markdown,
	"annotations.txt": reports.Annotations,
	"junit.xml":       reports.JUnit,
	"report.html":     reports.HTML,
	"bug-report.md":   bugReport,
}

func terminal(w io.Writer, run *results.Run) error {
	return reports.Terminal(w, run, reports.TerminalOptions{Folder: "gfxmatrix-out"})
}

func bugReport(w io.Writer, run *results.Run) error {
	if len(run.Reproducers) == 0 {
		return nil
	}
	return reports.BugReport(w, run, run.Reproducers[0])
}

func draw(t failer, r report, run *results.Run) string {
	t.Helper()
	var out strings.Builder
	if err := r(&out, run); err != nil {
		t.Fatalf("%v", err)
	}
	return out.String()
}

// recorded reads a results.json that release 1 wrote.
func recorded(t *testing.T, name string) *results.Run {
	t.Helper()
	file, err := os.Open(filepath.Join("..", "internal", "results", "testdata", name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	run, err := results.Read(file)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	name = filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(name, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs; -update rewrites it (-want +got):\n%s", name, diff)
	}
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}

func TestGolden(t *testing.T) {
	for name, r := range formats {
		// A browser judges the page.
		if name != "report.html" {
			t.Run(name, func(t *testing.T) { golden(t, name, draw(t, r, recorded(t, "release-1"))) })
		}
	}
}

func TestReportsLeaveTheRunAlone(t *testing.T) {
	run := recorded(t, "release-1")
	for name, r := range formats {
		if first, second := draw(t, r, run), draw(t, r, run); first != second {
			t.Errorf("%s differs from one time to the next", name)
		}
		if diff := cmp.Diff(recorded(t, "release-1"), run); diff != "" {
			t.Fatalf("%s changed the run:\n%s", name, diff)
		}
	}
}

func TestRunWithoutConclusionsIsDrawnTheSame(t *testing.T) {
	run := recorded(t, "release-1")
	run.Findings = nil
	for name, r := range formats {
		if diff := cmp.Diff(draw(t, r, recorded(t, "release-1")), draw(t, r, run)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestEveryReportSaysWhyARunIsNotGreen(t *testing.T) {
	missing := gridtest.Run("gfx90a\n6.2 pass")
	missing.MissingShards = []int{2, 4}
	interrupted := gridtest.Run("gfx90a gfx942\n6.2 pass skipped")
	interrupted.Interrupted = true
	for reason, run := range map[string]*results.Run{
		"No verdict: shards 2 and 4 are missing":                        missing,
		"No verdict: the run was interrupted; 1 cell came to no result": interrupted,
		"compiler has any of the targets":                               gridtest.Run("gfx942\n5.7 unsupported"),
		"No verdict: there are no cells":                                {},
		"shards 1 and 3 are missing":                                    recorded(t, "release-1-merged"),
	} {
		for name, r := range formats {
			if name != "bug-report.md" {
				wantAll(t, strings.ReplaceAll(draw(t, r, run), "\n   ", " "), reason)
			}
		}
	}
}

type fullDisk struct{}

var errFull = errors.New("no space left")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestWriteErrorsAreReturned(t *testing.T) {
	for name, r := range formats {
		if err := r(fullDisk{}, recorded(t, "release-1")); !errors.Is(err, errFull) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
