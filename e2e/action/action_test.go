package action_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestGreenWithNoInputs(t *testing.T) {
	r := newRepository(t, project(".", "gfx: [gfx90a]"))
	run := r.push(defaultBranch, "plain.yml", "--env=REALLY_BUILD=true")

	same(t, "passed", run.passed, true)
	same(t, "outputs", run.seen("outputs"), "green gfxmatrix-out/results.json")
	same(t, "annotations", run.errors, nil)
	same(t, "workspace", strings.Fields(run.seen("workspace")), []string{".git", ".github", "gfxmatrix-out", "gfxmatrix.yaml", "kernel.hip", "launch.h"})
	same(t, "Go was installed over the caller's", strings.Contains(run.calls, "setup-go"), false)
	contains(t, "the summary", strings.Join(run.summaries, ""), "gfx90a", "1 passed")
	artifact := run.firstArtifact()
	same(t, "cells", run.cells(artifact), []string{"gfx90a pass"})
	contains(t, "the artifact", strings.Join(run.files(artifact), " "), "report.html", "report.md", "junit.xml", "logs/test_gfx90a")
}

func TestRedUploadsAndThenFails(t *testing.T) {
	r := newRepository(t, project(".", ""))
	run := r.push(defaultBranch, "red.yml")

	same(t, "jobs", run.jobs, map[string]string{"build": "failure"})
	same(t, "outputs", run.seen("outputs"), "red gfxmatrix-out/results.json")
	same(t, "cells", run.cells("red"), []string{"gfx90a pass", "gfx1030 fail"})
	contains(t, "the summary", strings.Join(run.summaries, ""), "1 passed", "1 failed", "this kernel needs wave64")
	contains(t, "the annotations", strings.Join(run.errors, "\n"), "file=kernel.hip", "line=2")
	objects := slices.ContainsFunc(filesIn(t, filepath.Join(r.store, "cache")), func(name string) bool {
		return strings.Contains(name, "/gfxmatrix-cache-") && strings.Contains(name, "/compiles/keys/")
	})
	same(t, "the red run saved compiled objects", objects, true)

	same(t, "the step with a baseline", run.seen("excused"), "success green")
	same(t, "its cell, beside the one kept from the first step", run.cells("excused"), []string{"gfx90a pass", "gfx1030 fail still-failing"})
}

func TestInputsAreOnlyText(t *testing.T) {
	config := "test: touch kernel-$GFX.s .hidden.s\nartifacts: ['*.s']"
	run := newRepository(t, project("-a b; $(touch ran)", config)).push("fix#1317", "awkward.yml")

	same(t, "passed", run.passed, true)
	same(t, "outputs", run.seen("outputs"), "green --[out] `touch ran`\nverdict=red/results.json")
	same(t, "the refused step", run.seen("refused"), "failure no-verdict []")
	same(t, "annotations", run.errors, nil)
	same(t, "uses of the cache", run.calls, "")

	const artifact = "refs-heads-fix#1317-1-of-1"
	same(t, "artifacts", run.artifacts(), []string{artifact})
	same(t, "cells", run.cells(artifact), []string{"gfx90a pass", "gfx908:xnack- pass"})
	contains(t, "the artifact", strings.Join(run.files(artifact), " "), "/kernel-gfx90a.s", "/.hidden.s")
	contains(t, "the log", run.log, "the artifact lacks 1 of the output's files", `"--help"`)
}
