package reports

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
	"github.com/gfxmatrix/gfxmatrix/reports/grid"
)

const (
	// markdownBudget stays clear of 1 MiB, beyond which GitHub drops a step's whole summary.
	markdownBudget = 1_000_000
	// leadingItems is how many findings, changes and notes come before the grid when room is short.
	leadingItems = 20
)

// Markdown writes the verdict, the grid and the findings for GitHub. It stays under the 1 MiB of a
// step summary: where it has to, it leaves out what matters least and says so.
func Markdown(w io.Writer, run *results.Run) error {
	var d document
	if run.Compared {
		headline, list := changes(run)
		d.addList("**"+headline+"**", "change", list)
	}
	d.addGrid(run)
	for i, f := range folded(findingsOf(run)) {
		d.addFinding(f, i < leadingItems)
	}
	for _, s := range warningSections(run, briefWarnings) {
		d.add(needLeading, "warning", s.markdown)
	}
	if list := notes(run); len(list) > 0 {
		d.addList("### Notes", "note", list)
	}

	var counts []string
	for _, mark := range slices.Concat(totals(run), provenance(run)) {
		counts = append(counts, mdText(mark.Text))
	}
	head := "## " + mdMark(verdict(run)) + "\n\n" + strings.Join(counts, " · ") + "\n\n"
	_, err := io.WriteString(w, strings.TrimRight(head+d.fit(markdownBudget), "\n")+"\n")
	return err
}

// need orders the pieces of a document: the last are left out first.
type need int

const (
	needFrame need = iota
	needLeading
	needTroubledLine
	needLeadingExcerpt
	needLine
	needItem
	needExcerpt
)

// piece is a part of a document. Its text is only worked out if there may be room for it.
type piece struct {
	need need
	// noun is what the piece counts as when it is left out.
	noun string
	text func() string
}

type document []piece

func (d *document) add(n need, noun string, text func() string) {
	*d = append(*d, piece{n, noun, text})
}

func (d *document) addFrame(text string) {
	d.add(needFrame, "heading", func() string { return text })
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
		if troubled(run, line) {
			n = needTroubledLine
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

// fit takes pieces by need until one is too large, and returns them in the document's order.
func (d document) fit(budget int) string {
	order := make([]int, len(d))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(d[a].need, d[b].need) })

	texts := make([]string, len(d))
	for taken, i := range order {
		text := d[i].text()
		if budget -= len(text); budget < 0 {
			return d.apology(order[taken:]) + strings.Join(texts, "")
		}
		texts[i] = text
	}
	return strings.Join(texts, "")
}

func (d document) apology(leftOut []int) string {
	var nouns []string
	counts := map[string]int{}
	for _, i := range leftOut {
		if counts[d[i].noun]++; counts[d[i].noun] == 1 {
			nouns = append(nouns, d[i].noun)
		}
	}
	for i, noun := range nouns {
		nouns[i] = words.Count(counts[noun], noun)
	}
	return "> This report is shortened to fit GitHub's limit of 1 MiB: it leaves out " + words.List(nouns, len(nouns)) +
		". The HTML report has them all.\n\n"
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
