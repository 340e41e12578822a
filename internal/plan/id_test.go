package plan

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var safeID = regexp.MustCompile(`^\w[\w.-]{0,119}$`)

// expectSafeIDs wants ids that differ also on a file system that ignores case.
func expectSafeIDs(t fatal, p *Plan) {
	t.Helper()
	seen := map[string]bool{}
	for _, id := range cellIDs(p) {
		if !safeID.MatchString(id) || seen[strings.ToLower(id)] {
			t.Errorf("the id %q is unsafe or repeated", id)
		}
		seen[strings.ToLower(id)] = true
	}
}

// Baselines and scripts hold ids, so these may never change.
func TestIDs(t *testing.T) {
	const one = "rocm: 6.2\ngfx: gfx90a\n"
	for config, want := range map[string]string{
		one + "axes: {code-object: 5, backend: HIP}":             "6.2_gfx90a_backend-HIP_code-object-5",
		one + "axes: {std: c++17}":                               "6.2_gfx90a_std-c-17-29f5f74f53",
		one + "axes: {opt: [Os, OS, O2]}":                        "6.2_gfx90a_opt-Os-d7d22e22e8 6.2_gfx90a_opt-OS-f1cc96d5ad 6.2_gfx90a_opt-O2",
		"rocm: 6.2\ngfx: gfx90a:sramecc+:xnack-, gfx11-generic":  "6.2_gfx90a-sramecc-on-xnack-off 6.2_gfx11-generic",
		"rocm: {name: '../fix#1317; rm', image: a}\ngfx: gfx90a": "fix-1317-rm-4c3b47a95f_gfx90a",
	} {
		expectCells(t, planOf(t, config), want)
	}
}

func TestIDsAreSafeUniqueAndStable(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "A", "b", "-", "_", ".", "/", " ", "$", "é", "_gfx90a", "_b-", "1", strings.Repeat("x", 45)})
	label := rapid.Custom(func(t *rapid.T) string { return strings.Join(rapid.SliceOfN(pieces, 0, 3).Draw(t, "pieces"), "") })
	dir := makeProject(t, "")
	rapid.Check(t, func(t *rapid.T) {
		var config struct {
			ROCm []map[string]string `json:"rocm"`
			Axes map[string][]string `json:"axes"`
		}
		hasName := func(name string) bool { return strings.TrimSpace(name) != "" }
		sameRow := func(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
		for _, name := range rapid.SliceOfNDistinct(label.Filter(hasName), 1, 3, sameRow).Draw(t, "rows") {
			config.ROCm = append(config.ROCm, map[string]string{"name": name, "image": "a"})
		}
		config.Axes = map[string][]string{}
		for _, name := range []string{"a", "a-b", "b"} {
			config.Axes[name] = rapid.SliceOfNDistinct(label, 1, 4, rapid.ID).Draw(t, name)
		}
		text, err := json.Marshal(config)
		if err != nil {
			t.Fatal(err)
		}
		p := mustLoad(t, files{defaultFile: string(text)}.writeTo(t, dir), Selection{})
		expectSafeIDs(t, p)

		want := rapid.SampledFrom(p.Cells).Draw(t, "cell")
		want.Index = 0
		alone := mustLoad(t, dir, Selection{ROCm: []string{want.ROCm}, GFX: []string{want.GFX}, Cells: []string{want.ID}})
		expect(t, "the cell by itself", alone.Cells, []Cell{want})
	})
}
