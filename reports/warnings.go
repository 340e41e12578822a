package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
	"github.com/gfxmatrix/gfxmatrix/reports/grid"
)

// warningLimits says how many groups of warnings a report shows, and how many further warnings it lists
// in each group.
type warningLimits struct{ groups, others int }

var (
	briefWarnings   = warningLimits{groups: 10, others: 5}
	pageWarnings    = warningLimits{groups: 200, others: 50}
	upgradeWarnings = warningLimits{groups: 50, others: 20}
)

// warningGroup is a warning, with the others of its check that have the same cells and the same hint.
type warningGroup struct {
	results.GridWarning
	others []results.Warning
}

// listedWarnings returns the run's warnings, except for the kernels that got worse.
func listedWarnings(run *results.Run) []results.GridWarning {
	return slices.DeleteFunc(slices.Clone(concluded(run).Warnings), func(w results.GridWarning) bool { return isRegression(w.Warning) })
}

// warningID identifies a warning across cells and lines.
type warningID struct {
	check     results.Check
	signature string
}

// placesOf returns a warning for each line at which the cells have it. A warning's signature holds no line,
// so the grid's warning gives only one of them.
func placesOf(run *results.Run) map[warningID][]results.Warning {
	type place struct {
		warningID
		results.Location
	}
	places, seen := map[warningID][]results.Warning{}, map[place]bool{}
	for i := range run.Cells {
		for _, w := range run.Cells[i].Warnings {
			if id := (warningID{w.Check, w.Signature}); w.Location != nil && w.Signature != "" && !seen[place{id, *w.Location}] {
				seen[place{id, *w.Location}], places[id] = true, append(places[id], w)
			}
		}
	}
	return places
}

func groupWarnings(run *results.Run, warnings []results.GridWarning) []warningGroup {
	type key struct {
		check       results.Check
		cells, hint string
		inBaseline  bool
	}
	var groups []warningGroup
	position, places := map[key]int{}, placesOf(run)
	for _, w := range warnings {
		k := key{w.Check, strings.Join(w.Cells, "\n"), w.Hint, w.InBaseline}
		if i, found := position[k]; found {
			groups[i].others = append(groups[i].others, w.Warning)
		} else {
			position[k], groups = len(groups), append(groups, warningGroup{GridWarning: w})
		}
		for _, other := range places[warningID{w.Check, w.Signature}] {
			if g := &groups[position[k]]; w.Location == nil || *other.Location != *w.Location {
				g.others = append(g.others, other)
			}
		}
	}
	return groups
}

// warningSections has a section for each of the first groups of warnings, and one that counts the rest.
func warningSections(run *results.Run, limits warningLimits) []section {
	return sectionsOfWarnings(run, listedWarnings(run), limits)
}

func sectionsOfWarnings(run *results.Run, warnings []results.GridWarning, limits warningLimits) []section {
	shown, rest := shortlist(groupWarnings(run, warnings), limits.groups, func(g warningGroup) results.Check { return g.Check })
	var sections []section
	for _, g := range shown {
		sections = append(sections, section{warningHeading(g.Summary), g.facts(run, limits.others)})
	}
	if len(rest) == 0 {
		return sections
	}
	var checks []results.Check
	counts, total := map[results.Check]int{}, 0
	for _, g := range rest {
		checks = appendNew(checks, g.Check)
		counts[g.Check] += 1 + len(g.others)
		total += 1 + len(g.others)
	}
	parts := make([]string, len(checks))
	for i, check := range checks {
		parts[i] = fmt.Sprintf("%d from %s", counts[check], check)
	}
	text := fmt.Sprintf("And %s, which results.json lists: %s", words.Count(total, "more warning"), words.List(parts, maxListed))
	return append(sections, section{Mark: warningHeading(text)})
}

func warningHeading(text string) grid.Mark {
	return grid.Mark{Symbol: "⚠", Text: prose(text), Tone: grid.Warning}
}

