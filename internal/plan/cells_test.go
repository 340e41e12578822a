package plan

import (
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/results"

	"github.com/gfxmatrix/gfxmatrix/images"
)

func TestExcludeAndInclude(t *testing.T) {
	const matrix = "rocm: [6.1, 6.2]\ngfx: gfx90a\naxes: {opt: [O0, O2]}\n"
	for name, test := range map[string]struct{ rules, want string }{
		"the first axis changes slowest": {"", "6.1_gfx90a_opt-O0 6.1_gfx90a_opt-O2 6.2_gfx90a_opt-O0 6.2_gfx90a_opt-O2"},
		"a partial exclude":              {"exclude: {opt: O0}", "6.1_gfx90a_opt-O2 6.2_gfx90a_opt-O2"},
		"all keys must agree":            {"exclude: [{opt: O0, rocm: 6.1}, {opt: O2, rocm: 6.2}]", "6.1_gfx90a_opt-O2 6.2_gfx90a_opt-O0"},
		"excludes may overlap":           {"exclude: [{opt: O0}, {rocm: 6.1}, {rocm: 6.1, opt: O0}]", "6.2_gfx90a_opt-O2"},
		"include restores a cell": {
			"exclude: {opt: O0}\ninclude: {rocm: 6.1, gfx: gfx90a, opt: O0}",
			"6.1_gfx90a_opt-O2 6.2_gfx90a_opt-O2 6.1_gfx90a_opt-O0",
		},
		"include of a cell that is there": {
			"exclude: {opt: O0}\ninclude: {rocm: 6.1, gfx: gfx90a, opt: O2}", "6.1_gfx90a_opt-O2 6.2_gfx90a_opt-O2",
		},
		"a later entry replaces an added key": {
			"exclude: {opt: O0}\ninclude: [{lto: off}, {rocm: '>=6.2', lto: thin}]",
			"6.1_gfx90a_lto-off_opt-O2 6.2_gfx90a_lto-thin_opt-O2",
		},
		"an axis's value is never replaced": {
			"exclude: {rocm: 6.1}\ninclude: {rocm: 6.2, gfx: gfx90a, opt: O3}", "6.2_gfx90a_opt-O0 6.2_gfx90a_opt-O2 6.2_gfx90a_opt-O3",
		},
		"entries do not merge into added cells": {
			"exclude: {rocm: 6}\ninclude: [{rocm: 6.4, gfx: gfx942}, {rocm: 6.4, gfx: gfx942, lto: thin}]", "6.4_gfx942 6.4_gfx942_lto-thin",
		},
	} {
		t.Run(name, func(t *testing.T) { expectCells(t, planOf(t, matrix+test.rules), test.want) })
	}
}

func TestAMatrixOfIncludesAlone(t *testing.T) {
	expectCells(t, planOf(t, "rocm: []\ninclude: [{rocm: 6.4, gfx: gfx942}, {rocm: host, gfx: gfx1100}]"), "6.4_gfx942 host_gfx1100")
}

func TestWhichRowsARuleMatches(t *testing.T) {
	const matrix = "gfx: gfx90a\nrocm: [6.0.3, 6.1, 6.2, 6.2.4, 6.10, host, {name: nightly, image: a, version: 7.1}]\n"
	for pattern, want := range map[string]string{
		"6.2":           "6.2 6.2.4",
		"6.2.0":         "6.2",
		"6.1":           "6.1",
		"6.10":          "6.10",
		"6.x":           "6.0.3 6.1 6.2 6.2.4 6.10",
		"'<6.2'":        "6.0.3 6.1",
		"'<= 6.2'":      "6.0.3 6.1 6.2 6.2.4",
		"'>6.2'":        "6.10 nightly",
		"'>6.2.0'":      "6.2.4 6.10 nightly",
		"'!=6.2'":       "6.0.3 6.1 6.10 nightly",
		"'>=6.1 <6.2'":  "6.1",
		"'>=6.1, <6.2'": "6.1",
		"6.1 - 6.2":     "6.1 6.2 6.2.4",
		"'<6.1 || >=7'": "6.0.3 nightly",
		"[6.1, host]":   "6.1 host",
		"Nightly":       "nightly",
		"7.1":           "nightly",
	} {
		t.Run(pattern, func(t *testing.T) {
			known := planOf(t, matrix+"known: {rocm: "+pattern+"}").Known[0]
			expect(t, "rows", strings.ReplaceAll(strings.Join(known.Cells, " "), "_gfx90a", ""), want)
			left := planOf(t, matrix+"exclude: {rocm: "+pattern+"}")
			expect(t, "rows that exclude leaves", len(left.Rows), 7-len(known.Cells))
		})
	}
}

