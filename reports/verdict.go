package reports

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
	"github.com/gfxmatrix/gfxmatrix/reports/grid"
)

// verdict says in one sentence whether the run is green, and why.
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

// gaps lists the reasons why the run lacks a current result for some cells of its plan.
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
	// An upgrade's page leaves out the old row's warnings, so a count of all would not match it.
	if n := len(concluded(run).Warnings); n > 0 && run.Upgrade == nil {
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
