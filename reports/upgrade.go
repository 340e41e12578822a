package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
	"github.com/gfxmatrix/gfxmatrix/reports/grid"
)

// upgradePage is what the results of `gfxmatrix upgrade` show in place of the findings and the warnings.
type upgradePage struct {
	title string
	// sections hold what breaks, what the new row warns of, and what fails on the old row too.
	sections []section
	// kernelHeading says how the kernels changed, or why that is not known.
	kernelHeading string
	kernels       []kernelList
}

func upgradeOf(run *results.Run) upgradePage {
	page := upgradePage{title: prose(fmt.Sprintf("Upgrading from %s to %s", run.Upgrade.From, run.Upgrade.To)), kernels: kernelChanges(run)}
	onNewRow := map[string]bool{}
	for i := range run.Cells {
		onNewRow[run.Cells[i].ID] = run.Cells[i].ROCm == run.Upgrade.To
	}

	var breaks []finding
	var outages, onBoth []section
	var onOld facts
	for _, f := range folded(findingsOf(run)) {
		switch {
		case f.newIn > 0:
			breaks = append(breaks, f)
		case f.status() == results.Error:
			outages = append(outages, section{f.heading(), f.facts()})
		case slices.ContainsFunc(f.Cells, func(id string) bool { return onNewRow[id] }):
			heading := grid.Mark{Symbol: "~", Text: prose("On " + run.Upgrade.From + " too: " + f.Summary), Tone: grid.Tolerated}
			onBoth = append(onBoth, section{heading, f.upgradeFacts(f.others, maxListed)})
		default:
			onOld.add("failure", quotation, failureLine(f.failure))
		}
	}

	page.sections = append(breakSections(breaks), outages...)

	// What is deprecated on both rows is still work for the next upgrade. What only the old row warns of may be
	// gone, and a macro that is gone changes an `#if` with no error. So both are listed, unless a break tells of them.
	warnings := slices.DeleteFunc(listedWarnings(run), func(w results.GridWarning) bool {
		onNew := slices.ContainsFunc(w.Cells, func(id string) bool { return onNewRow[id] })
		if w.Check == results.Deprecated {
			return !onNew && slices.ContainsFunc(breaks, func(f finding) bool { return f.tellsOf(w.Warning) })
		}
		return w.InBaseline || !onNew
	})
	page.sections = append(page.sections, sectionsOfWarnings(run, warnings, upgradeWarnings)...)
	page.sections = append(page.sections, onBoth...)
	if len(onOld) > 0 {
		heading := grid.Mark{Symbol: "~", Text: prose("Only on " + run.Upgrade.From), Tone: grid.Tolerated}
		page.sections = append(page.sections, section{heading, onOld[:min(len(onOld), maxListed)]})
	}
	page.kernelHeading = kernelHeading(run, page.kernels)
	return page
}

// tellsOf reports whether a finding has a failure in a warning's file, with the same advice.
func (f finding) tellsOf(w results.Warning) bool {
	return w.Location != nil && strings.Contains(f.failure.Hint, w.Hint) &&
		slices.ContainsFunc(append([]results.Failure{f.failure}, f.others...), func(failure results.Failure) bool { return failure.File() == w.Location.File })
}

// breakSections has one section for each fix, with every place that needs it.
func breakSections(breaks []finding) []section {
	var groups [][]finding
	position := map[string]int{}
	for _, f := range breaks {
		if i, found := position[f.failure.Hint]; found && f.failure.Hint != "" && f.failure.Allowance == nil && f.crash == nil {
			groups[i] = append(groups[i], f)
		} else {
			position[f.failure.Hint], groups = len(groups), append(groups, []finding{f})
		}
	}
	sections := make([]section, len(groups))
	for i, group := range groups {
		var failures []results.Failure
		cells := map[string]bool{}
		for _, f := range group {
			failures = append(append(failures, f.failure), f.others...)
			for _, id := range f.Cells {
				cells[id] = true
			}
		}
		others := slices.DeleteFunc(failures[1:], results.Failure.Excused)
		sections[i] = section{group[0].heading(), group[0].upgradeFacts(others, len(others))}
		if len(group) > 1 {
			sections[i].Text = fmt.Sprintf("%s with the same fix, in %s", words.Count(1+len(others), "failure"), words.Count(len(cells), "cell"))
		}
	}
	return sections
}

// upgradeFacts describes a finding by its places and its fix.
func (f finding) upgradeFacts(others []results.Failure, maxOthers int) facts {
	var list facts
	f.failure.Evidence = failureLine(f.failure)
	list.addFailure(f.failure)
	addFirst(&list, "also", quotation, others, maxOthers, failureLine)
	if f.failure.Allowance != nil {
		list = append(list, f.allowances.facts()...)
	} else {
		list.add("fix", sentence, f.failure.Hint)
	}
	list = append(list, f.crash...)
	list.add("log", outputPath, f.cell.Log)
	return list
}

// kernelHeading counts the kernels that changed. A cell that does not build lacks some or all of its kernels.
func kernelHeading(run *results.Run, kernels []kernelList) string {
	compared, failed := 0, false
	for i := range run.Cells {
		if cell := &run.Cells[i]; cell.ROCm == run.Upgrade.To {
			failed = failed || cell.Status.Failed()
			if cell.KernelComparison != nil {
				compared = max(compared, cell.KernelComparison.Compared)
			}
		}
	}
	var counts []string
	for _, changed := range kernels {
		counts = append(counts, changed.headline())
	}
	text := fmt.Sprintf("Of %s compared, %s", words.Count(compared, "kernel"), cmp.Or(strings.Join(counts, ", "), "none changed"))
	switch {
	case compared == 0:
		return "No kernel was built on both rows, so none was compared"
	case failed:
		return text + "; the cells that fail may have more"
	default:
		return text
	}
}

// upgradeReason says why an upgrade is red or green.
func upgradeReason(run *results.Run) string {
	type place struct{ signature, location string }
	breaks, cells, incomplete := map[place]bool{}, 0, false
	for i := range run.Cells {
		cell := &run.Cells[i]
		if !judge.TurnsRed(run, cell) {
			continue
		}
		cells, incomplete = cells+1, incomplete || cell.Incomplete
		for _, f := range cell.Failures {
			if !f.Excused() {
				breaks[place{f.Signature, location(f.Location)}] = true
			}
		}
	}
	move := prose(fmt.Sprintf("moving from %s to %s", run.Upgrade.From, run.Upgrade.To))
	if cells == 0 {
		return move + " breaks nothing"
	}
	text := move + " breaks " + words.Count(cells, "cell")
	if len(breaks) > 0 {
		text += ", with " + words.Count(len(breaks), "new failure")
	}
	if incomplete {
		text += "; more may show once these are fixed"
	}
	return text
}
