package e2e_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/app/bisect"
)

// bisectJSON runs a search that finds its answer.
func bisectJSON[T bisect.Result | bisect.CommitResult](p *project, args ...string) (found T) {
	p.t.Helper()
	var progress strings.Builder
	command := p.command("gfxmatrix", append([]string{"bisect", "--json"}, args...)...)
	command.Stderr = &progress
	printed, err := command.Output()
	if err != nil {
		p.t.Fatalf("%v\n%s%s", err, progress.String(), printed)
	}
	must(p.t, json.Unmarshal(printed, &found))
	return found
}

func TestBisectFindsTheCommit(t *testing.T) {
	t.Parallel()
	p := newProject(t, "", files{".gitignore": "gfxmatrix-out\n"})
	p.shell(`git init -q -b main .; git init -q origin-of-lib; echo origin-of-lib >>.gitignore
(cd origin-of-lib; echo >errors; git add .; git commit -qm empty)
git submodule -q add ./origin-of-lib app/lib
step() { echo "$2" >app/errors; echo "$1" >app/step; git add -A; git commit -qm "$1"; }
step good; git tag good; step fine
step other 'b.cpp:1:1: error: other'; step 'still other' 'b.cpp:1:1: error: other'; step mended
(cd app/lib; echo 'a.cpp:1:1: error: followed' >errors; git commit -qam broken)
step culprit; git tag culprit
step later; step last
git checkout -q -b moved-on good; git commit -q --allow-empty -m elsewhere; git checkout -q main
echo staged >app/step; git add app/step; echo edited >>app/step`)
	p.write(files{"app/gfxmatrix.yaml": scriptedRow(t, nil) + oneTarget + noKernels + "build: if grep -h -m1 error errors lib/errors; then false; fi"})
	const state = "git status --porcelain; git diff; git diff --cached; git for-each-ref; git reflog; git worktree list; ls -A .git"
	before := p.shell(state)

	found := bisectJSON[bisect.CommitResult](p, "app", "--cell", "here_gfx90a", "--good", "moved-on")
	wantEqual(t, "commit", found.Commit+"\n", p.shell("git rev-parse culprit"))
	wantIn(t, found.Signature, "followed")
	wantIn(t, p.results("gfxmatrix-out/bisect").read(found.Tried[0].Log), "followed")
	wantEqual(t, "the user's repository", p.shell(state), before)

	wantIn(t, p.exec(3, "gfxmatrix", "bisect", "app", "--cell", "here_gfx90a", "--good", "good", "--bad", "culprit^"), "passes at the bad commit")
	wantIn(t, p.exec(2, "gfxmatrix", "bisect", "app", "--cell", "here_gfx90a", "--good", "v9"), `--good: "v9" is no commit`)
	wantIn(t, p.exec(2, "gfxmatrix", "bisect", "app", "--cell", "here_gfx90a", "--good", "HEAD"), "must be an earlier commit")
	wantIn(t, p.exec(2, "gfxmatrix", "bisect", "app", "--good", "good"), "--cell and --good")
}

func TestBisectTakesConfiguredRows(t *testing.T) {
	t.Parallel()
	toolchain := newProject(t, "", files{"bin/hipcc": scriptedHip})
	config := "rocm:\n"
	for _, day := range []string{"1", "2", "3", "4"} {
		config += "  - {name: nightly-" + day + ", path: " + toolchain.dir + ", env: {DAY: " + day + "}}\n"
	}
	p := newProject(t, config+noKernels+"build: test $DAY -lt 3", nil)
	found := bisectJSON[bisect.Result](p, "--gfx", "gfx90a", "--from", "nightly-1", "--to", "nightly-4")
	wantEqual(t, "answer", found.Before.ROCm+" "+found.After.ROCm, "nightly-2 nightly-3")
}
