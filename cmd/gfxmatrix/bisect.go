package main

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/gfxmatrix/gfxmatrix/images"
	"github.com/gfxmatrix/gfxmatrix/internal/app"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
)

var errBisectFlags = errors.New("bisect takes either --gfx, --from and --to, to find a release, " +
	"or --cell and --good, to find a commit; see `gfxmatrix bisect --help`")

func bisectCommand(o *outcome) *cobra.Command {
	request := app.Request{Secret: os.LookupEnv, Progress: os.Stderr, Display: display(os.Stderr)}
	var from, to, good, bad string
	var asJSON bool
	command := &cobra.Command{
		Use:   "bisect [DIR] (--gfx TARGET --from RELEASE --to RELEASE | --cell ID --good REV)",
		Short: "Find the release or the commit at which a failure begins",
		Long: `Find the release at which a target starts or stops failing, or the commit that broke a cell. It
follows one failure, and steps over what fails otherwise or cannot be tried. It leaves your working
tree and index alone. It exits 0 when it finds the change, and 3 when there is none.`,
		Example: `  gfxmatrix bisect --gfx gfx90a --from 6.0.0 --to 6.4
  gfxmatrix bisect --gfx gfx90a --from 6.4 --to nightly   # a row of the configuration
  gfxmatrix bisect --cell 6.4_gfx90a --good v1.2`,
		Args: optionalDir(&request.Project),
		RunE: func(command *cobra.Command, _ []string) error {
			given := command.Flags().Changed
			switch {
			case given("cell") && given("good") && !given("from") && !given("to"):
				found, err := app.BisectCommits(interruptible(command), request, good, bad)
				if err != nil {
					return err
				}
				o.noVerdict = found.Commit == ""
				return printBisect(found, asJSON, request.Out)
			case given("gfx") && given("from") && given("to") && !given("cell") && !given("good") && !given("bad") && !given("rocm") && !given("image"):
				found, err := app.BisectReleases(interruptible(command), request, from, to)
				if err != nil {
					return err
				}
				o.noVerdict = found.Before == nil
				return printBisect(found, asJSON, request.Out)
			default:
				return errBisectFlags
			}
		},
	}
	configFlag(command, &request.Config)
	cacheFlag(command, &request.CacheDir)
	jsonFlag(command, &asJSON)
	verboseFlag(command, &request.Display.Verbose)
	flags := command.Flags()
	flags.StringArrayVar(&request.GFX, "gfx", nil, "the `TARGET` to build for")
	flags.StringVar(&from, "from", "", "the oldest `RELEASE` or configured row to try")
	flags.StringVar(&to, "to", "", "the newest `RELEASE` or configured row to try")
	flags.StringArrayVar(&request.Cells, "cell", nil, "the `ID` of the cell to build at each commit")
	flags.StringArrayVar(&request.ROCm, "rocm", nil, "that cell's `ROW`, if the configuration does not have it")
	flags.StringArrayVar(&request.Images, "image", nil, "that cell's image `REF`, if the configuration does not have it")
	flags.StringVar(&good, "good", "", "a commit, tag or branch `REV` at which the cell did not have the failure")
	flags.StringVar(&bad, "bad", "HEAD", "a `REV` at which it has")
	flags.StringVar(&request.Out, "out", filepath.Join(output.DefaultFolder, "bisect"), "write the results and logs of what was tried to `DIR`")
	complete(command, "from", images.Releases())
	complete(command, "to", images.Releases())
	return command
}

func printBisect[T interface{ Describe() []string }](found T, asJSON bool, folder string) error {
	if asJSON {
		return printJSON(found)
	}
	var t table
	for _, line := range found.Describe() {
		t.add(line)
	}
	t.add("The logs are in " + folder)
	return t.print()
}
