package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/gfxmatrix/gfxmatrix/images"
	"github.com/gfxmatrix/gfxmatrix/internal/app"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
)

func upgradeCommand(o *outcome) *cobra.Command {
	request := app.Request{Secret: os.LookupEnv, Progress: os.Stdout, Display: display(os.Stdout)}
	var from string
	command := &cobra.Command{
		Use:   "upgrade ROW [DIR]",
		Short: "Say what moving to a ROCm release takes: new errors, deprecations and kernel costs",
		Long: `Build the project on its newest row and on ROW, which is a release or a named row, and say what changes:
every new error with its fix, what is newly deprecated, and the kernels that got better or worse.
It exits 1 if anything breaks.`,
		Example: `  gfxmatrix upgrade 7.2
  gfxmatrix upgrade latest --from 6.4 --gfx gfx90a`,
		Args: needs("a release or row, and at most one folder", cobra.RangeArgs(1, 2)),
		RunE: func(command *cobra.Command, args []string) (err error) {
			if len(args) > 1 {
				request.Dir = args[1]
			}
			o.run, err = app.Upgrade(interruptible(command), request, from, args[0])
			announce(o.run, request.Out)
			return err
		},
	}
	configFlag(command, &request.Config)
	cacheFlag(command, &request.CacheDir)
	flags := command.Flags()
	flags.StringVar(&from, "from", "", "compare with this release or `ROW` (default: the project's newest before ROW)")
	flags.StringArrayVar(&request.GFX, "gfx", nil, "build for this `LIST` of targets, products or families, such as gfx90a,MI300X,rdna3")
	flags.StringVar(&request.Out, "out", output.DefaultFolder, "write the results, reports and logs to `DIR`")
	verboseFlag(command, &request.Display.Verbose)
	complete(command, "from", append(images.Releases(), "host"))
	return command
}
