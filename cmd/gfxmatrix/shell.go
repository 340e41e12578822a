package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/gfxmatrix/gfxmatrix/internal/app"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
)

func shellCommand(o *outcome) *cobra.Command {
	request := app.Request{Secret: os.LookupEnv, Progress: os.Stderr, Display: display(os.Stderr)}
	var words []string
	command := &cobra.Command{
		Use:   "shell [DIR] --cell ID [-- COMMAND...]",
		Short: "Open a shell in a cell, with its toolchain, source and variables",
		Long: `Open a shell in a cell, as its build would find it: the row's toolchain, a copy of the source and
the cell's variables. With a COMMAND, run that and exit with its status. Without --cell, list the cells.`,
		Example: `  gfxmatrix shell --cell 6.2_gfx90a
  gfxmatrix shell --cell 6.2_gfx90a -- make -n`,
		Args: func(command *cobra.Command, args []string) error {
			if dash := command.ArgsLenAtDash(); dash >= 0 {
				args, words = args[:dash], args[dash:]
			}
			if len(args) > 1 {
				return errors.New("shell takes one folder; put -- before a command")
			}
			return optionalDir(&request.Project)(command, args)
		},
		RunE: func(command *cobra.Command, _ []string) (err error) {
			o.status, err = app.Shell(interruptible(command), request, words)
			return err
		},
	}
	selectionFlags(command, &request.Project)
	command.Flags().StringVar(&request.Out, "out", output.DefaultFolder, "install the packages that the run in `DIR` turned out to need")
	_ = command.Flags().MarkHidden("shard") // The flag was just added.
	return command
}
