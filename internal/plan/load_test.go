package plan

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/gfxmatrix/gfxmatrix/images"
	"github.com/gfxmatrix/gfxmatrix/internal/config"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

const release1 = "testdata/release1.yaml"

var samePattern = cmp.Comparer(func(a, b *regexp.Regexp) bool { return a.String() == b.String() })

func TestEveryKeyOfRelease1(t *testing.T) {
	const mirror, repository = "https://mirror.example/rocm/apt", "mirror.example/rocm/dev-ubuntu-22.04"
	env := map[string]string{"BUILD_TYPE": "Release"}
	installed, err := images.For("6.0.3", images.Options{Repository: repository, Complete: true, AptMirror: mirror})
	if err != nil {
		t.Fatal(err)
	}
	got := planOf(t, readFile(t, release1))
	expectCells(t, got, `
		6.0.3_gfx942_backend-HIP_code-object-4  6.0.3_gfx908-xnack-off_backend-HIP_code-object-4
		6.2_gfx942_backend-HIP_code-object-5    6.2_gfx908-xnack-off_backend-HIP_code-object-5
		nightly_gfx942_backend-HIP_code-object-5_lto-thin
		patched_gfx942_backend-HIP_code-object-5
		laptop_gfx942_backend-HIP_code-object-5
		host_gfx942_backend-HIP_code-object-5
		6.4_gfx1201_backend-OpenCL_code-object-5`)
	expect(t, "a cell", got.Cells[3], Cell{
		ID: "6.2_gfx908-xnack-off_backend-HIP_code-object-5", ROCm: "6.2", GFX: "gfx908:xnack-",
		Axes: map[string]string{"backend": "HIP", "code-object": "5"}, Index: 3,
	})
	expect(t, "grid", got.Grid, Grid{
		Rows: []Row{
			{Name: "6.0.3", Version: "6.0.3", Release: true, Env: env, Image: "ubuntu:22.04", Apt: installed.Apt, AptMirror: mirror},
			{Name: "6.2", Version: "6.2.0", Release: true, Env: env, Image: repository + ":6.2-complete", AptMirror: mirror},
			{Name: "nightly", Version: "7.1", Env: map[string]string{"BUILD_TYPE": "Debug"}, Image: "ghcr.io/acme/rocm:nightly", AptMirror: mirror},
			{Name: "patched", Env: env, Dockerfile: "docker/Dockerfile", Context: "docker", Args: map[string]string{"BASE": "6.2"}, AptMirror: mirror},
			{Name: "laptop", Env: env, Installed: true, Path: "/opt/rocm-6.0.3"},
			{Name: "host", Env: env, Installed: true},
			{Name: "6.4", Version: "6.4.0", Release: true, Env: env, Image: repository + ":6.4-complete", AptMirror: mirror},
		},
		Axes: []string{"backend", "code-object"}, Whole: true, NamedTargets: []string{"gfx942", "gfx908:xnack-", "gfx1201"},
	}, cmpopts.IgnoreFields(Grid{}, "Cells"))
	expect(t, "policy", got.Policy, Policy{
		Verify: VerifyIfBuilt,
		Known: []Known{{
			Entry:  "rocm: <6.2, cause: compiler-crash, match: libcall legalization (gfxmatrix.yaml:21)",
			Reason: "fixed in 6.2", Cells: cellIDs(got)[:2], Cause: results.CompilerCrash, Match: "libcall legalization",
		}},
		Rules: []config.LogRule{
			{Pattern: regexp.MustCompile(`licence server \(busy\)`), Cause: results.Network, Reason: "it answers again within seconds"},
			{Pattern: regexp.MustCompile(`^codegen: .* failed$`), Cause: results.CompileError},
		},
	}, samePattern)
	expect(t, "recipe", got.Recipe, Recipe{
		CACerts: []string{"certs/proxy.pem"}, Packages: []string{"libboost-dev"}, Tools: []string{"cmake", "git", "make"},
		Setup: "./install-deps.sh", SetupFiles: []string{"install-deps.sh"},
		Builds:  []Build{{Folder: "samples/saxpy", Workdir: "samples/saxpy", Script: `make -j"$JOBS"`}},
		Secrets: []string{"PIP_TOKEN"}, Ignore: []string{"docs/"}, KeepGit: true,
		Test: "ctest --test-dir build", GPUTest: "build/app --check",
		Artifacts: []string{"build/app"}, InstallMissing: true,
	})
	expect(t, "limits", got.Limits, Limits{Jobs: 16, Timeout: time.Hour, Investigate: 2 * time.Minute, Attempts: 4, RetryDelay: 2 * time.Second, Fuse: true})
}

