package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
	"github.com/gfxmatrix/gfxmatrix/reports/grid"
)

// verdict says in one sentence what the run comes to, and why.
func verdict(run *results.Run) grid.Mark {
	var red, blocked, old, open int
	for i := range run.Cells {
		switch cell := &run.Cells[i]; {
		case judge.BlockingWarning(cell) != nil && (!cell.Status.Red() || oldFailure(run, cell)):
			blocked++
		case oldFailure(run, cell):
			old++
		case judge.TurnsRed(run, cell):
			red++
		case !cell.Status.Passed() && cell.Status != results.Known && cell.Status != results.Unsupported:
			open++
		}
	}
	reasons := gaps(run)

	switch judge.Verdict(run) {
	case results.Red:
		reason := words.Count(red, "cell") + " failed"
		if run.Compared {
			reason = words.Count(red, "new failure")
		}
		if run.Upgrade != nil {
			reason = upgradeReason(run)
		}
		if blocked > 0 {
			reasons = slices.Insert(reasons, 0, "a check that is set to fail warned in "+words.Count(blocked, "cell"))
		}
		if red > 0 {
			reasons = slices.Insert(reasons, 0, reason)
		}
		return grid.Mark{Symbol: "✖", Text: because("Red", strings.Join(reasons, "; ")), Tone: grid.Bad}
	case results.Green:
		reason := ""
		switch {
		case run.Upgrade != nil:
			reason = upgradeReason(run)
		case old > 0:
			reason = "no new failure"
		case len(run.Cells) == 0:
			reason = "this shard has nothing to build"
		}
		return grid.Mark{Symbol: "✔", Text: because("Green", reason), Tone: grid.Good}
	default:
		switch {
		case open > 0:
			reasons = append(reasons, words.Count(open, "cell")+" came to no result")
		case len(run.Cells) == 0:
			reasons = append(reasons, "there are no cells")
		case len(reasons) == 0:
			reasons = append(reasons, "no row's compiler has any of the targets")
		}
		return grid.Mark{Symbol: "!", Text: because("No verdict", strings.Join(reasons, "; ")), Tone: grid.Warning}
	}
}

// unexplained reports whether the run is not green for a reason that no failed cell shows.
func unexplained(run *results.Run) bool {
	erred := slices.ContainsFunc(run.Cells, func(c results.Cell) bool { return c.Status == results.Error })
	return len(run.MissingShards) > 0 || len(judge.UnbuiltTargets(run)) > 0 || judge.Verdict(run) == results.NoVerdict && !erred
}

// gaps says why the run lacks a current result for cells of its plan.
func gaps(run *results.Run) []string {
	var reasons []string
	if run.Interrupted {
		reasons = append(reasons, "the run was interrupted")
	}
	outdated, hiding := 0, 0
	for i := range run.Cells {
		if run.Cells[i].Outdated {
			outdated++
		}
		if judge.HidesBreaks(run, &run.Cells[i]) {
			hiding++
		}
	}
	if hiding > 0 {
		reasons = append(reasons, prose(words.Count(hiding, "cell")+" stopped at a failure that "+run.Upgrade.From+" has too, so fix that first"))
	}
	if outdated > 0 {
		reasons = append(reasons, words.Count(outdated, "cell")+" must be built again")
	}
	if targets := judge.UnbuiltTargets(run); len(targets) > 0 {
		reasons = append(reasons, "no row's compiler can build "+prose(words.List(targets, maxIDs)))
	}
	var shards []string
	for _, index := range run.MissingShards {
		shards = append(shards, strconv.Itoa(index))
	}
	switch {
	case len(shards) == 1:
		reasons = append(reasons, "shard "+shards[0]+" is missing")
	case len(shards) > 1:
		reasons = append(reasons, "shards "+words.List(shards, 20)+" are missing")
	}
	return reasons
}

// totals counts the cells, and adds the shard and the time.
func totals(run *results.Run) []grid.Mark {
	marks := grid.Totals(run.Cells, nil)
	if n := len(concluded(run).Warnings); n > 0 {
		marks = append(marks, grid.Mark{Text: words.Count(n, "warning"), Tone: grid.Warning})
	}
	if run.Shard != nil {
		marks = append(marks, grid.Mark{Text: fmt.Sprintf("shard %d/%d", run.Shard.Index, run.Shard.Count)})
	}
	if run.Seconds > 0 {
		marks = append(marks, grid.Mark{Text: words.Duration(run.Seconds)})
	}
	return marks
}

