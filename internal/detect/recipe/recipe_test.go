package recipe

import (
	"errors"
	"strings"
	"testing"
)

const (
	hipMake = "a:\n\thipcc a.cpp"
	cpuMake = "a:\n\tg++ a.cpp"
)

func TestFolder(t *testing.T) {
	expectChoices(t, map[string]example{
		"the one with HIP":     {project: files{"cpu/Makefile": cpuMake, "gpu/v1/Makefile": hipMake}, want: "gpu/v1: make"},
		"not its examples":     {project: files{"src/" + lists: switchedOff, "examples/Makefile": hipMake}, want: "src: cmake -DAPP_HIP=ON"},
		"not another model's":  {project: files{"hip/Makefile": hipMake, "sycl/Makefile": hipMake}, want: "hip: make"},
		"not someone else's":   {project: files{"Makefile": cpuMake, "third_party/x/Makefile": hipMake}, want: "make"},
		"not a build's":        {project: files{"a/Makefile": hipMake, "b/Makefile": hipMake, "b/CMakeCache.txt": ""}, want: "a: make"},
		"below a CPU build":    {project: files{"Makefile": cpuMake, "hip/Makefile": hipMake}, want: "hip: make"},
		"the top may reach it": {project: files{"Makefile": "a:\n\t./all.sh", "hip/Makefile": hipMake}, want: "make"},
		"the top needs CUDA":   {project: files{lists: "project(a CUDA)\nadd_library(a src/a.cu)", "src/makefile.hip": hipMake}, want: "src: make -f makefile.hip"},
		"the top offloads":     {project: files{"Makefile": "a:\n\tclang -fopenmp --offload-arch=$(GFX) a.c", "hip/Makefile": hipMake}, want: "make"},
		"make has the HIP":     {project: files{lists: "project(a C)", "Makefile": hipMake}, want: "make"},
		"CMake is a fragment":  {project: files{lists: "enable_language(HIP)\nadd_library(a a.hip)", "a.hip": kernel, "Makefile": hipMake}, want: "make"},
		"a script":             {project: files{"build.sh": "hipcc a.cpp", "run.sh": "hipcc a.cpp"}, want: "bash ./build.sh"},
	})
}

func TestOtherBuildSystems(t *testing.T) {
	const torch = "import os\nfrom torch.utils.cpp_extension import CUDAExtension\n"
	expectChoices(t, map[string]example{
		"Meson with a feature": {project: files{
			"meson.build": "find_program('hipcc')",
			"meson_options.txt": "# option('old_hip', type: 'boolean', value: false)\noption('hip', type: 'feature', value: 'disabled', description: 'HIP (AMD)')\n" +
				"option('hip_graphs', type: 'boolean', value: false)\noption('gpu_arch', type: 'array', value: ['gfx906'])",
		}, want: `meson -Dhip=enabled -Dgpu_arch="$GFX"`},
		"Meson with a choice": {project: files{
			"meson.build": "", "a.cpp": kernel, "meson.options": "option('gpu', type: 'combo', choices: ['none', 'cuda', 'rocm'], value: 'none')",
		}, want: "CXX=hipcc meson -Dgpu=rocm"},
		"Meson with HIP on": {project: files{"meson.build": "find_program('hipcc')", "meson.options": "option('hip', type: 'boolean')"}, want: "meson"},
		"Meson with a GPU option": {project: files{
			"meson.build": "find_program('hipcc')", "meson.options": "option('gpu', type: 'boolean', value: false)\noption('rocm_path', type: 'string')",
		}, want: `meson -Dgpu=true -Drocm_path="$ROCM_PATH"`},
		"a configure with a GPU option": {project: files{"configure": "hipcc\n--enable-gpu\n--with-arch=ARCH  default: gfx90a"}, want: `./configure --enable-gpu --with-arch="$GFX"; make`},
		"Autotools": {project: files{
			"configure.ac": "AC_ARG_ENABLE([hip])\nAC_ARG_ENABLE([hip-graphs])\nAC_ARG_WITH([rocm], [--with-rocm=DIR])\nAC_ARG_WITH([gpu-arch])\nAC_PATH_PROG([HIPCC], [hipcc])",
		}, want: `autoreconf --force --install; ./configure --enable-hip --with-rocm="$ROCM_PATH" --with-gpu-arch="$GFX"; make`},
		"an option for ROCm's place": {project: files{"configure.ac": "", "autogen.sh": "", "m4/gpu.m4": "HIPCC=${with_hip}/bin/hipcc"},
			want: `NOCONFIGURE=1 bash ./autogen.sh; ./configure --with-hip="$ROCM_PATH"; make`},
		"a configure with a choice": {project: files{"configure": "echo '--enable-gpu=cuda|hip'; CC=hipcc"}, want: "./configure --enable-gpu=hip; make"},
		"PyTorch":                   {project: files{"setup.py": torch, "Makefile": "lint:\n\truff ."}, want: "python3 setup.py build_ext"},
		"PyTorch with switches": {project: files{"setup.py": torch + `os.getenv("FORCE_CUDA", "0") == "1"
os.environ.get('FORCE_ONLY_CUDA'); os.environ.get("GPU_ARCHS", "native"); os.environ["PYTORCH_ROCM_ARCH"]`},
			want: `FORCE_CUDA=1 GPU_ARCHS="$GPU_TARGETS" python3 setup.py build_ext`},
	})
}

