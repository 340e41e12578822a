package reports

import (
	"io"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports/grid"
)

// leadingItems is the number of findings, changes and notes that are kept ahead of the grid when room is short.
const leadingItems = 20

// Markdown writes the verdict, the grid, the findings and the warnings for a step summary on GitHub. If
// they are too large for that, it leaves out what matters least and says so.
func Markdown(w io.Writer, run *results.Run) error { return markdown(w, run, summaryLimit) }

// Comment is Markdown within the smaller limit of a comment on a pull request.
func Comment(w io.Writer, run *results.Run) error { return markdown(w, run, commentLimit) }

func markdown(w io.Writer, run *results.Run, limit sizeLimit) error {
	var d document
	if run.Upgrade != nil {
		d.addUpgrade(run)
	} else {
		d.addRun(run)
	}
	if list := notes(run); len(list) > 0 {
		d.addList("### Notes", "note", list)
	}

	var counts []string
	for _, mark := range slices.Concat(totals(run), provenance(run)) {
		counts = append(counts, mdText(mark.Text))
	}
	head := "## " + mdMark(verdict(run)) + "\n\n" + strings.Join(counts, " · ") + "\n\n"
	_, err := io.WriteString(w, strings.TrimRight(head+d.fit(limit), "\n")+"\n")
	return err
}

func (d *document) addRun(run *results.Run) {
	if run.Compared {
		headline, list, kernels := changes(run)
		d.addList("**"+headline+"**", "change", list)
		d.addKernels(kernels)
	}
	d.addGrid(run)
	for i, f := range folded(findingsOf(run)) {
		d.addFinding(f, i < leadingItems)
	}
	for _, s := range warningSections(run, briefWarnings) {
		d.add(needLeading, "warning", s.markdown)
	}
}

func (d *document) addUpgrade(run *results.Run) {
	page := upgradeOf(run)
	d.addGrid(run)
	for _, s := range page.sections {
		d.addList("### "+mdMark(s.Mark), "line", s.Facts)
	}
	d.addFrame("### " + page.kernelHeading + "\n\n")
	d.addKernels(page.kernels)
}

func (d *document) addKernels(kernels []kernelList) {
	if len(kernels) > 0 {
		d.add(needLeading, "table of kernels", func() string { return kernelTable(kernels) })
	}
}

func (d *document) addList(heading, noun string, list facts) {
	d.addFrame(heading + "\n\n")
	for i, f := range list {
		n := needItem
		if i < leadingItems {
			n = needLeading
		}
		d.add(n, noun, func() string { return mdFact(f) })
	}
	if len(list) > 0 {
		d.addFrame("\n")
	}
}

func (d *document) addGrid(run *results.Run) {
	g := grid.New(run)
	if len(g.Lines) == 0 {
		return
	}
	d.addFrame(mdHeader(slices.Concat(g.Titles, g.Targets)))
	for _, line := range g.Lines {
		n := needLine
		if needsAttention(run, line) {
			n = needAttentionLine
		}
		d.add(n, "grid line", func() string {
			row := mdTexts(line.Labels)
			for _, cell := range line.Cells {
				row = append(row, mdCell(run, cell))
			}
			return mdRow(row)
		})
	}
	d.addFrame("\n")
}

func (d *document) addFinding(f finding, leading bool) {
	forText, forExcerpt := needItem, needExcerpt
	if leading {
		forText, forExcerpt = needLeading, needLeadingExcerpt
	}
	d.add(forText, "finding", func() string { return section{f.heading(), f.facts()}.markdown() })
	if f.failure.Excerpt != "" {
		d.add(forExcerpt, "log excerpt", func() string { return mdFolded("Log excerpt", excerpt(f.failure, maxExcerptLines)) })
	}
}

// emoji stands in for colour, which Markdown lacks.
var emoji = map[grid.Tone]string{
	grid.Good: "✅", grid.Warning: "⚠️", grid.Bad: "❌", grid.Crashed: "💥", grid.Tolerated: "☑️", grid.Faint: "➖",
}

func (s section) markdown() string { return "### " + mdMark(s.Mark) + "\n\n" + mdFacts(s.Facts) }

func mdMark(mark grid.Mark) string { return emoji[mark.Tone] + " " + mdText(mark.Text) }

func mdCell(run *results.Run, index int) string {
	if index == grid.NoCell {
		return ""
	}
	cell := &run.Cells[index]
	mark := grid.MarkOf(cell)
	if !cell.Status.Passed() {
		return mdMark(mark)
	}
	return emoji[mark.Tone] + " " + strings.ReplaceAll(mark.Text, "*", `\*`)
}
