package plan

import (
	"strings"
	"testing"
)

func TestDefaultBuild(t *testing.T) {
	const hipcc = " -DCMAKE_CXX_COMPILER=hipcc"
	cmake := func(args string) string { return cmakeConfigure + args + "\n" + cmakeBuild }
	withArgs := func(args string) files { return files{cmakeLists: "", defaultFile: "cmake-args: " + args} }
	for name, test := range map[string]struct {
		project files
		want    string
	}{
		"CMake before make": {files{cmakeLists: "project(a HIP)", "Makefile": ""}, cmake("")},
		"GNUmakefile":       {files{"GNUmakefile": ""}, makeBuild},
		"in workdir":        {files{cmakeLists: "", "sub/makefile": "", defaultFile: "workdir: sub"}, makeBuild},
		"the user's own":    {files{cmakeLists: "", defaultFile: "build: ./b.sh\ncmake-args: -DA=b"}, "./b.sh"},

		"arguments stay data": {withArgs(`["-DA=b c", "-DL=x;y", "-DV=$(id)"]`), cmake(` '-DA=b c' '-DL=x;y' '-DV=$(id)'`)},
		"a command line":      {withArgs(`-G Ninja -DA="b c" -DL=x;y -DV=~/{1..3}`), cmake(` -G Ninja '-DA=b c' '-DL=x;y' '-DV=~/{1..3}'`)},
		"one argument":        {withArgs(`-DA=b c`), cmake(` '-DA=b c'`)},

		"kernels as C++":        {files{cmakeLists: "project(HIP CXX)\nfind_package(hip REQUIRED)"}, cmake(hipcc)},
		"in a subfolder":        {files{cmakeLists: "add_subdirectory(src)", "src/" + cmakeLists: "find_package(HIP)"}, cmake(hipcc)},
		"the user's word wins":  {files{cmakeLists: "find_package(hip)", defaultFile: "cmake-args: -DCMAKE_CXX_COMPILER=c++"}, cmake(hipcc + " -DCMAKE_CXX_COMPILER=c++")},
		"the HIP language":      {files{cmakeLists: "find_package(hip)\ninclude(${PROJECT_SOURCE_DIR}/gpu.cmake)", "gpu.cmake": "enable_language(HIP)"}, cmake("")},
		"only a comment":        {files{cmakeLists: "# find_package(hip)\nfind_package(hipblas)"}, cmake("")},
		"a file that holds one": {files{cmakeLists: "include(CMakeLists.txt)"}, cmake("")},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, "build", mustLoad(t, test.project.writeTo(t, t.TempDir()), Selection{}).Build, test.want)
		})
	}
	_, err := Load(t.TempDir(), "", Selection{})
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
		"build: hipcc a.hip":                                         "",
		"build: hipcc a.hip\nkeep-git: true":                         "git",
		"build: hipcc a.hip\ntest: ctest":                            "cmake",
		"build: hipcc\ngpu-test: ctest":                              "",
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

func TestStarterLoads(t *testing.T) {
	for name, test := range map[string]struct {
		project        files
		workdir, build string
	}{
		"CMake":          {files{cmakeLists: ""}, ".", "cmake -S"},
		"make":           {files{"Makefile": ""}, ".", "make"},
		"Python":         {files{"setup.py": ""}, ".", "python3 -m pip wheel"},
		"bare sources":   {files{"a.hip": ""}, ".", "hipcc"},
		"a subfolder":    {files{"é #1: x/" + cmakeLists: "", "docs/Makefile": "", "build/Makefile": "", "build/CMakeCache.txt": ""}, "é #1: x", "cmake -S"},
		"two subfolders": {files{"a/Makefile": "", "b/Makefile": ""}, ".", `echo "set build`},
		"nothing":        {files{}, ".", `echo "set build`},
	} {
		t.Run(name, func(t *testing.T) {
			dir := test.project.writeTo(t, t.TempDir())
			starter, err := Starter(dir)
			if err != nil {
				t.Fatal(err)
			}
			p := mustLoad(t, files{defaultFile: string(starter)}.writeTo(t, dir), Selection{})
			if len(p.Cells) != 12 || p.Workdir != test.workdir || !strings.HasPrefix(p.Build, test.build) {
				t.Errorf("got %d cells that run %q in %q from:\n%s", len(p.Cells), p.Build, p.Workdir, starter)
			}
		})
	}
}