// provenance says what was built, and when.
func provenance(run *results.Run) []grid.Mark {
	var marks []grid.Mark
	if source := run.Source; source != nil {
		if source.Commit != "" {
			marks = append(marks, grid.Mark{Text: fmt.Sprintf("commit %.10s", words.Line(source.Commit)), Tone: grid.Faint})
		}
		marks = append(marks, grid.Mark{Text: words.Line((&results.Source{Digest: source.Digest}).String()), Tone: grid.Faint})
	}
	if !run.Started.IsZero() {
		marks = append(marks, grid.Mark{Text: run.Started.UTC().Format("started 2006-01-02 15:04 MST"), Tone: grid.Faint})
	}
	return marks
}

const (
	incompleteNote = "an excused failure kept a step, a command or a source file from being reached, so more failures may lie behind it; " +
		"`make -k` and `ninja -k 0` get further"
	outdatedNote = "the source, the configuration or the toolchain has changed since; `gfxmatrix run --rerun-failed` builds it again"
)

// notes tells what neither the grid nor the findings do. A note on a mark has that mark as its label.
func notes(run *results.Run) facts {
	var list facts
	for _, entry := range run.Known {
		if entry.Stale {
			list.add("stale", sentence, staleNote(entry))
		}
	}

	for _, note := range run.Notes {
		list.add("note", sentence, note)
	}

	var marks, others remarks
	for _, row := range run.Rows {
		for _, note := range row.Notes {
			others.add("note", note, "row "+row.Name)
		}
	}
	for i := range run.Cells {
		cell := &run.Cells[i]
		switch cell.Status {
		case results.Flaky:
			marks.add("flaky", flake(cell), cell.ID)
		case results.Unsupported:
			// After the semicolon clang explains how to write a target, which is not the trouble.
			refusal, _, _ := strings.Cut(cell.Evidence, "; ")
			what := "unsupported"
			if judge.TurnsRed(run, cell) {
				what = "passed in the baseline, and is now unsupported; go back to that row's earlier toolchain, or exclude the cell"
			}
			marks.add("n/a", because(what, cmp.Or(refusal, "the row's compiler lacks the target")), cell.ID)
		case results.Skipped:
			marks.add("skipped", cmp.Or(cell.Evidence, "not run"), cell.ID)
		}
		if cell.Status.Passed() && cell.Unverified != "" {
			marks.add("pass"+grid.UnverifiedSign, because("unverified", cell.Unverified), cell.ID)
		}
		if cell.Status.Passed() && cell.GPUTest == results.GPUTestNotRun {
			marks.add("pass"+grid.NoGPUTestSign, "gpu-test not run", cell.ID)
		}
		if cell.Incomplete && cell.Excused() {
			marks.add(string(cell.Status)+grid.IncompleteSign, incompleteNote, cell.ID)
		}
		if cell.Outdated {
			marks.add(grid.OutdatedWord, outdatedNote, cell.ID)
		}
		for _, note := range cellNotes(cell) {
			others.add("note", note, cell.ID)
		}
	}
	return slices.Concat(list, unusedBudgets(run), marks.facts(), skippedChecks(run), others.facts())
}

// cellNotes returns a cell's notes, and says if its result is that of an earlier run.
func cellNotes(cell *results.Cell) []string {
	const kept = "kept from an earlier run"
	switch {
	case cell.RebuildError != "":
		return append(slices.Clip(cell.Notes), kept+", since the last one could not build it: "+cell.RebuildError)
	case cell.Kept:
		return append(slices.Clip(cell.Notes), kept)
	default:
		return cell.Notes
	}
}

func staleNote(entry results.KnownEntry) string {
	text := "the cells of this known entry pass, so it can go: " + entry.Entry
	if entry.Reason != "" && !strings.Contains(entry.Entry, entry.Reason) {
		text += "; its reason was: " + entry.Reason
	}
	return text
}

// flake says what went wrong before a flaky cell passed.
func flake(cell *results.Cell) string {
	for _, attempt := range cell.Attempts {
		if attempt.Cause != "" {
			return because("passed on a retry after "+string(attempt.Cause), attempt.Evidence)
		}
	}
	return "passed on a retry"
}

// remarks says a thing once, however many cells or rows it is true of.
type remarks struct {
	order    []fact
	subjects map[fact][]string
}

func (r *remarks) add(label, text, subject string) {
	if r.subjects == nil {
		r.subjects = map[fact][]string{}
	}
	key := fact{Label: label, Text: text}
	if r.subjects[key] == nil {
		r.order = append(r.order, key)
	}
	r.subjects[key] = append(r.subjects[key], subject)
}

func (r *remarks) facts() facts {
	list := make(facts, len(r.order))
	for i, key := range r.order {
		text := prose(key.Text) + " (" + prose(words.List(r.subjects[key], maxIDs)) + ")"
		list[i] = fact{Label: key.Label, Text: text}
	}
	return list
}
