package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// counted is a project of three cells. Its configuration and the list of what it built lie outside the
// source, and a cell fails with a compile error in each file that broken-N names.
type counted struct {
	*project
	outside *project
	config  string
}

func newCounted(t *testing.T, row string, more files) counted {
	t.Helper()
	c := counted{project: newProject(t, "", more), outside: newProject(t, "", nil)}
	c.config = row + oneTarget + noKernels + `axes: {n: [1, 2, 3]}
build: |
  echo $MATRIX_N >>"$BUILT"
  for name in $(cat broken-$MATRIX_N 2>/dev/null); do echo "$name.cpp:1:1: error: $name is broken"; echo "make: *** [$name.o] Error 1"; done
  test ! -e broken-$MATRIX_N
`
	c.outside.configure(c.config)
	c.env = []string{"BUILT=" + c.outside.path("built")}
	return c
}

// builds runs gfxmatrix, and checks which cells it built.
func (c counted) builds(want string, code int, args ...string) outcome {
	c.t.Helper()
	c.outside.write(files{"built": ""})
	o := c.run(code, append(args, "--config", c.outside.path("gfxmatrix.yaml"))...)
	wantEqual(c.t, "cells built by "+strings.Join(args, " "), c.outside.shell(`sort built | tr -d '\n'`), want)
	return o
}

func TestRerunBuildsWhatIsOutOfDate(t *testing.T) {
	t.Parallel()
	c := newCounted(t, scriptedRow(t, nil), files{"broken-2": "one two"})
	c.builds("123", 1)
	c.builds("2", 1, "--rerun-failed")

	c.outside.configure(c.config + "known: [{match: one is}, {match: two is}]")
	c.builds("2", 0, "--rerun-failed")
	c.builds("", 0, "--rerun-failed")
	c.outside.configure(c.config + "known: [{match: one is}]")
	wantIn(t, c.builds("2", 1, "--rerun-failed").Cells[1].Evidence, "two is broken")

	c.outside.configure(c.config + "test: 'true'")
	c.builds("123", 1, "--rerun-failed")
	c.outside.configure(c.config + "test: 'true'\nenv: {OF_THE_ROW: changed}")
	c.builds("123", 1, "--rerun-failed")
	c.shell("mv broken-2 broken-1")
	wantEqual(t, "after an edit", statuses(c.builds("123", 1, "--rerun-failed")), []results.Status{"fail", "pass", "pass"})
}

func TestOneCellKeepsTheOthersResults(t *testing.T) {
	t.Parallel()
	c := newCounted(t, scriptedRow(t, nil), files{"broken-2": "one"})
	c.shell("git init -q; git add .; git commit -qm first")
	first := c.builds("123", 1)
	if first.Source == nil {
		t.Fatal("the results do not say what was built")
	}
	wantEqual(t, "commit", first.Source.Commit+"\n", c.shell("git rev-parse HEAD"))
	wantIn(t, first.printed, first.Source.Commit[:10], first.Started.Format(time.DateOnly))

	o := c.builds("3", 0, "--cell", first.Cells[2].ID)
	wantEqual(t, "the folder", statuses(o), []results.Status{"pass", "fail", "pass"})
	wantIn(t, o.read(o.Cells[1].Log), "one is broken")
	c.builds("", 1, "--rerun-failed", "--cell", first.Cells[2].ID)

	c.shell("rm broken-2")
	c.shell(first.Cells[1].Rerun)
	o = c.results("gfxmatrix-out")
	wantEqual(t, "after the fix", statuses(o), []results.Status{"pass", "pass", "pass"})
	wantEqual(t, "the verdict while two cells are of the old source", judge.Verdict(o.Run), results.NoVerdict)
	wantIn(t, o.read("report.md"), "pass? old")
	wantEqual(t, "the verdict in the end", judge.Verdict(c.builds("13", 0, "--rerun-failed").Run), results.Green)
}

func TestRerunThatCannotBuildKeepsTheEarlierVerdict(t *testing.T) {
	t.Parallel()
	toolchain := newProject(t, "", files{"bin/hipcc": scriptedHip})
	c := newCounted(t, "rocm: [{name: here, path: "+toolchain.dir+"}]\n", files{"broken-2": "one"})
	first := c.builds("123", 1)
	toolchain.shell("rm bin/hipcc")
	for _, args := range [][]string{{"--rerun-failed"}, {"--cell", first.Cells[1].ID}} {
		o := c.builds("", 3, args...)
		wantEqual(t, "the folder", o.grid(), first.grid())
		wantIn(t, o.read(first.Cells[1].Log), "one is broken")
		wantIn(t, o.printed, "keeps the earlier result (fail)")
	}

	c.shell("mv broken-2 broken-1")
	o := c.builds("", 3, "--rerun-failed")
	wantEqual(t, "a pass of the old source is out of date", o.Cells[0].Outdated, true)
}