const selectable = `
rocm: [6.0.0, 6.2, {name: my nightly, image: a}]
gfx: [gfx90a, gfx942]
exclude: [{rocm: "<6.2", gfx: gfx942}, {rocm: my nightly}]
include: [{rocm: 6.4, gfx: gfx1201}, {rocm: my nightly, gfx: gfx90a, lto: thin}]
`

func TestSelection(t *testing.T) {
	dir := makeProject(t, selectable)
	all := cellIDs(mustLoad(t, dir, Selection{}))
	nightly := all[len(all)-1]
	for name, test := range map[string]struct {
		Selection
		want string
	}{
		"empty flags":             {Selection{ROCm: []string{""}, GFX: []string{" "}, Cells: []string{""}}, "6.0.0_gfx90a 6.2_gfx90a 6.2_gfx942 6.4_gfx1201 " + nightly},
		"another spelling":        {Selection{ROCm: []string{"6.2.0", "6.0"}}, "6.2_gfx90a 6.2_gfx942 6.0.0_gfx90a"},
		"exclude holds":           {Selection{ROCm: []string{"5.7;host"}}, "5.7_gfx90a host_gfx90a host_gfx942"},
		"include within --rocm":   {Selection{ROCm: []string{"6.4"}}, "6.4_gfx90a 6.4_gfx942 6.4_gfx1201"},
		"include within --gfx":    {Selection{GFX: []string{"RX 9070"}}, "6.0.0_gfx1201 6.2_gfx1201 6.4_gfx1201"},
		"include outside --gfx":   {Selection{GFX: []string{"MI300X,gfx1100"}}, "6.0.0_gfx1100 6.2_gfx942 6.2_gfx1100"},
		"include adds no twin":    {Selection{ROCm: []string{"6.4"}, GFX: []string{"gfx1201"}}, "6.4_gfx1201"},
		"a name with a space":     {Selection{ROCm: []string{"my nightly"}}, nightly},
		"cells keep their order":  {Selection{Cells: []string{"6.4_gfx1201,6.2_gfx90a", "6.2_gfx90a"}}, "6.2_gfx90a 6.4_gfx1201"},
		"a cell of replaced axes": {Selection{ROCm: []string{"7.10"}, Cells: []string{"7.10_gfx942"}}, "7.10_gfx942"},
	} {
		t.Run(name, func(t *testing.T) { expectCells(t, mustLoad(t, dir, test.Selection), test.want) })
	}
	expect(t, "rows", mustLoad(t, dir, Selection{ROCm: []string{"MY NIGHTLY"}}).Rows,
		[]Row{{Name: "my nightly", Image: "a", Env: map[string]string{}}})
}

func TestBadSelectionsNameTheFlag(t *testing.T) {
	dir := makeProject(t, selectable)
	for want, s := range map[string]Selection{
		`--rocm: unknown ROCm release or row "my-nightly"; did you mean "my nightly"?`: {ROCm: []string{"my-nightly"}},
		`--rocm: duplicate row "6.2.0"`:                                    {ROCm: []string{"6.2", "6.2.0"}},
		`--gfx: unknown target "gfx90aa"; did you mean "gfx90a"?`:          {GFX: []string{"gfx90aa"}},
		`--gfx: the matrix is empty`:                                       {GFX: []string{","}},
		`--rocm and --gfx: the matrix is empty: exclude in gfxmatrix.yaml`: {ROCm: []string{"6.0"}, GFX: []string{"gfx942"}},
		`--cell: unknown cell "6.2_gfx94"; did you mean "6.2_gfx942"?`:     {Cells: []string{"6.2_gfx94"}},
		`--shard: "2" is not of the form I/N`:                              {Shard: "2"},
		`--shard: "1/0" is not of the form I/N`:                            {Shard: "1/0"},
		`--shard: "0/2" is out of range: shards count from 1 to 2`:         {Shard: "0/2"},
		`--shard: "3/2" is out of range`:                                   {Shard: "3/2"},
	} {
		_, err := Load(dir, "", s)
		expectError(t, err, want)
	}
}

