package e2e_test

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	mathrand "math/rand/v2"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/app/bisect"
	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/engine"
)

func TestWarmCachesAndFusingChangeNoVerdict(t *testing.T) {
	for name, c := range map[string]struct {
		kernel string
		want   grid
	}{
		"crash": {divideKernel, grid{
			"6.0.0_gfx90a": "crash compiler-crash", "6.0.0_gfx908": "crash compiler-crash", "6.2_gfx90a": "pass", "6.2_gfx908": "pass",
		}},
		"one target": {plainKernel + "#ifdef __gfx908__\nint broken = undeclared;\n#endif\n", grid{
			"6.0.0_gfx90a": "pass", "6.0.0_gfx908": "fail compile-error", "6.2_gfx90a": "pass", "6.2_gfx908": "fail compile-error",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			engineTest(t)
			p := newProject(t, "", files{"Makefile": makefile, "kernel.hip": c.kernel + "int n" + rand.Text() + ";\n"})
			for _, config := range []string{"rocm: [6.2, 6.0.0]", "rocm: [6.0.0, 6.2]", "rocm: [6.2, 6.0.0]\nfuse: true"} {
				p.configure(config + "\ninvestigate: 0\ngfx: [gfx90a, gfx908]")
				o := p.run(1).want(c.want)
				for _, cell := range o.Cells {
					if cell.Status.Passed() && !cell.Fused {
						wantEqual(t, "targets of "+cell.ID, cell.Targets, []string{cell.GFX})
					}
				}
				for _, reproducer := range o.Reproducers {
					wantEqual(t, "confirmed", reproducer.Confirmed, true)
				}
			}
		})
	}
}

func TestFusedBuild(t *testing.T) {
	engineTest(t)
	o := newProject(t, "rocm: 6.2\ngfx: [gfx90a, gfx908]\nfuse: true\n"+
		`build: echo "$GFX $GPU_TARGETS $HCC_AMDGPU_TARGET $PYTORCH_ROCM_ARCH ${WAVEFRONT_SIZE-unset}"; cmake -B build; cmake --build build`,
		files{"CMakeLists.txt": cmakeLists, "kernel.hip": plainKernel}).run(0)
	for _, cell := range o.Cells {
		wantEqual(t, "targets", cell.Targets, []string{"gfx908", "gfx90a"})
		wantIn(t, o.read(cell.Log), "gfx90a,gfx908 gfx90a;gfx908 gfx90a,gfx908 gfx90a;gfx908 64")
	}
}

func TestEditOfADeviceOnlyHeaderIsSeen(t *testing.T) {
	kernel := hipHeader + "#ifdef __HIP_DEVICE_COMPILE__\n#include \"device.h\"\n#endif\n__global__ void k() {}\n"
	for name, config := range map[string]string{
		"cmake": oneImage, "make": oneImage + "build: make", "fused": "rocm: 6.2\ngfx: [gfx90a, gfx908]\nfuse: true\nbuild: make",
		"debian": "rocm: [{name: debian, image: REGISTRY/hip:debian}]\n" + oneTarget + "build: make",
	} {
		t.Run(name, func(t *testing.T) {
			engineTest(t)
			p := newProject(t, config, files{"Makefile": makefile, "CMakeLists.txt": cmakeLists, "kernel.hip": kernel, "device.h": "// " + rand.Text()})
			p.run(0)
			p.write(files{"device.h": "#ifdef __gfx90a__\nint broken = undeclared;\n#endif\n"})
			wantIn(t, p.run(1).Cells[0].Evidence, "undeclared")
		})
	}
}

func TestNewHeaderThatHidesAnotherIsSeen(t *testing.T) {
	onBothRunners(t, func(t *testing.T, config string) {
		config += "build: mkdir -p made/a/b/c/d; sh generate; c++ -Ifirst -I made -Isecond -c host.cpp\n"
		for _, change := range []files{{"first/a/b/c/d/shared.h": "#error hidden\n"}, {"generate": "echo '#error hidden' >made/a/b/c/d/shared.h"}} {
			p := newProject(t, config, files{"host.cpp": "#include <a/b/c/d/shared.h>\nint n" + rand.Text() + ";", "generate": "", "second/a/b/c/d/shared.h": ""})
			p.run(0)
			p.write(change)
			p.run(1).only("fail compile-error")
		}
	})
}

