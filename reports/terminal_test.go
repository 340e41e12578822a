package reports_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports"
	"github.com/gfxmatrix/gfxmatrix/reports/grid/gridtest"
)

func terminalWith(o reports.TerminalOptions) report {
	return func(w io.Writer, run *results.Run) error { return reports.Terminal(w, run, o) }
}

func TestTerminalLayouts(t *testing.T) {
	many := "gfx803 gfx900 gfx906 gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1151 gfx1201\n"
	passes := strings.Repeat(" pass", 10)
	var split string
	for minor := range 10 {
		split += fmt.Sprintf("6.%d unsupported%s\n", minor, passes)
	}
	for name, sketch := range map[string]string{
		"green":  "gfx90a gfx942 gfx1030 gfx1100\n6.0.0 pass pass pass pass\n6.0.3 pass pass pass pass\n6.2 pass pass pass pass",
		"turned": many + "6.0.0 crash" + passes + "\n6.2 pass" + passes,
		"split":  many + split,
		"four-axes": `gfx908 gfx90a:xnack- gfx1100
			6.0.0,backend=HIP,code-object=4    pass pass pass
			6.0.0,backend=OpenCL,code-object=4 fail fail fail
			6.2,backend=HIP,code-object=4      pass pass pass
			6.2,backend=HIP,code-object=5      pass pass pass
			6.2,backend=OpenCL,code-object=4   fail fail fail
			6.2,backend=OpenCL,code-object=5   fail fail fail
			6.0.0,backend=HIP,code-object=5    .    .    pass`,
	} {
		t.Run(name, func(t *testing.T) { golden(t, "terminal-"+name+".txt", draw(t, terminal, gridtest.Run(sketch))) })
	}
}

func TestTerminalKeepsToItsWidth(t *testing.T) {
	for _, run := range []*results.Run{recorded(t, "release-1"), large(2, 3), gridtest.Hostile(gridtest.Markup), gridtest.Hostile("長い名前の行")} {
		for _, width := range []int{30, 41, 60, 80, 132} {
			for line := range strings.Lines(draw(t, terminalWith(reports.TerminalOptions{Width: width, Folder: "."}), run)) {
				label, _, _ := strings.Cut(strings.TrimSpace(line), " ")
				toCopy := label == "log" || label == "rerun" || label == "reproducer" || label == "at" || label == "shell" || label == "tolerate" || label == "reduced" || label == "kernel"
				if ansi.StringWidth(line) > width && !toCopy {
					t.Errorf("wider than %d: %q", width, line)
				}
			}
		}
	}
}

func TestColourAddsNothingToTheText(t *testing.T) {
	run := recorded(t, "release-1")
	plain := draw(t, terminal, run)
	coloured := draw(t, terminalWith(reports.TerminalOptions{Color: true, Folder: "gfxmatrix-out"}), run)
	if coloured == plain || ansi.Strip(coloured) != plain {
		t.Errorf("got:\n%s", coloured)
	}
}

func TestTerminalPathsStartAtTheFolder(t *testing.T) {
	for folder, want := range map[string]string{
		"my out/": " my out/logs/6.2_gfx90a.log\n",
		".":       " logs/6.2_gfx90a.log\n",
		"":        " logs/6.2_gfx90a.log\n",
	} {
		wantAll(t, draw(t, terminalWith(reports.TerminalOptions{Folder: folder}), gridtest.Run("gfx90a\n6.2 fail")), want)
	}
}

func TestUnknownCauseShowsTheEndOfTheLog(t *testing.T) {
	run := gridtest.Run("gfx90a\n6.2 fail")
	run.Cells[0].SetFailures([]results.Failure{{Cause: results.Unknown, Excerpt: "far above\n" + strings.Repeat("noise\n", 30) + "last words\n"}})
	judge.Conclude(run)
	got := draw(t, terminal, run)
	wantAll(t, got, "from the log", "│ last words\n")
	if strings.Contains(got, "far above") {
		t.Errorf("got:\n%s", got)
	}
}

func TestUnsupportedCellsGetAShortNote(t *testing.T) {
	run := gridtest.Run("gfx90a gfx942\n5.7 pass unsupported")
	run.Cells[1].Evidence = "invalid target ID 'gfx942'; format is a processor name"
	wantAll(t, draw(t, terminal, run), "unsupported: invalid target ID 'gfx942' (5.7_gfx942)\n")
}

func TestUnconfirmedReproducerIsCalledSo(t *testing.T) {
	wantAll(t, draw(t, terminal, recorded(t, "release-1-shard")), "unconfirmed repro.sh does not reproduce the crash", "shard 2/3")
}
