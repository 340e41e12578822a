package action_test

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// job runs steps without act, for the situations that act cannot produce.
type job struct {
	t    *testing.T
	temp string
}

func newJob(t *testing.T) job {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the action runs on Linux only")
	}
	return job{t, t.TempDir()}
}

func script(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join(root, "action", name))
	must(t, err)
	return path
}

// step takes variables as NAME=value; a name that starts with "_" is that of an input.
func (j job) step(arguments []string, variables ...string) *exec.Cmd {
	write(j.t, filepath.Join(j.temp, "output"), "")
	write(j.t, filepath.Join(j.temp, "env"), "")
	bash := exec.CommandContext(j.t.Context(), "bash", arguments...)
	bash.Dir = j.temp
	bash.Env = append(bash.Environ(), "RUNNER_TEMP="+j.temp, "RUNNER_OS=Linux", "RUNNER_ARCH=X64",
		"GITHUB_OUTPUT="+filepath.Join(j.temp, "output"), "GITHUB_ENV="+filepath.Join(j.temp, "env"),
		"GITHUB_REPOSITORY=acme/app", "GITHUB_WORKFLOW=CI", "GITHUB_JOB=build", "GITHUB_RUN_ID=1", "GITHUB_RUN_ATTEMPT=1")
	for _, variable := range variables {
		if variable[0] == '_' && !strings.HasPrefix(variable, "_EXPERIMENTAL_") {
			variable = "GFXMATRIX_INPUT" + variable
		}
		bash.Env = append(bash.Env, variable)
	}
	return bash
}

func (j job) run(arguments []string, variables ...string) (printed string, status int) {
	j.t.Helper()
	bash := j.step(arguments, variables...)
	output, err := bash.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(j.t, err)
	}
	return string(output), bash.ProcessState.ExitCode()
}

func (j job) outputs() map[string]string {
	outputs := map[string]string{}
	for rest := read(j.t, filepath.Join(j.temp, "output")); rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		if name, end, long := strings.Cut(line, "<<"); long {
			outputs[name], rest, _ = strings.Cut(rest, "\n"+end+"\n")
		} else {
			name, value, _ := strings.Cut(line, "=")
			outputs[name] = value
		}
	}
	return outputs
}

// tool is a repository with the action's scripts and little else.
func (j job) tool() string {
	dir := filepath.Join(j.temp, "tool")
	if _, err := os.Stat(dir); err != nil {
		must(j.t, os.CopyFS(filepath.Join(dir, "action"), os.DirFS(filepath.Join(root, "action"))))
		write(j.t, filepath.Join(dir, "go.mod"), "module tool\n\ngo 1.26.1\n")
	}
	return dir
}

func (j job) prepare(variables ...string) map[string]string {
	j.t.Helper()
	if printed, status := j.run([]string{filepath.Join(j.tool(), "action/prepare.sh")}, variables...); status != 0 {
		j.t.Fatal(printed)
	}
	return j.outputs()
}

func TestEachJobHasItsOwnArtifactAndCache(t *testing.T) {
	owners := map[string]string{}
	for _, difference := range []string{
		"_DIR=.", "_CONFIG=a.yaml", "_ROCM=6.2", "_GFX=gfx908:xnack+", "_GFX=gfx908:xnack-", "_GFX=gfx90a,gfx942", "_CELL=a", "_TIER=pr",
		"_SHARD=1/3", "_SHARD=2/3", `_MATRIX={"os": "a"}`, `_MATRIX={"os": "b"}`, "GITHUB_JOB=other", "GITHUB_REPOSITORY=acme/lib",
	} {
		outputs := newJob(t).prepare("_CACHE=true", difference)
		for _, name := range []string{outputs["artifact"], outputs["cache-prefix"], filepath.Base(outputs["cache-dir"])} {
			if !regexp.MustCompile(`^[a-z0-9-]+$`).MatchString(name) || owners[name] != "" {
				t.Errorf("%s gives %q, which is invalid or also that of %s", difference, name, owners[name])
			}
			owners[name] = difference
		}
	}
}

func TestEachAttemptSavesTheCacheUnderANewKey(t *testing.T) {
	first, second := newJob(t).prepare("_CACHE=true"), newJob(t).prepare("_CACHE=true", "GITHUB_RUN_ATTEMPT=2")
	same(t, "the key is the same", first["cache-key"] == second["cache-key"], false)
	same(t, "the second finds the first", strings.HasPrefix(first["cache-key"], second["cache-prefix"]), true)
	same(t, "artifact", second["artifact"], first["artifact"])
}

func TestArtifactNames(t *testing.T) {
	j := newJob(t)
	same(t, "with forbidden characters", j.prepare("_ARTIFACT=a\"b:c<d>e|f*g?h\\i/j\r\nk +é")["artifact"], "a-b-c-d-e-f-g-h-i-j--k +é")
	same(t, "of a shard", j.prepare("_ARTIFACT=-n", "_SHARD=2/3")["artifact"], "-n-2-of-3")
	same(t, "of the same step again", j.prepare("_ARTIFACT=-n", "_SHARD=2/3")["artifact"], "-n-2-of-3-2")
}

