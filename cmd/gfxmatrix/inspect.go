package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gfxmatrix/gfxmatrix/internal/rocm/codeobject"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// inspected is one file in what inspect --json prints.
type inspected struct {
	Path    string              `json:"path"`
	Objects []codeobject.Object `json:"objects"`
}

func inspectCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "inspect FILE...",
		Short: "Show the GPU targets and kernels in built files",
		Long:  "Show the GPU targets and kernels in objects, executables, libraries and code objects. It needs no ROCm.",
		Example: `  gfxmatrix inspect build/app
  gfxmatrix inspect build/*.so --json`,
		Args: needs("at least one file", cobra.MinimumNArgs(1)),
		RunE: func(_ *cobra.Command, paths []string) error {
			// One bad file does not hide the others.
			var unread error
			files := []inspected{}
			for _, path := range paths {
				objects, err := codeobject.Read(path)
				if unread = errors.Join(unread, err); err == nil {
					files = append(files, inspected{path, append([]codeobject.Object{}, objects...)})
				}
			}
			switch {
			case len(files) == 0:
				return unread
			case asJSON:
				return errors.Join(unread, printJSON(map[string][]inspected{"files": files}))
			default:
				return errors.Join(unread, describeFiles(files).print())
			}
		},
	}
	jsonFlag(command, &asJSON)
	return command
}

func describeFiles(files []inspected) table {
	var t table
	for _, file := range files {
		t.add(file.Path)
		if len(file.Objects) == 0 {
			t.add("  no device code")
		}
		for _, object := range file.Objects {
			t.add("  " + describeObject(object))
			if len(object.Kernels) > 0 {
				t.add("    wave", "VGPRs", "SGPRs", "AGPRs", "spills (V/S)", "LDS", "scratch", "kernel")
			}
			for _, k := range object.Kernels {
				t.add("    "+strconv.Itoa(k.WavefrontSize), strconv.Itoa(k.VGPRs), strconv.Itoa(k.SGPRs), strconv.Itoa(k.AGPRs),
					fmt.Sprintf("%d/%d", k.VGPRSpills, k.SGPRSpills), strconv.Itoa(k.LDS), strconv.Itoa(k.Scratch), k.Name)
			}
		}
	}
	return t
}

func describeObject(object codeobject.Object) string {
	text := fmt.Sprintf("%s, code object version %d, %s", object.Target, object.CodeObjectVersion, words.Count(len(object.Kernels), "kernel"))
	if object.Opaque != "" {
		text = fmt.Sprintf("%s, unverified: %s", cmp.Or(object.Target, "no target"), object.Opaque)
	}
	if object.Member != "" {
		text += ", in " + object.Member
	}
	return text
}
