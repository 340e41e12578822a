package crash

import (
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/capture"
)

// Script is the name of the script in a reproducer's folder.
const Script = "repro.sh"

const scriptHead = `#!/bin/sh
# Runs the compiler command that crashed, on the files beside this script. Arguments are added to it.
# Set COMPILER to try another build of the compiler, or SOURCE to try another file.
%shere=$(dirname "$0")
out=$(mktemp -d) || exit
trap 'rm -rf "$out"' EXIT
`

// Origin is the row that a reproducer comes from. The script notes it, for people and for Shrink.
type Origin struct {
	Row string
	// Image is set where an image alone holds the row's compiler.
	Image string
}

const rowComment, imageComment = "# Row: ", "# Image: "

func (o Origin) comments() string {
	text := rowComment + strings.Join(strings.Fields(o.Row), " ") + "\n"
	if o.Image != "" {
		text += imageComment + o.Image + "\n"
	}
	return text
}

func readOrigin(script string) (o Origin) {
	for line := range strings.Lines(script) {
		if row, found := strings.CutPrefix(line, rowComment); found {
			o.Row = strings.TrimSpace(row)
		} else if image, found := strings.CutPrefix(line, imageComment); found {
			o.Image = strings.TrimSpace(image)
		}
	}
	return o
}

// namesROCm matches the options that tie a command to one installation.
func namesROCm(option []string) bool {
	return hasPrefix(option[0], "--rocm-path=", "--hip-path=", "--rocm-device-lib-path=", "--hip-device-lib", "-resource-dir", "--gcc-install-dir=")
}

// script returns the text of repro.sh for a command.
func (c *Crash) script(cmd command, origin Origin) string {
	var own []string
	if len(c.saved.Env) > 0 {
		own = append(own, "export "+shellescape.QuoteCommand(c.saved.Env))
	}
	if options := slices.Concat(cmd.without(func(option []string) bool { return !namesROCm(option) }).arguments...); len(options) > 0 {
		own = append(own, "set -- "+shellescape.QuoteCommand(options)+` "$@"`)
	}
	text := fmt.Sprintf(scriptHead, origin.comments())
	if len(own) > 0 {
		text += "# Another compiler finds its own device libraries.\nif [ -z \"$COMPILER\" ]; then\n  " + strings.Join(own, "\n  ") + "\nfi\n"
	}
	text += "compiler=${COMPILER:-" + shellescape.Quote(c.saved.Program) + "}\n"

	words := []string{`"$compiler"`}
	for _, option := range c.quiet(cmd).without(namesROCm).without(makesWarningsErrors).arguments {
		var quoted []string
		for _, word := range option {
			quoted = append(quoted, besideScript(word, cmd.inputs))
		}
		words = append(words, strings.Join(quoted, " "))
	}
	return text + wrap(append(words, `-o "$out/output"`, `"$@"`))
}

// makesWarningsErrors matches -Werror and the like. Preprocessed source can get warnings that clang suppresses
// inside macros.
func makesWarningsErrors(option []string) bool {
	return hasPrefix(option[0], "-Werror", "-pedantic-errors")
}

// quiet adds the flag that keeps clang from writing its own reproducer, which takes time and fails for HIP.
func (c *Crash) quiet(cmd command) command {
	if !c.isClang() {
		return cmd
	}
	return cmd.with([]string{"-fno-crash-diagnostics"})
}

// besideScript quotes a word for the shell, and makes the input files in it relative to the script's folder.
func besideScript(word string, inputs files) string {
	const folder = capture.InputsFolder + "/"
	switch {
	case inputs[word] != "" && strings.HasPrefix(word, "source."):
		return `"${SOURCE:-$here/` + word + `}"`
	case inputs[word] != "":
		return `"$here"/` + shellescape.Quote(word)
	}
	for name := range inputs {
		if before, after, found := strings.Cut(word, name); found && strings.HasPrefix(name, folder) && (after == "" || after[0] == ',') {
			quoted := shellescape.Quote(before) + `"$here"/` + shellescape.Quote(name)
			if after != "" {
				quoted += besideScript(after, inputs)
			}
			return quoted
		}
	}
	return shellescape.Quote(word)
}

// line returns a command as shell code for a script that runs beside its inputs.
func (c *Crash) line(cmd command, output string) string {
	words := slices.Concat(c.quiet(cmd).without(makesWarningsErrors).arguments...)
	return shellescape.QuoteCommand(slices.Concat([]string{"env"}, c.saved.Env, []string{c.saved.Program}, words, []string{"-o", output}))
}

// wrap writes a command over lines that a person can read.
func wrap(words []string) string {
	const width = 96
	var command strings.Builder
	column := 0
	for i, word := range words {
		switch {
		case i == 0:
		case column+len(word) > width:
			command.WriteString(" \\\n  ")
			column = 2
		default:
			command.WriteByte(' ')
		}
		command.WriteString(word)
		column += len(word) + 1
	}
	return command.String() + "\n"
}
