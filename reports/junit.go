package reports

import (
	"cmp"
	"encoding/xml"
	"io"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTally
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitTally
	Started string `xml:"timestamp,attr,omitempty"`
	// Properties is nil where there are none, since the schema allows no empty list.
	Properties *junitProperties `xml:"properties"`
	Cases      []lazyCase       `xml:"testcase"`
}

type junitProperties struct {
	List []junitProperty `xml:"property"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitTally struct {
	Name     string       `xml:"name,attr"`
	Tests    int          `xml:"tests,attr"`
	Failures int          `xml:"failures,attr"`
	Errors   int          `xml:"errors,attr"`
	Skipped  int          `xml:"skipped,attr"`
	Time     junitSeconds `xml:"time,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    junitSeconds  `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	// Flakes is Maven Surefire's extension, which most readers of JUnit know.
	Flakes []junitProblem `xml:"flakyFailure"`
	Output string         `xml:"system-out,omitempty"`
}

// lazyCase makes a test case only when it is written, so that a large report is never whole in memory.
type lazyCase func() junitCase

func (c lazyCase) MarshalXML(encoder *xml.Encoder, start xml.StartElement) error {
	return encoder.EncodeElement(c(), start)
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// junitSeconds is written without an exponent, which some readers refuse.
type junitSeconds float64

func (s junitSeconds) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(s), 'f', 3, 64), nil
}

// JUnit writes a test suite for each row and a test case for each cell. It has a failure or an error
// exactly when the run is not green.
//
//   - A cell that makes the run red is a failure, and one with the status error is an error.
//   - A flaky cell passes, with a flakyFailure for each earlier attempt.
//   - Any other cell that did not pass is skipped. That includes known and old failures.
func JUnit(w io.Writer, run *results.Run) error {
	report := junitReport{junitTally: junitTally{Name: "gfxmatrix"}}
	suites := map[string]*junitSuite{}
	// add counts a case by its outline, which lacks only the details. The verdict's case has no row.
	add := func(row string, outline junitCase, whole lazyCase) {
		if suites[row] == nil {
			suites[row] = newSuite(run, row, outline.Class)
			report.Suites = append(report.Suites, suites[row])
		}
		suite := suites[row]
		suite.Cases = append(suite.Cases, whole)
		suite.count(outline)
		report.count(outline)
	}
	crashes := crashesByCell(run)
	for i := range run.Cells {
		cell := &run.Cells[i]
		add(cell.ROCm, caseOf(run, cell, ""), func() junitCase { return caseOf(run, cell, caseDetails(cell, crashes[cell.ID])) })
	}
	if unexplained(run) {
		c := junitCase{Name: "verdict", Class: "gfxmatrix", Error: &junitProblem{Message: verdict(run).Text}}
		add("", c, func() junitCase { return c })
	}
	report.Time = cmp.Or(junitSeconds(run.Seconds), report.Time)

	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	if err := encoder.Encode(report); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

// newSuite starts the suite of a row. Its properties say what was built, and give the row's notes.
func newSuite(run *results.Run, rowName, name string) *junitSuite {
	suite := &junitSuite{junitTally: junitTally{Name: name}}
	if !run.Started.IsZero() {
		suite.Started = run.Started.UTC().Format("2006-01-02T15:04:05")
	}
	var list facts
	if run.Source != nil {
		list.add("commit", literal, run.Source.Commit)
		list.add("digest", literal, run.Source.Digest)
	}
	for _, row := range run.Rows {
		if row.Name == rowName {
			list.addSome("note", row.Notes)
		}
	}
	if len(list) > 0 {
		suite.Properties = &junitProperties{}
	}
	for _, f := range list {
		suite.Properties.List = append(suite.Properties.List, junitProperty{f.Label, f.Text})
	}
	return suite
}

func (t *junitTally) count(c junitCase) {
	t.Tests++
	t.Time += c.Time
	switch {
	case c.Failure != nil:
		t.Failures++
	case c.Error != nil:
		t.Errors++
	case c.Skipped != nil:
		t.Skipped++
	}
}

func caseDetails(cell *results.Cell, crashes facts) string {
	details := cellFacts(cell, crashes).String()
	if lines := excerpt(mainFailure(cell), maxExcerptLines); lines != nil {
		details += "\n\n" + strings.Join(lines, "\n")
	}
	return details
}

func caseOf(run *results.Run, cell *results.Cell, details string) junitCase {
	c := junitCase{Name: prose(cell.ID), Class: prose("ROCm " + cell.ROCm), Time: junitSeconds(cell.Seconds)}
	problem := &junitProblem{Message: prose(cmp.Or(cell.Evidence, string(cell.Status))), Type: prose(string(cell.Cause)), Text: details}
	skip := func(reason string) { c.Skipped, c.Output = &junitProblem{Message: prose(reason)}, details }

	switch status := cell.Status; {
	case judge.BlockingWarning(cell) != nil && (!status.Red() || oldFailure(run, cell)):
		warning := judge.BlockingWarning(cell)
		c.Failure = &junitProblem{Message: prose(warning.Message), Type: prose(string(warning.Check)), Text: details}
	case status.Passed():
		c.Flakes, c.Output = flakesOf(cell), details
	case judge.TurnsRed(run, cell):
		c.Failure = problem
	case status == results.Known:
		skip(because("known failure", cmp.Or(cell.Reason, cell.Evidence)))
	case status == results.Unsupported || status == results.Skipped:
		skip(because(string(status), cell.Evidence))
	case oldFailure(run, cell):
		skip(because("still failing, as in the baseline", cell.Evidence))
	default:
		c.Error = problem
	}
	return c
}

func flakesOf(cell *results.Cell) []junitProblem {
	if cell.Status != results.Flaky {
		return nil
	}
	var flakes []junitProblem
	for _, attempt := range cell.Attempts {
		if attempt.Cause != "" {
			message := cmp.Or(attempt.Evidence, string(attempt.Cause))
			flakes = append(flakes, junitProblem{Message: prose(message), Type: prose(string(attempt.Cause))})
		}
	}
	if flakes == nil {
		return []junitProblem{{Message: retryReason(cell)}}
	}
	return flakes
}
