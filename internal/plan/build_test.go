package plan

import (
	"fmt"
	"strings"
	"testing"
)

const cmakeLists = "CMakeLists.txt"

// cmakeArgsOf is what a default CMake build has after the arguments that all of them have.
func cmakeArgsOf(build string) string {
	_, rest, _ := strings.Cut(build, `-DAMDGPU_TARGETS="$GPU_TARGETS"`)
	args, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(args)
}

func TestCMakeArgs(t *testing.T) {
	for args, want := range map[string]string{
		`["-DA=b c", "-DL=x;y", "-DV=$(id)", -DT=$GFX]`: `'-DA=b c' '-DL=x;y' '-DV=$(id)' '-DT=$GFX'`,
		`-G Ninja -DA="b c" -DL=x;y -DV=~/{1..3}`:       `-G Ninja '-DA=b c' '-DL=x;y' '-DV=~/{1..3}'`,
		`-DA=b c`:                         `'-DA=b c'`,
		`[{expand: -DB=$MATRIX_BACKEND}]`: `-DB="$MATRIX_BACKEND"`,
	} {
		p := mustLoad(t, files{cmakeLists: "", defaultFile: "cmake-args: " + args}.writeTo(t, t.TempDir()), Selection{})
		expect(t, args, cmakeArgsOf(p.Builds[0].Script), want)
	}
	_, err := Load(files{cmakeLists: "", defaultFile: "cmake-args:\n- -DA=b\n- expand: -DV=$(id)"}.writeTo(t, t.TempDir()), "", Selection{})
	expectError(t, err, "gfxmatrix.yaml:3: expand:", "$(id)")
	unused := mustLoad(t, files{defaultFile: "build: make\ncmake-args: [{expand: -DV=$(id)}]"}.writeTo(t, t.TempDir()), Selection{})
	expect(t, "the build beside unused arguments", unused.Builds[0].Script, "make")
}

func TestCMakeArgsOfARow(t *testing.T) {
	p := mustLoad(t, files{
		cmakeLists:  "option(USE_HIP \"\" OFF)\nif(USE_HIP)\nenable_language(HIP)\nendif()",
		defaultFile: "rocm: [6.0.3, {version: 6.2, cmake-args: [-DA=row, -GNinja]}]\ncmake-args: [-DA=all]",
	}.writeTo(t, t.TempDir()), Selection{})
	expect(t, "the plan's", cmakeArgsOf(p.Builds[0].Script), "-DUSE_HIP=ON -DA=all")
	expect(t, "the first row's", p.Rows[0].Builds, nil)
	expect(t, "the second row's", cmakeArgsOf(p.BuildOf(p.Rows[1], Cell{}).Script), "-DUSE_HIP=ON -DA=all -DA=row -GNinja")
	expect(t, "reasons", p.BuildReasons, []string{"-DUSE_HIP=ON turns HIP on (CMakeLists.txt:1)."})
	expect(t, "tools", p.Tools, []string{"cmake", "make", "ninja"})
}

func TestAnOptionForEachTargetIsNotFused(t *testing.T) {
	config := `{fuse: true, cmake-args: [{expand: "-DARCH_${GFX_PROCESSOR^^}=ON"}]}`
	expect(t, "fuse", mustLoad(t, files{cmakeLists: "", defaultFile: config}.writeTo(t, t.TempDir()), Selection{}).Fuse, false)
}

func TestTheFolderIsFound(t *testing.T) {
	const makefile = "app: a.cpp\n\thipcc a.cpp"
	project := files{"hip/Makefile": makefile, "cpu/Makefile": "app:\n\tg++ a.cpp"}
	expect(t, "workdir", mustLoad(t, project.writeTo(t, t.TempDir()), Selection{}).Builds[0].Workdir, "hip")

	project["other/examples/Makefile"] = makefile
	p := mustLoad(t, project.writeTo(t, t.TempDir()), Selection{ROCm: []string{"6.2"}, GFX: []string{"gfx90a"}})
	expectCells(t, p, "6.2_gfx90a")
	expect(t, "notes", p.Notes, []string{"other/examples is a HIP build too, and was left out; to build it, set workdir: [hip, other/examples]"})

	_, err := Load(t.TempDir(), "", Selection{})
	expectError(t, err, "gfxmatrix.yaml: nothing to build", "gfxmatrix init")
}

const hipMakefile = "ARCH = gfx906\napp: a.cpp\n\thipcc --offload-arch=$(ARCH) a.cpp"