func TestHeaderThatSetupInstallsIsSeen(t *testing.T) {
	engineTest(t)
	p := newProject(t, oneImage+noKernels+"setup: sh deps\nsetup-files: deps\nbuild: c++ -c host.cpp", files{
		"host.cpp": "#include <dep.h>\nint n" + rand.Text() + ";", "deps": "touch -d yesterday /usr/include/dep.h\n",
	})
	p.run(0)
	p.write(files{"deps": p.read("deps") + "echo '#error hidden' >/usr/local/include/dep.h"})
	p.run(1).only("fail compile-error")
}

func TestCacheLeavesATestItsPaths(t *testing.T) {
	t.Parallel()
	newProject(t, scriptedRow(t, nil)+oneTarget+noKernels+`build: c++ -c "$PWD/main.cpp" && c++ main.o
test: ./a.out`, files{"main.cpp": "#include \"here.h\"\nint main() { return *here != '/'; }", "here.h": "const char *here = __FILE__;"}).run(0)
}

func TestBuildGoesOnWithoutAWritableCache(t *testing.T) {
	t.Parallel()
	p := newProject(t, scriptedRow(t, nil)+oneTarget+noKernels+"build: c++ -c a.cpp", files{"a.cpp": "", "cache/ccache-installed": "no folder"})
	wantIn(t, p.run(0, "--cache-dir", "cache").printed, "without a compiler cache")
}

// storedResults counts the results in a saved compiler cache.
func storedResults(t *testing.T, dir string) int {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(dir, "*", "compiles", "keys", "*", "*", "*.json"))
	must(t, err)
	return len(found)
}

func TestHostCodeIsCompiledOnce(t *testing.T) {
	onBothRunners(t, func(t *testing.T, config string) {
		for _, program := range []string{"cmake", "make", "g++"} {
			needProgram(t, program)
		}
		config = strings.Replace(config, oneTarget, "gfx: [gfx90a, gfx1030]\n", 1)
		for _, build := range []string{"make host.o", "cmake -B build && cmake --build build"} {
			p := newProject(t, config+"build: "+build, files{"host.cpp": "int n;", "CMakeLists.txt": "project(test CXX)\nadd_library(host host.cpp)\n"})
			saved := t.TempDir()
			p.run(0, "--cache-dir", saved, "--gfx", "gfx90a")
			first := storedResults(t, saved)
			wantEqual(t, "the first cell stored a result", first > 0, true)

			// A compile that found nothing would add a result, and so would a cache that was not restored.
			moved := filepath.Join(t.TempDir(), "moved")
			must(t, os.Rename(saved, moved))
			p.write(files{"host.cpp": "int edited;"})
			p.run(0, "--cache-dir", moved)
			wantEqual(t, "results after an edit, for two targets", storedResults(t, moved), first+1)

			p.configure(p.read("gfxmatrix.yaml") + "\ncompiler-cache: false")
			unused := t.TempDir()
			p.run(0, "--cache-dir", unused, "--gfx", "gfx90a")
			wantEqual(t, "results without the cache", storedResults(t, unused), 0)
		}
	})
}

func TestHostHalfIsCompiledOnce(t *testing.T) {
	engineTest(t)
	p := newProject(t, "rocm: 6.2\ngfx: [gfx90a, gfx1030]\nbuild: $ROCM_PATH/bin/hipcc kernel.hip -o program", files{"kernel.hip": plainKernel + "int main() {}"})
	saved := t.TempDir()
	p.run(0, "--cache-dir", saved)
	// Each target has its own compiler, linker and bundler for the device.
	wantEqual(t, "results", storedResults(t, saved), 2*3+1)
}

// hipccCalls makes each kind of call twice: the second is a hit, where there is a cache. It prints what
// hipcc printed, its exit status, and the checksums of what it made.
const hipccCalls = `#!/bin/bash
call() {
  for _ in 1 2; do
    rm -rf out; mkdir out
    hipcc -nogpuinc "$@"
    echo "exit $?"
    find out -type f -exec sha256sum {} + | sort
  done
}
call -c k.hip -o out/k.o -MD -MT target -MF out/k.d '-DTEXT="a b"' $DRIVER
call -c k.hip -o 'out/a b.o' -O0 -g -fgpu-rdc -DTEXT=1 $DRIVER
call -c plain.c -o out/plain.o
call -c k.hip -o out/k.o -DTEXT=undeclared $DRIVER
call -c missing.hip
`

