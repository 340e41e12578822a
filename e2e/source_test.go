package e2e_test

import (
	"os"
	"path"
	"strings"
	"testing"
)

// inMonorepo gives a project with links to its neighbours, of which git tracks an ignored file. It
// also has untracked credentials and build output, which no cell sees.
func inMonorepo(t *testing.T, config string) *project {
	t.Helper()
	repository := newProject(t, "", files{
		".gitignore": "*.gen\n", "common/a.h": "shared\n", "common/tracked.gen": "tracked\n", "common/junk.gen": "",
		"third/b.h": "third\n", "unrelated/c.h": "",
		"app/gfxmatrix.yaml": config + "build: cat common/a.h common/*.gen common/third/b.h; find . ! -type d | LC_ALL=C sort",
	})
	repository.shell(`ln -s ../common app/common; ln -s ../third common/third; cp unique app
git init -q; git add .; git add -f common/tracked.gen; git commit -qm all
touch app/.env app/stale.o; mkdir app/build; touch app/build/CMakeCache.txt`)
	return &project{t: t, dir: repository.path("app")}
}

const seenInMonorepo = "shared\ntracked\nthird\n./common/a.h\n./common/third/b.h\n./common/tracked.gen\n./gfxmatrix.yaml\n./unique\n"

func TestMonorepoLinkOnAnInstalledRow(t *testing.T) {
	t.Parallel()
	o := inMonorepo(t, scriptedRow(t, nil)+oneTarget+noKernels).run(0)
	wantIn(t, o.read(o.only("pass").Log), seenInMonorepo)
}

func TestMonorepoLinkThroughTheCommandAndTheModule(t *testing.T) {
	moduleTest(t)
	p := inMonorepo(t, oneImage+noKernels)
	command, module := p.run(0), p.report("--fresh")
	for _, o := range []outcome{command, module} {
		wantIn(t, o.read(o.only("pass").Log), seenInMonorepo)
		wantEqual(t, "commit", o.Source.Commit+"\n", p.shell("git rev-parse HEAD"))
	}
	wantEqual(t, "fresh", module.Fresh, true)
	wantEqual(t, "digest", module.Source.Digest, command.Source.Digest)
}

func TestProjectThatIncludesFromItsRepository(t *testing.T) {
	t.Parallel()
	repository := newProject(t, "", files{
		"common/a.h": "int shared;\n", "app/a.cpp": "#include <a.h>\n", "app/Makefile": "a.o: a.cpp\n\tc++ -I../common -c $<\n",
		"app/gfxmatrix.yaml": scriptedRow(t, nil) + oneTarget + noKernels,
	})
	repository.shell("git init -q; git add .")
	p := &project{t: t, dir: repository.path("app")}
	wantIn(t, p.run(0).printed, "whole repository, since Makefile:2 names ../common")

	repository.write(files{"common/a.h": "#error broken\n"})
	o := p.run(1)
	wantEqual(t, "the failure's file in the repository", path.Join(o.Project, o.only("fail compile-error").Location.File), "common/a.h")

	p.configure(p.read("gfxmatrix.yaml") + "build: make")
	wantIn(t, strings.Join(p.run(1).Cells[0].Notes, "\n"), "Makefile:2 names ../common", "workdir: app")
}

func TestFailureInAnIncompleteCheckoutNamesWhatItLacks(t *testing.T) {
	t.Parallel()
	library := newProject(t, "", nil)
	library.shell("git init -q; git add .; git commit -qm library")
	p := newProject(t, scriptedRow(t, nil)+oneTarget+noKernels+"axes: {reads: [unique, lib/unique]}\nbuild: cat $MATRIX_READS", files{
		"weights.bin": "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("0", 64) + "\nsize 9\n", "docs/a": "",
	})
	p.shell("git init -q; git submodule -q add '" + library.dir + "' lib; git add .; git commit -qm all; git submodule -q deinit lib; git sparse-checkout set --no-cone '/*' '!/docs'")
	o := p.run(1)
	causes := []string{"git submodule update --init", "git lfs pull", "sparse checkout leaves out docs/a"}
	wantIn(t, strings.Join(o.Cells[1].Notes, "\n"), causes...)
	wantIn(t, strings.Join(strings.Fields(o.printed), " "), causes...)
	wantEqual(t, "notes on the cell that passed", strings.Contains(strings.Join(o.Cells[0].Notes, "\n"), "submodule"), false)
}

func TestSourcePastALimitIsTheUsersToMend(t *testing.T) {
	t.Parallel()
	p := newProject(t, scriptedRow(t, nil)+oneTarget+noKernels+"build: 'true'", files{"dataset": ""})
	must(t, os.Truncate(p.path("dataset"), 21<<30))
	wantIn(t, p.exec(2, "gfxmatrix", "run"), "more than 20 GiB", `"dataset"`, "`ignore`")
}

func TestLargeSourceArrivesWhole(t *testing.T) {
	engineTest(t)
	const describe = "find . -type f -printf '%p %m %s %TY\\n' -o -type l -printf '%p %l\\n' | grep -v ^./gfxmatrix | LC_ALL=C sort | cksum; cat wide/7"
	p := newProject(t, oneImage+noKernels+"build: |\n  "+describe, nil)
	p.shell("mkdir wide d{1..9}; touch wide/{1..2100} d{1..9}/f; ln -s ../wide d1/link; chmod +x d2/f; echo a >wide/7; touch -t 200101010000 wide/7")
	// The second change keeps the file's size and time, by which the engine judges what it has.
	for _, change := range []string{"true", "rm -r d3 wide/8; touch d4/new", "echo b >wide/7; touch -t 200101010000 wide/7"} {
		p.shell(change)
		o := p.run(0)
		wantIn(t, o.read(o.only("pass").Log), p.shell(describe))
	}
}

func TestNextRunClearsWhatAKilledOneLeft(t *testing.T) {
	t.Parallel()
	p, sleep := stuckProject(t, scriptedRow(t, nil)+oneTarget+noKernels)
	r := startStuck(t, p, sleep)
	must(t, r.process.Process.Kill())
	r.finish(-1)
	wantEnded(t, sleep)
	wantIn(t, p.shell(`ls -A "$TMPDIR"`), "gfxmatrix-")
	p.env = append(p.env, "MENDED=for good")
	p.run(0)
	wantEqual(t, "temporary files", p.shell(`ls -A "$TMPDIR"`), "")
}

func TestNoexecTemporaryFolder(t *testing.T) {
	t.Parallel()
	p := newProject(t, scriptedRow(t, nil)+oneTarget+noKernels+"ignore: disk\nbuild: ./script", files{"script": "#!/bin/sh\n"})
	smallDisk(t, p, "64m,noexec", `export TMPDIR=$PWD/disk; gfxmatrix run --out elsewhere
HOME= XDG_CACHE_HOME= gfxmatrix run --out nowhere || [ $? = 3 ]`)
	p.results("elsewhere").only("pass")
	wantIn(t, p.results("nowhere").only("error toolchain").Evidence, "noexec", "TMPDIR")
}