func TestNothingIsUploadedOnEnterpriseServer(t *testing.T) {
	for server, want := range map[string]string{
		"https://github.com": "true", "https://Acme.GHE.com/": "true", "https://git.acme.example:8443": "", "https://github.com.example": "",
	} {
		same(t, server, newJob(t).prepare("GITHUB_SERVER_URL=" + server)["can-upload"], want)
	}
}

func TestAChangedSourceIsAnotherProgram(t *testing.T) {
	j := newJob(t)
	before := j.prepare()["program-key"]
	same(t, "the key on another runner", newJob(t).prepare()["program-key"], before)
	write(t, filepath.Join(j.tool(), "cmd/main.go"), "package main")
	same(t, "the key is the same after an edit", j.prepare()["program-key"] == before, false)
}

func TestGoIsInstalledOnlyWhereItIsMissingOrTooOld(t *testing.T) {
	for code, want := range map[string]string{"exit 127": "1.26.1", "echo": "1.26.1", "echo local": ""} {
		outputs := newJob(t).prepare("PATH=" + fake(t, "go", code) + ":" + os.Getenv("PATH"))
		same(t, "with a go that does "+code, outputs["missing-go"], want)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ script, variable, want string }{
		{"prepare.sh", "_CACHE=100%\n::warning::x", `the input cache is "100%25%0A::warning::x", which is neither true nor false`},
		{"prepare.sh", "RUNNER_OS=Windows", "the action needs a Linux runner, and this one is Windows"},
		{"run.sh", "_FAIL_FAST=yes", `the input fail-fast is "yes", which is neither true nor false`},
		{"merge.sh", "UNUSED=", "no shard left any results; the logs of the shards' jobs say why"},
		{"login.sh", "_LOGINS=https://ghcr.io me password", "line 1 of the secret registry-logins does not start with a registry's host, such as ghcr.io"},
		{"secrets.sh", "_ENV=A=\n-----BEGIN KEY-----", "line 2 of the secret env is not NAME=value; encode a value of several lines, such as with base64 -w0"},
	} {
		j := newJob(t)
		printed, status := j.run([]string{filepath.Join(j.tool(), "action", c.script), "absent", "out"}, c.variable)
		same(t, c.variable, printed, "::error::gfxmatrix: "+c.want+"\n")
		same(t, "its status", status, 2)
	}
}

func TestSecretsBecomeMaskedVariables(t *testing.T) {
	j := newJob(t)
	printed, status := j.run([]string{script(t, "secrets.sh")}, "_ENV=# tokens\r\n  A=x=$(y) 5%\\n\r\n\r\nEMPTY=\n")
	same(t, "status", status, 0)
	same(t, "commands", printed, "::add-mask::x=$(y) 5%25\\n\n")
	same(t, "variables", read(t, filepath.Join(j.temp, "env")), "A=x=$(y) 5%\\n\nEMPTY=\n")
}

// writeResults is the shell code of a gfxmatrix that has built nothing.
const writeResults = "mkdir -p out; echo {} >out/results.json; : >out/gfxmatrix-files.txt"

// fake makes a program of shell code, and returns its folder.
func fake(t *testing.T, name, code string) string {
	t.Helper()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/usr/bin/env bash\n"+code), 0o755))
	return dir
}

func TestACancelledStepKeepsWhatWasBuilt(t *testing.T) {
	j := newJob(t)
	program := fake(t, "gfxmatrix", "trap '"+writeResults+"; exit 130' TERM; sleep 0.1; echo started; while sleep 0.05; do :; done")
	step := j.step([]string{script(t, "run.sh")}, "_PROGRAM_DIR="+program, "_OUT=out")
	printed, err := step.StdoutPipe()
	must(t, err)
	must(t, step.Start())
	_, err = bufio.NewReader(printed).ReadString('\n')
	must(t, errors.Join(err, step.Process.Signal(syscall.SIGTERM)))

	same(t, "the step passed", step.Wait() == nil, false)
	same(t, "verdict", j.outputs()["verdict"], "no-verdict")
	same(t, "upload", filesIn(t, j.outputs()["upload"]), []string{"gfxmatrix-files.txt", "results.json"})
}

func TestTheUsersOwnFilesAreNotUploaded(t *testing.T) {
	j := newJob(t)
	program := fake(t, "gfxmatrix", writeResults+"; exit 3")
	write(t, filepath.Join(j.temp, "out/.git/config"), "a token")
	_, status := j.run([]string{script(t, "run.sh")}, "_PROGRAM_DIR="+program, "_OUT=out")
	same(t, "status", status, 3)
	same(t, "verdict", j.outputs()["verdict"], "no-verdict")
	same(t, "upload", filesIn(t, j.outputs()["upload"]), []string{"gfxmatrix-files.txt", "results.json"})
}

