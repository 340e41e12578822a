package source

import (
	"os"
	"path/filepath"
	"testing"
)

func TestFindOutside(t *testing.T) {
	for name, c := range map[string]struct{ file, content, want string }{
		"a neighbour":           {"sub/CMakeLists.txt", "# ../../common\nset(dirs \"../../common\")", "sub/CMakeLists.txt:2 ../../common"},
		"after a variable":      {"CMakeLists.txt", "include(${CMAKE_CURRENT_LIST_DIR}/../common/a.cmake)", "CMakeLists.txt:1 ../common"},
		"the parent's headers":  {"Makefile", "\nFLAGS = -I.. -O2", "Makefile:2 .."},
		"inside the project":    {"sub/Makefile", "FLAGS = -I../sub -I../../app", ""},
		"a file yet to be made": {"Makefile", "../program: a.o", ""},
		"out of the repository": {"Makefile", "FLAGS = -I../..", ""},
		"cmake in a subfolder":  {"Makefile", "all:\n\tcd build && cmake ..", ""},
		"no build file":         {"README.md", "see ../common", ""},
	} {
		root := t.TempDir()
		shell(t, root, "mkdir -p app/sub common; touch common/a.cmake")
		if err := os.WriteFile(filepath.Join(root, "app", c.file), []byte(c.content), 0o644); err != nil {
			t.Fatal(err)
		}
		shell(t, root, "git init -q")
		if found := FindOutside(filepath.Join(root, "app")); found != nil {
			t.Errorf("%s: got %+v for a project that git does not track", name, found)
		}
		shell(t, root, "git add .")
		got := ""
		if found := FindOutside(filepath.Join(root, "app")); found != nil {
			got = found.At.String() + " " + found.Path
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
