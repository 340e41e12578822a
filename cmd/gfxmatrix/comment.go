package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/gfxmatrix/gfxmatrix/internal/app"
)

// commentCommand is hidden, because only the action and the reusable workflow call it.
func commentCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "comment KEY RESULTS",
		Short:  "Keep a report as a comment on the pull request, in a job of GitHub Actions",
		Hidden: true,
		Args:   needs("a key and a results.json", cobra.ExactArgs(2)),
		RunE: func(command *cobra.Command, args []string) error {
			return app.Comment(interruptible(command), os.Stdout, args[0], args[1])
		},
	}
}