func TestCacheChangesNothingThatHipccDoes(t *testing.T) {
	const source = `struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
[[deprecated]] __attribute__((device)) int old() { return sizeof(TEXT); }
__attribute__((global)) void NAME(int *x) { *x = old(); }
`
	onRealReleases(t, func(t *testing.T, tag string) {
		p := newProject(t, "", files{"calls.sh": hipccCalls, "k.hip": fresh(source), "plain.c": fresh("int NAME;")})
		config := realRow(tag) + "gfx: [gfx90a, gfx1030]\ninvestigate: 0\nverify: never\nbuild: ./calls.sh\n"
		if tag == "sid" {
			config += "env: {DRIVER: --offload-new-driver}\n"
		}
		var logs [2][]string
		for i, cached := range []bool{true, false} {
			p.configure(config + fmt.Sprint("compiler-cache: ", cached))
			_ = p.command("gfxmatrix", "run").Run() // The logs hold the exit statuses.
			o := p.results(output.DefaultFolder)
			for _, cell := range o.Cells {
				logs[i] = append(logs[i], string(cell.Status), cell.Evidence, o.read(cell.Log))
			}
		}
		wantEqual(t, "with the cache", logs[0], logs[1])
		wantIn(t, logs[0][2], "out/k.d", "out/a b.o", "out/plain.o", "'old' is deprecated", "exit 1")
	})
}

// buildExamples goes on after a failure, and lists the checksums of all that was built.
const buildExamples = `#!/bin/bash
for example; do
  make -k -C "$example" || status=1
  find "$example" -type f \( -name '*.o' -o -executable \) -exec sha256sum {} + | sort -k2 | sed 's/^/built /'
done
exit $status
`

func TestCacheChangesNothingInTheExamples(t *testing.T) {
	engineTest(t)
	p := newProject(t, "", files{"build.sh": buildExamples})
	must(t, os.CopyFS(p.dir, os.DirFS("../examples")))
	sources, err := fs.Glob(os.DirFS(p.dir), "*/*.hip")
	must(t, err)
	compare := func(examples string) {
		var told [2][]string
		for i, cached := range []bool{true, false} {
			p.configure(fmt.Sprintf("rocm: 6.2\ngfx: [gfx90a, gfx1030]\ninvestigate: 0\ncompiler-cache: %v\nbuild: ./build.sh %s", cached, examples))
			_ = p.command("gfxmatrix", "run").Run() // Some cells are red, and the results say which.
			o := p.results(output.DefaultFolder)
			for _, cell := range o.Cells {
				told[i] = append(told[i], cell.ID, string(cell.Status))
				for _, failure := range cell.Failures {
					told[i] = append(told[i], failure.Signature)
				}
				for line := range strings.Lines(o.read(cell.Log)) {
					if strings.HasPrefix(line, "built ") || strings.Contains(line, "warning") || strings.Contains(line, "error") {
						told[i] = append(told[i], line)
					}
				}
			}
			wantIn(t, strings.Join(told[i], ""), "built ")
		}
		wantEqual(t, "with the cache, "+examples, told[0], told[1])
	}
	compare("*/")
	random := mathrand.New(mathrand.NewPCG(3, 4))
	edits := []string{
		"#ifdef __gfx1030__\n#warning on the device\n#endif\n", "#ifndef __HIP_DEVICE_COMPILE__\nint onTheHost = 1;\n#endif\n",
		"#ifdef __gfx1030__\nint broken = undeclared;\n#endif\n",
	}
	for _, i := range random.Perm(len(edits)) {
		source := sources[random.IntN(len(sources))]
		p.write(files{source: p.read(source) + edits[i]})
		compare(path.Dir(source))
	}
}

func TestPassComesFromTheCacheFolder(t *testing.T) {
	engineTest(t)
	p := newProject(t, oneImage+noKernels+"secrets: TOKEN\nartifacts: made\nsetup: touch /ready\nbuild: ls /ready; echo $RANDOM$RANDOM >made", nil)
	p.env = []string{"TOKEN=the first value"}
	saved, moved := t.TempDir(), t.TempDir()
	o := p.run(0, "--cache-dir", saved)
	made := o.read(o.only("pass").Artifacts[0])

	// The engine's own cache knows no cell with this folder, and a row that is opened restores the compiler cache.
	must(t, os.Rename(filepath.Join(saved, "passes"), filepath.Join(moved, "passes")))
	o = p.run(0, "--cache-dir", moved)
	wantEqual(t, "cached", o.only("pass").Cached, true)
	wantEqual(t, "artifact", o.read(o.Cells[0].Artifacts[0]), made)
	_, err := os.Stat(filepath.Join(moved, "ccache-containers"))
	wantEqual(t, "the row was left unopened", os.IsNotExist(err), true)

	p.env = []string{"TOKEN=another value"}
	wantEqual(t, "cached with another secret", p.run(0, "--cache-dir", moved).only("pass").Cached, false)
}