// The second release added these keys and forms to those of the first.
func TestEveryKeyOfRelease2(t *testing.T) {
	text := readFile(t, "testdata/release2.yaml")
	dir := files{cmakeLists: "project(a HIP)"}.writeTo(t, makeProject(t, text))
	got := mustLoad(t, dir, Selection{})
	expectCells(t, got, `6.4_gfx90a_precision-single 6.4_gfx1200_precision-single 6.4_gfx1201_precision-single
		10.2.0_gfx90a_precision-single 10.2.0_gfx1200_precision-single`)
	expectCells(t, mustLoad(t, dir, Selection{Tier: "pr"}), "6.4_gfx1200_precision-single 6.4_gfx1201_precision-single")
	expect(t, "cells at night", len(mustLoad(t, dir, Selection{Tier: "nightly"}).Cells), 5)
	const shared = `'-DRPATH=$ORIGIN' -DPRECISION="$MATRIX_PRECISION"`
	expect(t, "arguments", cmakeArgsOf(got.BuildOf(got.Rows[1], got.Cells[3]).Script), shared)
	expect(t, "the row's arguments", cmakeArgsOf(got.BuildOf(got.Rows[0], got.Cells[0]).Script), shared+` "-DARCH_${GFX_PROCESSOR^^}=ON"`)
	expect(t, "test", got.Test, "cd build && ctest\n(exit $?)\n! grep -q spill log")
	expect(t, "known cells", got.Known[0].Cells, cellIDs(got)[1:3])
	expect(t, "install-missing and investigate", []any{got.InstallMissing, got.Investigate}, []any{false, 30 * time.Second})
	if err := validate(t, text); err != nil {
		t.Error(err)
	}
}

func TestDefaults(t *testing.T) {
	got := mustLoad(t, files{"Makefile": ""}.writeTo(t, t.TempDir()), Selection{})
	expectCells(t, got, `
		6.0.0_gfx90a 6.0.0_gfx942 6.0.0_gfx1030 6.0.0_gfx1100
		6.0.3_gfx90a 6.0.3_gfx942 6.0.3_gfx1030 6.0.3_gfx1100
		6.2_gfx90a   6.2_gfx942   6.2_gfx1030   6.2_gfx1100`)
	expect(t, "images", []string{got.Rows[0].Image, got.Rows[1].Image, got.Rows[2].Image},
		[]string{"rocm/dev-ubuntu-22.04:6.0", "ubuntu:22.04", "rocm/dev-ubuntu-22.04:6.2"})
	expect(t, "a cell's axes", got.Cells[0].Axes, map[string]string{})
	expect(t, "plan", got, &Plan{
		Grid:   Grid{Whole: true},
		Recipe: Recipe{Tools: []string{"make"}, Builds: []Build{{Folder: ".", Workdir: ".", Script: `make -j"$JOBS" ${KEEP_GOING:+-k}`}}, DefaultBuild: true, InstallMissing: true},
		Policy: Policy{Verify: VerifyAlways},
		Limits: Limits{Attempts: 3, RetryDelay: 5 * time.Second, CompilerCache: true, Investigate: 2 * time.Minute},
	}, cmpopts.IgnoreFields(Plan{}, "Grid.Rows", "Grid.Cells", "Digest", "Notes"))
}

