package reports_test

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports"
	"github.com/gfxmatrix/gfxmatrix/reports/grid/gridtest"
)

func badgeTexts(t *testing.T, run *results.Run) []string {
	t.Helper()
	var svg struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(draw(t, reports.Badge, run)), &svg); err != nil {
		t.Fatal(err)
	}
	return svg.Texts
}

func TestSupportTable(t *testing.T) {
	run := recorded(t, "release-1")
	golden(t, "support.md", draw(t, reports.Support, run))
	golden(t, "badge.svg", draw(t, reports.Badge, run))
}

func TestSupportClaimsNoMoreThanTheCellsShow(t *testing.T) {
	tested := func(c *results.Cell) { c.GPUTest = results.GPUTestPassed }
	for _, c := range []struct {
		first, second string
		change        func(*results.Cell)
		want          string
	}{
		{"pass", ".", nil, "builds"},
		{"flaky", "warn", nil, "builds"},
		{"pass", ".", tested, "tested"},
		{"pass", "pass", tested, "builds"},
		{"pass", ".", func(c *results.Cell) { c.GPUTest = results.GPUTestNotRun }, "builds"},
		{"pass", ".", func(c *results.Cell) { c.Unverified = "no device code" }, "unverified"},
		{"pass", ".", func(c *results.Cell) { c.Outdated = true }, "no result"},
		{"known", ".", nil, "fails"},
		{"fail", "error", nil, "fails"},
		{"pass", "known", nil, "partly"},
		{"pass", "skipped", nil, "partly"},
		{"error", ".", nil, "no result"},
		{"unsupported", "unsupported", nil, "n/a"},
	} {
		run := gridtest.Run("gfx942\n6.2,v=1 " + c.first + "\n6.2,v=2 " + c.second)
		if c.change != nil {
			c.change(&run.Cells[0])
		}
		table := draw(t, reports.Support, run)
		wantAll(t, table, "MI300X", " "+c.want+" |\n")
		if strings.Contains(table, "tested") != (c.want == "tested") {
			t.Errorf("%s and %s give:\n%s", c.first, c.second, table)
		}
		if texts := badgeTexts(t, run); texts[len(texts)-1] != c.want {
			t.Errorf("%s and %s give the badge %q, want %q", c.first, c.second, texts, c.want)
		}
	}
}

func TestSupportKeepsMarkupAsText(t *testing.T) {
	run, plain := gridtest.Hostile(gridtest.Markup), gridtest.Hostile("word")
	table := draw(t, reports.Support, run)
	checkLines(t, "support", table)
	checkLines(t, "badge", draw(t, reports.Badge, run))
	sameOutline(t, "support", rendered(t, draw(t, reports.Support, plain)), rendered(t, table), "code")
	if texts := badgeTexts(t, run); !slices.ContainsFunc(texts, func(s string) bool { return strings.Contains(s, "<b class=planted>") }) {
		t.Errorf("the badge has %q", texts)
	}
}
