package e2e_test

import (
	"crypto/rand"
	"encoding/base64"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

func TestEachKindOfRow(t *testing.T) {
	needProgram(t, "hipcc")
	engineTest(t)
	o := newProject(t, `rocm:
  - 6.1
  - {name: nightly, image: REGISTRY/hip:llvm16, version: 7.1, env: {WHO: the row}}
  - {name: patched, dockerfile: docker/Dockerfile, context: docker/context, args: {BASE: llvm15}}
  - {name: laptop, path: /usr}
  - host
image: REGISTRY/rocm/dev-ubuntu-22.04
gfx: MI200
env: {WHO: the file}
build: echo "[$ROCM_VERSION] $ROCM_PATH $WHO"; cat /patch 2>/dev/null || true; make
`, files{
		"Makefile": makefile, "kernel.hip": plainKernel, "docker/context/patch": "from the context",
		"docker/Dockerfile": "ARG BASE\nFROM REGISTRY/hip:$BASE\nCOPY patch /\n",
	}).run(0)
	for i, want := range []struct{ clang, log string }{
		{"17.", "[6.1.0] /opt/rocm the file"}, {"16.", "[7.1.0] /opt/rocm the row"}, {"15.", "[5.2] /opt/rocm the file\nfrom the context"},
		{".", "] /usr the file"}, {".", "the file"},
	} {
		wantIn(t, o.Rows[i].Clang, want.clang)
		wantIn(t, o.read(o.Cells[i].Log), want.log)
		wantEqual(t, "targets", o.Cells[i].Targets, []string{"gfx90a"})
	}
	wantIn(t, o.Rows[0].Image, registry+"/rocm/dev-ubuntu-22.04:6.1@sha256:")
}

func TestSetupSeesTheRowsClangAndVersion(t *testing.T) {
	t.Parallel()
	needProgram(t, "hipcc")
	p := newProject(t, "rocm: host\n"+oneTarget+noKernels+`setup: echo "${ROCM_VERSION:?} ${ROCM_CLANG:?}" >"$SEEN"
build: test "$(cat "$SEEN")" = "$ROCM_VERSION $ROCM_CLANG"
`, nil)
	p.env = []string{"SEEN=" + t.TempDir() + "/seen"}
	p.run(0)
}

func TestWhatStepsSee(t *testing.T) {
	onBothRunners(t, func(t *testing.T, config string) {
		const awkward = `a "b" $(touch hacked); 'c' ü`
		p := newProject(t, config+`workdir: "sub #1/é"
jobs: 3
axes: {my-axis: ["`+strings.ReplaceAll(awkward, `"`, `\"`)+`"]}
env: {PLAIN: $HOME}
setup-files: deps/*.txt
setup: |
  echo "setup: ${GFX-no target}," $(find . -type f) >"${TMPDIR:-/tmp}/from-setup"
ignore: ["*.log", docs/]
build: |
  cat "${TMPDIR:-/tmp}/from-setup"
  echo "$GFX $WAVEFRONT_SIZE $JOBS $GPU_TARGETS $AMDGPU_TARGETS $PYTORCH_ROCM_ARCH $HCC_AMDGPU_TARGET $HIPFLAGS ${HIPCXX-unset} $PLAIN"
  echo "$MATRIX_MY_AXIS"
  echo source: $(cd ../..; find . -type f | LC_ALL=C sort)
  echo changed >../../deps/a.txt; mkdir out; echo made >"out/a b"; ln -s /etc/passwd out/leak
test: cat out/a*
artifacts: [out, absent]
`, files{"sub #1/é/main.c": "", "deps/a.txt": "original", "deps/b.log": "", "docs/page": ""})
		p.env = []string{"HIPCXX=clang", "GFX=gfx906"}
		o := p.run(0)
		cell := o.only("pass")
		wantEqual(t, "log", o.read(cell.Log), "setup: no target, ./deps/a.txt\n"+
			"gfx90a 64 3 gfx90a gfx90a gfx90a gfx90a --offload-arch=gfx90a unset $HOME\n"+awkward+"\n"+
			"source: ./deps/a.txt ./gfxmatrix.yaml ./sub #1/é/main.c ./unique\nmade\n")
		wantEqual(t, "artifacts", cell.Artifacts, []string{"artifacts/" + cell.ID + "/out/a b"})
		wantIn(t, strings.Join(cell.Notes, "\n"), "out/leak was left out", "absent matched nothing")
		wantEqual(t, "the user's file", p.read("deps/a.txt"), "original")
	})
}

func TestSecretsReachNoFile(t *testing.T) {
	onBothRunners(t, func(t *testing.T, config string) {
		secret := "s3cret/" + rand.Text()
		p := newProject(t, config+`secrets: TOKEN
axes: {ends: [well, badly]}
setup: test -n "$TOKEN"
build: |
  echo "token: $TOKEN"; echo -n "$TOKEN" | base64 -w0; echo; echo "$TOKEN" >leak; echo clean >clean
  [ $MATRIX_ENDS = well ] || { echo "a.cpp:1:1: error: bad token $TOKEN"; false; }
artifacts: [leak, clean]
`, nil)
		wantIn(t, p.exec(2, "gfxmatrix", "run"), "the secret TOKEN is not set")
		p.env = []string{"TOKEN=" + secret}
		o := p.run(1)
		wantIn(t, o.read(o.Cells[0].Log), "token: ***")
		wantEqual(t, "artifacts", len(o.Cells[0].Artifacts), 1)
		o.wantNowhere(secret)
		o.wantNowhere(base64.StdEncoding.EncodeToString([]byte(secret)))
	})
}

func TestJobsBoundTheCellsAtOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t, scriptedRow(t, nil)+oneTarget+noKernels+`jobs: 3
axes: {n: [1, 2, 3, 4, 5, 6, 7, 8]}
build: |
  for job in $(seq "$JOBS"); do touch "$RUNNING/$MATRIX_N.$job"; done
  sleep 0.2
  [ "$(ls "$RUNNING" | wc -l)" -le 3 ]
  rm "$RUNNING/$MATRIX_N".*
`, nil)
	p.env = []string{"RUNNING=" + t.TempDir()}
	wantEqual(t, "cells", len(p.run(0).Cells), 8)
}

