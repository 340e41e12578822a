// Package action_test runs the action and the reusable workflow under act, on a real engine, with
// local doubles of GitHub's own actions.
package action_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

const (
	root          = "../.."
	workflowFile  = ".github/workflows/matrix.yml"
	defaultBranch = "main"
)

// repository is a project on a simulated GitHub, whose cache lasts from one run to the next.
type repository struct {
	t                    *testing.T
	project, tool, store string
	runs                 int
}

// newRepository takes the project's files, in which REGISTRY stands for the registry of test images.
func newRepository(t *testing.T, files map[string]string) *repository {
	t.Helper()
	needProgram(t, "act")
	needProgram(t, "git")
	registry := os.Getenv("GFXMATRIX_TEST_REGISTRY")
	if registry == "" {
		t.Skip("GFXMATRIX_TEST_REGISTRY does not name a registry of test images")
	}
	t.Parallel()
	must(t, buildOnce())
	r := &repository{t: t, project: t.TempDir(), tool: t.TempDir(), store: t.TempDir()}
	copyTool(t, r.tool)
	for name, content := range files {
		write(t, filepath.Join(r.project, name), strings.ReplaceAll(content, "REGISTRY", registry))
	}
	// act runs a called workflow only from the caller's folder.
	write(t, filepath.Join(r.project, workflowFile), read(t, filepath.Join(root, workflowFile)))
	return r
}

// goFolder holds the program, built once, and a go command that copies it instead of linking it again in
// every job. With REALLY_BUILD set, that command is the real one.
var goFolder string

const copyingGo = `#!/usr/bin/env bash
[[ $1 == build && -z ${REALLY_BUILD-} ]] || PATH=${PATH//"${0%/*}:"/} exec go "$@"
while [[ $1 != -o ]]; do shift; done
install -D "${0%/*}/built/gfxmatrix" "$2"
`

func TestMain(m *testing.M) {
	var err error
	if goFolder, err = os.MkdirTemp("", "gfxmatrix-action-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(goFolder)
	m.Run()
}

var buildOnce = sync.OnceValue(func() error {
	if printed, err := exec.Command(filepath.Join(root, "action/build.sh"), filepath.Join(goFolder, "built")).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, printed)
	}
	return os.WriteFile(filepath.Join(goFolder, "go"), []byte(copyingGo), 0o755)
})

// copyTool copies this repository as a runner would fetch it, without the large folders that the action does not use.
func copyTool(t *testing.T, to string) {
	t.Helper()
	unused := []string{"bin", "dist", "ci", "docs", "e2e", "examples", "testdata", "gfxmatrix-out"}
	must(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (entry.Name()[0] == '.' || slices.Contains(unused, entry.Name())):
			return fs.SkipDir
		case entry.Type().IsRegular() && name != ".git" && !strings.HasSuffix(name, "_test.go"):
			write(t, filepath.Join(to, name), read(t, filepath.Join(root, name)))
		}
		return nil
	}))
}

