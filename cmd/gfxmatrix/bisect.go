package main

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/gfxmatrix/gfxmatrix/images"
	"github.com/gfxmatrix/gfxmatrix/internal/app"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
)

func bisectCommand(o *outcome) *cobra.Command {
	request := app.Request{Secret: os.LookupEnv, Progress: os.Stderr, Display: display(os.Stderr)}
	var from, to string
	var asJSON bool
	command := &cobra.Command{
		Use:   "bisect [DIR] --gfx TARGET --from RELEASE --to RELEASE",
		Short: "Find the release at which a target starts or stops failing",
		Long: `Find the release at which a target starts or stops failing. It follows one failure, and steps
over releases that cannot be tried. It exits 0 when it finds the change, and 3 when there is none.`,
		Example: "  gfxmatrix bisect --gfx gfx90a --from 6.0.0 --to 6.4",
		Args:    optionalDir(&request.Project),
		RunE: func(command *cobra.Command, _ []string) error {
			found, err := app.Bisect(interruptible(command), request, from, to)
			if err != nil {
				return err
			}
			o.noVerdict = found.Before == nil
			if asJSON {
				return printJSON(found)
			}
			var t table
			for _, line := range found.Describe() {
				t.add(line)
			}
			t.add("The logs are in " + request.Out)
			return t.print()
		},
	}
	configFlag(command, &request.Config)
	cacheFlag(command, &request.CacheDir)
	jsonFlag(command, &asJSON)
	flags := command.Flags()
	flags.StringArrayVar(&request.GFX, "gfx", nil, "the `TARGET` to build for")
	flags.StringVar(&from, "from", "", "the oldest `RELEASE` to try")
	flags.StringVar(&to, "to", "", "the newest `RELEASE` to try")
	flags.StringVar(&request.Out, "out", filepath.Join(output.DefaultFolder, "bisect"), "write the results and logs of what was tried to `DIR`")
	for _, name := range []string{"gfx", "from", "to"} {
		_ = command.MarkFlagRequired(name) // The flag was just added.
	}
	complete(command, "from", images.Releases())
	complete(command, "to", images.Releases())
	return command
}
