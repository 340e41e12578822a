package e2e_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
)

func decode[T any](t *testing.T, text string) T {
	t.Helper()
	var value T
	must(t, json.Unmarshal([]byte(text), &value))
	return value
}

func TestInitAndPlan(t *testing.T) {
	t.Parallel()
	p := newProject(t, "", files{"Makefile": makefile})
	p.exec(0, "gfxmatrix", "init")
	wantIn(t, p.exec(2, "gfxmatrix", "init"), "already exists")
	wantIn(t, p.exec(0, "gfxmatrix", "plan"), "rocm/dev-ubuntu-22.04:6.0 ", "rocm/apt/6.0.3", `make -j"$JOBS"`, "6.2_gfx1100", "20 cells")
	cells := decode[map[string][]plan.Cell](t, p.exec(0, "gfxmatrix", "plan", "--rocm", "7.10", "--gfx", "MI300X;GFX90A", "--json"))["cells"]
	wantEqual(t, "cells", cells, []plan.Cell{
		{ID: "7.10_gfx942", ROCm: "7.10", GFX: "gfx942", Axes: map[string]string{}},
		{ID: "7.10_gfx90a", ROCm: "7.10", GFX: "gfx90a", Axes: map[string]string{}},
	})
}

func TestMistakesExitTwoAndWriteNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t, "", files{"Makefile": makefile, "typo.yaml": "rocm: 6.2\nbiuld: make\n", "newer.json": `{"schema": 2, "cells": []}`})
	for args, message := range map[string]string{
		"run --config typo.yaml":                  `typo.yaml:2: unknown key "biuld"; did you mean "build"?`,
		"run --gfx gfx90aa":                       `did you mean "gfx90a"?`,
		"run --shard 0/2":                         "0/2",
		"run --baseline absent.json":              "--baseline: open absent.json",
		"run --baseline newer.json":               "upgrade gfxmatrix",
		"run --gfx gfx90a gfx942 gfx1100":         "join the values of a list with commas",
		"run --nonsense":                          "gfxmatrix run --help",
		"rnu":                                     "run",
		"plan --shards 0":                         "from 1 to 256",
		"explain":                                 "one log",
		"explain absent.log":                      "absent.log",
		"inspect Makefile":                        "not a binary",
		"report . --format pdf":                   "terminal, markdown",
		"merge .":                                 "results.json",
		"bisect --gfx gfx90a --from 6.4 --to 6.0": "earlier release",
		"bisect --gfx MI100,MI200 --from 6.0 --to 6.2": "one target",
	} {
		wantIn(t, p.exec(2, "gfxmatrix", strings.Fields(args)...), message)
	}
	wantEqual(t, "files", p.shell("LC_ALL=C ls"), "Makefile\nnewer.json\ntypo.yaml\nunique\n")
}

func TestExplain(t *testing.T) {
	t.Parallel()
	p := newProject(t, "rules: [{match: licence server is busy, cause: network}]", files{
		"build.log": "\x1b[1mcompiling\x1b[0m \xff\r\nsrc/a.cpp:3:1: error: no member named 'x'\r\nmake: *** [all] Error 1\r\n",
	})
	type answer struct {
		Cause, Evidence, Signature string
		Retry                      bool
		Line                       int
	}
	wantEqual(t, "a file", decode[answer](t, p.exec(0, "gfxmatrix", "explain", "build.log", "--json")), answer{
		Cause: "compile-error", Evidence: "src/a.cpp:3:1: error: no member named 'x'", Signature: "a.cpp: no member named 'x'", Line: 2,
	})
	wantEqual(t, "the user's rule", decode[answer](t, p.shell("echo the licence server is busy | gfxmatrix explain - --json")).Retry, true)
}

func TestInspect(t *testing.T) {
	t.Parallel()
	p := example(t, "../internal/rocm/codeobject/testdata")
	wantIn(t, p.exec(0, "gfxmatrix", "inspect", "compressed.o", "host.o"), "code object version", "VGPRs", "no device code")
	wantIn(t, p.exec(0, "gfxmatrix", "inspect", "compressed.o", "host.o", "--json"), `"target": "gfx`, `"vgpr_spills"`, `"objects": []`)
}

func TestReportRedrawsFromTheResultsAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t, scriptedRow(t, nil)+oneTarget+noKernels+"build: 'false'", nil)
	o := p.run(1)
	p.shell("mkdir alone; cp gfxmatrix-out/results.json alone")
	for format, file := range map[string]string{"markdown": "report.md", "junit": "junit.xml", "html": "report.html"} {
		wantEqual(t, format, p.exec(0, "gfxmatrix", "report", "alone", "--format", format), o.read(file))
	}
	wantIn(t, o.printed, p.exec(0, "gfxmatrix", "report", "gfxmatrix-out"))
	wantIn(t, p.exec(0, "gfxmatrix", "report", "alone", "--format", "annotations"), "::error")
}

func TestEveryCommandHasHelpWithExamples(t *testing.T) {
	t.Parallel()
	p := newProject(t, "", nil)
	for _, command := range []string{"run", "plan", "init", "explain", "inspect", "merge", "report", "bisect", "doctor", "completion"} {
		wantIn(t, p.exec(0, "gfxmatrix", command, "--help"), "Examples:", "gfxmatrix "+command)
	}
	wantIn(t, p.exec(0, "gfxmatrix", "--version"), "gfxmatrix version ")
	wantIn(t, p.exec(0, "gfxmatrix", "completion", "bash"), "complete")
	wantIn(t, p.exec(0, "gfxmatrix", "__complete", "report", "--format", ""), "junit")
}

// clone copies the repository as it is now, edits included.
func clone(t *testing.T) *project {
	t.Helper()
	needProgram(t, "git")
	p := newProject(t, "", nil)
	p.env = []string{"ROOT=" + repositoryRoot(t), "XDG_CACHE_HOME=" + os.Getenv("XDG_CACHE_HOME")}
	p.shell(`git -C "$ROOT" ls-files -z --cached --others --exclude-standard | tar -C "$ROOT" --null -T - --ignore-failed-read -cf - | tar -xf -`)
	return p
}

func TestInstalledProgramNeedsNoClone(t *testing.T) {
	t.Parallel()
	p := newProject(t, scriptedRow(t, nil)+oneTarget+noKernels+"build: 'true'", nil)
	c, bin := clone(t), t.TempDir()
	wantEqual(t, "replace in go.mod", strings.Contains(c.read("go.mod"), "replace"), false)
	c.env = append(c.env, "GOBIN="+bin)
	c.exec(0, "go", "install", "./cmd/gfxmatrix")
	must(t, os.RemoveAll(c.dir))
	caches := newProject(t, "", nil)
	p.env = []string{"XDG_CACHE_HOME=" + caches.dir}
	wantIn(t, p.exec(0, filepath.Join(bin, "gfxmatrix"), "run"), "1 passed")
	caches.shell("test -x gfxmatrix/agent/*")

	// Copied to a machine without Go, the program is its own agent.
	p.env = []string{"XDG_CACHE_HOME=" + t.TempDir(), withoutGo(t)}
	wantIn(t, p.exec(0, filepath.Join(bin, "gfxmatrix"), "run"), "1 passed")
}

// withoutGo is a PATH on which there is all that this one has, but Go.
func withoutGo(t *testing.T) string {
	t.Helper()
	tools := newProject(t, "", nil)
	tools.shell(`IFS=:; for dir in $PATH; do ln -s "$dir"/* . 2>/dev/null || true; done; rm -f go gfxmatrix`)
	return "PATH=" + tools.dir
}

func TestArchiveBringsItsAgentAndRunsTheDemo(t *testing.T) {
	engineTest(t)
	c := clone(t)
	c.env = append(c.env, "PLATFORMS=linux/amd64")
	c.shell("make dist; mkdir bin; tar -C bin -xf dist/*.tar.gz gfxmatrix")

	caches := newProject(t, "", nil)
	p := newProject(t, scriptedRow(t, nil)+oneTarget+noKernels+"build: 'true'", nil)
	p.env = []string{"XDG_CACHE_HOME=" + caches.dir, withoutGo(t)}
	p.exec(0, c.path("bin/gfxmatrix"), "run")
	caches.shell("test -x gfxmatrix/agent/*")

	// The image has no Go and no engine, so the program is not built again, and the demo turns to its hipcc.
	status, printed, _ := c.byHand("trixie", "", "make --old-file=build demo")
	wantEqual(t, "the demo's exit code", status, 0)
	wantIn(t, printed, "host (5.7)", "4 passed")
}

func TestModuleWorksFromAnotherClone(t *testing.T) {
	moduleTest(t)
	p := newProject(t, oneImage+noKernels+"build: test -e mine", files{"mine": ""})
	wantIn(t, p.exec(0, "dagger", "-m", clone(t).dir, "call", "matrix"), "1 passed")
}