// push runs a workflow of testdata for a push to a branch. flags are further ones for act.
func (r *repository) push(branch, workflow string, flags ...string) *workflowRun {
	t := r.t
	t.Helper()
	r.runs++
	scratch := t.TempDir()
	must(t, errors.Join(os.RemoveAll(filepath.Join(r.store, "artifacts")), os.Mkdir(filepath.Join(r.store, "artifacts"), 0o755)))
	write(t, filepath.Join(r.store, "calls"), "")
	write(t, filepath.Join(scratch, "event.json"),
		fmt.Sprintf(`{"ref": "refs/heads/%s", "repository": {"default_branch": %q}}`, branch, defaultBranch))
	testdata, err := filepath.Abs("testdata")
	must(t, err)
	log, err := os.Create(filepath.Join(scratch, "log"))
	must(t, err)

	flags = append(flags, "--json", "--platform=ubuntu-latest=-self-hosted", "--no-skip-checkout", "--no-cache-server",
		"--action-offline-mode", "--container-daemon-socket=-", "--secret=GITHUB_TOKEN=unused",
		"--action-cache-path="+filepath.Join(scratch, "act"), "--eventpath="+filepath.Join(scratch, "event.json"),
		"--workflows="+filepath.Join(testdata, "workflows", workflow), "--local-repository=gfxmatrix/gfxmatrix@main="+r.tool,
		fmt.Sprint("--env=GITHUB_RUN_ID=", r.runs), "--env=GITHUB_REPOSITORY=tests/"+t.Name(),
		"--env=BASH_ENV="+filepath.Join(testdata, "drain.sh"), "--env=ACT_LOG="+log.Name(),
		"--env=RUNNER_ENVIRONMENT=self-hosted", "--env=DOUBLES="+filepath.Join(testdata, "actions"), "--env=STORE="+r.store, "--env=PROJECT="+r.project, "--env=TOOL="+r.tool)
	for _, step := range stepsOf(t, "action.yml", workflowFile) {
		if name, version, remote := strings.Cut(step.Uses, "@"); remote {
			name = strings.Join(strings.Split(name, "/")[:2], "/")
			flags = append(flags, fmt.Sprintf("--local-repository=%s@%s=%s", name, version, filepath.Join(testdata, name)))
		}
	}
	act := exec.CommandContext(t.Context(), "act", append([]string{"push"}, flags...)...)
	act.Dir = r.project
	act.Env = append(act.Environ(), "ACT_DISABLE_VERSION_CHECK=1", "PATH="+goFolder+":"+os.Getenv("PATH"))
	act.Stdout, act.Stderr = log, log
	passed := act.Run() == nil
	must(t, log.Close())

	run := &workflowRun{t: t, store: r.store, passed: passed, jobs: map[string]string{}}
	run.parse(read(t, log.Name()))
	run.calls = read(t, filepath.Join(r.store, "calls"))
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%s on %s:\n%s", workflow, branch, run.log)
		}
	})
	return run
}

// workflowRun is what a user would see of a run.
type workflowRun struct {
	t      *testing.T
	store  string
	passed bool
	// jobs has the result of each job; that of a matrix is its worst.
	jobs              map[string]string
	summaries, errors []string
	log, calls        string
}

func (w *workflowRun) parse(printed string) {
	for line := range strings.Lines(printed) {
		var entry struct{ Msg, JobID, JobResult, Command, Content string }
		if json.Unmarshal([]byte(line), &entry) != nil {
			entry.Msg = line
		}
		// act complains before every step that the project is no git repository.
		if !strings.Contains(entry.Msg, "not located inside a git") && !strings.HasPrefix(entry.Msg, "unable to get git") {
			w.log += strings.TrimSuffix(entry.Msg, "\n") + "\n"
		}
		switch {
		case entry.JobResult != "" && w.jobs[entry.JobID] != "failure":
			w.jobs[entry.JobID] = entry.JobResult
		case entry.Command == "summary":
			w.summaries = append(w.summaries, entry.Content)
		case entry.Command == "error":
			w.errors = append(w.errors, entry.Msg)
		}
	}
}

// seen is what a workflow's own step wrote to the store, such as an output.
func (w *workflowRun) seen(name string) string {
	w.t.Helper()
	return strings.TrimSuffix(read(w.t, filepath.Join(w.store, name)), "\n")
}

func (w *workflowRun) artifacts() []string {
	w.t.Helper()
	names, err := fs.Glob(os.DirFS(filepath.Join(w.store, "artifacts")), "*")
	must(w.t, err)
	return names
}

func (w *workflowRun) firstArtifact() string {
	w.t.Helper()
	names := w.artifacts()
	if len(names) == 0 {
		w.t.Fatal("nothing was uploaded")
	}
	return names[0]
}

func (w *workflowRun) files(artifact string) []string {
	w.t.Helper()
	return filesIn(w.t, filepath.Join(w.store, "artifacts", artifact))
}

// cells tells what an artifact's results say of each target.
func (w *workflowRun) cells(artifact string) []string {
	w.t.Helper()
	run, err := results.Read(strings.NewReader(w.seen(filepath.Join("artifacts", artifact, "results.json"))))
	must(w.t, err)
	var cells []string
	for _, cell := range run.Cells {
		cells = append(cells, strings.TrimSpace(fmt.Sprintf("%s %s %s", cell.GFX, cell.Status, cell.Change)))
	}
	return cells
}
