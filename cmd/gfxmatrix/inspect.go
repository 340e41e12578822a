package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gfxmatrix/gfxmatrix/internal/app"
	"github.com/gfxmatrix/gfxmatrix/internal/app/inspect"
	"github.com/gfxmatrix/gfxmatrix/internal/config"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/codeobject"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/gfx"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// maxProblems is the number of a target's failures, and of its warnings, that inspect prints as text.
const maxProblems = 10

func inspectCommand(o *outcome) *cobra.Command {
	var asJSON bool
	var lists []string
	var oldestRuntime string
	command := &cobra.Command{
		Use:   "inspect FILE...",
		Short: "Show the GPU code in built files, or check that it will load on some GPUs",
		Long: `Show the GPU targets and kernels in libraries, programs, objects, archives and wheels. It needs no ROCm.

With --gfx it runs the checks that need no compiler instead. It then exits 1 if a check fails, if a file
lacks one of the targets, or if no file has any device code.`,
		Example: `  gfxmatrix inspect build/app
  gfxmatrix inspect --gfx MI300X,rdna3 --oldest-runtime 6.0 dist/*.whl
  gfxmatrix inspect build/*.so --json`,
		Args: needs("at least one file", cobra.MinimumNArgs(1)),
		RunE: func(command *cobra.Command, paths []string) error {
			targets, err := inspectTargets(command, lists, oldestRuntime)
			if err != nil {
				return err
			}
			// One bad file does not hide the others.
			var unread error
			var files []inspect.File
			for _, path := range paths {
				file, err := inspect.Read(path)
				if unread = errors.Join(unread, err); err == nil {
					file.Check(targets, oldestRuntime)
					files = append(files, file)
				}
			}
			if len(targets) > 0 && !inspect.Passed(files) {
				o.status = app.ExitRed
			}
			switch {
			case len(files) == 0:
				return unread
			case asJSON:
				return errors.Join(unread, printJSON(map[string][]inspect.File{"files": files}))
			case len(targets) > 0:
				return errors.Join(unread, describeAnswers(files).print())
			default:
				return errors.Join(unread, describeFiles(files).print())
			}
		},
	}
	command.Flags().StringArrayVar(&lists, "gfx", nil, "check the files for this `LIST` of targets, products or families, such as gfx90a,MI300X,rdna3")
	command.Flags().StringVar(&oldestRuntime, "oldest-runtime", "", "with --gfx, check that the files load on this `RELEASE` of ROCm, such as 6.0")
	jsonFlag(command, &asJSON)
	return command
}

// inspectTargets reads --gfx, and checks --oldest-runtime. There are no targets without --gfx.
func inspectTargets(command *cobra.Command, lists []string, oldestRuntime string) ([]gfx.Target, error) {
	if !command.Flags().Changed("gfx") {
		if oldestRuntime != "" {
			return nil, errors.New("--oldest-runtime needs --gfx, such as --gfx gfx90a")
		}
		return nil, nil
	}
	if err := config.CheckRelease("--oldest-runtime", oldestRuntime); err != nil {
		return nil, err
	}
	return plan.Targets(lists)
}

func describeAnswers(files []inspect.File) table {
	var t table
	for _, file := range files {
		t.add(file.Path)
		if len(file.Targets) == 0 {
			t.add("  no device code")
		}
		for _, answer := range file.Targets {
			summary := fmt.Sprintf("  %s: %s, %s", answer.GFX, answer.Status, words.Count(answer.KernelCount, "kernel"))
			if len(answer.Warnings) > 0 {
				summary += ", " + words.Count(len(answer.Warnings), "warning")
			}
			t.add(summary)
			addProblems(&t, answer.Failures, "failure", func(f results.Failure) (string, string) {
				return cmp.Or(string(f.Check), string(f.Cause)) + ": " + f.Evidence, f.Hint
			})
			addProblems(&t, answer.Warnings, "warning", func(w results.Warning) (string, string) {
				return fmt.Sprintf("warning, %s: %s", w.Check, w.Message), w.Hint
			})
			for _, skipped := range answer.SkippedChecks {
				t.add(fmt.Sprintf("    %s did not run: %s", skipped.Check, skipped.Reason))
			}
			if answer.Unverified != "" {
				t.add("    not checked: " + answer.Unverified)
			}
		}
	}
	return t
}

// addProblems prints a hint once, after the last of the neighbours that share it.
func addProblems[T any](t *table, problems []T, noun string, describe func(T) (message, hint string)) {
	shown := problems[:min(len(problems), maxProblems)]
	for i, problem := range shown {
		message, hint := describe(problem)
		t.add("    " + message)
		if i+1 < len(shown) {
			if _, next := describe(shown[i+1]); next == hint {
				continue
			}
		}
		t.add("      " + hint)
	}
	if rest := len(problems) - len(shown); rest > 0 {
		t.add("    and " + words.Count(rest, "more "+noun) + "; --json lists all")
	}
}

func describeFiles(files []inspect.File) table {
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
