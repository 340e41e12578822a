package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/internal/diagnose/logfiles"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// explanation is what explain --json prints: the failure that decides, and then all of them.
type explanation struct {
	explainedFailure
	Failures []explainedFailure `json:"failures"`
}

type explainedFailure struct {
	Cause    results.Cause `json:"cause"`
	Retry    bool          `json:"retry"`
	Evidence string        `json:"evidence"`
	// Log names the file in a zip archive.
	Log       string            `json:"log,omitempty"`
	Line      int               `json:"line"`
	Signature string            `json:"signature"`
	Location  *results.Location `json:"location,omitempty"`
	Hint      string            `json:"hint,omitempty"`
	Excerpt   string            `json:"excerpt,omitempty"`
	Blame     results.Blame     `json:"blame"`
}

var whoseFault = map[results.Blame]string{
	results.BlameProject:        " (the project's fault)",
	results.BlameCompiler:       " (the compiler's fault)",
	results.BlameRow:            " (the machine or image lacks something)",
	results.BlameInfrastructure: " (the infrastructure's fault)",
}

func explainCommand() *cobra.Command {
	var asJSON bool
	var configFile string
	var exitCode int
	command := &cobra.Command{
		Use:   "explain LOG|-",
		Short: "Say why a build failed, from its log",
		Long: "List the failures in the log of any CI or terminal, first the one that decides. The log may be gzipped, " +
			"or the zip archive of a whole run. The rules of gfxmatrix.yaml apply too.",
		Example: `  gfxmatrix explain build.log
  gfxmatrix explain logs_12345.zip
  make 2>&1 | gfxmatrix explain - --json`,
		Args: needs("one log, or - for standard input", cobra.ExactArgs(1)),
		RunE: func(_ *cobra.Command, args []string) error {
			configuration, err := config.Read(".", configFile)
			if err != nil {
				return err
			}
			rules, err := configuration.LogRules()
			if err != nil {
				return err
			}
			file := os.Stdin
			if args[0] != "-" {
				if file, err = os.Open(args[0]); err != nil {
					return err
				}
				defer file.Close()
			}
			failures, err := explainFile(file, exitCode, rules)
			switch {
			case err != nil:
				return fmt.Errorf("%s: %w", args[0], err)
			case asJSON:
				return printJSON(explanation{failures[0], failures})
			default:
				return describeFailures(failures).print()
			}
		},
	}
	jsonFlag(command, &asJSON)
	configFlag(command, &configFile)
	command.Flags().IntVar(&exitCode, "exit-code", 0, "the `STATUS` with which the build ended, if known")
	return command
}

// explainFile lists at least one failure. Of several logs, those that show a real break come first.
func explainFile(file *os.File, exitCode int, rules []config.LogRule) ([]explainedFailure, error) {
	var byLog [][]explainedFailure
	anyMarked := false
	err := logfiles.Each(file, func(log logfiles.Log) error {
		found, err := diagnose.Explain(log, exitCode, rules)
		var failures []explainedFailure
		for _, f := range found {
			retry := f.Cause == results.Network || f.Cause == results.OutOfMemory
			failures = append(failures, explainedFailure{f.Cause, retry, f.Evidence, log.Name, f.Line, f.Signature, f.Location, f.Hint, f.Excerpt, f.Blamed()})
		}
		byLog, anyMarked = append(byLog, failures), anyMarked || log.Marked
		return err
	})
	if err != nil {
		return nil, err
	}
	isUnknown := func(failures []explainedFailure) bool { return failures[0].Cause == results.Unknown }
	// Where nothing marks the jobs that failed, a log with no known failure is taken for one that passed.
	if known := slices.DeleteFunc(slices.Clone(byLog), isUnknown); !anyMarked && len(known) > 0 {
		byLog = known
	}
	place := func(failures []explainedFailure) int {
		return slices.Index([]bool{failures[0].Cause.Status().Red() && !isUnknown(failures), !failures[0].Retry, true}, true)
	}
	slices.SortStableFunc(byLog, func(a, b []explainedFailure) int { return cmp.Compare(place(a), place(b)) })
	return slices.Concat(byLog...), nil
}

// describeFailures shows the log around the first failure, and the others in short.
func describeFailures(failures []explainedFailure) (t table) {
	for i, f := range failures {
		cause := string(f.Cause) + whoseFault[f.Blame]
		if i == 0 {
			t.add("cause", cause)
		} else {
			t.add("", "")
			t.add("also", cause)
		}
		if f.Retry && i == 0 {
			t.add("retry", "yes")
		}
		t.addText("in", f.Log)
		t.add("line "+strconv.Itoa(f.Line), f.Evidence)
		t.add("signature", f.Signature)
		t.addText("hint", f.Hint)
		if i == 0 {
			t.addText("log", f.Excerpt)
		}
	}
	return t
}
