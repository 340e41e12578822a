package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gfxmatrix/gfxmatrix/images"
	"github.com/gfxmatrix/gfxmatrix/internal/app"
)

func configFlag(command *cobra.Command, config *string) {
	command.Flags().StringVar(config, "config", "", "the configuration `FILE` (default: gfxmatrix.yaml in the project, if there is one)")
	_ = command.MarkFlagFilename("config", "yaml", "yml") // The flag was just added.
}

func selectionFlags(command *cobra.Command, project *app.Project) {
	configFlag(command, &project.Config)
	flags := command.Flags()
	flags.StringArrayVar(&project.ROCm, "rocm", nil, "build on this `LIST` of releases, ranges or named rows, such as 6.0.2,latest,host or \">=6.2\"")
	flags.StringArrayVar(&project.Images, "image", nil, "build in the container image `REF`; may be repeated")
	flags.StringArrayVar(&project.GFX, "gfx", nil, "build for this `LIST` of targets, products or families, such as gfx90a,MI300X,rdna3")
	flags.StringVar(&project.Tier, "tier", "", "build only the cells of the tier with this `NAME` in the configuration")
	flags.StringArrayVar(&project.Cells, "cell", nil, "build only the cell with this `ID`; may be repeated")
	flags.StringVar(&project.Shard, "shard", "", "build only part `I/N` of the plan, counted from 1")
	complete(command, "rocm", append(images.Releases(), "latest", "host"))
}

func jsonFlag(command *cobra.Command, asJSON *bool) {
	command.Flags().BoolVar(asJSON, "json", false, "print JSON")
}

func cacheFlag(command *cobra.Command, dir *string) {
	command.Flags().StringVar(dir, "cache-dir", "", "restore the compiler cache from `DIR`, and save it there")
}

func complete(command *cobra.Command, flag string, values []string) {
	// It fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// optionalDir takes the project's folder from a command's arguments.
func optionalDir(project *app.Project) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) > 1 {
			return fmt.Errorf("%s takes one folder, but got %q too; join the values of a list with commas", command.Name(), args[1])
		}
		if len(args) == 1 {
			project.Dir = args[0]
		}
		return nil
	}
}

// needs replaces cobra's message about the number of arguments with one that says what they are.
func needs(what string, check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if check(command, args) != nil {
			return fmt.Errorf("%s takes %s; see `%s --help`", command.Name(), what, command.CommandPath())
		}
		return nil
	}
}
