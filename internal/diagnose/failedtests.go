package diagnose

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

const maxFailedTests = 100

// testName captures the name in a line of ctest, gtest, pytest, unittest, or a runner that says FAIL.
var testName = regexp.MustCompile(`Test +#\d+: (.+?) \.\.|\[  FAILED  \] ([A-Za-z_][^\s,]*)|(\S+\.py::\S+)|^(?:FAIL|ERROR): (\w+ \([\w.]+\))|FAIL: (\S+)`)

// failedTests holds the first line about each test that failed. Runners name one several times.
type failedTests struct {
	clues []*clue
	names []string
}

func (t *failedTests) add(c *clue) {
	if len(t.clues) == maxFailedTests {
		return
	}
	if m := testName.FindStringSubmatch(c.evidence); m != nil && !slices.Contains(t.names, cmp.Or(m[1:]...)) {
		t.clues, t.names = append(t.clues, c), append(t.names, cmp.Or(m[1:]...))
	}
}

// besides lists the tests other than the one that the chosen clue is about. A clue that names none,
// such as a GPU fault, is taken to be about the first.
func (t *failedTests) besides(chosen *clue) []Failure {
	if chosen.is(results.CompilerCrash, results.CompileError, results.LinkError) {
		return nil // Tests fail for want of what was not built.
	}
	own := max(0, slices.Index(t.clues, chosen))
	var list []Failure
	for i, c := range t.clues {
		if i != own {
			list = append(list, c.failure())
		}
	}
	return list
}
