package recipe

import (
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const (
	hipMake = "a:\n\thipcc a.cpp"
	cpuMake = "a:\n\tg++ a.cpp"
)

func TestFolder(t *testing.T) {
	expectChoices(t, map[string]choice{
		"the one with HIP":     {project: files{"cpu/Makefile": cpuMake, "gpu/v1/Makefile": hipMake}, want: "gpu/v1: make"},
		"not its examples":     {project: files{"src/" + lists: switchedOff, "examples/Makefile": hipMake}, want: "src: cmake -DAPP_HIP=ON"},
		"not another model's":  {project: files{"hip/Makefile": hipMake, "sycl/Makefile": hipMake}, want: "hip: make"},
		"not someone else's":   {project: files{"Makefile": cpuMake, "third_party/x/Makefile": hipMake}, want: "make"},
		"not a build's":        {project: files{"a/Makefile": hipMake, "b/Makefile": hipMake, "b/CMakeCache.txt": ""}, want: "a: make"},
		"below a CPU build":    {project: files{"Makefile": cpuMake, "hip/Makefile": hipMake}, want: "hip: make"},
		"the top may reach it": {project: files{"Makefile": "a:\n\t./all.sh", "hip/Makefile": hipMake}, want: "make"},
		"the top needs CUDA":   {project: files{lists: "project(a CUDA)\nadd_library(a src/a.cu)", "src/makefile.hip": hipMake}, want: "src: make -f makefile.hip"},
		"the top offloads":     {project: files{"Makefile": "a:\n\tclang -fopenmp --offload-arch=$(GFX) a.c", "hip/Makefile": hipMake}, want: "make"},
		"the user's":           {files{"Makefile": cpuMake, "hip/Makefile": hipMake}, Request{Workdir: "."}, "make"},
		"make has the HIP":     {project: files{lists: "project(a C)", "Makefile": hipMake}, want: "make"},
		"a script":             {project: files{"build.sh": "hipcc a.cpp", "run.sh": "hipcc a.cpp"}, want: "bash ./build.sh"},
	})
}

func TestOtherBuildSystems(t *testing.T) {
	const torch = "import os\nfrom torch.utils.cpp_extension import CUDAExtension\n"
	expectChoices(t, map[string]choice{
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
		"workdir: a\nworkdir: \"b: c\"":                                              {"a/Makefile": hipMake, "b: c/Makefile": hipMake},
		"cmake-args: [-DA_HIP=ON]\ncmake-args: [-DB_HIP=ON]":                         {lists: two},
		"build: |\n  " + makeBuild + " hip_a\n\nbuild: |\n  " + makeBuild + " hip_b": {"Makefile": "x:\nhip_a:\n\thipcc a\nhip_b:\n\thipcc b"},
	} {
		_, err := project.reader().Choose(Request{})
		if _, ok := errors.AsType[*Ambiguous](err); !ok || !strings.HasSuffix(err.Error(), ":\n\n"+want) {
			t.Errorf("got %v, want:\n%s", err, want)
		}
	}
	if got, err := (files{lists: two}).reader().Choose(withArgs("-DB_HIP=ON")); err != nil || short(got) != "cmake -DB_HIP=ON" {
		t.Errorf("with a line pasted, got %s (%v)", short(got), err)
	}
}

func TestNothingToBuildSaysWhatIsThere(t *testing.T) {
	for want, project := range map[string]files{
		"workdir: cpu":   {"cpu/Makefile": cpuMake},
		`-c ./a.cpp`:     {"a.cpp": kernel},
		"gfxmatrix init": {"README": ""},
	} {
		if _, err := project.reader().Choose(Request{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}

func TestArgumentsReachTheCommandAsWritten(t *testing.T) {
	args := []Argument{
		literal(`-DA=$GFX "b" $(id)`), expanded("-DB=${GFX_PROCESSOR^^} `id` \\ \" $$ORIGIN"), expanded("-D${MATRIX_X}_${GFX#gfx}=${NONE:-on}"),
	}
	bash := exec.Command("bash", "-c", setProcessor+"\n"+command(`printf '%s\n'`, args...))
	bash.Env = []string{"GFX=gfx90a:xnack-", "MATRIX_X=a b;$(id)"}
	out, err := bash.Output()
	want := []string{`-DA=$GFX "b" $(id)`, "-DB=GFX90A `id` \\ \" $ORIGIN", "-Da b;$(id)_90a:xnack-=on", ""}
	if got := strings.Split(string(out), "\n"); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q (%v), want %q", got, err, want)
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
			if got, err := project.reader().Choose(Request{}); err != nil || len(got.Reasons) > 0 {
				t.Errorf("got %s (%v), want the plain build", short(got), err)
			}
		})
	}
}
