package starter

import (
	"os"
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
	if _, err := Write(Request{Dir: dir, Files: os.DirFS(dir)}); err != nil {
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
			if with.Builds[0].Workdir != without.Builds[0].Workdir || strings.TrimSpace(with.Builds[0].Script) != without.Builds[0].Script {
				t.Errorf("got %q in %s, want %q in %s", with.Builds[0].Script, with.Builds[0].Workdir, without.Builds[0].Script, without.Builds[0].Workdir)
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
			if len(p.Cells) != 20 || p.Builds[0].Workdir != test.workdir || !strings.HasPrefix(p.Builds[0].Script, test.build) {
				t.Errorf("got %d cells that run %q in %q", len(p.Cells), p.Builds[0].Script, p.Builds[0].Workdir)
			}
		})
	}
}

func TestTheMatrixStartsFromWhatTheProjectStates(t *testing.T) {
	for code, want := range map[string]string{
		"": "6.0.0 6.0.3 6.2 7.2: gfx90a gfx942 gfx1030 gfx1100 gfx1201",
		"find_package(hip 6.1)\nset(A gfx942:xnack+ gfx908)": "6.1 6.2 7.2: gfx942:xnack+ gfx908 gfx1201",
		"find_package(hip 5.2)\nset(A gfx1201)":              "5.7 6.0.0 6.0.3 6.2 7.2: gfx1201",
		"find_package(hip 7.2)\nset(A gfx950)":               "7.2: gfx950 gfx1201",
	} {
		p := afterInit(t, repository(t, files{"CMakeLists.txt": code}))
		var rows, targets []string
		for _, row := range p.Rows {
			rows = append(rows, row.Name)
		}
		for _, cell := range p.Cells[:len(p.Cells)/len(rows)] {
			targets = append(targets, cell.GFX)
		}
		if got := strings.Join(rows, " ") + ": " + strings.Join(targets, " "); got != want {
			t.Errorf("%q gave %s, want %s", code, got, want)
		}
	}
}

func TestInitListsSeveralBuilds(t *testing.T) {
	const makefile = "a:\n\thipcc a.hip"
	p := afterInit(t, repository(t, files{"a/Makefile": makefile, "b #2/Makefile": makefile, "old/Makefile": makefile}))
	if len(p.Builds) != 2 || p.Builds[1].Folder != "b #2" {
		t.Errorf("got %+v", p.Builds)
	}
}
