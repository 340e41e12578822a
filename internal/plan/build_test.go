package plan

import (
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
		expect(t, args, cmakeArgsOf(p.Build), want)
	}
	_, err := Load(files{cmakeLists: "", defaultFile: "cmake-args:\n- -DA=b\n- expand: -DV=$(id)"}.writeTo(t, t.TempDir()), "", Selection{})
	expectError(t, err, "gfxmatrix.yaml:3: expand:", "$(id)")
}

func TestCMakeArgsOfARow(t *testing.T) {
	p := mustLoad(t, files{
		cmakeLists:  "option(USE_HIP \"\" OFF)\nif(USE_HIP)\nenable_language(HIP)\nendif()",
		defaultFile: "rocm: [6.0.3, {version: 6.2, cmake-args: [-DA=row, -GNinja]}]\ncmake-args: [-DA=all]",
	}.writeTo(t, t.TempDir()), Selection{})
	expect(t, "the plan's", cmakeArgsOf(p.Build), "-DUSE_HIP=ON -DA=all")
	expect(t, "the first row's", p.Rows[0].Build, "")
	expect(t, "the second row's", cmakeArgsOf(p.Rows[1].Build), "-DUSE_HIP=ON -DA=all -DA=row -GNinja")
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
	expect(t, "workdir", mustLoad(t, project.writeTo(t, t.TempDir()), Selection{}).Workdir, "hip")

	project["other/Makefile"] = makefile
	_, err := Load(project.writeTo(t, t.TempDir()), "", Selection{})
	expectError(t, err, "gfxmatrix.yaml: the project has several HIP builds", "\nworkdir: hip\nworkdir: other")

	_, err = Load(t.TempDir(), "", Selection{})
	expectError(t, err, "gfxmatrix.yaml: nothing to build", "gfxmatrix init")
}

func TestTools(t *testing.T) {
	project := files{
		cmakeLists: "", "ci/build.sh": "#!/bin/sh\nCMAKE=${CMAKE:-cmake}\n$CMAKE -B b\ngit describe",
		"build.py": `run(["cmake", "-G", "Ninja", "."])`, "CMakePresets.json": `{"generator": "Ninja"}`,
		"fetch/" + cmakeLists: "FetchContent_Declare(a GIT_REPOSITORY b)",
	}
	for config, want := range map[string]string{
		"":                                                           "cmake make",
		"cmake-args: [-G, Ninja]":                                    "cmake ninja",
		"cmake-args: [-G Ninja]":                                     "cmake ninja",
		"env: {CMAKE_GENERATOR: Ninja}":                              "cmake ninja",
		"workdir: fetch":                                             "cmake git make",
		"build: meson setup b":                                       "meson ninja",
		"build: autoreconf -i":                                       "autoconf automake",
		"build: hipcc a.hip":                                         "",
		"build: hipcc a.hip\nkeep-git: true":                         "git",
		"build: hipcc a.hip\ntest: ctest":                            "cmake",
		"build: hipcc\ngpu-test: ctest":                              "cmake",
		"build: 'echo cmake # ninja'":                                "",
		"build: command -v ninja || make":                            "make",
		"build: cmake -E touch a":                                    "cmake",
		"build: cmake -GNinja . && ninja":                            "cmake ninja",
		"build: cmake -G \"$MATRIX_GEN\" .":                          "cmake make ninja",
		"build: cmake --preset release":                              "cmake ninja",
		"build: time env A=b nice -n5 ninja":                         "ninja",
		"build: V=$(git describe) make":                              "git make",
		"build: bash -ec 'ninja -C b'":                               "ninja",
		"build: ./ci/build.sh":                                       "cmake git make",
		"build: cd ci && sh -e build.sh":                             "cmake git make",
		"build: python3 build.py":                                    "cmake ninja",
		"build: [make, 'if then']":                                   "make",
		"build: hipcc\nsetup: pip install git+https://example.org/a": "git",
	} {
		t.Run(config, func(t *testing.T) {
			project[defaultFile] = config
			expect(t, "tools", strings.Join(mustLoad(t, project.writeTo(t, t.TempDir()), Selection{}).Tools, " "), want)
		})
	}
}