func TestFailFastStopsOnlyAtANewFailure(t *testing.T) {
	t.Parallel()
	p := newProject(t, scriptedRow(t, nil)+oneTarget+noKernels+"jobs: 1\naxes: {n: [1, 2, 3]}\nbuild: test ! -e broken-$MATRIX_N", files{"broken-2": ""})
	wantEqual(t, "with --fail-fast", statuses(p.run(1, "--fail-fast")), []results.Status{"pass", "fail", "skipped"})
	p.shell("cp gfxmatrix-out/results.json baseline.json")
	wantEqual(t, "with a baseline", statuses(p.run(0, "--fail-fast", "--baseline", "baseline.json")), []results.Status{"pass", "fail", "pass"})
}

func TestShardsMergeIntoTheWhole(t *testing.T) {
	t.Parallel()
	row := scriptedRow(t, files{"bin/hipcc": "#!/bin/sh\necho 'int x;'\ncase $* in *-E) ;; *kernel.hip*|*source.hipi*) kill -SEGV $$ ;; esac\n"})
	p := newProject(t, row+noKernels+"gfx: [gfx90a, gfx1030, gfx1100]\ncompiler-cache: false\nartifacts: unique\nbuild: '[ $GFX = gfx90a ] || make'",
		files{"Makefile": makefile, "kernel.hip": ""})
	whole := p.run(1, "--out", "whole")
	wantEqual(t, "shards", p.exec(0, "gfxmatrix", "plan", "--shards", "9"), "[\"1/3\",\"2/3\",\"3/3\"]\n")
	p.shell(`for i in 1 2 3 4; do gfxmatrix run --shard $i/4 --out shards/$i || [ $? = 1 ]; done`)

	p.exec(1, "gfxmatrix", "merge", "shards/4", "shards/3", "shards/2", "shards/1", "--out", "merged")
	merged := p.results("merged").want(whole.grid())
	wantEqual(t, "findings", merged.Findings, whole.Findings)
	merged.read(merged.Cells[0].Artifacts[0])
	wantIn(t, merged.read(merged.Cells[2].Log), "Segmentation fault")
	wantIn(t, merged.read(merged.Findings[0].Reproducer+"/repro.sh"), "source.hipi")
	wantIn(t, merged.read(merged.Findings[0].Reproducer+"/bug-report.md"), "gfx1030", "gfx1100")

	wantIn(t, p.exec(2, "gfxmatrix", "merge", "shards/1", "shards/1/", "--out", "merged"), "both shard 1/4")
	wantIn(t, p.exec(2, "gfxmatrix", "merge", "shards/1", "whole", "--out", "merged"), "whole")
	p.exec(3, "gfxmatrix", "merge", "shards/1", "--out", "merged")

	p.write(files{"kernel.hip": "// edited"})
	p.run(0, "--shard", "1/4", "--out", "edited")
	wantIn(t, p.exec(2, "gfxmatrix", "merge", "edited", "shards/2", "--out", "merged"), "another source")

	emptied := p.results("shards/3")
	emptied.Cells = nil
	var text strings.Builder
	must(t, emptied.Write(&text))
	p.write(files{"shards/3/results.json": text.String()})
	wantIn(t, p.exec(2, "gfxmatrix", "merge", "shards/1", "shards/2", "shards/3", "shards/4", "--out", "merged"), "shards/3 holds 0 cells")
}

func TestOldFailureHidesNoNewOne(t *testing.T) {
	for step, fail := range map[string]string{
		"build": `echo "$name.cpp:1:1: error: broken"; echo "make: *** [$name.o] Error 1"`,
		"test":  `echo "1/2 Test #1: $name ..........***Failed    0.01 sec"`,
	} {
		t.Run(step, func(t *testing.T) {
			t.Parallel()
			steps := map[string]string{"build": "'true'", "test": "'true'", step: "sh steps"}
			config := scriptedRow(t, nil) + oneTarget + noKernels + "build: " + steps["build"] + "\ntest: " + steps["test"] + "\n"
			p := newProject(t, config, files{"steps": "for name in $(cat broken); do " + fail + "; done; false", "broken": "old older"})
			p.run(1, "--out", "before")
			p.write(files{"broken": "older old"})
			p.run(0, "--baseline", "before")
			p.write(files{"broken": "old novel"})
			wantIn(t, p.run(1, "--baseline", "before").printed, "novel")

			p.configure(config + "known: [{match: old}]")
			wantIn(t, p.run(1).Cells[0].Evidence, "novel")
			p.write(files{"broken": "old older"})
			p.run(0)
			p.configure(config + "known: [{match: something else}]")
			p.run(1, "--rerun-failed")
		})
	}
}

func TestFailedSetupIsNamedAndOwnHIPCXXIsKept(t *testing.T) {
	t.Parallel()
	config := scriptedRow(t, nil) + oneTarget + noKernels + "env: {HIPCXX: hipcc}\nbuild: $HIPCXX --version\n"
	newProject(t, config, nil).run(0)
	wantIn(t, newProject(t, config+"setup: exit 3", nil).run(1).only("fail unknown").Hint, "setup failed")
}
