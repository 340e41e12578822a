package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/Masterminds/semver/v3"

	"github.com/gfxmatrix/gfxmatrix/internal/judge/pattern"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/text/yamltext"
)

// crashFacts describes a compiler crash's reproducer, and the ways around the crash.
func crashFacts(run *results.Run, f finding, cells map[string]*results.Cell) facts {
	var list facts
	var r results.Reproducer
	at := slices.IndexFunc(run.Reproducers, func(r results.Reproducer) bool { return r.Signature == f.Signature })
	if at >= 0 {
		r = run.Reproducers[at]
	}
	if f.Reproducer != "" {
		list.add("reproducer", outputPath, strings.TrimSuffix(f.Reproducer, "/")+"/")
	}
	if at >= 0 && f.Reproducer == "" {
		list.add("crash files", outputPath, r.Folder)
		list.add("reproducer", sentence, because("none", r.Note))
	} else if at >= 0 && !r.Confirmed {
		list.add("unconfirmed", sentence, cmp.Or(r.Note, "repro.sh was not tried"))
	}
	list.add("reduced", outputPath, f.Reduced)
	list.add("workaround", sentence, workarounds(r))
	list.add("unfinished", sentence, r.Unfinished)
	if f.status().Red() {
		list.add("builds on", sentence, nearestPass(run, f.cell))
		list.add("tolerate", literal, knownEntry(run, f, cells))
	}
	return list
}

// workarounds lists the changes of flags that avoid a crash. It returns nothing if none was tried.
func workarounds(r results.Reproducer) string {
	var changes []string
	for _, w := range r.Workarounds {
		var parts []string
		if len(w.Flags) > 0 {
			parts = append(parts, "add `"+shellescape.QuoteCommand(w.Flags)+"`")
		}
		if len(w.Without) > 0 {
			parts = append(parts, "drop `"+shellescape.QuoteCommand(w.Without)+"`")
		}
		changes = append(changes, strings.Join(parts, " and "))
	}
	switch {
	case len(changes) > 0:
		// The caveat comes first, so that cutting a long line cannot lose it.
		return "compiled, not run: " + strings.Join(changes, ", or ")
	case r.WorkaroundsTried == 1:
		return "the one change tried does not help"
	case r.WorkaroundsTried > 1:
		return fmt.Sprintf("none of the %d changes tried helps", r.WorkaroundsTried)
	default:
		return ""
	}
}

// nearestPass names the row on which the same target and axes pass: the next later release, or else
// the last earlier one, or else a row with no release.
func nearestPass(run *results.Run, cell *results.Cell) string {
	rows := map[string]results.Row{}
	for _, row := range run.Rows {
		rows[row.Name] = row
	}
	release := func(name string) *semver.Version {
		return cmp.Or(pattern.Release(name), pattern.Release(rows[name].Version))
	}
	var passing []string
	for i := range run.Cells {
		if other := &run.Cells[i]; other.Status.Passed() && !other.Outdated && other.GFX == cell.GFX && maps.Equal(other.Axes, cell.Axes) {
			passing = append(passing, other.ROCm)
		}
	}
	if len(passing) == 0 {
		return ""
	}
	nearest := passing[0]
	released := slices.DeleteFunc(passing, func(name string) bool { return release(name) == nil })
	if own := release(cell.ROCm); own != nil && len(released) > 0 {
		slices.SortStableFunc(released, func(a, b string) int { return release(a).Compare(release(b)) })
		nearest = released[len(released)-1]
		if later := slices.IndexFunc(released, func(name string) bool { return !release(name).LessThan(own) }); later >= 0 {
			nearest = released[later]
		}
	}
	if clang := rows[nearest].Clang; clang != "" {
		return fmt.Sprintf("%s (clang %s)", nearest, clang)
	}
	return nearest
}

// knownEntry returns a line of configuration that tolerates the finding on its rows. It also names the
// targets if a cell of those rows passes, so that it tolerates no more than it must.
func knownEntry(run *results.Run, f finding, cells map[string]*results.Cell) string {
	var rows, targets []string
	for _, id := range f.Cells {
		if cell := cells[id]; cell != nil {
			rows, targets = appendNew(rows, cell.ROCm), appendNew(targets, cell.GFX)
		}
	}
	if len(rows) == 0 {
		return ""
	}
	keys := []string{"rocm: " + yamlList(rows)}
	if slices.ContainsFunc(run.Cells, func(c results.Cell) bool { return c.Status.Passed() && slices.Contains(rows, c.ROCm) }) {
		keys = append(keys, "gfx: "+yamlList(targets))
	}
	keys = append(keys, "cause: "+string(f.Cause))
	if f.Signature != "" {
		keys = append(keys, "match: "+yamltext.Scalar(commonStart(f.Signature, f.OtherSignatures)))
	}
	return "known: [{" + strings.Join(keys, ", ") + "}]"
}

// commonStart returns the words with which all the signatures begin.
func commonStart(signature string, others []string) string {
	for _, other := range others {
		for !strings.HasPrefix(other+" ", signature+" ") && strings.Contains(signature, " ") {
			signature = signature[:strings.LastIndexByte(signature, ' ')]
		}
	}
	return signature
}

// appendNew appends an item that the list does not hold yet.
func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// yamlList writes a list, or its only value.
func yamlList(values []string) string {
	if len(values) == 1 {
		return yamltext.Scalar(values[0])
	}
	return yamltext.List(values)
}

// crashesByCell returns what the findings say about each cell's crashes, for the reports that go cell by cell.
func crashesByCell(run *results.Run) map[string]facts {
	byCell, cells := map[string]facts{}, cellsByID(run)
	crashes := slices.DeleteFunc(slices.Clone(concluded(run).Findings), func(f results.Finding) bool { return f.Cause != results.CompilerCrash })
	for _, f := range lookUp(run, crashes) {
		at := location(f.failure.Location)
		for _, id := range f.Cells {
			list := byCell[id]
			if cell := cells[id]; cell != nil && location(cell.Location) != at {
				list.add("crash at", literal, at)
			}
			byCell[id] = append(list, f.crash...)
		}
	}
	return byCell
}