func TestSpellingsGiveTheSamePlan(t *testing.T) {
	const lines = "rocm: [6.2]\nbuild: |\n  make\n  make check\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(lines)
	if err != nil {
		t.Fatal(err)
	}
	for clean, typed := range map[string][]string{
		"": {"# nothing yet\n", "---\n", "{}", "rocm:\ngfx: ~\nretry:\n", "\ufeff", "timeout: none", "variant: Plain", "build: ' '"},
		lines: {
			strings.ReplaceAll(lines, "\n", "\r\n"), "\ufeff" + lines, utf16, "---\n" + lines + "...\n", lines + "---\n",
			"# caf\xe9\n" + lines, `{"rocm": [6.2], "build": "make\nmake check\n"}`,
		},
		`rocm: ["6.2", "7.10"]`: {"rocm: [6.2, 7.10]", "rocm: 6.2, 7.10", "rocm: 6.2;7.10", "rocm: 6.2 7.10", "rocm:\n- 6.2\n-\n- 7.10", "rocm: [{name: 6.2}, {version: 7.10}]"},
		"gfx: [gfx90a, gfx1100]": {
			"gfx: [GFX90A, Gfx1100]", "gfx: gfx90a;gfx1100", "gfx: ['gfx90a;gfx1100;']", "gfx: gfx90a, gfx1100", "gfx: gfx90a gfx1100",
			"gfx: [MI250X, rx7900xtx]", "gfx: AMD Instinct MI210 Radeon RX 7900 XTX", "gfx: |\n  gfx90a\n  gfx1100\n",
		},
		"gfx: [gfx942]":                    {"gfx: MI300X", "gfx: mi-300x", "gfx: ' gfx942 '"},
		`gfx: ["gfx90a:sramecc+:xnack-"]`:  {"gfx: gfx90a:xnack-:sramecc+", "gfx: [MI200:XNACK-:SRAMECC+]"},
		"axes: {code-object: [4, 5]}":      {"axes: {code-object: [v4, V5]}", "axes:\n  code-object: 4, 5"},
		"axes: {opt: ['1.10', 'true']}":    {"axes: {opt: [1.10, true]}"},
		"env: {A: '010', B: 'no', C: ''}":  {"env:\n  A: 010\n  B: no\n  C:"},
		"packages: [libz-dev, git]":        {"packages: libz-dev git", "packages: libz-dev, git, git"},
		"keep-git: true":                   {"keep-git: yes", "keep-git: 'True'", "keep-git: on"},
		"timeout: 90m":                     {"timeout: 1h30m", "timeout: 1h 30m", "timeout: 1.5H"},
		`build: "make\nmake check"`:        {"build: [make, make check]"},
		"workdir: samples/saxpy":           {"workdir: ./samples/saxpy/"},
		"artifacts: [b/x.o, b/x.a]":        {"artifacts: b/x.{o,a}", "artifacts: |\n  ./b/x.o\n  b/x.a\n"},
		"apt-mirror: http://m.example/apt": {"apt-mirror: http://m.example/apt/"},
		"exclude: [{gfx: gfx942}]":         {"exclude: {gfx: MI300X}", "exclude:\n- gfx: [GFX942]\n  reason: slow"},
		"env: {A: a, B: b}\nrocm: [{name: 6.2, env: {A: a, B: c}}]": {
			"env: &shared {A: a, B: b}\nrocm: [{name: 6.2, env: {B: c, <<: *shared}}]",
		},
		"gfx: [gfx90a]\nknown: [{gfx: gfx90a}]": {"gfx: &all [gfx90a]\nknown: [{gfx: *all}]"},
	} {
		want := planOf(t, clean)
		for _, config := range typed {
			t.Run(config, func(t *testing.T) { expect(t, "plan", planOf(t, config), want) })
		}
	}
}

func TestATrailingZeroIsPartOfTheRelease(t *testing.T) {
	rows := planOf(t, "rocm: [7.1, 7.10, 6.0]").Rows
	for i, want := range [][2]string{{"7.1", "7.1.0"}, {"7.10", "7.10.0"}, {"6.0", "6.0.0"}} {
		expect(t, "name and version", [2]string{rows[i].Name, rows[i].Version}, want)
	}
}

func TestValuesStayLiteral(t *testing.T) {
	p := planOf(t, "env: {A: '$HOME `id` $(id); \"x\"', AB: $A}\naxes: {flags: ['-O2 -g, -DX=$Y']}")
	expect(t, "env", p.Rows[0].Env, map[string]string{"A": "$HOME `id` $(id); \"x\"", "AB": "$A"})
	expect(t, "axes", p.Cells[0].Axes, map[string]string{"flags": "-O2 -g, -DX=$Y"})
}

func TestWhichFileIsRead(t *testing.T) {
	dir := files{"Makefile": "", "gfxmatrix.yml": "rocm: 6.1\ngfx: gfx908", "ci/other.yaml": "\njobs: many"}.writeTo(t, t.TempDir())
	expectCells(t, mustLoad(t, dir, Selection{}), "6.1_gfx908")

	_, err := Load(dir, filepath.Join(dir, "ci/other.yaml"), Selection{})
	expectError(t, err, "ci/other.yaml:2: ")
	_, err = Load(dir, filepath.Join(dir, "missing.yaml"), Selection{})
	expectError(t, err, "read the configuration", "missing.yaml")
	_, err = Load(filepath.Join(dir, "missing"), "", Selection{})
	expectError(t, err, "open the project's folder", "missing")
	_, err = Load(files{defaultFile: ""}.writeTo(t, dir), "", Selection{})
	expectError(t, err, "there is both a gfxmatrix.yaml and a gfxmatrix.yml")
}

