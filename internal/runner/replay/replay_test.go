package replay

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/runner"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/binary"
)

// scenario is one run of a row with a setup and one cell, on an engine that notes what it is asked.
type scenario struct {
	runner.Environment

	digest, image, setup, setupFile, build, secret string
	// failing is the title of the job that fails, and artifact what the build makes.
	failing, artifact string
	fresh             bool

	asked []string
}

func (s *scenario) Resolve(_ context.Context, row plan.Row) (string, error) {
	return row.Image + "@" + s.image, nil
}

func (s *scenario) Open(context.Context, plan.Row, string) (runner.Environment, error) {
	s.asked = append(s.asked, "pull")
	return s, nil
}

func (s *scenario) Image() string { return "" }

func (s *scenario) Run(_ context.Context, request runner.Request) (runner.Outcome, error) {
	s.asked = append(s.asked, request.Title)
	if _, err := os.Stat(filepath.Join(request.Source, "deps")); request.Keep && err != nil {
		return runner.Outcome{}, err
	}
	outcome := runner.Outcome{Root: "/src", Report: job.Report{Steps: []job.StepRecord{{Name: request.Title}}}}
	if request.Keep {
		outcome.Report.Installed = &job.Installed{Machine: job.Machine{Cores: engineCores}}
	}
	if request.Title == s.failing {
		outcome.Report.Steps[0].Exit.Code = 1
	}
	report, err := json.Marshal(outcome.Report)
	out := runner.OutputIn(request.Dir)
	_ = os.MkdirAll(out, 0o755)
	for name, content := range map[string]string{job.ReportFile: string(report), job.LogFile: "log of " + request.Title, "program": s.artifact} {
		_ = os.WriteFile(filepath.Join(out, name), []byte(content), 0o755)
	}
	return outcome, err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// play returns the cell's request and outcome, and what the engine was asked.
func (s scenario) play(t *testing.T, dir string) (request runner.Request, outcome runner.Outcome, asked string, err error) {
	t.Helper()
	r := &Runner{Containers: &s, Dir: dir, Scratch: t.TempDir(), Digest: "sha256:" + s.digest}
	env, err := r.Open(t.Context(), plan.Row{Image: "image"}, "project")
	must(t, err)
	input := t.TempDir()
	must(t, os.WriteFile(filepath.Join(input, "deps"), []byte(s.setupFile), 0o644))
	_, err = env.Run(t.Context(), runner.Request{Title: "setup", Job: job.Job{Steps: []job.Step{{Script: s.setup}}}, Source: input, Dir: t.TempDir(), Keep: true})
	must(t, err)
	must(t, os.RemoveAll(input))
	request = runner.Request{
		Title: "build", Job: job.Job{Cell: &job.Cell{}, Steps: []job.Step{{Script: s.build}}}, Secrets: map[string]string{"TOKEN": "the token" + s.secret},
		Source: "project", Dir: t.TempDir(), Fresh: s.fresh, Log: &bytes.Buffer{},
	}
	outcome, err = env.Run(t.Context(), request)
	return request, outcome, strings.Join(s.asked, " "), err
}

func (s scenario) wantAsked(t *testing.T, dir, want string) {
	t.Helper()
	if _, _, asked, err := s.play(t, dir); asked != want || err != nil {
		t.Errorf("the engine was asked %q, want %q; error: %v", asked, want, err)
	}
}

const (
	everything  = "pull setup build"
	engineCores = 100_000
)

func TestRemoteEngineKeepsItsCores(t *testing.T) {
	dir := t.TempDir()
	scenario{}.wantAsked(t, dir, everything)
	wantCores := func(want int) {
		t.Helper()
		r := &Runner{Containers: &scenario{}, Dir: dir, Scratch: t.TempDir(), Digest: "sha256:"}
		env, err := r.Open(t.Context(), plan.Row{Image: "image"}, "project")
		must(t, err)
		input := t.TempDir()
		must(t, os.WriteFile(filepath.Join(input, "deps"), nil, 0o644))
		outcome, err := env.Run(t.Context(), runner.Request{Job: job.Job{Steps: []job.Step{{}}}, Source: input, Dir: t.TempDir(), Keep: true})
		must(t, err)
		if got := outcome.Report.Installed.Machine.Cores; !outcome.Cached || got != want {
			t.Errorf("got %d cores, want %d; replayed: %v", got, want, outcome.Cached)
		}
	}
	wantCores(engineCores)
	openFolder(dir, binary.Version(), "image@", "sha256:").noteClient(engineCores)
	wantCores(runtime.NumCPU())
}

func TestUnchangedPassNeedsNoImage(t *testing.T) {
	dir := t.TempDir()
	scenario{artifact: "built"}.wantAsked(t, dir, everything)
	request, outcome, asked, err := scenario{}.play(t, dir)
	must(t, err)
	program := filepath.Join(runner.OutputIn(request.Dir), "program")
	content, err := os.ReadFile(program)
	must(t, err)
	info, err := os.Stat(program)
	must(t, err)
	if asked != "" || !outcome.Cached || outcome.Root != "/src" || string(content) != "built" || info.Mode()&0o100 == 0 {
		t.Errorf("asked %q, and got %+v with the artifact %q, %v", asked, outcome, content, info.Mode())
	}
	if log, _ := request.Log.(*bytes.Buffer); log.String() != "log of build" {
		t.Errorf("the live log got %q", log)
	}
}

func TestAnyChangeBuildsAgain(t *testing.T) {
	for name, changed := range map[string]scenario{
		"source": {digest: "new"}, "image": {image: "new"}, "setup": {setup: "new"}, "setup file": {setupFile: "new"},
		"build": {build: "new"}, "secret": {secret: "new"}, "fresh": {fresh: true},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			scenario{}.wantAsked(t, dir, everything)
			changed.wantAsked(t, dir, everything)
			scenario{}.wantAsked(t, dir, "")
		})
	}
}

