// Package e2e_test runs the built program as users do.
//
// Tests on containers need a Dagger engine and the variables that docs/architecture.md describes.
package e2e_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

var (
	// shared holds the program, and its cache, for all tests.
	shared   string
	registry = os.Getenv("GFXMATRIX_TEST_REGISTRY")
)

// withoutRaceDetector is the program for tests of its memory, which the race detector would multiply.
const withoutRaceDetector = "gfxmatrix-plain"

func TestMain(m *testing.M) {
	var err error
	if shared, err = os.MkdirTemp("", "gfxmatrix-e2e-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(shared)
	for program, flag := range map[string]string{"gfxmatrix": raceFlag, withoutRaceDetector: "-race=false"} {
		if complaint, err := exec.Command("go", "build", flag, "-o", filepath.Join(shared, program), "../cmd/gfxmatrix").CombinedOutput(); err != nil {
			panic(string(complaint))
		}
	}
	// The tests have a cache folder of their own, but the agent need not be built from nothing.
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err := errors.Join(err, os.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))); err != nil {
		panic(err)
	}
	// A race ends the program with an exit code that no test expects. Without the second option, every exit waits a second.
	if err := os.Setenv("GORACE", "halt_on_error=1 atexit_sleep_ms=0"); err != nil {
		panic(err)
	}
	m.Run()
}

func needEngine(t testing.TB) {
	t.Helper()
	if registry == "" {
		t.Skip("needs a Dagger engine and GFXMATRIX_TEST_REGISTRY")
	}
}

func needProgram(t testing.TB, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		t.Skipf("needs %s on PATH", name)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// files maps names to contents. One that starts with #! is executable.
type files map[string]string

type project struct {
	t   testing.TB
	dir string
	env []string
	// program, if set, is run in place of gfxmatrix.
	program string
}

// newProject holds a random file too, so that no earlier test's build is in the engine's cache.
func newProject(t testing.TB, config string, more files) *project {
	t.Helper()
	p := &project{t: t, dir: t.TempDir()}
	p.write(files{"unique": rand.Text()})
	if config != "" {
		p.configure(config)
	}
	p.write(more)
	return p
}

func (p *project) configure(config string) { p.write(files{"gfxmatrix.yaml": config}) }

func (p *project) write(contents files) {
	p.t.Helper()
	for name, content := range contents {
		mode := fs.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		must(p.t, os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
		must(p.t, os.WriteFile(p.path(name), []byte(strings.ReplaceAll(content, "REGISTRY", registry)), mode))
	}
}

func (p *project) path(name ...string) string {
	return filepath.Join(append([]string{p.dir}, name...)...)
}

func (p *project) read(name ...string) string {
	p.t.Helper()
	content, err := os.ReadFile(p.path(name...))
	must(p.t, err)
	return string(content)
}

// command does not let the CI system that runs the tests look like the one under test.
func (p *project) command(program string, args ...string) *exec.Cmd {
	if program == "gfxmatrix" {
		program = filepath.Join(shared, program)
		if p.program != "" {
			program = filepath.Join(shared, p.program)
		}
	}
	command := exec.Command(program, args...)
	command.Dir = p.dir
	command.Env = append(os.Environ(), "GITHUB_ACTIONS=", "GITHUB_STEP_SUMMARY=", "NO_COLOR=1", "XDG_CACHE_HOME="+filepath.Join(shared, "cache"),
		"PATH="+shared+":"+os.Getenv("PATH"))
	command.Env = append(command.Env, p.env...)
	return command
}

// exec runs a program that must end with the given exit code, and returns all that it printed.
func (p *project) exec(code int, program string, args ...string) string {
	p.t.Helper()
	command := p.command(program, args...)
	printed, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != code {
		p.t.Fatalf("%s %q: want exit code %d, got %v\n%s\n%s", program, args, code, err, printed, p.logs())
	}
	return string(printed)
}

func (p *project) shell(script string) string {
	p.t.Helper()
	git := `git() { command git -c user.name=test -c user.email=test@example.org -c protocol.file.allow=always "$@"; }`
	return p.exec(0, "bash", "-ec", git+"\n"+script)
}

func (p *project) logs() string {
	var ends strings.Builder
	names, _ := filepath.Glob(p.path(output.DefaultFolder, "logs", "*"))
	for _, name := range names[:min(len(names), 4)] {
		log, _ := os.ReadFile(name)
		fmt.Fprintf(&ends, "--- %s\n%s\n", filepath.Base(name), log[max(0, len(log)-1500):])
	}
	return ends.String()
}

// outcome is a finished run.
type outcome struct {
	*results.Run
	t            testing.TB
	dir, printed string
}

// run is `gfxmatrix run`, which must end with the given exit code.
func (p *project) run(code int, args ...string) outcome {
	p.t.Helper()
	printed := p.exec(code, "gfxmatrix", append([]string{"run"}, args...)...)
	out := output.DefaultFolder
	if i := slices.Index(args, "--out"); i >= 0 {
		out = args[i+1]
	}
	o := p.results(out)
	o.printed = printed
	return o
}

func (p *project) results(out string) outcome {
	p.t.Helper()
	if !filepath.IsAbs(out) {
		out = p.path(out)
	}
	run, err := output.Read(out)
	must(p.t, err)
	return outcome{Run: run, t: p.t, dir: out}
}

// grid maps each cell's id to its status and, after a space, any cause.
type grid map[string]string

func (o outcome) grid() grid {
	g := grid{}
	for _, cell := range o.Cells {
		g[cell.ID] = strings.TrimSpace(string(cell.Status) + " " + string(cell.Cause))
	}
	return g
}

func (o outcome) want(g grid) outcome {
	o.t.Helper()
	if !maps.Equal(g, o.grid()) {
		o.t.Fatalf("the grid differs (-want +got):\n%s\n%s", cmp.Diff(g, o.grid()), o.printed)
	}
	return o
}

// only checks a run of one cell, and returns that.
func (o outcome) only(state string) results.Cell {
	o.t.Helper()
	o.want(grid{o.Cells[0].ID: state})
	return o.Cells[0]
}

func (o outcome) cell(id string) results.Cell {
	o.t.Helper()
	i := slices.IndexFunc(o.Cells, func(cell results.Cell) bool { return cell.ID == id })
	if i < 0 {
		o.t.Fatalf("there is no cell %s in %v", id, o.grid())
	}
	return o.Cells[i]
}

func (o outcome) read(name string) string {
	o.t.Helper()
	content, err := os.ReadFile(filepath.Join(o.dir, name))
	must(o.t, err)
	return string(content)
}

// wantNowhere looks in all that the run printed and wrote.
func (o outcome) wantNowhere(text string) {
	o.t.Helper()
	if strings.Contains(o.printed, text) {
		o.t.Errorf("%q was printed:\n%s", text, o.printed)
	}
	must(o.t, filepath.WalkDir(o.dir, func(name string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(name); bytes.Contains(content, []byte(text)) {
			o.t.Errorf("%q is in %s", text, name)
		}
		return err
	}))
}

func wantIn(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text[:min(len(text), 6000)])
		}
	}
}

func wantEqual[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("%s (-want +got):\n%s", what, difference)
	}
}

func causes(cell results.Cell) []results.Cause {
	var list []results.Cause
	for _, attempt := range cell.Attempts {
		list = append(list, attempt.Cause)
	}
	return list
}