func TestDigestIsFoundWithoutAPull(t *testing.T) {
	engineTest(t)
	digest := func(text string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))) }
	const types = "application/vnd.oci.image."
	layer := digest(rand.Text())
	config := fmt.Sprintf(`{"architecture": "amd64", "os": "linux", "rootfs": {"type": "layers", "diff_ids": [%q]}}`, layer)
	manifest := fmt.Sprintf(`{"schemaVersion": 2, "mediaType": %q, "config": {"mediaType": %q, "digest": %q, "size": %d}, "layers": [{"mediaType": %q, "digest": %q, "size": 1}]}`,
		types+"manifest.v1+json", types+"config.v1+json", digest(config), len(config), types+"layer.v1.tar", layer)
	image := serve(t, "localhost", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := config
		switch {
		case strings.HasSuffix(r.URL.Path, layer):
			t.Error("the layer was asked for")
		case strings.Contains(r.URL.Path, "/manifests/"):
			body = manifest
			w.Header().Set("Content-Type", types+"manifest.v1+json")
		}
		w.Header().Set("Docker-Content-Digest", digest(body))
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(body))
	}), nil) + "/new:1"
	containers := &engine.Runner{Scratch: t.TempDir()}
	defer containers.Close(t.Context())
	resolved, err := containers.Resolve(t.Context(), plan.Row{Image: image})
	must(t, err)
	wantEqual(t, "image", resolved, image+"@"+digest(manifest))
}

func TestUnchangedCellsAreCachedAndRedOnesNever(t *testing.T) {
	engineTest(t)
	p := newProject(t, "rocm: 6.2\ngfx: [gfx90a, gfx1030, gfx1100]\nignore: docs/\nsecrets: TOKEN\n"+
		"build: echo $RANDOM$RANDOM; case $GFX in gfx90a) make ;; gfx1030) false ;; esac",
		files{"Makefile": makefile, "kernel.hip": plainKernel, "docs/manual.txt": "old"})
	p.env = []string{"TOKEN=the first value"}
	logs := func(o outcome) []string {
		return []string{o.read(o.Cells[0].Log), o.read(o.Cells[1].Log), o.read(o.Cells[2].Log)}
	}
	before := logs(p.run(1, "--out", "results"))
	p.write(files{"docs/manual.txt": "new"})
	o := p.run(1, "--out", "results").want(grid{"6.2_gfx90a": "pass", "6.2_gfx1030": "fail unknown", "6.2_gfx1100": "fail wrong-target"})
	for i, cached := range []bool{true, false, false} {
		wantEqual(t, "cached "+o.Cells[i].ID, o.Cells[i].Cached, cached)
		wantEqual(t, "same log "+o.Cells[i].ID, logs(o)[i] == before[i], cached)
	}
	p.env = []string{"TOKEN=another value"}
	wantEqual(t, "cached with another secret", p.run(0, "--cell", "6.2_gfx90a").only("pass").Cached, false)
}

func TestBisect(t *testing.T) {
	engineTest(t)
	p := newProject(t, "apt-mirror: http://"+serve(t, ownAddress, aptMirror(), nil)+"/rocm/apt", files{"Makefile": makefile, "kernel.hip": divideKernel})
	printed, err := p.command("gfxmatrix", "bisect", "--gfx", "gfx90a", "--from", "6.0.0", "--to", "6.4", "--json").Output()
	must(t, err)
	var found bisect.Result
	must(t, json.Unmarshal(printed, &found))
	wantEqual(t, "answer", fmt.Sprint(found.Before.ROCm, " ", found.Before.Status, ", ", found.After.ROCm, " ", found.After.Status), "6.1 crash, 6.2 pass")
	var steppedOver []string
	for _, trial := range found.SteppedOver {
		steppedOver = append(steppedOver, trial.ROCm)
	}
	wantEqual(t, "stepped over", steppedOver, []string{"6.1.1", "6.1.2", "6.1.3", "6.1.4", "6.1.5"})
	wantIn(t, p.exec(3, "gfxmatrix", "bisect", "--gfx", "gfx90a", "--from", "6.2", "--to", "6.4"), "both ends pass")
}
