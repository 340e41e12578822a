package main

import (
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gfxmatrix/gfxmatrix/internal/diagnose"
	"github.com/gfxmatrix/gfxmatrix/matrix/plan"
	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// explanation is what explain --json prints.
type explanation struct {
	Cause     results.Cause `json:"cause"`
	Retry     bool          `json:"retry"`
	Evidence  string        `json:"evidence"`
	Line      int           `json:"line"`
	Signature string        `json:"signature"`
	Hint      string        `json:"hint,omitempty"`
	Excerpt   string        `json:"excerpt,omitempty"`
}

var whoseFault = map[results.Status]string{
	results.Fail:  "the project's fault",
	results.Crash: "the compiler's fault",
	results.Error: "the infrastructure's fault",
}

func explainCommand() *cobra.Command {
	var asJSON bool
	var config string
	var options diagnose.Options
	command := &cobra.Command{
		Use:   "explain LOG|-",
		Short: "Say why a build failed, from its log",
		Long:  "Say why a build failed, from the log of any CI or terminal. The rules of gfxmatrix.yaml apply too.",
		Example: `  gfxmatrix explain build.log
  make 2>&1 | gfxmatrix explain - --json`,
		Args: needs("one log, or - for standard input", cobra.ExactArgs(1)),
		RunE: func(_ *cobra.Command, args []string) error {
			rules, err := plan.LoadRules(".", config)
			if err != nil {
				return err
			}
			for _, rule := range rules {
				options.Rules = append(options.Rules, diagnose.Rule(rule))
			}
			log := os.Stdin
			if args[0] != "-" {
				if log, err = os.Open(args[0]); err != nil {
					return err
				}
				defer log.Close()
			}
			d, err := diagnose.Log(log, options)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(explanation{d.Cause, d.Retry, d.Evidence, d.Line, d.Signature, d.Hint, d.Excerpt})
			default:
				return describeDiagnosis(d).print()
			}
		},
	}
	jsonFlag(command, &asJSON)
	configFlag(command, &config)
	command.Flags().IntVar(&options.ExitCode, "exit-code", 0, "the `STATUS` with which the build ended, if known")
	return command
}

func describeDiagnosis(d diagnose.Diagnosis) table {
	cause := fmt.Sprintf("%s (%s)", d.Cause, whoseFault[d.Cause.Status()])
	if d.Cause == results.Unknown {
		cause = string(d.Cause)
	}
	t := table{{"cause", cause}}
	if d.Retry {
		t.add("retry", "yes")
	}
	t.add("line "+strconv.Itoa(d.Line), d.Evidence)
	t.add("signature", d.Signature)
	t.addText("hint", d.Hint)
	t.addText("log", d.Excerpt)
	return t
}
