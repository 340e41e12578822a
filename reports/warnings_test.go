package reports_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports"
	"github.com/gfxmatrix/gfxmatrix/reports/grid/gridtest"
)

var ballot = results.Warning{
	Check: results.WaveWidth, Signature: "ballot", Message: "the upper half of a ballot is lost", Kernel: "vote(int)",
	Location: &results.Location{File: "src/vote.hip", Line: 7, Column: 3}, Hint: "Keep it in 64 bits.",
}

func TestEveryReportShowsAWarningAndStaysGreen(t *testing.T) {
	run := gridtest.Run("gfx90a gfx942 gfx1100\n6.2 pass pass pass")
	run.Cells[0].Warnings, run.Cells[1].Warnings = []results.Warning{ballot}, []results.Warning{ballot}
	run.Cells[2].SkippedChecks = []results.SkippedCheck{{Check: results.XNACK, Reason: "the code is SPIR-V"}}
	judge.Conclude(run)
	wantEverywhere(t, run, []string{"bug-report.md"}, "wave-width", ballot.Message, "src/vote.hip:7:3", "vote(int)", ballot.Hint)
	wantEverywhere(t, run, []string{"bug-report.md", "annotations.txt"}, "not checked", "xnack: the code is SPIR-V")
	golden(t, "terminal-warning.txt", draw(t, terminal, run))
	wantAll(t, draw(t, reports.Markdown, run), "✅ Green", "| ⚠️ pass warn | ⚠️ pass warn | ✅ pass |")
	wantAll(t, draw(t, reports.Annotations, run), "::warning file=src/vote.hip,line=7,col=3,title=Warning from wave-width in 2 cells%3A only wave64 targets::")
	if s := junit(t, run); s.Failures+s.Errors+s.Skipped != 0 {
		t.Errorf("JUnit counts %+v", s)
	}
}

func TestFailedCheckNamesItsCheckAndKernel(t *testing.T) {
	run := gridtest.Run("gfx90a\n6.2 pass")
	run.Cells[0].SetFailures([]results.Failure{{
		Cause: results.LaunchError, Check: results.MissingKernel, Kernel: "scale(int)", Signature: "s", Evidence: "the target lacks it",
	}})
	judge.Conclude(run)
	wantEverywhere(t, run, []string{"bug-report.md"}, "missing-kernel", "scale(int)", "the target lacks it")
}

func TestNewWarningsComeFirst(t *testing.T) {
	run := gridtest.Run("gfx90a\n6.2 warn:old+warn:new")
	run.Compared, run.Cells[0].Warnings[0].InBaseline = true, true
	judge.Conclude(run)
	for name, r := range formats {
		got := regexp.MustCompile(`message of \w+`).FindAllString(draw(t, r, run), 2)
		if name != "bug-report.md" && !slices.Equal(got, []string{"message of new", "message of old"}) {
			t.Errorf("%s has %q", name, got)
		}
	}
	wantAll(t, draw(t, terminal, run), "Against the baseline: 1 new warning\n")
}

func TestThousandsOfWarningsGiveAShortReport(t *testing.T) {
	run := gridtest.Run("gfx90a gfx942\n6.2 pass pass")
	for i := range 6000 {
		w := ballot
		w.Signature, w.Hint = fmt.Sprint(i), fmt.Sprint("hint ", i%300)
		cell := &run.Cells[i%2]
		cell.Warnings = append(cell.Warnings, w)
		cell.SkippedChecks = append(cell.SkippedChecks, results.SkippedCheck{Check: results.LaunchLimits, Reason: fmt.Sprint("cannot read file ", i)})
	}
	run.Cells[1].Warnings = append(run.Cells[1].Warnings, results.Warning{Check: results.Deprecated, Message: "the only one of its check"})
	judge.Conclude(run)
	for name, r := range map[string]report{"terminal": terminal, "Markdown": reports.Markdown} {
		got := draw(t, r, run)
		wantAll(t, got, "6001 warnings", "the only one of its check", "And 5800 more warnings", "5999 other reasons")
		if lines := strings.Count(got, "\n"); lines > 250 {
			t.Errorf("%s has %d lines", name, lines)
		}
	}
	if size := len(draw(t, reports.JUnit, run)); size > 20_000 {
		t.Errorf("JUnit has %d bytes", size)
	}
}
