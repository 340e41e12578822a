package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/gfxmatrix/gfxmatrix/internal/app"
)

func initCommand() *cobra.Command {
	var project app.Project
	var workflow bool
	command := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a starting gfxmatrix.yaml for the project",
		Example: `  gfxmatrix init
  gfxmatrix init --github   # also a workflow: a few cells for each change, and all at night`,
		Args: optionalDir(&project),
		RunE: func(command *cobra.Command, _ []string) error {
			lines, err := app.Init(command.Context(), project, workflow)
			var t table
			for _, line := range lines {
				t.add(line)
			}
			return errors.Join(err, t.print())
		},
	}
	command.Flags().BoolVar(&workflow, "github", false, "also write .github/workflows/gfxmatrix.yml, with tiers")
	return command
}
