package grid

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// Mark is what the grid shows for a cell. The text alone carries its meaning, so it needs no colour.
type Mark struct {
	Symbol, Text string
	Tone         Tone
}

func (m Mark) String() string {
	if m.Symbol == "" {
		return m.Text
	}
	return m.Symbol + " " + m.Text
}

type look struct {
	status results.Status
	mark   Mark
	total  string
}

// looks holds the mark and the word in the totals for each status, in the order of the totals.
var looks = []look{
	{results.Pass, Mark{"✔", "pass", Good}, "passed"},
	{results.Flaky, Mark{"↻", "flaky", Warning}, "flaky"},
	{results.Fail, Mark{"✖", "fail", Bad}, "failed"},
	{results.Crash, Mark{"✖", "crash", Crashed}, "crashed"},
	{results.Error, Mark{"!", "error", Warning}, "errored"},
	{results.Known, Mark{"~", "known", Tolerated}, "known"},
	{results.Unsupported, Mark{"–", "n/a", Faint}, "unsupported"},
	{results.Skipped, Mark{"·", "skipped", Faint}, "skipped"},
}

// These signs follow a pass whose target was not proven, and one whose gpu-test did not run.
const (
	UnverifiedSign = "?"
	NoGPUTestSign  = "*"
)

// IncompleteSign follows a cell whose failures are excused, but whose build stopped before it could
// show whether there are others.
const IncompleteSign = "+"

// OutdatedWord follows a result that was kept from a run of another source or configuration.
const OutdatedWord = "old"

// WarningWord follows a cell that has warnings.
const WarningWord = "warn"

// StatusMark returns the mark of a status. A status from a later release is shown by its name.
func StatusMark(status results.Status) Mark {
	for _, l := range looks {
		if l.status == status {
			return l.mark
		}
	}
	return Mark{"?", words.Cut(words.Line(string(status)), 12), Warning}
}

// MarkOf returns the mark of a finished cell.
func MarkOf(cell *results.Cell) Mark {
	mark := StatusMark(cell.Status)
	if cell.Status.Passed() && cell.Unverified != "" {
		mark.Text += UnverifiedSign
	}
	if cell.Status.Passed() && cell.GPUTest == results.GPUTestNotRun {
		mark.Text += NoGPUTestSign
	}
	if cell.Incomplete && cell.Excused() {
		mark.Text += IncompleteSign
	}
	if cell.Outdated {
		mark.Text += " " + OutdatedWord
	}
	switch cell.Change {
	case results.NewFailure:
		mark.Text += " new"
	case results.Fixed:
		mark.Text += " fixed"
	}
	if len(cell.Warnings) > 0 {
		mark.Text += " " + WarningWord
		if mark.Tone == Good {
			mark.Tone = Warning
		}
	}
	return mark
}

// Totals counts the cells of each status that occurs, as in "3 passed (2 cached)" and "1 flaky".
// It leaves out the cells at whose index pending is true; pending may be nil.
func Totals(cells []results.Cell, pending []bool) []Mark {
	counts, cached := map[results.Status]int{}, map[results.Status]int{}
	for i := range cells {
		if pending != nil && pending[i] {
			continue
		}
		counts[cells[i].Status]++
		if cells[i].Cached {
			cached[cells[i].Status]++
		}
	}
	var totals []Mark
	add := func(status results.Status, name string, tone Tone) {
		if counts[status] == 0 {
			return
		}
		text := fmt.Sprintf("%d %s", counts[status], name)
		if cached[status] > 0 && status.Passed() {
			text += fmt.Sprintf(" (%d cached)", cached[status])
		}
		totals = append(totals, Mark{Text: text, Tone: tone})
		delete(counts, status)
	}
	for _, l := range looks {
		add(l.status, l.total, l.mark.Tone)
	}
	for _, status := range slices.Sorted(maps.Keys(counts)) {
		mark := StatusMark(status)
		add(status, mark.Text, mark.Tone)
	}
	return totals
}
