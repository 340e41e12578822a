package starter

import (
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
)

type files = map[string]string

func planOf(t *testing.T, dir string) *plan.Plan {
	t.Helper()
	p, err := plan.Load(dir, "", plan.Selection{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// afterInit runs init, and plans with the file that it wrote.
func afterInit(t *testing.T, dir string) *plan.Plan {
	t.Helper()
	if _, err := Write(Request{Dir: dir}); err != nil {
		t.Fatal(err)
	}
	return planOf(t, dir)
}

func TestStarterBuildsWhatNoFileWould(t *testing.T) {
	for name, project := range map[string]files{
		"CMake": {"src/CMakeLists.txt": `project(a CXX)
			option(USE_HIP "" OFF)
			option(ARCH_GFX90A "" OFF)
			option(ARCH_GFX942 "" OFF)
			if(USE_HIP)
			  find_package(hip)
			endif()`},
		"make":      {"a: b/Makefile": "ARCH = gfx906\na:\n\thipcc --offload-arch=$(ARCH) a.hip"},
		"Meson":     {"meson.build": "", "meson.options": "option('hip', type: 'feature')"},
		"Autotools": {"configure.ac": "AC_ARG_ENABLE([hip])"},
		"PyTorch":   {"setup.py": `CUDAExtension; os.getenv("FORCE_CUDA")`},
	} {
		t.Run(name, func(t *testing.T) {
			dir := repository(t, project)
			without := planOf(t, dir)
			with := afterInit(t, dir)
			if with.Workdir != without.Workdir || strings.TrimSpace(with.Build) != without.Build {
				t.Errorf("got %q in %s, want %q in %s", with.Build, with.Workdir, without.Build, without.Workdir)
			}
			if len(without.BuildReasons) == 0 || len(with.BuildReasons) > 0 {
				t.Errorf("the choices were %q, and after init are %q", without.BuildReasons, with.BuildReasons)
			}
		})
	}
}

func TestStarterLoads(t *testing.T) {
	for name, test := range map[string]struct {
		project        files
		workdir, build string
	}{
		"CMake":          {files{"CMakeLists.txt": ""}, ".", "HIPCXX="},
		"make":           {files{"Makefile": ""}, ".", "make"},
		"Python":         {files{"setup.py": ""}, ".", "python3 -m pip wheel"},
		"bare sources":   {files{"a.hip": ""}, ".", "hipcc"},
		"a subfolder":    {files{"é #1: x/CMakeLists.txt": "", "docs/Makefile": "", "build/Makefile": "", "build/CMakeCache.txt": ""}, "é #1: x", "HIPCXX="},
		"two subfolders": {files{"a/Makefile": "", "b/Makefile": ""}, ".", `echo "set build`},
		"nothing":        {files{}, ".", `echo "set build`},
	} {
		t.Run(name, func(t *testing.T) {
			p := afterInit(t, repository(t, test.project))
			if len(p.Cells) != 12 || p.Workdir != test.workdir || !strings.HasPrefix(p.Build, test.build) {
				t.Errorf("got %d cells that run %q in %q", len(p.Cells), p.Build, p.Workdir)
			}
		})
	}
}