func TestKnownCells(t *testing.T) {
	dir := makeProject(t, `
rocm: [6.0.0, 6.2]
gfx: gfx90a
include: {rocm: 6.2, lto: thin}
known:
  - {rocm: "<6.2"}
  - {cause: Link-Error}
  - {lto: thin}
  - {gfx: MI100}
`)
	var got [][]string
	for _, k := range mustLoad(t, dir, Selection{ROCm: []string{"6.1"}, Shard: "2/2"}).Known {
		got = append(got, k.Cells)
	}
	// The file's own cells stay, so that a run of only some of them cannot call an entry stale.
	expect(t, "cells", got, [][]string{
		{"6.0.0_gfx90a", "6.1_gfx90a"}, {"6.0.0_gfx90a", "6.2_gfx90a_lto-thin", "6.1_gfx90a"}, {"6.2_gfx90a_lto-thin"}, {},
	})
}

func TestKnownMatchesARowOnceItsVersionIsLearned(t *testing.T) {
	p := planOf(t, `
rocm: [5.7, host, {name: old, image: a}, {name: declared, image: a, version: 7.0}]
gfx: [gfx90a, gfx942]
known:
  - {rocm: "<6", gfx: gfx942}
  - {rocm: [host, 6.4]}
  - {gfx: gfx90a, rocm: 5.7.0}
`)
	var got []string
	for _, k := range p.KnownWith(map[string]string{"old": "5.7.1", "host": "6.4", "declared": "5.0.0"}) {
		got = append(got, strings.Join(k.Cells, " "))
	}
	expect(t, "cells", got, []string{"5.7_gfx942 old_gfx942", "host_gfx90a host_gfx942", "5.7_gfx90a"})
	expect(t, "with no version", p.KnownWith(map[string]string{"old": ""})[0].Cells, []string{"5.7_gfx942"})
	expect(t, "the plan's own cells", p.Known[0].Cells, []string{"5.7_gfx942"})
}

func TestKnownAppliesToACellOutsideThePlan(t *testing.T) {
	known := planOf(t, "known:\n- {match: '#error', reason: }\n- {rocm: '<6', gfx: rdna3}").Known[1]
	cell := results.Cell{ROCm: "host", GFX: "gfx1101"}
	expect(t, "index", known.Index, 1)
	expect(t, "on 5.7, 6.1 and no version", []bool{known.AppliesTo(cell, "5.7"), known.AppliesTo(cell, "6.1"), known.AppliesTo(cell, "")}, []bool{true, false, false})
}

func TestNamedTargets(t *testing.T) {
	const tiers = "gfx: [gfx90a, gfx942]\ntiers: {pr: {gfx: gfx90a}, nightly: all}"
	for _, c := range []struct {
		config    string
		selection Selection
		named     string
		whole     bool
	}{
		{"", Selection{}, "", true},
		{"gfx: [rdna3, MI300X, gfx1100]", Selection{}, "gfx1100 gfx942", true},
		{"gfx: [gfx90a, gfx942]\nexclude: {gfx: gfx942}", Selection{}, "gfx90a", true},
		{"include: [{rocm: 6.4, gfx: gfx950}, {rocm: 6.4, gfx: rdna4}, {gfx: gfx90a, lto: thin}]", Selection{}, "gfx950", true},
		{"gfx: gfx1200", Selection{GFX: []string{"rdna4,gfx908"}}, "gfx908", true},
		{tiers, Selection{Tier: "nightly"}, "gfx90a gfx942", true},
		{tiers, Selection{Tier: "pr"}, "", false},
		{tiers, Selection{Cells: []string{"6.2_gfx90a"}}, "", false},
		{tiers, Selection{Shard: "1/6"}, "gfx90a gfx942", false},
	} {
		p := mustLoad(t, makeProject(t, c.config), c.selection)
		if got := strings.Join(p.NamedTargets, " "); got != c.named || p.Whole != c.whole {
			t.Errorf("%q with %+v: named %q and whole %t, want %q and %t", c.config, c.selection, got, p.Whole, c.named, c.whole)
		}
	}
}