func TestResultsThatARefusedRunMarkedAsOldAreNotItsOwn(t *testing.T) {
	j := newJob(t)
	write(t, filepath.Join(j.temp, "out/results.json"), "{\n  \"seconds\": 1.5,\n")
	program := fake(t, "gfxmatrix", `echo "$@"; echo '  "outdated": true' >>out/results.json; touch -d 2020-01-01 out/results.json; exit 2`)
	printed, status := j.run([]string{script(t, "run.sh")}, "_PROGRAM_DIR="+program, "_OUT=out", "_FRESH=true")
	same(t, "status", status, 2)
	same(t, "results", j.outputs()["results"], "")
	same(t, "the input fresh became a flag", strings.Contains(printed, " --fresh "), true)
}

func TestTheRequiredCheckPassesInOneCaseOnly(t *testing.T) {
	check := definitionOf(t, filepath.Join(root, workflowFile)).Jobs["verdict"]
	deciding := check.Steps[slices.IndexFunc(check.Steps, func(s step) bool { return s.ID == "whole" })]
	same(t, "conditions", []string{check.If, deciding.If}, []string{"always()", "always()"})
	j := newJob(t)
	endings := []string{"success", "failure", "cancelled", "skipped"}
	for _, plan := range endings {
		for _, shards := range endings {
			for _, merged := range []string{"green", "red", "no-verdict", ""} {
				state := []string{"PLAN=" + plan, "SHARDS=" + shards, "MERGED=" + merged}
				_, status := j.run([]string{"-ec", deciding.Run}, state...)
				green := slices.Equal(state, []string{"PLAN=success", "SHARDS=success", "MERGED=green"})
				verdict := j.outputs()["verdict"]
				if (status == 0) != green || (verdict == "green") != green || (verdict == "red") != (merged == "red") {
					t.Errorf("%s ends with %d and the verdict %q", state, status, verdict)
				}
			}
		}
	}
}

func TestRegistryLoginsBecomeADockerConfiguration(t *testing.T) {
	j := newJob(t)
	printed, status := j.run([]string{script(t, "login.sh")}, "_LOGINS=# ours\r\nghcr.io me a \"b\"\r\n\r\ndocker.io you c\nfork.example:5000  \n")
	same(t, "status", status, 0)
	contains(t, "the commands", printed, "::add-mask::a \"b\"\n", "::add-mask::bWU6YSAiYiI=\n", "::warning::gfxmatrix: line 5 ")
	folder := strings.TrimSpace(strings.TrimPrefix(read(t, filepath.Join(j.temp, "env")), "DOCKER_CONFIG="))
	same(t, "the configuration", read(t, filepath.Join(folder, "config.json")),
		`{"auths": {"ghcr.io": {"auth": "bWU6YSAiYiI="}, "https://index.docker.io/v1/": {"auth": "eW91OmM="}}}`+"\n")

	j.run([]string{script(t, "login.sh")}, "_LOGINS=")
	same(t, "variables without a login", read(t, filepath.Join(j.temp, "env")), "")
}

func TestDiskIsFreedOnlyAsNeededAndOnlyOnGitHubsRunners(t *testing.T) {
	// The stand-in for sudo deletes nothing. The disk has 20 GB free, and 10 more for each of its calls.
	path := fake(t, "sudo", `echo "${*: -1}" >>deleted`) + ":" + fake(t, "df", `echo Avail; echo $((20 + 10 * $(wc -l <deleted)))GB`) + ":" + os.Getenv("PATH")
	program := fake(t, "gfxmatrix", `[[ $1 != plan ]] || echo "$IMAGES_GB"`)
	for _, test := range []struct {
		variable string
		deleted  int
		warns    bool
	}{
		{"IMAGES_GB=34", 2, false}, {"IMAGES_GB=5", 0, false}, {"IMAGES_GB=100", 5, true},
		{"RUNNER_ENVIRONMENT=self-hosted", 0, false}, {"_FREE_DISK=false", 0, false}, {"_EXPERIMENTAL_DAGGER_RUNNER_HOST=tcp://engine.example:1234", 0, false},
	} {
		j := newJob(t)
		write(t, filepath.Join(j.temp, "deleted"), "")
		step := j.step([]string{script(t, "run.sh")}, "PATH="+path, "_PROGRAM_DIR="+program, "_FREE_DISK=true",
			"RUNNER_ENVIRONMENT=github-hosted", "IMAGES_GB=34", "_EXPERIMENTAL_DAGGER_RUNNER_HOST=", test.variable)
		printed, err := step.CombinedOutput()
		must(t, err)
		same(t, test.variable+": folders deleted", strings.Count(read(t, filepath.Join(j.temp, "deleted")), "\n"), test.deleted)
		same(t, test.variable+": a warning", strings.Contains(string(printed), "::warning::"), test.warns)
	}
}
