package recipe

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/text/shell"
)

const (
	lists  = "CMakeLists.txt"
	kernel = "#include <hip/hip_runtime.h>\n__global__ void k() {}\n"
)

// files maps the paths in a project to their content.
type files map[string]string

func (f files) reader() *Reader {
	project := fstest.MapFS{}
	for name, content := range f {
		project[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return NewReader(tree.New(project))
}

// short is a recipe in one line, with the parts that all have left out.
func short(r Recipe) string {
	folder := ""
	if r.cmake != nil {
		folder = r.cmake.buildFolder
	}
	text := strings.NewReplacer(
		cmakeConfigure, "cmake", " --no-warn-unused-cli"+cmakeTargets, "", cmakeStart, "cmake", "\n"+fmt.Sprintf(cmakeBuild, folder), "", makeBuild, "make", mesonSetup, "meson", "\n"+mesonBuild, "",
		setProcessor+"\n", "", `"`+rocmCXX+`"`, "hipcc", "-DCMAKE_CXX_COMPILER", "CXX", "\n", "; ",
	).Replace(r.Build)
	if r.Workdir != "." {
		text = r.Workdir + ": " + text
	}
	return text
}

// chosen finds the project's one folder, and returns its recipe.
func (f files) chosen(request Request) (Recipe, error) {
	reader := f.reader()
	folders, err := reader.FindFolders(request)
	if err != nil {
		return Recipe{}, err
	}
	if len(folders.Chosen) != 1 {
		return Recipe{}, fmt.Errorf("found the folders %q", folders.Chosen)
	}
	return reader.Choose(folders.Chosen[0], request)
}

type example struct {
	project files
	request Request
	want    string
}

// expectChoices also wants the same choice from files that were saved on Windows.
func expectChoices(t *testing.T, tests map[string]example) {
	t.Helper()
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			windows := files{}
			for name, content := range test.project {
				windows[name] = "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")
			}
			for _, project := range []files{test.project, windows} {
				if got, err := project.chosen(test.request); err != nil || short(got) != test.want {
					t.Fatalf("got %s (%v), want %s", short(got), err, test.want)
				}
			}
		})
	}
}

func withArgs(args ...string) Request {
	var request Request
	for _, arg := range args {
		request.CMakeArgs = append(request.CMakeArgs, shell.Literal(arg))
	}
	return request
}