func TestSeveralBuildsMakeAnAxis(t *testing.T) {
	const matrix = "rocm: 6.2\ngfx: gfx90a\n"
	for config, want := range map[string]string{
		"":                                   "6.2_gfx90a_workdir-a 6.2_gfx90a_workdir-b",
		"workdir: [./b/, a]":                 "6.2_gfx90a_workdir-b 6.2_gfx90a_workdir-a",
		"workdir: [b]":                       "6.2_gfx90a",
		"workdir: [a, b]\ncmake-args: -DA=b": "6.2_gfx90a_workdir-a 6.2_gfx90a_workdir-b",
		"exclude: {workdir: a}":              "6.2_gfx90a_workdir-b",
		"include: [{rocm: 6.4, gfx: gfx942}, {rocm: 7.2, gfx: gfx942, workdir: b}]\nexclude: {rocm: 6.2}": "6.4_gfx942_workdir-a 6.4_gfx942_workdir-b 7.2_gfx942_workdir-b",
	} {
		p := mustLoad(t, files{"a/Makefile": hipMakefile, "b/" + cmakeLists: "project(b HIP)", defaultFile: matrix + config}.writeTo(t, t.TempDir()), Selection{})
		expectCells(t, p, want)
		for _, cell := range p.Cells {
			b, inA := p.BuildOf(Row{}, cell), strings.HasSuffix(cell.ID, "-a")
			if (b.Workdir == "a") != inA || strings.HasSuffix(b.Script, ` ARCH="$GFX"`) != inA || strings.Contains(b.Script, "cmake") == inA {
				t.Errorf("%q: %s runs %q in %s", config, cell.ID, b.Script, b.Workdir)
			}
		}
	}
}

func TestTooManyBuildsGiveTheListToPaste(t *testing.T) {
	project := files{}
	for i := range 20 {
		project[fmt.Sprintf("part: %d/Makefile", i)] = hipMakefile
	}
	dir := project.writeTo(t, t.TempDir())
	expect(t, "builds", len(mustLoad(t, dir, Selection{}).Builds), 20)
	_, err := Load(files{"last/Makefile": hipMakefile}.writeTo(t, dir), "", Selection{})
	expectError(t, err, "gfxmatrix.yaml: the project has 21 HIP builds")
	_, list, _ := strings.Cut(fmt.Sprint(err), "\n\n")
	expect(t, "builds with the list", len(mustLoad(t, files{defaultFile: list}.writeTo(t, dir), Selection{}).Builds), 21)
}

func TestMistakesInSeveralBuildsAndPresets(t *testing.T) {
	project := files{"a/Makefile": hipMakefile, "b/" + cmakeLists: "project(b HIP)", "b/CMakePresets.json": `{"configurePresets": [{"name": "rocm"}]}`, "c/" + cmakeLists: ""}
	for config, want := range map[string]string{
		"workdir: [a, ./a]":                             `duplicate workdir "a"`,
		"{workdir: [a, b], axes: {workdir: [x, y]}}":    "axes has one of that name",
		"include: {rocm: 6.4, gfx: gfx90a, workdir: c}": `no cell has workdir "c"`,
		"{workdir: b, preset: rocn}":                    `unknown preset "rocn"; did you mean "rocm"?`,
		"{workdir: c, preset: rocm}":                    "c/CMakePresets.json has no configure preset",
		"{workdir: a, preset: rocm}":                    "there is no a/CMakeLists.txt",
	} {
		project[defaultFile] = config
		_, err := Load(project.writeTo(t, t.TempDir()), "", Selection{})
		expectError(t, err, "gfxmatrix.yaml:1: ", want)
	}
}

func TestTools(t *testing.T) {
	project := files{
		cmakeLists: "", "ci/build.sh": "#!/bin/sh\nCMAKE=${CMAKE:-cmake}\n$CMAKE -B b\ngit describe",
		"build.py": `run(["cmake", "-G", "Ninja", "."])`, "CMakePresets.json": `{"configurePresets": [{"name": "release", "generator": "Ninja"}, {"name": "plain"}]}`,
		"fetch/" + cmakeLists: "FetchContent_Declare(a GIT_REPOSITORY b)",
	}
	for config, want := range map[string]string{
		"":                                   "cmake make",
		"cmake-args: [-G, Ninja]":            "cmake ninja",
		"cmake-args: [-G Ninja]":             "cmake ninja",
		"env: {CMAKE_GENERATOR: Ninja}":      "cmake ninja",
		"workdir: fetch":                     "cmake git make",
		"build: meson setup b":               "meson ninja",
		"build: autoreconf -i":               "autoconf automake",
		"build: hipcc a.hip":                 "",
		"build: hipcc a.hip\nkeep-git: true": "git",
		"build: hipcc a.hip\ntest: ctest":    "cmake",
		"build: hipcc\ngpu-test: ctest":      "cmake",
		"build: 'echo cmake # ninja'":        "",
		"build: command -v ninja || make":    "make",
		"build: cmake -E touch a":            "cmake",
		"build: cmake -GNinja . && ninja":    "cmake ninja",
		"build: cmake -G \"$MATRIX_GEN\" .":  "cmake make ninja",
		"preset: release":                    "cmake ninja",
		"preset: plain":                      "cmake make",
		"build: cmake --preset release":      "cmake ninja",
		"build: time env A=b nice -n5 ninja": "ninja",
		"build: V=$(git describe) make":      "git make",
		"build: bash -ec 'ninja -C b'":       "ninja",
		"build: ./ci/build.sh":               "cmake git make",
		"build: cd ci && sh -e build.sh":     "cmake git make",
		"build: python3 build.py":            "cmake ninja",
		"build: [make, 'if then']":           "make",
		"build: hipcc\nsetup: pip install git+https://example.org/a": "git",
	} {
		t.Run(config, func(t *testing.T) {
			project[defaultFile] = config
			expect(t, "tools", strings.Join(mustLoad(t, project.writeTo(t, t.TempDir()), Selection{}).Tools, " "), want)
		})
	}
}