func TestRerunThatMeetsADeadEngineKeepsTheEarlierVerdict(t *testing.T) {
	engineTest(t)
	p := newProject(t, oneImage+noKernels+"build: cat errors; false", files{"errors": "a.cpp:1:1: error: broken\n"})
	first := p.run(1).only("fail compile-error")
	p.env = []string{"_EXPERIMENTAL_DAGGER_CLI_BIN=" + filepath.Join(t.TempDir(), "absent")}
	o := p.run(3, "--rerun-failed")
	wantIn(t, o.read(o.only("fail compile-error").Log), first.Evidence)
}

func TestLogGrowsAndIsPrintedWhileTheCellBuilds(t *testing.T) {
	t.Parallel()
	// The build ends only once it has seen its own first line in the output folder.
	p := newProject(t, scriptedRow(t, nil)+oneTarget+noKernels+`timeout: 30s
build: |
  echo first line
  until grep -qs 'first line' "$LOG"; do sleep 0.1; done
`, nil)
	p.env = []string{"LOG=" + p.path("gfxmatrix-out/logs/here_gfx90a.log")}
	wantIn(t, p.run(0, "--verbose").printed, "here_gfx90a | first line\n")
	logs, err := os.ReadDir(p.path("gfxmatrix-out/logs"))
	must(t, err)
	for _, log := range logs {
		if strings.Contains(log.Name(), "-2") {
			t.Errorf("the finished log did not replace the growing one: %s", log.Name())
		}
	}
}

func TestBaselineOfAWiderTierServesANarrowerOne(t *testing.T) {
	t.Parallel()
	c := newCounted(t, scriptedRow(t, nil), files{"broken-2": "one", "broken-3": "two"})
	c.outside.configure(c.config + "tiers: {pr: [{n: [1, 2]}], nightly: all}")
	c.builds("123", 1, "--tier", "nightly", "--out", "nightly")
	o := c.builds("12", 0, "--tier", "pr", "--baseline", "nightly")
	wantIn(t, o.printed, "Against the baseline: 1 still failing\n")
	wantIn(t, c.exec(1, "bash", "-c", o.Cells[1].Rerun), "one is broken")
}

func TestRerunBuildsWhatAnotherCompilerBuilt(t *testing.T) {
	t.Parallel()
	toolchain := newProject(t, "", files{"bin/hipcc": scriptedHip})
	c := newCounted(t, "rocm: [{name: here, path: "+toolchain.dir+"}]\n", nil)
	c.builds("123", 0)
	wantIn(t, c.builds("", 0, "--rerun-failed").printed, "kept from an earlier run")
	c.builds("123", 0, "--rerun-failed", "--fresh")
	toolchain.shell("echo '# upgraded' >>bin/hipcc")
	wantIn(t, c.builds("123", 0, "--rerun-failed").printed, "the compiler of row here has changed")
}

func TestRefusedRunLeavesNoGreenReport(t *testing.T) {
	t.Parallel()
	c := newCounted(t, scriptedRow(t, nil), nil)
	c.builds("123", 0)
	c.outside.configure(c.config + "no-such-key: 1")
	c.exec(2, "gfxmatrix", "run", "--config", c.outside.path("gfxmatrix.yaml"))
	o := c.results("gfxmatrix-out")
	wantEqual(t, "verdict", judge.Verdict(o.Run), results.NoVerdict)
	wantIn(t, o.read("report.md"), "No verdict", "stopped with an error")
	wantIn(t, o.read("junit.xml"), "<error")

	c.outside.configure(c.config)
	wantEqual(t, "verdict once mended", judge.Verdict(c.builds("", 0, "--rerun-failed").Run), results.Green)
}

func TestFreshRunsSetupAndCellsAgain(t *testing.T) {
	engineTest(t)
	p := newProject(t, oneImage+noKernels+"setup: date +%s%N >/from-setup\nbuild: cat /from-setup", nil)
	cache := t.TempDir()
	build := func(flags ...string) (log string, cached bool) {
		o := p.run(0, append(flags, "--cache-dir", cache)...)
		return o.read(o.Cells[0].Log), o.Cells[0].Cached
	}
	first, _ := build()
	if again, cached := build("--fresh"); again == first || cached {
		t.Errorf("--fresh gave the log %q after %q; cached: %v", again, first, cached)
	}
}
