package main

import (
	"cmp"
	"errors"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/gfxmatrix/gfxmatrix/internal/app"
	"github.com/gfxmatrix/gfxmatrix/internal/plan/starter"
)

// releaseTag matches the version of a release. A workflow cannot refer to a development build.
var releaseTag = regexp.MustCompile(`^v\d+\.\d+\.\d+$`)

func initCommand() *cobra.Command {
	project := app.Project{Dir: "."}
	request := starter.Request{Ref: cmp.Or(releaseTag.FindString(app.Version()), "main")}
	command := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a starting gfxmatrix.yaml for the project",
		Example: `  gfxmatrix init
  gfxmatrix init --github   # also a workflow: a few cells for each change, and all at night`,
		Args: optionalDir(&project),
		RunE: func(*cobra.Command, []string) error {
			request.Dir = project.Dir
			lines, err := starter.Write(request)
			var t table
			for _, line := range lines {
				t.add(line)
			}
			return errors.Join(err, t.print())
		},
	}
	command.Flags().BoolVar(&request.GitHub, "github", false, "also write .github/workflows/gfxmatrix.yml, with tiers")
	return command
}
