package recipe

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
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
	text := strings.NewReplacer(
		cmakeConfigure, "cmake", "\n"+cmakeBuild, "", makeBuild, "make", mesonSetup, "meson", "\n"+mesonBuild, "",
		setProcessor+"\n", "", `"`+rocmCXX+`"`, "hipcc", "-DCMAKE_CXX_COMPILER", "CXX", "\n", "; ",
	).Replace(r.Build)
	if r.Workdir != "." {
		text = r.Workdir + ": " + text
	}
	return text
}

type choice struct {
	project files
	request Request
	want    string
}

// expectChoices also wants the same choice from files that were saved on Windows.
func expectChoices(t *testing.T, tests map[string]choice) {
	t.Helper()
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			windows := files{}
			for name, content := range test.project {
				windows[name] = "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")
			}
			for _, project := range []files{test.project, windows} {
				if got, err := project.reader().Choose(test.request); err != nil || short(got) != test.want {
					t.Fatalf("got %s (%v), want %s", short(got), err, test.want)
				}
			}
		})
	}
}

func withArgs(args ...string) Request {
	var request Request
	for _, arg := range args {
		request.CMakeArgs = append(request.CMakeArgs, literal(arg))
	}
	return request
}
