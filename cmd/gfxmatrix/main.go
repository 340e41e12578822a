// Command gfxmatrix builds a HIP project on ROCm releases by GPU targets, and says whose fault each
// failure is.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/gfxmatrix/gfxmatrix/internal/agent"
	"github.com/gfxmatrix/gfxmatrix/internal/app"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// outcome is what a command leaves for the exit code, besides its error.
type outcome struct {
	run       *results.Run
	noVerdict bool
	// status is the exit code of a command that has no run, such as shell or inspect.
	status int
}

func main() {
	agent.RunIfCalled()
	var o outcome
	err := rootCommand(&o).Execute()
	if errors.Is(err, context.Canceled) {
		err = context.Canceled
		fmt.Fprintln(os.Stderr, "gfxmatrix: interrupted")
	} else if err != nil {
		for line := range strings.Lines(words.Text("gfxmatrix: " + err.Error())) {
			fmt.Fprintln(os.Stderr, words.NoCommand(strings.TrimSuffix(line, "\n")))
		}
	}
	if err == nil && o.status != 0 {
		os.Exit(o.status)
	}
	if err == nil && o.noVerdict {
		os.Exit(app.ExitNoVerdict)
	}
	os.Exit(app.ExitCode(o.run, err))
}

func rootCommand(o *outcome) *cobra.Command {
	root := &cobra.Command{
		Use:   "gfxmatrix",
		Short: "Build a HIP project on ROCm releases by GPU targets, and say whose fault each failure is",
		Long: `Build a HIP project on ROCm releases by GPU targets, and say whose fault each failure is:
the project's (fail), the compiler's (crash) or the infrastructure's (error).

Exit codes: 0 green, 1 red, 2 bad usage or configuration, 3 no verdict, 130 interrupted.`,
		Example: `  gfxmatrix run
  gfxmatrix run --rocm 6.2,6.4 --gfx MI300X
  gfxmatrix explain build.log`,
		Version:       app.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, command.CommandPath())
	})
	root.AddCommand(runCommand(o), planCommand(), initCommand(), explainCommand(), inspectCommand(o),
		mergeCommand(o), reportCommand(), commentCommand(), upgradeCommand(o), bisectCommand(o), shrinkCommand(), doctorCommand(o), shellCommand(o))
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example = "  source <(gfxmatrix completion bash)"
	}
	return root
}

// interruptible returns a context that the first signal cancels, so that the command can save its results.
// A second signal ends the process at once.
func interruptible(command *cobra.Command) context.Context {
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	// A closed pipe, as after `| head`, must not kill the run before it saves its results.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return ctx
}
