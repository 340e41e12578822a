package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/gfxmatrix/gfxmatrix/internal/app"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
)

func runCommand(o *outcome) *cobra.Command {
	request := app.Request{Secret: os.LookupEnv, Progress: os.Stdout, Display: display(os.Stdout)}
	command := &cobra.Command{
		Use:   "run [DIR]",
		Short: "Build the matrix and print the grid",
		Example: `  gfxmatrix run
  gfxmatrix run --rocm 6.0.2,6.2 --gfx gfx90a,gfx1100
  gfxmatrix run --rocm host                    # this machine's hipcc, with no container
  gfxmatrix run --baseline main/results.json   # only new failures are red`,
		Args: optionalDir(&request.Project),
		RunE: func(command *cobra.Command, _ []string) (err error) {
			o.run, err = app.Run(interruptible(command), request)
			announce(o.run, request.Out)
			return err
		},
	}
	selectionFlags(command, &request.Project)
	cacheFlag(command, &request.CacheDir)
	flags := command.Flags()
	flags.StringVar(&request.Out, "out", output.DefaultFolder, "write the results, reports and logs to `DIR`")
	flags.StringVar(&request.Baseline, "baseline", "", "compare with the results in `FILE`; only new failures are red")
	flags.BoolVar(&request.RerunFailed, "rerun-failed", false, "build only what is red, error, skipped, missing or out of date in the output folder")
	flags.BoolVar(&request.Fresh, "fresh", false, "build every cell, even one that passed before; the compiler cache stays in use")
	flags.BoolVar(&request.FailFast, "fail-fast", false, "stop at the first cell that makes the run red")
	verboseFlag(command, &request.Display.Verbose)
	return command
}

func verboseFlag(command *cobra.Command, verbose *bool) {
	command.Flags().BoolVarP(verbose, "verbose", "v", false, "print the lines of each log as they come, under the cell's id")
}

func mergeCommand(o *outcome) *cobra.Command {
	var out string
	command := &cobra.Command{
		Use:     "merge OUT_DIR...",
		Short:   "Join the output folders of shards, and judge the whole",
		Example: "  gfxmatrix merge shards/* --out gfxmatrix-out",
		Args:    needs("the output folder of each shard", cobra.MinimumNArgs(1)),
		RunE: func(command *cobra.Command, dirs []string) (err error) {
			o.run, err = app.Merge(interruptible(command), dirs, out)
			announce(o.run, out)
			return err
		},
	}
	command.Flags().StringVar(&out, "out", output.DefaultFolder, "write the joined results to `DIR`")
	return command
}
