package reports_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports"
	"github.com/gfxmatrix/gfxmatrix/reports/grid/gridtest"
)

// wantEverywhere looks in every report but those named, whatever its line breaks and code spans.
func wantEverywhere(t *testing.T, run *results.Run, except []string, parts ...string) {
	t.Helper()
	for name, r := range formats {
		if !slices.Contains(except, name) {
			text := strings.Join(strings.Fields(strings.ReplaceAll(draw(t, r, run), "`", "")), " ")
			t.Run(name, func(t *testing.T) { wantAll(t, text, parts...) })
		}
	}
}

func investigated() *results.Run {
	run := gridtest.Run("gfx90a gfx1100\n5.7 pass pass\n6.4 pass pass\n6.0 fail+crash pass\n6.2 pass pass")
	run.Cells[4].Failures[1].Location = &results.Location{File: "main.hip"}
	run.Reproducers = []results.Reproducer{{
		Signature: "compiler-crash", Cell: "6.0_gfx90a", Folder: "crashes/a", Files: []string{"repro.sh", "reduced.ll"}, Confirmed: true,
		Location:    &results.Location{File: "lib/divide.h", Line: 4, Column: 12, Function: "divide"},
		Workarounds: []results.Workaround{{Flags: []string{"-O1"}}, {Without: []string{"-mllvm", "-global-isel"}}}, WorkaroundsTried: 9,
		Reduced: "reduced.ll", ReducedCommand: "clang -c reduced.ll", ReducedText: "define i128 @f(i128 %a) {\n  %q = udiv i128 1, %a\n  ret i128 %q\n}\n",
		Unfinished: "it ran out of time",
	}}
	judge.Conclude(run)
	return run
}

func TestEveryReportShowsTheWayOutOfACrash(t *testing.T) {
	run := investigated()
	wantEverywhere(t, run, nil, "lib/divide.h:4:12 in divide", "compiled, not run: add -O1, or drop -mllvm -global-isel")
	wantEverywhere(t, run, []string{"bug-report.md"}, "crashes/a/reduced.ll", "it ran out of time", "known: [{rocm: ", "gfxmatrix shell --cell 6.0_gfx90a")
	wantAll(t, draw(t, terminal, run), "builds on   6.2\n")
	wantAll(t, draw(t, reports.Annotations, run), "::error file=lib/divide.h,line=4,col=12,title=Compiler crash")
	golden(t, "bug-report-reduced.md", draw(t, bugReport, run))

	run.Reproducers[0].Workarounds = nil
	wantEverywhere(t, run, nil, "none of the 9 changes tried helps")
}

func TestPastedKnownEntryToleratesTheCrashAlone(t *testing.T) {
	run := gridtest.Run("gfx90a gfx1100\n6.10 crash pass\n6.2 pass pass")
	crash := results.Failure{Cause: results.CompilerCrash, Signature: `Cannot select: "i128" = \udiv, {a} # é`}
	run.Cells[0].SetFailures([]results.Failure{crash})
	judge.Conclude(run)
	entry := regexp.MustCompile(`known: \[.*`).FindString(draw(t, terminal, run))
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "gfxmatrix.yaml"), []byte("rocm: [6.10, 6.2]\ngfx: [gfx90a, gfx1100]\nbuild: make\n"+entry), 0o644); err != nil {
		t.Fatal(err)
	}
	p, err := plan.Load(dir, "", plan.Selection{})
	if err != nil {
		t.Fatal(err)
	}
	for i := range run.Cells {
		if judge.SetStatus(&run.Cells[i], []results.Failure{crash}, p.Known); (run.Cells[i].Status == results.Known) != (i == 0) {
			t.Errorf("with %s, %s is %s", entry, run.Cells[i].ID, run.Cells[i].Status)
		}
	}
}

func TestErrorIsAnnotatedOnTheNewFailuresFile(t *testing.T) {
	run := gridtest.Run("gfx90a\n6.2 fail:old+fail:new")
	run.Cells[0].Failures[0].Location = &results.Location{File: "old.hip", Line: 1}
	run.Cells[0].Failures[1].Location = &results.Location{File: "new.hip", Line: 2}
	run.Cells[0].SetFailures(run.Cells[0].Failures)
	judge.Compare(run, gridtest.Run("gfx90a\n6.2 fail:old"), plan.Policy{})
	got := regexp.MustCompile(`(?m)^::\w+ file=[^,]*`).FindAllString(draw(t, reports.Annotations, run), -1)
	if !slices.Equal(got, []string{"::error file=new.hip", "::warning file=old.hip"}) {
		t.Errorf("got %q", got)
	}
	wantAll(t, draw(t, reports.JUnit, run), `<failure message="evidence of compile-error new"`, "also: (still failing) old.hip:1: evidence of compile-error old")
}

func TestManyErrorsOfTheSameCellsReadAsOneFinding(t *testing.T) {
	var failures []string
	for i := range 40 {
		failures = append(failures, fmt.Sprint("fail:", i))
	}
	got := draw(t, terminal, gridtest.Run("gfx90a\n6.2 "+strings.Join(failures, "+")))
	wantAll(t, got, "also        evidence of compile-error 20\n", "and 19 more")
	if strings.Count(got, "Compile error in 1 cell") != 1 {
		t.Errorf("got:\n%s", got)
	}
}

func TestEveryLineOfARepeatedErrorOrWarningIsListed(t *testing.T) {
	run := gridtest.Run("gfx90a gfx942\n6.2 pass pass")
	again := ballot
	again.Location = &results.Location{File: "src/vote.hip", Line: 70}
	for i := range run.Cells {
		run.Cells[i].SetFailures([]results.Failure{errorAt(5, "no such name", ""), errorAt(9, "no such name", "")})
		run.Cells[i].Warnings = []results.Warning{ballot, again}
	}
	judge.Conclude(run)
	got := draw(t, terminal, run)
	for _, place := range []string{"a.hip:5:", "a.hip:9:", "vote.hip:7:", "vote.hip:70"} {
		if strings.Count(got, place) != 1 {
			t.Errorf("%s is not there once:\n%s", place, got)
		}
	}
}

func TestExcusedCellThatStoppedEarlyIsMarked(t *testing.T) {
	run := gridtest.Run("gfx90a gfx942 gfx1100\n6.2 known fail fail:new")
	judge.Compare(run, gridtest.Run("gfx90a gfx942 gfx1100\n6.2 known fail pass"), plan.Policy{})
	for i := range run.Cells {
		run.Cells[i].Incomplete = true
	}
	wantAll(t, draw(t, terminal, run), "~ known+  ✖ fail+  ✖ fail new")
	wantEverywhere(t, run, []string{"bug-report.md", "annotations.txt"}, "make -k", "ninja -k 0")
}

func TestReportsSayWhatWasBuilt(t *testing.T) {
	run := gridtest.Run("gfx90a gfx942\n6.2 pass pass")
	run.Source = &results.Source{Commit: "4f81c41a09bbbbbb", Digest: "sha256:9c1e0b7d52aacccccc"}
	run.Started = time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)
	run.Rows[0].Notes = []string{"add packages: librocblas-dev"}
	wantEverywhere(t, run, []string{"bug-report.md", "annotations.txt"}, "4f81c41a09", "9c1e0b7d52aa", "2026-03-04", "add packages: librocblas-dev")

	run.Cells[1].Outdated = true
	wantAll(t, draw(t, terminal, run), "✔ pass old")
	wantEverywhere(t, run, []string{"bug-report.md"}, "No verdict: 1 cell must be built again")
}
