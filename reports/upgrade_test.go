package reports_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports"
	"github.com/gfxmatrix/gfxmatrix/reports/grid/gridtest"
)

// upgraded judges a run as an upgrade from its first row to its last.
func upgraded(run *results.Run) *results.Run {
	run.Upgrade = &results.Upgrade{From: run.Rows[0].Name, To: run.Rows[len(run.Rows)-1].Name}
	judge.CompareUpgrade(run, plan.Policy{})
	return run
}

func TestUpgradeIsRedForWhatOnlyTheNewRowHas(t *testing.T) {
	for _, c := range []struct {
		from, to   string
		incomplete bool
		want       string
	}{
		{"pass", "pass", false, "Green: moving from 6.4 to 7.2 breaks nothing"},
		{"pass", "warn", false, "Green"},
		{"fail", "pass", true, "Green"},
		{"fail", "fail", false, "Green"},
		{"known", "known", false, "Green"},
		{"fail", "fail", true, "No verdict: 1 cell stopped at a failure that 6.4 has too"},
		{"pass", "error", false, "No verdict"},
		{"pass", "fail", false, "Red: moving from 6.4 to 7.2 breaks 1 cell, with 1 new failure"},
		{"pass", "fail", true, "more may show once these are fixed"},
		{"pass", "known", false, "Red"},
		{"pass", "unsupported", false, "Red"},
		{"fail", "fail+fail:b", false, "Red: moving from 6.4 to 7.2 breaks 1 cell, with 1 new failure"},
	} {
		run := gridtest.Run("gfx90a\n6.4 " + c.from + "\n7.2 " + c.to)
		run.Cells[0].Incomplete, run.Cells[1].Incomplete = c.incomplete, c.incomplete && c.to != "pass"
		t.Run(c.from+" to "+c.to, func(t *testing.T) {
			wantEverywhere(t, upgraded(run), []string{"bug-report.md", "annotations.txt", "junit.xml"}, c.want)
			if s := junit(t, run); (s.Failures+s.Errors == 0) != strings.HasPrefix(c.want, "Green") {
				t.Errorf("JUnit counts %+v", s)
			}
		})
	}
}

func TestUpgradePairsCellsThatIncludeGaveDifferentKeys(t *testing.T) {
	run := withKernels("gfx90a\n6.4,v=1 fail\n6.4,v=2 pass\n7.2,v=1 fail\n7.2,v=2 pass", results.Kernel{Name: "k"})
	run.Cells[2].Axes["flags"], run.Cells[3].Axes["flags"] = "-new", "-new"
	if upgraded(run); judge.Verdict(run) != results.Green || run.Cells[3].KernelComparison.Cell != "6.4_gfx90a_2" {
		t.Errorf("the verdict is %s, and the kernels were compared with %+v", judge.Verdict(run), run.Cells[3].KernelComparison)
	}
}

func TestUpgradePage(t *testing.T) {
	run := withKernels("gfx90a gfx1100\n6.4 pass pass\n7.2 pass pass", results.Kernel{Name: "sum(float*)", VGPRs: 64})
	old := errorAt(1, "an old mistake", "Its fix.")
	inHeader := errorAt(30, "a template failed", "")
	inHeader.Evidence = "/usr/include/hip/detail.h:9: error: a template failed"
	run.Cells[0].SetFailures([]results.Failure{old, errorAt(2, "a feature that the old row lacks", "")})
	run.Cells[2].SetFailures([]results.Failure{old, errorAt(5, "not a constant", "Use a constant."), errorAt(9, "not a constant", "Use a constant."), inHeader})
	run.Cells[3].SetKernels([]results.Kernel{{Name: "sum(float*)", VGPRs: 64, Scratch: 32}})
	deprecated := func(name string) results.Warning {
		return results.Warning{Check: results.Deprecated, Signature: name, Message: name + " is deprecated", Location: &results.Location{File: "b.hip", Line: 2}, Hint: "Drop " + name + "."}
	}
	run.Cells[1].Warnings = []results.Warning{deprecated("gone"), deprecated("both"), ballot}
	run.Cells[3].Warnings = []results.Warning{deprecated("both"), deprecated("fresh"), ballot}
	golden(t, "terminal-upgrade.txt", draw(t, terminal, upgraded(run)))
	golden(t, "summary-upgrade.md", draw(t, reports.Markdown, run))
}

