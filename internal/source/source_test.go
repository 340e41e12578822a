package source

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/fsutil"
)

// shell runs a script in dir, and returns what it printed.
func shell(t *testing.T, dir, script string) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git on PATH")
	}
	command := exec.Command("bash", "-ec", `git() { command git -c user.name=test -c user.email=test@example.org -c protocol.file.allow=always "$@"; }`+"\n"+script)
	command.Dir = dir
	printed, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	return string(printed)
}

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "source-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	os.Setenv("HOME", home)
	os.Setenv("XDG_CACHE_HOME", filepath.Join(home, "cache"))
	m.Run()
}

func take(t *testing.T, dir string, o Options) (Snapshot, error) {
	listing, err := List(t.Context(), dir, o)
	if err != nil {
		return Snapshot{}, err
	}
	return listing.Snapshot(t.Context())
}

// taken holds a copy until the test ends.
func taken(t *testing.T, dir string, o Options) Snapshot {
	t.Helper()
	info, err := take(t, dir, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(info.Release)
	return info
}

// snapshot gives a copy that a test may change, as a cell gets one.
func snapshot(t *testing.T, dir string, o Options) string {
	t.Helper()
	to := filepath.Join(t.TempDir(), "copy")
	if err := fsutil.Copy(t.Context(), taken(t, dir, o).Dir, to); err != nil {
		t.Fatal(err)
	}
	return to
}

// withAndWithoutGit runs a test as the command does it, and as the Dagger module does.
func withAndWithoutGit(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	for name, path := range map[string]string{"with git": os.Getenv("PATH"), "without git": ""} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("PATH", path)
			test(t)
		})
	}
}

func wantFiles(t *testing.T, dir, want string) {
	t.Helper()
	var names []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	if got := strings.Join(names, " "); got != want || err != nil {
		t.Errorf("got  %s (%v)\nwant %s", got, err, want)
	}
}

const repositories = `
mkdir library main; cd library; git init -q
echo '*.gen' >.gitignore; touch inner.gen; git add -f .; git commit -qm library
cd ../main; git init -q; mkdir sub build
printf '*.gen\r\nbuild/\r\n!wanted.gen\r\n' >.gitignore
touch 'a b#é' deleted tracked.gen sub/tracked.gen; git add -f .
git submodule -q add ../library lib; git commit -qm main; git tag v1
git worktree add -q ../tree; git -C ../tree submodule -q update --init
rm deleted; touch untracked ignored.gen wanted.gen build/a.o lib/junk.gen lib/new sub/new; mkfifo pipe
`

func TestSourceIsWhatGitSees(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, repositories)
	withAndWithoutGit(t, func(t *testing.T) {
		wantFiles(t, snapshot(t, dir+"/main", Options{}),
			".gitignore .gitmodules a b#é lib/.gitignore lib/inner.gen lib/new sub/new sub/tracked.gen tracked.gen untracked wanted.gen")
		wantFiles(t, snapshot(t, dir+"/main/sub", Options{}), "new tracked.gen")
		wantFiles(t, snapshot(t, dir+"/tree", Options{}), ".gitignore .gitmodules a b#é deleted lib/.gitignore lib/inner.gen sub/tracked.gen tracked.gen")
		wantFiles(t, snapshot(t, dir+"/main/build", Options{}), "a.o")
	})
}

func TestKeptGitStandsAlone(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, repositories)
	tree, sub := snapshot(t, dir+"/tree", Options{KeepGit: true}), snapshot(t, dir+"/main/sub", Options{KeepGit: true})
	shell(t, dir, "rm -rf main tree library")
	if got := shell(t, tree, "git describe --tags --dirty; git -C lib log --format=%s"); got != "v1\nlibrary\n" {
		t.Errorf("in a worktree: %q", got)
	}
	if got := shell(t, sub, "git describe --tags"); got != "v1\n" {
		t.Errorf("in a subfolder: %q", got)
	}
}

func TestWhatIsLeftOut(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, `mkdir -p docs src/docs src/notes gfxmatrix-out cache
touch docs/a src/docs/a src/notes/a notes top src/top a.md src/b.md gfxmatrix-out/log cache/entry`)
	o := Options{Ignore: []string{"docs", "notes/", "/top", "*.md", "!/a.md"}, Except: []string{dir + "/cache", dir + "/absent"}}
	o.Written = func(folder string) []string {
		if filepath.Base(folder) == "gfxmatrix-out" {
			return []string{"log"}
		}
		return nil
	}
	wantFiles(t, snapshot(t, dir, o), "a.md notes src/top")
}

func TestCopyKeepsTimesAndModesAndLeadsNotBack(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, `cd -P .; mkdir sub; echo original >file; touch -t 200101010000 file; chmod +x file; ln -s "$PWD" "$PWD.alias"; ln -s "$PWD.alias/file" sub/link; ln -s absent dangling`)
	got := shell(t, snapshot(t, dir, Options{}), `test -x file; test -L dangling; find file -mtime +1000; echo changed >sub/link; cat file`)
	if got += shell(t, dir, "cat file"); got != "file\nchanged\noriginal\n" {
		t.Errorf("got %q", got)
	}
}
