package plan

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Known is an entry of known: a failure that is shown but tolerated.
type Known struct {
	// Index identifies the entry. It is its place in the list, counted from 0.
	Index int
	// Entry is the entry in words, with its line in the configuration. It is only for display.
	Entry  string
	Reason string
	// Cells are the ids that the entry applies to, in the file's own matrix or in the selection.
	Cells []string
	// Cause is empty for any fault of the project or the compiler.
	Cause results.Cause
	// Match is text that the failure's evidence or signature must hold.
	Match string

	selector selector
	// undecided are the cells that match if their row, which declares no version, turns out to be one
	// of the entry's releases.
	undecided []*gridCell
}

// AppliesTo reports whether the entry covers a cell, which need not be in the plan. version is the
// X.Y or X.Y.Z of the cell's row, or empty.
func (k Known) AppliesTo(cell results.Cell, version string) bool {
	return k.selector.matchesRow(reportedRow(cell.ROCm, version)) && k.selector.matchesTarget(cell.GFX) && k.selector.matchesAxes(cell.Axes)
}

// CellsWith returns Cells and the cells that match by the versions that their rows reported.
func (k Known) CellsWith(versions map[string]string) []string {
	ids := slices.Clip(k.Cells)
	matches := map[*gridRow]bool{}
	for _, row := range rowsOf(k.undecided) {
		matches[row] = k.selector.matchesRow(reportedRow(row.Name, versions[row.Name]))
	}
	for _, c := range k.undecided {
		if matches[c.row] {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func reportedRow(name, version string) *gridRow {
	parsed, _ := semver.NewVersion(version) // A row with no version matches only by its name.
	return &gridRow{Row: Row{Name: name}, version: parsed}
}

// undecided returns the cells that only the version of their row could bring under the selector.
func undecided(s selector, cells []*gridCell) []*gridCell {
	if !slices.ContainsFunc(s.rocm, func(p rowPattern) bool { return p.versions != nil }) {
		return nil
	}
	open := slices.DeleteFunc(slices.Clone(cells), func(c *gridCell) bool { return c.row.version != nil || s.matchesRow(c.row) })
	return selector{gfx: s.gfx, axes: s.axes}.pick(open)
}

func (m *matrix) knownFailures(entries config.List[config.Tolerance], own, selected []*gridCell) ([]Known, error) {
	if err := entries.AtMost(config.MaxRules, "known"); err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	cells := slices.DeleteFunc(slices.Concat(own, selected), func(c *gridCell) bool {
		repeated := seen[c.ID]
		seen[c.ID] = true
		return repeated
	})
	var known []Known
	for i, e := range entries.Items {
		k := Known{Index: i}
		var s selector
		var words []string
		for _, c := range e.Entries {
			if err := m.describe(&k, &s, c); err != nil {
				return nil, err
			}
			if c.Key.Value != "reason" && len(c.Value.Items) > 0 {
				words = append(words, c.Key.Value+": "+strings.TrimSpace(strings.Join(config.Values(c.Value.Items), " or ")))
			}
		}
		if s.empty() && k.Cause == "" && k.Match == "" {
			return nil, e.At.Errorf("this entry of known would tolerate every failure; give it a cause, a match, rocm, gfx or an axis")
		}
		k.Entry = fmt.Sprintf("%s (%s)", strings.Join(words, ", "), config.Place{Source: filepath.Base(e.At.Source), Line: e.At.Line})
		k.Cells, k.selector, k.undecided = idsOf(s.pick(cells)), s, undecided(s, cells)
		known = append(known, k)
	}
	return known, nil
}

// describe reads one key of a known entry. A release or a target need not be in the file's matrix,
// since a flag can bring it in; the value of a custom axis must.
func (m *matrix) describe(k *Known, s *selector, c condition) error {
	details := []string{"cause", "match", "reason"}
	if err := checkKey(c.Key, m.keys, details...); err != nil {
		return err
	}
	if !slices.Contains(details, c.Key.Value) {
		if err := m.narrow(s, c); err != nil {
			return err
		}
		if key := find(m.keys, c.Key.Value); key != nil {
			return checkValues("known", c.Key, find(s.axes, key.name).values, key.values)
		}
		return nil
	}
	t, err := oneText(c)
	if err != nil {
		return err
	}
	// An empty match or cause would make the entry tolerate more than its writer meant.
	if c.Key.Value != "reason" && strings.TrimSpace(t.Value) == "" {
		return c.Key.At.Errorf("%s has no value; if it starts with #, put it in quotes, since YAML reads the rest as a comment", c.Key.Value)
	}
	switch c.Key.Value {
	case "reason":
		k.Reason = strings.TrimSpace(t.Value)
	case "match":
		k.Match, err = config.OneLine("match", t)
	case "cause":
		if k.Cause, err = config.ParseCause(t); err == nil && !k.Cause.Status().Red() {
			return t.At.Errorf("cause %q cannot be tolerated: it is the infrastructure's fault, and says nothing about the code", t.Value)
		}
	}
	return err
}