func TestFamilies(t *testing.T) {
	for config, want := range map[string]string{
		"gfx: [cdna2, RDNA 4]":                                              "gfx90a gfx1200 gfx1201",
		"gfx: [gfx1201, gfx120X, rdna4]":                                    "gfx1201 gfx1200",
		"gfx: [gfx90a:xnack-, gfx942, gfx1100]\nexclude: {gfx: cdna}":       "gfx1100",
		"gfx: [gfx90a:xnack-, gfx90a]\nexclude: {gfx: 'cdna2:xnack-'}":      "gfx90a",
		"gfx: [gfx90a, gfx1100]\ninclude: {gfx: rdna3, wave: 32}":           "gfx90a gfx1100_wave-32",
		"gfx: [gfx1200]\ninclude: {rocm: 6.4, gfx: rdna4}":                  "gfx1200 gfx1201",
		"gfx: all\nexclude: {gfx: [gcn5, rdna, gfx125X-dcgpu, gfx950-all]}": "gfx908 gfx90a gfx942",
	} {
		t.Run(config, func(t *testing.T) {
			expect(t, "cells", strings.ReplaceAll(strings.Join(cellIDs(planOf(t, "rocm: 6.4\n"+config)), " "), "6.4_", ""), want)
		})
	}
}

func TestLatest(t *testing.T) {
	newest := images.Releases()[len(images.Releases())-1]
	for config, want := range map[string]string{
		"rocm: [6.4, Latest]":                             "6.4=6.4.0 NEW=NEW",
		"rocm: [NEW, latest]":                             "NEW=NEW",
		"rocm: [{name: next, version: latest}]":           "next=NEW",
		"rocm: [6.4, latest]\nexclude: {rocm: latest}":    "6.4=6.4.0",
		"rocm: 6.4\ninclude: {rocm: latest, gfx: gfx950}": "6.4=6.4.0 NEW=NEW",
		// A row of that name was valid before the word had a meaning.
		"rocm: [{name: latest, image: a}, NEW]\nexclude: {rocm: latest}": "NEW=NEW",
		"rocm: [{name: latest, version: 6.4}]":                           "latest=6.4.0",
	} {
		var got []string
		for _, r := range planOf(t, strings.ReplaceAll(config, "NEW", newest)).Rows {
			got = append(got, r.Name+"="+r.Version)
		}
		expect(t, config, strings.Join(got, " "), strings.ReplaceAll(want, "NEW", newest))
	}
}

func TestTiers(t *testing.T) {
	dir := makeProject(t, `
rocm: [6.0.3, 6.4]
gfx: [gfx90a, gfx942, gfx11-generic]
include: {rocm: 7.0, gfx: gfx950, lto: thin}
tiers:
  pr: [{rocm: ">=6.4", gfx: [gfx942, cdna4]}, {rocm: 6.0.3, gfx: gfx90a}, {gfx: gfx942, rocm: 6.4}]
  lto: {lto: thin}
  old: {rocm: 6.0, gfx: all}
  nightly: all
`)
	for want, s := range map[string]Selection{
		"6.0.3_gfx90a 6.4_gfx942 7.0_gfx950_lto-thin":   {Tier: "pr"},
		"7.0_gfx950_lto-thin":                           {Tier: "lto"},
		"6.0.3_gfx90a 6.0.3_gfx942 6.0.3_gfx11-generic": {Tier: "old"},
		"7.1_gfx942": {Tier: "pr", ROCm: []string{"7.1"}},
		"6.4_gfx942": {Tier: "pr", Shard: "2/3"},
	} {
		expectCells(t, mustLoad(t, dir, s), want)
	}
	expect(t, "the tier of all cells", mustLoad(t, dir, Selection{Tier: "nightly"}), mustLoad(t, dir, Selection{}))
	for want, s := range map[string]Selection{
		`--tier: unknown tier "nighty"; did you mean "nightly"?`:           {Tier: "nighty"},
		`--tier: unknown tier "weekly"; choose from pr, lto, old, nightly`: {Tier: "weekly"},
		`--tier: tier pr has none of the cells`:                            {Tier: "pr", ROCm: []string{"host"}},
	} {
		_, err := Load(dir, "", s)
		expectError(t, err, want)
	}
	_, err := Load(makeProject(t, ""), "", Selection{Tier: "pr"})
	expectError(t, err, `--tier: there is no tier "pr", since gfxmatrix.yaml has no tiers`)
}
