package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gfxmatrix/gfxmatrix/internal/app"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
)

func reportCommand() *cobra.Command {
	names := []string{"terminal"}
	for _, format := range app.Formats {
		names = append(names, format.Name)
	}
	var name string
	command := &cobra.Command{
		Use:   "report [OUT_DIR]",
		Short: "Draw a report from the results of an earlier run",
		Example: `  gfxmatrix report gfxmatrix-out
  gfxmatrix report gfxmatrix-out --format junit > junit.xml`,
		Args: needs("one output folder", cobra.MaximumNArgs(1)),
		RunE: func(_ *cobra.Command, args []string) error {
			number := slices.Index(names, strings.ToLower(name))
			if number < 0 {
				return fmt.Errorf("--format %q is none of %s", name, strings.Join(names, ", "))
			}
			folder := append(args, output.DefaultFolder)[0]
			run, err := output.Read(folder)
			if err != nil {
				return err
			}
			if number > 0 {
				return app.Formats[number-1].Write(os.Stdout, run)
			}
			if info, err := os.Stat(folder); err == nil && !info.IsDir() {
				folder = filepath.Dir(folder)
			}
			return printTerminalReport(run, folder)
		},
	}
	command.Flags().StringVar(&name, "format", names[0], "`FORMAT`: "+strings.Join(names, ", "))
	complete(command, "format", names)
	return command
}
