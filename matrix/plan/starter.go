package plan

import (
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/plan/cells"
)

const starterMatrix = `# gfxmatrix builds this project for every ROCm release and GPU target below.
# "gfxmatrix plan" shows the cells, and "gfxmatrix run" builds them.
rocm: [` + cells.DefaultROCm + `]
gfx: [` + cells.DefaultGFX + `]
# variant: complete  # adds ROCm's libraries, such as rocBLAS

`

const (
	starterCMake = `# This is a CMake project, so it gets a Release build in build/.
# cmake-args: [-DBUILD_TESTING=ON]
# test: ctest --test-dir build
`
	starterMake = `# hipcc finds the cell's target by itself; the Makefile can also read it from $GFX.
build: ` + makeBuild + `
# test: make check
`
	starterPython = `# Install what the build imports once for each row. Builds find the target in $PYTORCH_ROCM_ARCH.
# setup: python3 -m pip install -r requirements.txt
# setup-files: [requirements.txt]
build: python3 -m pip wheel --no-deps --no-build-isolation --wheel-dir dist .
`
	starterSources = `build: hipcc --offload-arch="$GFX" -c ./*.hip
`
	starterUnknown = `# Put the command that builds the project here. It finds the cell's target in $GFX.
build: echo "set build in gfxmatrix.yaml" >&2; exit 1
`
)

// Starter is the short starting file for the project in dir (`gfxmatrix init`); it loads cleanly.
func Starter(dir string) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("open the project's folder: %w", err)
	}
	defer root.Close()
	return []byte(starterMatrix + folder{root}.starterSteps()), nil
}

func (p folder) starterSteps() string {
	if steps := p.defaultSteps("."); steps != "" {
		return steps
	}
	if p.hasFile("setup.py") || p.hasFile("pyproject.toml") {
		return starterPython
	}
	// A folder that cannot be listed is one in which nothing is found.
	entries, _ := fs.ReadDir(p.root.FS(), ".")
	var inSubfolders []string
	for _, e := range entries {
		name := e.Name()
		if strings.HasSuffix(name, ".hip") {
			return starterSources
		}
		// The Makefile in a folder that CMake wrote is no project.
		if steps := p.defaultSteps(name); steps != "" && !p.hasFile(name+"/CMakeCache.txt") && name != "docs" {
			inSubfolders = append(inSubfolders, "workdir: "+strconv.Quote(name)+"\n"+steps)
		}
	}
	if len(inSubfolders) == 1 {
		return inSubfolders[0]
	}
	return starterUnknown
}

func (p folder) defaultSteps(dir string) string {
	switch {
	case p.hasFile(dir + "/" + cmakeLists):
		return starterCMake
	case p.hasMakefile(dir):
		return starterMake
	default:
		return ""
	}
}
