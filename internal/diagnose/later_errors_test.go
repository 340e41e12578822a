package diagnose

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/config"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Each output is read as a command by itself, as the record of a step, and as a log with no record.
func TestEveryIndependentErrorIsAFailure(t *testing.T) {
	for _, file := range txtar.Parse([]byte(read(t, "testdata/errors.txtar"))).Files {
		t.Run(file.Name, func(t *testing.T) {
			var want []string
			for line := range strings.Lines(string(file.Data)) {
				if evidence, marked := strings.CutPrefix(line, "»"); marked {
					want = append(want, strings.TrimSpace(evidence))
				}
			}
			output := strings.ReplaceAll(string(file.Data), "»", "")
			command := compiled("a", output)
			step, _ := Record(failedStep(command), strings.NewReader(output+recipe("a.o", 1)), Build, nil)
			for way, failures := range map[string][]Failure{"command": Command(&command, nil), "step": step, "log": failuresIn(output, options{})} {
				var got []string
				for _, f := range failures {
					got = append(got, f.Evidence)
					if f.StoppedEarly != strings.HasSuffix(file.Name, "stops") || (f.Command == nil) != (way == "log") {
						t.Errorf("%s: %s: stopped early: %t, command: %v", way, f.Evidence, f.StoppedEarly, f.Command)
					}
				}
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("%s:\n%s", way, diff)
				}
			}
		})
	}
}

func failedStep(commands ...job.Command) job.StepRecord {
	return job.StepRecord{Exit: job.Exit{Code: 2}, Commands: commands}
}

func TestSourcesOfOneNameFailApart(t *testing.T) {
	x, y := compiled("a", errorIn("a")), compiled("a", errorIn("a"))
	y.Dir, y.Source = "/src/y", "/src/y/a.hip"
	log := errorIn("a") + recipe("a.o", 1) + errorIn("a") + recipe("y/a.o", 1)
	if failures, _ := Record(failedStep(x, y), strings.NewReader(log), Build, nil); len(failures) != 2 {
		t.Errorf("got %q, want a failure for each folder", summary(failures))
	}
}

func TestAUsersRuleHidesNoOtherError(t *testing.T) {
	command := compiled("a", "a.hip:1:1: error: one\na.hip:2:1: error: two\na.hip:3:1: error: three\n")
	for _, word := range []string{"one", "two"} {
		failures := Command(&command, []config.LogRule{{Pattern: regexp.MustCompile(word), Cause: results.UnsupportedTarget, Reason: "ours"}})
		if len(failures) != 3 || failures[0].Hint != "ours" {
			t.Errorf("with a rule for %q: got %q", word, summary(failures))
		}
	}
}

func TestACommandWithTooManyErrorsCountsAsStopped(t *testing.T) {
	var output strings.Builder
	for i := range maxLaterPerCommand + 5 {
		fmt.Fprintf(&output, "a.hip:%d:1: error: no\n", i+1)
	}
	command := compiled("a", output.String())
	if failures := Command(&command, nil); len(failures) != maxLaterPerCommand+1 || !failures[0].StoppedEarly {
		t.Errorf("got %d failures, stopped early: %t", len(failures), failures[0].StoppedEarly)
	}
}
