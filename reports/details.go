package reports

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// maxDetailLines is how much of a log the page shows for one cell.
const maxDetailLines = 200

// details is what page.js shows for a cell. It is data and not HTML, so that a browser opens a page
// with ten thousand cells quickly.
type details struct {
	ID          string          `json:"id"`
	Subtitle    string          `json:"subtitle"`
	Facts       []detailFact    `json:"facts"`
	Attempts    []detailAttempt `json:"attempts,omitempty"`
	Excerpt     string          `json:"excerpt,omitempty"`
	KernelCount int             `json:"kernelCount,omitempty"`
}

type detailFact struct {
	Label string   `json:"label"`
	Text  string   `json:"text"`
	Kind  factKind `json:"kind,omitempty"`
	Link  string   `json:"link,omitempty"`
}

type detailAttempt struct {
	Step     string `json:"step"`
	Outcome  string `json:"outcome"`
	Evidence string `json:"evidence"`
	Time     string `json:"time"`
	Link     string `json:"link"`
}

// writeDetails writes a line of JSON for each cell. The encoder escapes "<", so no text can end the script.
func writeDetails(out *bufio.Writer, run *results.Run) error {
	fmt.Fprint(out, `<script type="application/jsonl" id="details">`)
	defer fmt.Fprint(out, "</script>\n")
	crashes := crashesByCell(run)
	encoder := json.NewEncoder(out)
	for i := range run.Cells {
		if err := encoder.Encode(detailsOf(&run.Cells[i], crashes[run.Cells[i].ID])); err != nil {
			return err
		}
	}
	return nil
}

func detailsOf(cell *results.Cell, crashes facts) details {
	d := details{
		ID:          words.Line(cell.ID),
		Subtitle:    subtitle(cell),
		Excerpt:     strings.Join(excerpt(mainFailure(cell), maxDetailLines), "\n"),
		KernelCount: max(cell.KernelCount, len(cell.Kernels)),
	}
	for _, f := range cellFacts(cell, crashes) {
		d.Facts = append(d.Facts, detailFact{f.Label, f.Text, f.Kind, f.Link()})
	}
	for _, a := range cell.Attempts {
		d.Attempts = append(d.Attempts, detailAttempt{
			Step: prose(a.Step), Outcome: prose(cmp.Or(string(a.Cause), "passed")), Evidence: prose(a.Evidence),
			Time: words.Duration(a.Seconds), Link: fact{Text: a.Log, Kind: outputPath}.Link(),
		})
	}
	return d
}

func subtitle(cell *results.Cell) string {
	parts := []string{"ROCm " + cell.ROCm, cell.GFX}
	if len(cell.Axes) > 0 {
		parts = append(parts, settings(cell))
	}
	if cell.Seconds > 0 {
		parts = append(parts, words.Duration(cell.Seconds))
	}
	if cell.Cached {
		parts = append(parts, "cached")
	}
	if cell.Fused {
		parts = append(parts, "built together with other targets")
	}
	return prose(strings.Join(parts, " · "))
}