func TestFailureOrSecretIsNotKept(t *testing.T) {
	for _, first := range []scenario{{failing: "build"}, {artifact: "with the token in it"}} {
		dir := t.TempDir()
		first.wantAsked(t, dir, everything)
		scenario{}.wantAsked(t, dir, everything)
	}
}

func TestFreshFailureRemovesTheStoredPass(t *testing.T) {
	dir := t.TempDir()
	scenario{}.wantAsked(t, dir, everything)
	scenario{fresh: true, failing: "build"}.wantAsked(t, dir, everything)
	scenario{}.wantAsked(t, dir, everything)
}

func TestPostponedSetupThatFailsIsAnError(t *testing.T) {
	dir := t.TempDir()
	scenario{}.wantAsked(t, dir, everything)
	_, _, asked, err := scenario{build: "new", failing: "setup"}.play(t, dir)
	if asked != "pull setup" || err == nil || !strings.Contains(err.Error(), "log of setup") {
		t.Errorf("asked %q, and got the error %v", asked, err)
	}
}

func TestDamagedPassIsBuiltAgain(t *testing.T) {
	dir := t.TempDir()
	scenario{}.wantAsked(t, dir, everything)
	passes, err := filepath.Glob(filepath.Join(dir, "*", cellPrefix+"*"))
	must(t, err)
	must(t, os.Truncate(passes[0], 100))
	scenario{}.wantAsked(t, dir, everything)
	scenario{}.wantAsked(t, dir, "")
}

func TestTrimKeepsWhatWasUsedLast(t *testing.T) {
	dir := t.TempDir()
	used, unused := scenario{digest: "used"}, scenario{digest: "unused"}
	used.wantAsked(t, dir, everything)
	unused.wantAsked(t, dir, everything)
	for _, found := range newestFirst(dir) {
		must(t, os.Chtimes(filepath.Join(dir, found.Name()), time.Time{}, time.Now().Add(-time.Hour)))
	}
	used.wantAsked(t, dir, "")
	trim(dir, 1, maxSize)
	used.wantAsked(t, dir, "")
	unused.wantAsked(t, dir, everything)
}
