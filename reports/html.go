package reports

import (
	"bufio"
	"crypto/sha256"
	_ "embed" // for the page's parts
	"encoding/base64"
	"html/template"
	"io"
	"io/fs"
	"net/url"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports/grid"
)

var (
	//go:embed page/page.html
	pageSource string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/page.js
	gridScript string
	//go:embed page/kernels.js
	kernelScript string

	pageScript   = gridScript + kernelScript
	pageTemplate = template.Must(template.New("page").Parse(pageSource))
)

// page is what page.html shows.
type page struct {
	Policy  string
	Style   template.CSS
	Script  template.JS
	Verdict grid.Mark
	Totals  []grid.Mark
	// Changed is empty without a baseline.
	Changed         string
	Changes, Notes  facts
	Titles, Targets []string
	Lines           []pageLine
	// Filter says that some lines need a look and others do not, so the page offers to hide those.
	Filter   bool
	Findings []pageFinding
	Warnings []section
	Rows     []pageRow
}

type pageRow struct{ Name, Version, Clang, Origin, Image string }

type pageLine struct {
	Labels         []string
	Cells          []pageCell
	NeedsAttention bool
}

// pageCell is a place in the grid. Its mark is empty where the plan has no cell.
type pageCell struct {
	Index int
	grid.Mark
}

type pageFinding struct {
	grid.Mark
	Facts   facts
	Excerpt string
}

// HTML writes one page that needs no other file: the grid, the findings, the warnings, a table of kernels,
// and the details of each cell. Its links to logs work from within the output folder.
func HTML(w io.Writer, run *results.Run) error {
	out := bufio.NewWriter(w)
	p := pageOf(run)
	if err := pageTemplate.ExecuteTemplate(out, "top", p); err != nil {
		return err
	}
	if err := writeDetails(out, run); err != nil {
		return err
	}
	if err := writeKernelData(out, run); err != nil {
		return err
	}
	if err := pageTemplate.ExecuteTemplate(out, "bottom", p); err != nil {
		return err
	}
	return out.Flush()
}

func pageOf(run *results.Run) page {
	g := grid.New(run)
	p := page{
		Policy:  "default-src 'none'; style-src " + allowed(pageStyle) + "; script-src " + allowed(pageScript),
		Style:   template.CSS(pageStyle),
		Script:  template.JS(pageScript),
		Verdict: verdict(run), Totals: slices.Concat(totals(run), provenance(run)), Notes: notes(run),
		Titles: g.Titles, Targets: g.Targets, Warnings: warningSections(run, pageWarnings),
	}
	if run.Upgrade != nil {
		upgrade := upgradeOf(run)
		p.Changed, p.Changes = upgrade.title+". "+upgrade.kernelHeading, kernelFacts(upgrade.kernels...)
	} else if run.Compared {
		headline, list, kernels := changes(run)
		p.Changed, p.Changes = headline, slices.Concat(list, kernelFacts(kernels...))
	}
	for _, line := range g.Lines {
		cells := make([]pageCell, len(line.Cells))
		for i, index := range line.Cells {
			if index != grid.NoCell {
				cells[i] = pageCell{index, grid.MarkOf(&run.Cells[index])}
			}
		}
		p.Lines = append(p.Lines, pageLine{line.Labels, cells, needsAttention(run, line)})
		p.Filter = p.Filter || p.Lines[0].NeedsAttention != p.Lines[len(p.Lines)-1].NeedsAttention
	}
	for _, f := range folded(findingsOf(run)) {
		p.Findings = append(p.Findings, pageFinding{f.heading(), f.facts(), quote(excerpt(f.failure, maxExcerptLines))})
	}
	for _, row := range run.Rows {
		p.Rows = append(p.Rows, pageRow{prose(row.Name), prose(row.Version), prose(row.Clang), prose(origin(row)), prose(row.Image)})
	}
	return p
}

// allowed returns the hash by which a content security policy allows a style or a script.
func allowed(source string) string {
	hash := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"
}

// Link returns the address of a path in the output folder. It returns nothing for any other fact.
func (f fact) Link() string {
	if f.Kind != outputPath || !fs.ValidPath(strings.TrimSuffix(f.Text, "/")) {
		return ""
	}
	segments := strings.Split(f.Text, "/")
	for i, segment := range segments {
		segments[i] = url.PathEscape(segment)
	}
	return strings.Join(slices.Insert(segments, 0, "."), "/")
}