// A macro that is gone reads as 0 in an #if, so only the old row's warning names it.
func TestUpgradeUsesWhatOnlyTheOldRowWarnsOf(t *testing.T) {
	const likely = "The likely cause is line 4"
	for name, c := range map[string]struct {
		failures          []results.Failure
		stillWarns        bool
		explained, listed bool
	}{
		"an error below the use":       {failures: []results.Failure{errorAt(9, "unknown size", "")}, explained: true},
		"an error above it":            {failures: []results.Failure{errorAt(2, "unknown size", "")}, listed: true},
		"an error with its own fix":    {failures: []results.Failure{errorAt(9, "unknown size", "Another fix.")}, listed: true},
		"an error that names it":       {failures: []results.Failure{errorAt(4, "no LANES", "Define it.")}},
		"the new row still has it too": {failures: []results.Failure{errorAt(9, "unknown size", "")}, stillWarns: true, listed: true},
		"no error":                     {listed: true},
	} {
		run := gridtest.Run("gfx90a\n6.4 pass\n7.2 pass")
		run.Cells[0].Warnings = []results.Warning{{
			Check: results.Deprecated, Signature: "LANES", Message: "LANES is deprecated", Location: &results.Location{File: "a.hip", Line: 4}, Hint: "Define it.",
		}}
		if c.stillWarns {
			run.Cells[1].Warnings = run.Cells[0].Warnings
		}
		if c.failures != nil {
			run.Cells[1].SetFailures(c.failures)
		}
		got := draw(t, terminal, upgraded(run))
		if strings.Contains(got, likely) != c.explained || strings.Contains(got, "LANES is deprecated") != c.listed || strings.Count(got, "Define it.") != 1 {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestUpgradeGivesEachFixOnce(t *testing.T) {
	run := gridtest.Run("gfx90a\n6.4,dir=a pass\n6.4,dir=b pass\n7.2,dir=a pass\n7.2,dir=b pass")
	inFolder := errorAt(7, "another wording", "The fix.")
	inFolder.Location.File = "b/a.hip"
	run.Cells[2].SetFailures([]results.Failure{errorAt(5, "one wording", "The fix.")})
	run.Cells[3].SetFailures([]results.Failure{inFolder})
	got := draw(t, terminal, upgraded(run))
	if wantAll(t, got, "2 failures with the same fix, in 2 cells", " b/a.hip:7: error: another wording"); strings.Count(got, "The fix.") != 1 {
		t.Errorf("got:\n%s", got)
	}
}

func TestUpgradeListsEveryPlace(t *testing.T) {
	run := gridtest.Run("gfx90a gfx1100\n6.4 pass pass\n7.2 pass pass")
	var lines []string
	for line := range 200 {
		cell := &run.Cells[2+line%2]
		cell.SetFailures(append(cell.Failures, errorAt(line+1, fmt.Sprint("kind ", line%3), fmt.Sprint("hint ", line%3))))
		lines = append(lines, fmt.Sprintf("a.hip:%d:", line+1))
	}
	upgraded(run)
	wantAll(t, draw(t, terminal, run), append(lines, "200 new")...)
	wantAll(t, draw(t, reports.Markdown, run), lines...)
}

func TestUpgradeKeepsMarkupAsText(t *testing.T) {
	page := func(text string, r report) string {
		run := gridtest.Hostile(text)
		run.Upgrade = &results.Upgrade{From: text + "before", To: text}
		return draw(t, r, run)
	}
	checkLines(t, "terminal", page(gridtest.Markup, terminal))
	sameOutline(t, "Markdown", rendered(t, page("word", reports.Markdown)), rendered(t, page(gridtest.Markup, reports.Markdown)), "code")
}