func TestAMisnamedConfigurationIsNamed(t *testing.T) {
	for name, want := range map[string]bool{
		".gfxmatrix.yaml": true, "GfxMatrix.yml": true, "gfx-matrix.yaml": true, "gfxmatrix.yaml.txt": true, "gfxmatirx.yaml": true,
		"gfxmatrix.toml": true, ".github/gfxmatrix.yml": true,
		"gfxmatrix": false, "matrix.yaml": false, "gfxmatrix.schema.json": false, ".github/workflows/gfxmatrix.yml": false,
	} {
		notes := mustLoad(t, files{"Makefile": "", name: ""}.writeTo(t, t.TempDir()), Selection{}).Notes
		expect(t, name, strings.HasPrefix(notes[0], name+" is not read"), want)
	}
}

func TestPaths(t *testing.T) {
	outside := filepath.Join(files{"corp.pem": certificate}.writeTo(t, t.TempDir()), "corp.pem")
	dir := makeProject(t, `
rocm: [{name: local, path: vendor/rocm}]
workdir: samples/saxpy
artifacts: [../../out/**/*.so, "{a,b{c,d}}.o"]
ignore: [/docs/, ./build, "*.png"]
setup-files: [docker, "*.sh"]
ca-certs: `+outside)
	p := mustLoad(t, dir, Selection{})
	expect(t, "path", p.Rows[0].Path, filepath.Join(dir, "vendor/rocm"))
	expect(t, "artifacts", p.Artifacts, []string{"../../out/**/*.so", "a.o", "bc.o", "bd.o"})
	expect(t, "ignore", p.Ignore, []string{"/docs/", "/build", "*.png"})
	expect(t, "setup-files", p.SetupFiles, []string{"docker", "*.sh"})
	expect(t, "ca-certs", p.CACerts, []string{outside})
}

func TestASymlinkCannotLeadOutOfTheProject(t *testing.T) {
	dir := makeProject(t, "workdir: link")
	if err := os.Symlink(makeProject(t, ""), filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	_, err := Load(dir, "", Selection{})
	expectError(t, err, `gfxmatrix.yaml:1: workdir "link"`, "escapes")
}

func TestDigest(t *testing.T) {
	const base = "rocm: [6.2, {name: local, path: rocm}]\nknown: {gfx: gfx942}\n"
	digest := func(config string, s Selection) string { return mustLoad(t, makeProject(t, config), s).Digest }
	want := digest(base, Selection{})
	for name, same := range map[string]string{
		"another folder":   digest(base, Selection{}),
		"a shard":          digest(base, Selection{Shard: "2/3"}),
		"comments":         digest("# note\n\n"+base, Selection{}),
		"speed":            digest(base+"jobs: 2\ncompiler-cache: false", Selection{}),
		"an equal request": digest(base, Selection{ROCm: []string{"6.2.0,local"}}),
	} {
		if same != want {
			t.Errorf("%s changed the digest", name)
		}
	}
	seen := map[string]string{want: "the base"}
	for name, other := range map[string]string{
		"--gfx":  digest(base, Selection{GFX: []string{"gfx942"}}),
		"--cell": digest(base, Selection{Cells: []string{"6.2_gfx90a"}}),
		"build":  digest(base+"build: make all", Selection{}),
		"env":    digest(base+"env: {A: b}", Selection{}),
		"image":  digest(base+"variant: complete", Selection{}),
		"a rule": digest(base+"rules: {match: a, cause: network}", Selection{}),
		"b rule": digest(base+"rules: {match: b, cause: network}", Selection{}),
		"known":  digest(strings.Replace(base, "gfx942", "gfx90a", 1), Selection{}),
	} {
		if earlier, ok := seen[other]; ok {
			t.Errorf("%s has the digest of %s", name, earlier)
		}
		seen[other] = name
	}
}

func TestAxisVariable(t *testing.T) {
	expect(t, "variable", AxisVariable("code-object"), "MATRIX_CODE_OBJECT")
	expect(t, "variable", AxisVariable("py3.x"), "MATRIX_PY3_X")
}
