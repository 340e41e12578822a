package main

import (
	"errors"
	"fmt"
	"os"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/gfxmatrix/gfxmatrix/internal/app"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

func shrinkCommand() *cobra.Command {
	request := app.ShrinkRequest{Request: app.Request{Secret: os.LookupEnv, Progress: os.Stderr, Display: display(os.Stderr)}}
	command := &cobra.Command{
		Use:   "shrink CRASH_DIR [DIR]",
		Short: "Make the source of a crash's reproducer small, with C-Vise",
		Long: `Make the source of a crash's reproducer small, with C-Vise in the row that crashed. Each smaller
source that crashes with the same signature is saved as shrunk.cpp, or shrunk.c, in CRASH_DIR. It may
take hours: Ctrl-C keeps the best so far, and the next shrink goes on from there.

DIR is the project, which is needed only where its configuration sets the row up.`,
		Example: "  gfxmatrix shrink gfxmatrix-out/crashes/unsupported-libcall-legalization-*",
		Args:    needs("one crash's folder, and perhaps the project's", cobra.RangeArgs(1, 2)),
		RunE: func(command *cobra.Command, args []string) error {
			if request.Jobs < 0 {
				return errors.New("--jobs cannot be negative")
			}
			if request.Crash = args[0]; len(args) > 1 {
				request.Dir = args[1]
			}
			shrunk, err := app.Shrink(interruptible(command), request)
			if shrunk.File != "" {
				fmt.Printf("%s has %s. It crashes with:\n  SOURCE=%s %s\n", words.Line(shrunk.File), words.Count(shrunk.Lines, "line"),
					words.Line(shellescape.Quote(shrunk.File)), words.Line(shellescape.Quote(shrunk.Script)))
			} else if err == nil {
				fmt.Println("C-Vise found nothing that the crash can do without.")
			}
			return err
		},
	}
	configFlag(command, &request.Config)
	command.Flags().StringVar(&request.Row, "rocm", "", "shrink in this `ROW` or release (default: the one that repro.sh names)")
	command.Flags().IntVar(&request.Jobs, "jobs", 0, "run at most `N` compilers at once (default: one for each core)")
	return command
}
