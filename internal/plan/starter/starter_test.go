package starter

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
)

func repository(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	files[".git/HEAD"] = ""
	for name, content := range files {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// adopt runs init --github, and returns what it said, and the workflow's branches and inputs.
func adopt(t *testing.T, root, dir string) (told string, branches []string, inputs map[string]string) {
	t.Helper()
	lines, err := Write(Request{Dir: filepath.Join(root, dir), Files: os.DirFS(filepath.Join(root, dir)), GitHub: true, Ref: "main"})
	if err != nil {
		t.Fatal(err)
	}
	var written struct {
		On   struct{ Push struct{ Branches []string } }
		Jobs map[string]struct{ With map[string]string }
	}
	text, err := os.ReadFile(filepath.Join(root, ".github/workflows/gfxmatrix.yml"))
	if err := errors.Join(err, yaml.Unmarshal(text, &written)); err != nil {
		t.Fatal(err)
	}
	return strings.Join(lines, "\n"), written.On.Push.Branches, written.Jobs["rocm"].With
}

func cellsOf(t *testing.T, dir, tier string) string {
	t.Helper()
	p, err := plan.Load(dir, "", plan.Selection{Tier: tier})
	if err != nil {
		t.Fatal(err)
	}
	var ids []string
	for _, c := range p.Cells {
		ids = append(ids, c.ID)
	}
	return strings.Join(ids, " ")
}

func TestANewProjectGetsTiersAndAWorkflow(t *testing.T) {
	const dir = "gpu #1/a: b"
	root := repository(t, map[string]string{dir + "/Makefile": "", ".git/refs/remotes/origin/HEAD": "ref: refs/remotes/origin/develop\n"})
	_, branches, inputs := adopt(t, root, dir)
	if inputs["dir"] != dir || !strings.Contains(inputs["tier"], "&& 'pr' || ''") || !slices.Equal(branches, []string{"develop"}) {
		t.Errorf("the workflow has the inputs %q, on %q", inputs, branches)
	}
	if got, want := cellsOf(t, filepath.Join(root, dir), "pr"), "6.0.0_gfx90a 7.2_gfx90a 7.2_gfx942 7.2_gfx1030 7.2_gfx1100 7.2_gfx1201"; got != want {
		t.Errorf("the tier has %s, want %s", got, want)
	}
	if _, err := Write(Request{Dir: root, Files: os.DirFS(root), GitHub: true}); err == nil || !strings.Contains(err.Error(), "gfxmatrix.yml already exists") {
		t.Errorf("a second workflow gave the error %v", err)
	}
	if file, _ := config.Find(root); file != "" {
		t.Errorf("the refused call wrote %s", file)
	}
}

func TestAConfigurationIsKeptAsItIs(t *testing.T) {
	const own = "rocm: [6.4, {name: my own, image: a}]\ngfx: [gfx90a:xnack-]\nbuild: make\n"
	root := repository(t, map[string]string{"gfxmatrix.yml": own})
	told, _, inputs := adopt(t, root, ".")
	if kept, _ := os.ReadFile(filepath.Join(root, "gfxmatrix.yml")); string(kept) != own || inputs["tier"] != "" {
		t.Errorf("the file is now %q, and the tier %q", kept, inputs["tier"])
	}
	_, lines, _ := strings.Cut(told, "\n\n")
	pasted := repository(t, map[string]string{"gfxmatrix.yaml": own + lines})
	if got := cellsOf(t, pasted, "pr"); len(strings.Fields(got)) != 2 {
		t.Errorf("the suggested lines give %s", got)
	}
}

func TestTheSmallestTierServesPullRequests(t *testing.T) {
	root := repository(t, map[string]string{"Makefile": "", "gfxmatrix.yaml": "tiers: {full: all, smoke: {gfx: gfx942}}"})
	if _, _, inputs := adopt(t, root, "."); !strings.Contains(inputs["tier"], "'smoke'") {
		t.Errorf("the tier is %q", inputs["tier"])
	}
}