func TestSeveralReadingsAreLinesToPaste(t *testing.T) {
	two := "option(A_HIP \"\" OFF)\noption(B_HIP \"\" OFF)\nif(A_HIP)\nproject(a HIP)\nelseif(B_HIP)\nproject(b HIP)\nendif()"
	for want, project := range map[string]files{
		"cmake-args: [-DA_HIP=ON]\ncmake-args: [-DB_HIP=ON]":                         {lists: two},
		"build: |\n  " + makeBuild + " hip_a\n\nbuild: |\n  " + makeBuild + " hip_b": {"Makefile": "x:\nhip_a:\n\thipcc a\nhip_b:\n\thipcc b"},
	} {
		_, err := project.chosen(Request{})
		if _, ok := errors.AsType[*Ambiguous](err); !ok || !strings.HasSuffix(err.Error(), ":\n\n"+want) {
			t.Errorf("got %v, want:\n%s", err, want)
		}
	}
	if got, err := (files{lists: two}).chosen(withArgs("-DB_HIP=ON")); err != nil || short(got) != "cmake -DB_HIP=ON" {
		t.Errorf("with a line pasted, got %s (%v)", short(got), err)
	}
}

func TestNothingToBuildSaysWhatIsThere(t *testing.T) {
	for want, project := range map[string]files{
		"workdir: cpu":   {"cpu/Makefile": cpuMake},
		`-c ./a.cpp`:     {"a.cpp": kernel},
		"gfxmatrix init": {"README": ""},
	} {
		if _, err := project.chosen(Request{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}

func TestFindFolders(t *testing.T) {
	const hipLists = "project(a HIP)\n"
	const twoWays = "x:\nhip_a:\n\thipcc a\nhip_b:\n\thipcc b"
	for name, c := range map[string]struct {
		project         files
		chosen, leftOut string
	}{
		"independent builds":         {files{"a/Makefile": hipMake, "x/b/" + lists: hipLists, "cpu/Makefile": cpuMake}, "a x/b", ""},
		"examples":                   {files{"demo/Makefile": hipMake, "solver/examples/Makefile": hipMake}, "demo", "solver/examples"},
		"a collection":               {files{"a/Makefile": hipMake, "b/Makefile": hipMake, "examples/Makefile": hipMake, "old/Makefile": hipMake}, "a b examples", "old"},
		"only a switch shows HIP":    {files{"a/Makefile": hipMake, "b/" + lists: "project(b)\noption(USE_HIP \"\" OFF)", "c/" + lists: "project(c)\nfind_package(hip)"}, "a b", "c"},
		"only examples":              {files{"examples/a/Makefile": hipMake, "examples/b/Makefile": hipMake}, "examples/a examples/b", ""},
		"beside the top's":           {files{lists: hipLists + "add_subdirectory(a)", "a/" + lists: hipLists, "b/" + lists: hipLists}, ".", "b"},
		"inside another":             {files{"a/Makefile": hipMake, "a/old/Makefile": hipMake}, "a", "a/old"},
		"run by the top":             {files{"Makefile": "all:\n\tfor d in a b; do make -C $$d; done", "a/Makefile": hipMake, "b/Makefile": hipMake}, ".", ""},
		"run by a neighbour":         {files{"a/Makefile": hipMake, "b/Makefile": hipMake + "\n\tmake -C ../a"}, "b", ""},
		"named by a top's script":    {files{"Makefile": "all:\n\t./all.sh a", "a/Makefile": hipMake, "b/Makefile": hipMake}, ".", "b"},
		"one has several readings":   {files{"a/Makefile": hipMake, "b/Makefile": twoWays}, "a", "b"},
		"one cannot be followed":     {files{"a/Makefile": hipMake, "b/Makefile": "b:\n\t./run.sh", "b/k.hip": ""}, "a", "b"},
		"other people's is not ours": {files{"a/Makefile": hipMake, "third_party/b/Makefile": hipMake}, "a", ""},
	} {
		got, err := c.project.reader().FindFolders(Request{})
		if err != nil || strings.Join(got.Chosen, " ") != c.chosen || strings.Join(got.LeftOut, " ") != c.leftOut {
			t.Errorf("%s: got %q (%v), want %q and %q left out", name, got, err, c.chosen, c.leftOut)
		}
	}
}

func TestNoHIP(t *testing.T) {
	for want, project := range map[string]files{
		"no source has a kernel":        {"Makefile": cpuMake},
		"though src/k.hip has GPU code": {"Makefile": cpuMake, "src/k.hip": ""},
	} {
		if got, _ := project.chosen(Request{}); !strings.Contains(project.reader().NoHIP(got), want) {
			t.Errorf("got %q, want %q in it", project.reader().NoHIP(got), want)
		}
	}
	for _, project := range []files{{"Makefile": hipMake}, {"Makefile": "a:\n\t./a.sh", "k.hip": ""}} {
		if got, _ := project.chosen(Request{}); project.reader().NoHIP(got) != "" {
			t.Errorf("%q gave %q", project, project.reader().NoHIP(got))
		}
	}
}

func TestStated(t *testing.T) {
	for want, project := range map[string]files{
		"gfx90a:xnack- gfx1100 5.7": {lists: "# gfx900\nfind_package(hip 5.7.1)\nset(T gfx90a:xnack-\n gfx1100 gfx9999)\nif(T STREQUAL gfx906)\nlist(REMOVE_ITEM T gfx908)"},
		"gfx942 6.1":                {"src/a.cmake": "if(${hip_VERSION} VERSION_LESS 6.1)\n message(FATAL_ERROR old)", "src/Makefile": "ARCH ?= gfx942"},
		"6.3":                       {"Makefile": "APP_MIN_ROCM_VERSION := 6.3", "vendor/Makefile": "ARCH = gfx906", "README.md": "gfx908"},
		"":                          {lists: "cmake_minimum_required(VERSION 3.21)\nif(hip_VERSION VERSION_LESS 6.1)\nset(OLD 1)\nendif()"},
	} {
		stated := project.reader().Stated()
		got := stated.Targets
		if stated.OldestROCm != nil {
			got = append(got, stated.OldestROCm.Original())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCodeThatNeverEndsIsStillRead(t *testing.T) {
	for name, project := range map[string]files{
		"a file that includes itself": {lists: "include(CMakeLists.txt)\ninclude(CMakeLists.txt)"},
		"a value that doubles":        {lists: "set(a x)\nwhile(1)\nset(a ${a}${a};${a})\nendwhile()"},
		"unclosed":                    {lists: "function()\nendfunction()\nmacro(m)\nm(\nif(a \"b ${c [[", "Makefile": "ifeq (\n$(a $(\ndefine x\n"},
		"too few arguments":           {lists: "set()\nunset()\nlist()\nlist(FILTER a)\nstring(REGEX)\nfile(GLOB)\nforeach(a RANGE)\nendforeach()\noption()\nset(a CACHE)\nproject()\ncmake_parse_arguments()\nset(a b PARENT_SCOPE)"},
		"a make that calls itself":    {"Makefile": "a = $(call a)$(call a)\nall:\n\tmake; make $(a)"},
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := project.chosen(Request{}); err != nil || len(got.Reasons) > 0 {
				t.Errorf("got %s (%v), want the plain build", short(got), err)
			}
		})
	}
}