func (g warningGroup) facts(run *results.Run, maxOthers int) facts {
	var list facts
	list.add("problem", sentence, g.Message)
	list.add("at", literal, location(g.Location))
	list.addKernel(g.Kernel, g.Location)
	addFirst(&list, "also", sentence, g.others, maxOthers, warningLine)
	switch {
	case run.Upgrade != nil && !slices.ContainsFunc(run.Cells, func(c results.Cell) bool { return c.ROCm == run.Upgrade.To && slices.Contains(g.Cells, c.ID) }):
		list.add("since", sentence, "before the upgrade; "+run.Upgrade.To+" does not warn, so it may be gone there")
	case run.Upgrade != nil && g.InBaseline:
		list.add("since", sentence, "before the upgrade")
	case run.Upgrade != nil:
		list.add("since", sentence, "the upgrade")
	case run.Compared && g.InBaseline:
		list.add("baseline", sentence, "it was there too")
	case run.Compared:
		list.add("baseline", sentence, "a new warning")
	}
	list.add("hint", sentence, g.Hint)
	list.add("cells", sentence, words.List(g.Cells, maxIDs))
	return list
}

// warningLine is a warning on one line: its place, its kernel and its message.
func warningLine(w results.Warning) string {
	place := location(w.Location)
	named := strings.Contains(w.Message, w.Kernel) || w.Location != nil && w.Location.Function == w.Kernel
	if !named {
		place = strings.TrimSpace(place + " in `" + kernelName(w.Kernel) + "`")
	}
	if place == "" {
		return w.Message
	}
	return place + ": " + w.Message
}

// addCellWarnings lists a cell's warnings with their hints, those that are new since the baseline first.
func (f *facts) addCellWarnings(cell *results.Cell) {
	isOld := func(w results.Warning) bool { return w.InBaseline }
	isNew := func(w results.Warning) bool { return !w.InBaseline }
	ordered := append(slices.DeleteFunc(slices.Clone(cell.Warnings), isOld), slices.DeleteFunc(slices.Clone(cell.Warnings), isNew)...)
	addFirst(f, "warning", sentence, slices.DeleteFunc(ordered, isRegression), maxListed, func(w results.Warning) string {
		return strings.TrimSpace(fmt.Sprintf("(%s) %s %s", w.Check, warningLine(w), w.Hint))
	})
}

// newWarnings counts the warnings that are new since the baseline.
func newWarnings(run *results.Run) int {
	count := 0
	for _, w := range listedWarnings(run) {
		if !w.InBaseline {
			count++
		}
	}
	return count
}

// notChecked labels a check that could not run.
const notChecked = "not checked"

// skippedChecks says which checks could not run. It has one line for the checks that share their cells
// and their first reason, and counts any other reasons.
func skippedChecks(run *results.Run) facts {
	var checks []results.Check
	reasons, cells, seen := map[results.Check][]string{}, map[results.Check][]string{}, map[results.SkippedCheck]bool{}
	for i := range run.Cells {
		id := run.Cells[i].ID
		for _, s := range run.Cells[i].SkippedChecks {
			checks = appendNew(checks, s.Check)
			if !seen[s] {
				seen[s], reasons[s.Check] = true, append(reasons[s.Check], s.Reason)
			}
			if ids := cells[s.Check]; len(ids) == 0 || ids[len(ids)-1] != id {
				cells[s.Check] = append(ids, id)
			}
		}
	}
	var texts []string
	names := map[string][]string{}
	for _, check := range checks {
		text := prose(reasons[check][0])
		if more := len(reasons[check]) - 1; more > 0 {
			text += "; and " + words.Count(more, "other reason")
		}
		text += " (" + prose(words.List(cells[check], maxIDs)) + ")"
		texts, names[text] = appendNew(texts, text), append(names[text], string(check))
	}
	list := make(facts, len(texts))
	for i, text := range texts {
		list[i] = fact{Label: notChecked, Text: prose(words.List(names[text], maxListed)) + ": " + text}
	}
	return list
}
