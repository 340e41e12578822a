package diagnose

import (
	"os"
	"strings"
	"testing"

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
	rules    []Rule
}

func faultsIn(log string, o options) []Fault {
	faults, _ := explain(strings.NewReader(log), o.exitCode, o.step, o.rules)
	return faults
}

func first(log string, o options) Fault { return faultsIn(log, o)[0] }

// summary is a line for each fault: its cause, its signature and, for a recorded command, its source.
func summary(faults []Fault) (lines []string) {
	for _, f := range faults {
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
