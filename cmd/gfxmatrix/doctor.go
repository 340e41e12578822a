package main

import (
	"github.com/spf13/cobra"

	"github.com/gfxmatrix/gfxmatrix/internal/app"
	"github.com/gfxmatrix/gfxmatrix/internal/app/doctor"
)

func doctorCommand(o *outcome) *cobra.Command {
	var project app.Project
	command := &cobra.Command{
		Use:   "doctor [DIR]",
		Short: "Check the engine, the disk and the toolchains, and say what to do",
		Long:  "Check the engine, the disk and the toolchains, and say what to do. It exits 3 if the project's run would meet a problem.",
		Example: `  gfxmatrix doctor
  gfxmatrix doctor --rocm host`,
		Args: optionalDir(&project),
		RunE: func(command *cobra.Command, _ []string) error {
			var t table
			for _, check := range app.Doctor(command.Context(), project) {
				t.add(string(check.Health), check.Subject, check.Detail)
				o.noVerdict = o.noVerdict || check.Health == doctor.Problem
			}
			return t.print()
		},
	}
	selectionFlags(command, &project)
	return command
}
