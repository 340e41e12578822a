package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
	"github.com/gfxmatrix/gfxmatrix/reports/grid"
)

// These limits keep a bug report short enough for an issue.
const (
	maxBugLines   = 30
	maxBugTargets = 12
	maxBugBanner  = 12
)

// The preambles are comments, which GitHub does not show once the report is pasted.
const (
	bugAddress = "<!--\nPaste this into an issue of ROCm/llvm-project, or of llvm/llvm-project for an upstream clang"
	// selfContained is for a report that holds the reduced IR.
	selfContained = bugAddress + `. It needs no attachment.
The reduced IR may keep names from your source: read it before you share it.
-->
`
	needsFolder = bugAddress + ", and attach the folder.\n" +
		"The folder holds your source code, preprocessed: read it, or make it small with `gfxmatrix shrink FOLDER`, before you share it.\n-->\n"
)

// BugReport writes the crash of one of the run's reproducers as Markdown for the compiler's issue
// tracker: the versions, how to repeat it, and where it crashes and where it does not.
func BugReport(w io.Writer, run *results.Run, r results.Reproducer) error {
	at := slices.IndexFunc(run.Cells, func(c results.Cell) bool { return c.ID == r.Cell })
	if at < 0 {
		return fmt.Errorf("the reproducer in %q is of the cell %q, which the results do not hold", r.Folder, r.Cell)
	}
	cell := &run.Cells[at]
	crash := crashOf(run, cell, r.Signature)
	var row results.Row
	if i := slices.IndexFunc(run.Rows, func(row results.Row) bool { return row.Name == cell.ROCm }); i >= 0 {
		row = run.Rows[i]
	}

	var list facts
	list.add("ROCm", sentence, row.Version)
	list.add("clang", sentence, row.Clang)
	list.add("image", literal, row.Image)
	list.add("toolchain", sentence, origin(row))
	list.add("target", literal, cell.GFX)
	list.add("built with", sentence, settings(cell))
	list.add("signature", quotation, r.Signature)
	list.add("source", literal, location(cmp.Or(r.Location, crash.Location)))
	list.add("workaround", sentence, workarounds(r))

	title := because("[AMDGPU] Compiler crash for "+cell.GFX, cmp.Or(crash.Evidence, r.Signature))
	preamble, steps := needsFolder, howToReproduce(r)
	if r.ReducedText != "" && r.ReducedCommand != "" {
		preamble, steps = selfContained, howToReproduceReduced(r)
	}
	text := preamble + "# " + mdCode(words.Cut(words.Line(title), maxTitle)) + "\n\n" + mdFacts(list) +
		"## To reproduce\n\n" + steps +
		"## Where it crashes\n\n" + whereItCrashes(run, r.Signature) +
		bugSection("## Compiler output", excerpt(crash, maxExcerptLines)) +
		bugSection("## hipcc --version", excerpt(results.Failure{Excerpt: row.Banner}, maxBugBanner))
	_, err := io.WriteString(w, strings.TrimRight(text, "\n")+"\n")
	return err
}

// crashOf returns the cell's crash with this signature. If the cell was built again and no longer has
// the crash, it is taken from another cell.
func crashOf(run *results.Run, cell *results.Cell, signature string) results.Failure {
	crash, found := crashIn(cell, signature)
	for i := 0; !found && i < len(run.Cells); i++ {
		crash, found = crashIn(&run.Cells[i], signature)
	}
	if !found {
		return mainFailure(cell)
	}
	return crash
}

func crashIn(cell *results.Cell, signature string) (results.Failure, bool) {
	for _, f := range cell.Failures {
		if f.Cause == results.CompilerCrash && f.Signature == signature {
			return f, true
		}
	}
	return results.Failure{}, false
}

func howToReproduceReduced(r results.Reproducer) string {
	ir := strings.Split(strings.Trim(words.Text(r.ReducedText), "\n"), "\n")
	return "Save this as " + mdCode(cmp.Or(r.Reduced, "reduced.ll")) + ":\n\n" + mdBlock("llvm", ir) +
		"\nWith the toolchain above, this crashes with the same signature:\n\n" + mdBlock("sh", []string{words.Line(r.ReducedCommand)}) + "\n"
}

func bugSection(heading string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return heading + "\n\n" + mdBlock("text", lines) + "\n"
}

func howToReproduce(r results.Reproducer) string {
	if !slices.Contains(r.Files, "repro.sh") {
		return mdText(because("There is no script", prose(r.Note))) + "\n\n"
	}
	files := make([]string, len(r.Files))
	for i, file := range r.Files {
		files[i] = mdCode(file)
	}
	tried := "It crashed in the same way in a fresh environment of this toolchain."
	if !r.Confirmed {
		tried = mdText(because("It is not confirmed", prose(r.Note)))
	}
	text := "With " + words.List(files, maxBugTargets) + " in one folder, and the toolchain above:\n\n" +
		mdBlock("sh", []string{"bash repro.sh"}) + "\n" + tried + "\n\n"
	if r.ReducedCommand != "" {
		text += "This crashes on the reduced IR with the same signature:\n\n" + mdBlock("sh", []string{words.Line(r.ReducedCommand)}) + "\n"
	}
	return text
}

// whereItCrashes is a table of the cells that crash and those that pass. It leaves out cells with other
// failures, which may have stopped before the crash.
func whereItCrashes(run *results.Run, signature string) string {
	g := grid.New(run)
	var rows []string
	for _, line := range g.Lines {
		var crashes, builds []string
		for i, index := range line.Cells {
			if index == grid.NoCell {
				continue
			}
			cell := &run.Cells[index]
			if _, crashed := crashIn(cell, signature); crashed {
				crashes = append(crashes, g.Targets[i])
			} else if cell.Status.Passed() && !cell.Outdated {
				builds = append(builds, g.Targets[i])
			}
		}
		if crashes != nil || builds != nil {
			lists := []string{words.List(crashes, maxBugTargets), words.List(builds, maxBugTargets)}
			rows = append(rows, mdRow(mdTexts(slices.Concat(line.Labels, lists))))
		}
	}

	var text string
	for _, f := range concluded(run).Findings {
		if f.Cause == results.CompilerCrash && f.Signature == signature {
			text = mdText(prose(f.Summary)) + ".\n\n"
			break
		}
	}
	shown := min(len(rows), maxBugLines)
	text += mdHeader(slices.Concat(g.Titles, []string{"crashes", "builds"})) + strings.Join(rows[:shown], "") + "\n"
	if shown < len(rows) {
		text += "The table leaves out " + words.Count(len(rows)-shown, "more line") + ".\n\n"
	}
	return text
}
