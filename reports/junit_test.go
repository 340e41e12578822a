package reports_test

import (
	"encoding/xml"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports"
	"github.com/gfxmatrix/gfxmatrix/reports/grid/gridtest"
)

type junitSuites struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
	Suites   []struct {
		Cases []junitCase `xml:"testcase"`
	} `xml:"testsuite"`
}

type junitCase struct {
	Children []struct{ XMLName xml.Name } `xml:",any"`
}

func (s junitSuites) cases() []junitCase {
	var cases []junitCase
	for _, suite := range s.Suites {
		cases = append(cases, suite.Cases...)
	}
	return cases
}

func junit(t *testing.T, run *results.Run) junitSuites {
	t.Helper()
	var suites junitSuites
	if err := xml.Unmarshal([]byte(draw(t, reports.JUnit, run)), &suites); err != nil {
		t.Fatal(err)
	}
	return suites
}

func TestJUnitTellsOutcomesApart(t *testing.T) {
	s := junit(t, gridtest.Run("a b c d e f g h\n6.2 pass flaky fail crash error known unsupported skipped"))
	if s.Tests != 8 || s.Failures != 2 || s.Errors != 1 || s.Skipped != 3 {
		t.Fatalf("the counts are %+v", s)
	}
	for i, want := range []string{"system-out", "flakyFailure", "failure", "failure", "error", "skipped", "skipped", "skipped"} {
		if got := s.cases()[i].Children[0].XMLName.Local; got != want {
			t.Errorf("case %d begins with <%s>, want <%s>", i, got, want)
		}
	}
}

func TestJUnitIsCleanJustWhenTheRunIsGreen(t *testing.T) {
	outcomes := []string{"pass", "flaky", "fail", "crash", "error", "known", "unsupported", "skipped", "newer-status"}
	for _, first := range outcomes {
		for _, second := range outcomes {
			run := gridtest.Run("gfx90a gfx942\n6.2 " + first + " " + second)
			judge.Compare(run, gridtest.Run("gfx90a gfx942\n6.2 fail pass"), plan.Policy{})
			s := junit(t, run)
			if clean := s.Failures+s.Errors == 0; clean != (judge.Verdict(run) == results.Green) {
				t.Errorf("%s beside %s is %s, with %d failures and %d errors", first, second, judge.Verdict(run), s.Failures, s.Errors)
			}
		}
	}
}
