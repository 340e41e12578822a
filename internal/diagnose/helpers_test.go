package diagnose

import (
	"os"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

type sample struct {
	name, log string
	cause     results.Cause
	line      int // of the evidence, where known
}

type options struct {
	step     Step
	exitCode int
	rules    []config.LogRule
}

func failuresIn(log string, o options) []Failure {
	failures, _ := explain(strings.NewReader(log), o.exitCode, o.step, o.rules)
	return failures
}

func first(log string, o options) Failure { return failuresIn(log, o)[0] }

// summary is a line for each failure: its cause, its signature and, for a recorded command, its source.
func summary(failures []Failure) (lines []string) {
	for _, f := range failures {
		line := string(f.Cause) + " " + f.Signature
		if f.Command != nil {
			line += " @" + strings.TrimPrefix(f.Command.Source, "/src/")
		}
		lines = append(lines, line)
	}
	return lines
}

func read(t testing.TB, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
