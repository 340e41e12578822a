package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gfxmatrix/gfxmatrix/internal/app"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/plan/size"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// maxShards is GitHub's limit on the jobs of one matrix.
const maxShards = 256

func planCommand() *cobra.Command {
	var project app.Project
	var asJSON, disk bool
	var shards string
	command := &cobra.Command{
		Use:   "plan [DIR]",
		Short: "Show the rows, the cells and the build command, without building",
		Example: `  gfxmatrix plan
  gfxmatrix plan --gfx MI300X --json
  gfxmatrix plan --shards auto   # ["1/3","2/3","3/3"], for a workflow's fromJSON`,
		Args: optionalDir(&project),
		RunE: func(command *cobra.Command, _ []string) error {
			p, estimate, err := project.PlanWithSize(command.Context())
			switch {
			case err != nil:
				return err
			case shards != "":
				return printShards(p, shards)
			case disk:
				return printJSON(estimate.Total().InEngine())
			case asJSON:
				return printJSON(map[string][]plan.Cell{"cells": append([]plan.Cell{}, p.Cells...)})
			default:
				return describePlan(p, estimate).print()
			}
		},
	}
	selectionFlags(command, &project)
	jsonFlag(command, &asJSON)
	command.Flags().StringVar(&shards, "shards", "", "print the values of --shard for `N` shards as a JSON list; auto is one for each row")
	command.Flags().BoolVar(&disk, "disk", false, "print roughly how many GB of the engine's disk the rows of AMD's releases take")
	command.MarkFlagsMutuallyExclusive("shard", "shards")
	return command
}

// printShards prints the values of --shard. It makes no more shards than there are cells.
func printShards(p *plan.Plan, wanted string) error {
	count := min(len(p.Rows), maxShards)
	if wanted != "auto" {
		var err error
		if count, err = strconv.Atoi(wanted); err != nil || count < 1 || count > maxShards {
			return fmt.Errorf("--shards %q is neither auto nor a number from 1 to %d", wanted, maxShards)
		}
	}
	list := make([]string, min(count, len(p.Cells)))
	for i := range list {
		list[i] = fmt.Sprintf("%d/%d", i+1, len(list))
	}
	return json.NewEncoder(os.Stdout).Encode(list)
}

func describePlan(p *plan.Plan, estimate size.Estimate) table {
	t := table{{"ROW", "FROM", "DOWNLOAD"}}
	for _, row := range p.Rows {
		download := ""
		if gigabytes := estimate.Row(row).Download; gigabytes > 0 {
			download = fmt.Sprintf("about %d GB", gigabytes)
		}
		t.add(row.Name, app.DescribeRow(row), download)
	}
	t.add()
	if len(p.Builds) == 1 && p.Builds[0].Workdir != "." {
		t.add("workdir", p.Builds[0].Workdir)
	}
	t.addText("setup", p.Setup)
	addBuilds(&t, "", p.Builds)
	for _, row := range p.Rows {
		addBuilds(&t, " on "+row.Name, row.Builds)
	}
	t.addText("why", strings.Join(p.BuildReasons, "\n"))
	t.addText("test", p.Test)
	t.addText("gpu-test", p.GPUTest)
	t.add()
	t.add("CELL", "ROW", "TARGET")
	for _, cell := range p.Cells {
		var axes []string
		for _, name := range slices.Sorted(maps.Keys(cell.Axes)) {
			axes = append(axes, name+"="+cell.Axes[name])
		}
		t.add(cell.ID, cell.ROCm, cell.GFX, strings.Join(axes, " "))
	}
	t.add()
	if downloads := estimate.String(); downloads != "" {
		t.add(words.Count(len(p.Cells), "cell") + "; " + downloads)
	} else {
		t.add(words.Count(len(p.Cells), "cell"))
	}
	for _, note := range p.Notes {
		t.add("note: " + note)
	}
	return t
}

// addBuilds shows each build's command. It names the folders where there are several.
func addBuilds(t *table, onRow string, builds []plan.Build) {
	for _, b := range builds {
		if len(builds) > 1 {
			t.addText("build in "+b.Workdir+onRow, b.Script)
		} else {
			t.addText("build"+onRow, b.Script)
		}
	}
}
