package reports_test

import (
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports"
	"github.com/gfxmatrix/gfxmatrix/reports/grid/gridtest"
)

func large(rows, findings int) *results.Run {
	run := gridtest.Large(rows, findings)
	judge.Conclude(run)
	return run
}

func TestMarkdownShortensOnlyNearTheLimit(t *testing.T) {
	whole := draw(t, reports.Markdown, large(6, 300))
	if strings.Contains(whole, "shortened") || strings.Count(whole, "<details>") != 300 {
		t.Errorf("a report of %d bytes lacks something", len(whole))
	}

	short := draw(t, reports.Markdown, large(12, 600))
	if len(short) > 1<<20 || len(short) < 900_000 {
		t.Errorf("the shortened report has %d bytes", len(short))
	}
	wantAll(t, short[:400], "Red: 600 cells failed", "shortened", "log excerpts.")
	if findings, lines := strings.Count(short, "\n### "), strings.Count(short, "| clang 17.0 |"); findings != 600 || lines != 120 {
		t.Errorf("%d findings and %d lines are left, though excerpts should go first", findings, lines)
	}
}

func TestMarkdownKeepsFailuresWhenTheGridIsTooLarge(t *testing.T) {
	run := gridtest.Large(20, 1)
	for i := range run.Cells {
		cell := &run.Cells[i]
		cell.Axes["variant"] = cell.ID + strings.Repeat("長", 280)
		if i < len(run.Cells)-1 {
			cell.Failures = nil
			gridtest.Settle(cell, "pass")
		}
	}
	got := draw(t, reports.Markdown, run)
	if len(got) > 1<<20 {
		t.Errorf("the report has %d bytes", len(got))
	}
	wantAll(t, got, "grid lines.", "❌ fail |", "### ❌ Compile error in 1 cell")
}

func TestAnnotationIsOnePerFinding(t *testing.T) {
	got := draw(t, reports.Annotations, gridtest.Run("gfx90a gfx942\n6.0.0 crash crash\n6.2 fail fail"))
	if strings.Count(got, "\n") != 2 || strings.Count(got, "::error ") != 2 {
		t.Errorf("got:\n%s", got)
	}
	if got := draw(t, reports.Annotations, gridtest.Run("gfx90a gfx942\n6.2 pass flaky")); got != "" {
		t.Errorf("a green run gives:\n%s", got)
	}
}

func TestAnnotationsKeepToGitHubsLimits(t *testing.T) {
	if got := draw(t, reports.Annotations, large(1, 10)); strings.Count(got, "::error file=") != 10 {
		t.Errorf("ten findings give:\n%s", got)
	}

	run := large(1, 25)
	run.Findings[0].Summary, run.Cells[0].Rerun = strings.Repeat("é", 500), strings.Repeat("é", 5000)
	lines := strings.Split(strings.TrimSpace(draw(t, reports.Annotations, run)), "\n")
	if len(lines) != 10 {
		t.Fatalf("there are %d annotations", len(lines))
	}
	wantAll(t, lines[9], "title=16 more")
	_, rest, _ := strings.Cut(lines[0], "title=")
	title, message, _ := strings.Cut(strings.ReplaceAll(rest, "%0A", "\n"), "::")
	if len(title) > 255 || len(message) > 4096 || !utf8.ValidString(rest) {
		t.Errorf("the title has %d bytes and the message %d", len(title), len(message))
	}
}

func TestAnnotationPathsAreRelativeToTheRepository(t *testing.T) {
	for _, c := range []struct{ project, file, want string }{
		{"", "src/a.hip", "file=src/a.hip,line=7,title="},
		{"libs/fft", "./src/a.hip", "file=libs/fft/src/a.hip,line=7,title="},
		{"libs/fft", "../common/a.h", "file=libs/common/a.h,line=7,title="},
		{"", "a,b: 100%.hip", "file=a%2Cb%3A 100%25.hip,line=7,title="},
		{"", "../outside.h", "title="},
		{"libs/fft", "/opt/rocm/include/hip/hip_runtime.h", "title="},
	} {
		run := gridtest.Run("gfx90a\n6.2 fail")
		run.Project, run.Cells[0].Failures[0].Location = c.project, &results.Location{File: c.file, Line: 7}
		run.Cells[0].SetFailures(run.Cells[0].Failures)
		judge.Conclude(run)
		wantAll(t, draw(t, reports.Annotations, run), "::error "+c.want)
	}
}

func TestBugReportSaysWhatTheScriptIsWorth(t *testing.T) {
	run := recorded(t, "release-1-shard")
	wantAll(t, draw(t, bugReport, run), "It is not confirmed: repro.sh does not reproduce the crash: it compiles", "backend HIP")

	run.Reproducers[0].Files, run.Reproducers[0].Note = nil, "the command could not be captured"
	got := draw(t, bugReport, run)
	wantAll(t, got, "There is no script: the command could not be captured")
	if strings.Contains(got, "bash repro.sh") {
		t.Error("it offers a script that does not exist")
	}
}

func TestBugReportListsOnlyCellsThatTell(t *testing.T) {
	run := gridtest.Run("gfx908 gfx90a gfx942 gfx1030 gfx1100\n6.0.0 crash crash:other error fail flaky\n6.2 skipped error . . .")
	run.Reproducers = []results.Reproducer{{Signature: run.Cells[0].Signature, Cell: run.Cells[0].ID}}
	wantAll(t, draw(t, bugReport, run), "|---|\n| 6.0.0 | gfx908 | gfx1100 |\n")
	if err := reports.BugReport(io.Discard, run, results.Reproducer{Cell: "absent"}); err == nil {
		t.Error("a reproducer of another run was accepted")
	}
}
