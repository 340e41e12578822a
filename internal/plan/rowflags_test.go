package plan

import (
	"strings"
	"testing"
)

func rowNames(p *Plan) string {
	var names []string
	for _, r := range p.Rows {
		names = append(names, r.Name)
	}
	return strings.Join(names, " ")
}

func TestARangeGivesTheNewestPatchOfEachRelease(t *testing.T) {
	for typed, want := range map[string]string{
		">=6.2 <7":           "6.2.4 6.3.4 6.4.4",
		">= 6.3, <7.1":       "6.3.4 6.4.4 7.0.3",
		"6.1 - 6.2":          "6.1.5 6.2.4",
		"<6.0.2":             "5.7.3 6.0.1",
		"5.x":                "5.7.3",
		"host,~6.4,6.4.4":    "host 6.4.4",
		"6.2; 6.2.x || ~7.1": "6.2 6.2.4 7.1.1",
	} {
		expect(t, "--rocm "+typed, rowNames(mustLoad(t, makeProject(t, ""), Selection{ROCm: []string{typed}})), want)
		expect(t, "rocm: "+typed, rowNames(planOf(t, "rocm: '"+typed+"'")), want)
	}
}

func TestRowsFromImages(t *testing.T) {
	dir := makeProject(t, "rocm: [6.2, {name: nightly, image: 'a.example/rocm:next', env: {A: b}}, {name: rocm-old, path: /opt}]\ngfx: gfx90a")
	for want, s := range map[string]Selection{
		"rocm-6.4":            {Images: []string{"localhost:5000/acme/rocm:6.4"}},
		"6.2 rocm":            {ROCm: []string{"6.2"}, Images: []string{"rocm", ""}},
		"nightly":             {Images: []string{"a.example/rocm:next"}},
		"rocm-0123456789ab":   {Images: []string{"a/rocm@sha256:0123456789abcdef"}},
		"image:rocm:old":      {Images: []string{"rocm:old"}},
		"image:a/x image:b/x": {Images: []string{"a/x", "b/x"}},
	} {
		p := mustLoad(t, dir, s)
		expect(t, "rows", rowNames(p), want)
		last := p.Rows[len(p.Rows)-1]
		expect(t, "the last row's image is one that was given", strings.Contains(strings.Join(s.Images, " "), last.Image) && last.Image != "", true)
		expect(t, "it has its configured env", last.Env["A"] == "b", want == "nightly")
	}
	_, err := Load(dir, "", Selection{Images: []string{"https://a.example/rocm"}})
	expectError(t, err, "--image: ", "is not an address")
}

func TestATierSurvivesNewRowsAndTargets(t *testing.T) {
	const tiers = "\ntiers: {pr: [{rocm: newest}, {rocm: oldest, gfx: first}]}"
	for matrix, want := range map[string]string{
		"rocm: [7.2, 6.2, 6.2.4]\ngfx: [gfx942, gfx1100]":          "7.2_gfx942 7.2_gfx1100 6.2_gfx942",
		"rocm: [{name: b, image: b}, 6.2, host]\ngfx: [gfx1201]":   "b_gfx1201 host_gfx1201",
		"rocm: [6.2, {name: newest, image: a}, host]\ngfx: gfx90a": "6.2_gfx90a newest_gfx90a",
	} {
		expectCells(t, mustLoad(t, makeProject(t, matrix+tiers), Selection{Tier: "pr"}), want)
	}
}

func TestAnOutdatedTierIsAnErrorOnlyWhenSelected(t *testing.T) {
	const message = `gfxmatrix.yaml:4: tier pr matches nothing: no cell has rocm "6.2"`
	dir := makeProject(t, "rocm: [6.4, 7.2]\ntiers:\n  pr:\n  - rocm: 6.2\n  - rocm: 7.2\n  nightly: all")
	if notes := mustLoad(t, dir, Selection{Tier: "nightly"}).Notes; len(notes) != 1 || !strings.HasPrefix(notes[0], message) {
		t.Errorf("got the notes %q", notes)
	}
	_, err := Load(dir, "", Selection{Tier: "pr"})
	expectError(t, err, message)
}

func TestOnlyTheDefaultRowsAreCalledOld(t *testing.T) {
	bare := files{"Makefile": ""}.writeTo(t, t.TempDir())
	says := func(dir string, s Selection) bool {
		return strings.Contains(strings.Join(mustLoad(t, dir, s).Notes, "\n"), "newer releases")
	}
	expect(t, "by default, with a file, --rocm and --image", []bool{
		says(bare, Selection{ROCm: []string{""}}), says(makeProject(t, "rocm: 6.2"), Selection{}),
		says(bare, Selection{ROCm: []string{"6.2"}}), says(bare, Selection{Images: []string{"a"}}),
	}, []bool{true, false, false, false})
}
