package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"golang.org/x/term"

	"github.com/gfxmatrix/gfxmatrix/internal/app"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
	"github.com/gfxmatrix/gfxmatrix/reports"
	"github.com/gfxmatrix/gfxmatrix/reports/live"
)

// display returns whether a stream can show colour and a live grid.
func display(stream *os.File) live.Options {
	terminal := term.IsTerminal(int(stream.Fd())) && os.Getenv("TERM") != "dumb"
	forced := os.Getenv("CLICOLOR_FORCE") != "" && os.Getenv("CLICOLOR_FORCE") != "0"
	return live.Options{
		Terminal: terminal && os.Getenv("CI") == "", // Some CI systems provide a terminal, but log every frame.
		Color:    (terminal || forced) && os.Getenv("NO_COLOR") == "",
		Size: func() (width, height int) {
			width, height, _ = term.GetSize(int(stream.Fd())) // Zero stands for the default.
			return width, height
		},
	}
}

func printTerminalReport(run *results.Run, folder string) error {
	screen := display(os.Stdout)
	width, _ := screen.Size()
	return reports.Terminal(os.Stdout, run, reports.TerminalOptions{Width: width, Color: screen.Color, Folder: folder})
}

// announce prints new results. An error in printing does not change the exit code.
func announce(run *results.Run, folder string) {
	if run == nil {
		return
	}
	for _, err := range []error{printTerminalReport(run, folder), app.TellActions(os.Stdout, run)} {
		if err != nil {
			fmt.Fprintln(os.Stderr, "gfxmatrix:", err)
		}
	}
}

func printJSON[T any](value T) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// table is lines of text, whose fields line up with those of their neighbours.
type table [][]string

func (t *table) add(fields ...string) { *t = append(*t, fields) }

// addText adds each line of a text, with a heading beside the first.
func (t *table) addText(heading, text string) {
	for line := range strings.Lines(text) {
		t.add(heading, strings.TrimSuffix(line, "\n"))
		heading = ""
	}
}

// print aligns the fields and prints them. It escapes what a terminal or a CI runner would take for a command.
func (t table) print() error {
	var aligned strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	flatten := strings.NewReplacer("\n", " ", "\t", " ")
	for _, fields := range t {
		for i, field := range fields {
			fields[i] = flatten.Replace(words.Text(field))
		}
		fmt.Fprintln(w, strings.Join(fields, "\t"))
	}
	if err := w.Flush(); err != nil {
		return err
	}
	var text strings.Builder
	for line := range strings.Lines(aligned.String()) {
		text.WriteString(words.NoCommand(strings.TrimRight(line, " \n")) + "\n")
	}
	_, err := os.Stdout.WriteString(text.String())
	return err
}
