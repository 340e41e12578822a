package plan

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func gitIn(t *testing.T, dir string, args ...string) {
	t.Helper()
	if out, err := exec.Command("git", append([]string{"-C", dir}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("git %s: %v: %s", args, err, out)
	}
}

func TestABuildThatUsesTheRestOfItsRepositoryGetsIt(t *testing.T) {
	for name, c := range map[string]struct{ file, content, want string }{
		"a neighbour":           {"sub/CMakeLists.txt", "# ../../common\nset(dirs \"../../common\")", "sub/CMakeLists.txt:2 names ../../common"},
		"after a variable":      {"CMakeLists.txt", "include(${CMAKE_CURRENT_LIST_DIR}/../common/a.cmake)", "CMakeLists.txt:1 names ../common"},
		"the parent's headers":  {"Makefile", "\nFLAGS = -I.. -O2", "Makefile:2 names .."},
		"inside the project":    {"sub/Makefile", "FLAGS = -I../sub -I../../app", ""},
		"a file yet to be made": {"Makefile", "../program: a.o", ""},
		"out of the repository": {"Makefile", "FLAGS = -I../..", ""},
		"cmake in a subfolder":  {"Makefile", "all:\n\tcd build && cmake ..", ""},
		"no build file":         {"README.md", "see ../common", ""},
	} {
		project := files{"common/a.cmake": "", "app/sub/a": "", "app/Makefile": ""}
		project["app/"+c.file] = c.content
		root := project.writeTo(t, t.TempDir())
		gitIn(t, root, "init", "-q")
		expect(t, name+": the repository of an untracked project", mustLoad(t, filepath.Join(root, "app"), Selection{}).Repository, "")
		gitIn(t, root, "add", ".")
		p := mustLoad(t, filepath.Join(root, "app"), Selection{})
		if c.want == "" {
			expect(t, name, p.Repository+p.Builds[0].Workdir, ".")
		} else if p.Repository == "" || p.Builds[0].Workdir != "app" || !strings.HasSuffix(p.BuildReasons[0], c.want+".") {
			t.Errorf("%s: builds in %q of %q, since %q", name, p.Builds[0].Workdir, p.Repository, p.BuildReasons)
		}
	}
}

func TestTheSourceIsNotWidenedUnderTheUsersOwnCommands(t *testing.T) {
	root := files{"common/a.h": "", "app/Makefile": "FLAGS = -I../common", "app/" + defaultFile: "test: make check"}.writeTo(t, t.TempDir())
	gitIn(t, root, "init", "-q")
	gitIn(t, root, "add", ".")
	if p := mustLoad(t, filepath.Join(root, "app"), Selection{}); p.Repository != "" || !strings.Contains(strings.Join(p.FailureNotes, ""), "`workdir: app`") {
		t.Errorf("got the repository %q and the notes %q", p.Repository, p.FailureNotes)
	}
}
