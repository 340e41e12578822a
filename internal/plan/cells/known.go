package cells

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Known is an entry of known. Its fields mean what those of plan.Known do.
type Known struct {
	Entry, Reason string
	Cells         []string
	Cause         results.Cause
	Match         string
	// Undecided is nil unless the entry names releases and some row declares none.
	Undecided *Undecided
}

// Undecided holds the cells to which an entry of known applies if their row turns out to be one of
// the releases that it names.
type Undecided struct {
	releases []rowPattern
	cells    []*Cell
}

// Matching returns the ids of the cells that match, given the X.Y or X.Y.Z of rows by their names.
func (u *Undecided) Matching(versions map[string]string) []string {
	var ids []string
	for _, row := range Rows(u.cells) {
		version, err := semver.NewVersion(versions[row.Name])
		if err != nil || !(selector{rocm: u.releases}).matchesRow(&Row{version: version}) {
			continue
		}
		for _, c := range u.cells {
			if c.Row == row {
				ids = append(ids, c.ID)
			}
		}
	}
	return ids
}

// undecided returns nil where no version that a run could learn would add a cell.
func undecided(s selector, cells []*Cell) *Undecided {
	if !slices.ContainsFunc(s.rocm, func(p rowPattern) bool { return p.versions != nil }) {
		return nil
	}
	open := slices.DeleteFunc(slices.Clone(cells), func(c *Cell) bool { return c.Row.version != nil || s.matchesRow(c.Row) })
	if open = (selector{gfx: s.gfx, axes: s.axes}).pick(open); len(open) == 0 {
		return nil
	}
	return &Undecided{s.rocm, open}
}

func (m *matrix) knownFailures(entries config.List[config.Tolerance], own, selected []*Cell) ([]Known, error) {
	if err := entries.AtMost(config.MaxRules, "known"); err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	cells := slices.DeleteFunc(slices.Concat(own, selected), func(c *Cell) bool {
		repeated := seen[c.ID]
		seen[c.ID] = true
		return repeated
	})
	var known []Known
	for _, e := range entries.Items {
		var k Known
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
		k.Cells, k.Undecided = idsOf(s.pick(cells)), undecided(s, cells)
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
	if err != nil || strings.TrimSpace(t.Value) == "" {
		return err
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
