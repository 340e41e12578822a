package e2e_test

import (
	"crypto/rand"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// standInPodman is the real Podman with its own storage, and /dev/null and /dev/zero for a GPU's devices.
const standInPodman = `#!/bin/bash
set -- "${@/#\/dev\/kfd/$KFD}"
set -- "${@/#\/dev\/dri//dev/zero:/dev/dri/renderD128}"
[[ $1 != create ]] || set -- create --network none --ulimit nofile=1024:1024 --ulimit nproc=4096:4096 "${@:2}"
exec "$PODMAN" --root "$STORAGE/root" --runroot "$STORAGE/run" --cgroup-manager cgroupfs --events-backend none "$@"
`

// smallImage has a few MB, since all of a row's image goes to Podman.
const smallImage = `FROM ubuntu:22.04 AS full
RUN mkdir -p /small/tmp /small/usr/local/lib && cd /bin && set -- sh bash cp mv cmp cut date touch && \
  cp -L --parents $(printf '/bin/%s ' "$@") $(ldd "$@" | grep -o '/[^ ]*' | sort -u) /small
FROM scratch
COPY --from=full /small /
COPY hipcc /bin/
`

// withStandInGPUs gives the machine a gfx1100 and a gfx90a, and a Docker that does not work.
func (p *project) withStandInGPUs() {
	needProgram(p.t, "podman")
	podman, _ := exec.LookPath("podman")
	tools := newProject(p.t, "", files{
		"podman": standInPodman, "docker": "#!/bin/sh\necho 'no daemon' >&2; exit 1\n",
		"rocm_agent_enumerator": "#!/bin/sh\necho gfx000; echo gfx1100; echo gfx90a\n",
	})
	// Podman refuses a path as long as a test's own folder.
	storage, err := os.MkdirTemp("", "podman")
	must(p.t, err)
	p.t.Cleanup(func() {
		_ = syscall.Unmount(storage+"/root/overlay", 0) // Only some of Podman's storage drivers mount it.
		must(p.t, os.RemoveAll(storage))
	})
	p.env = append(p.env, "PATH="+tools.dir+":"+os.Getenv("PATH"), "PODMAN="+podman, "STORAGE="+storage, "KFD=/dev/null:/dev/kfd")
}

func TestGPUTestOfAContainerRowRunsInPodman(t *testing.T) {
	engineTest(t)
	secret := rand.Text()
	p := newProject(t, `rocm: [{name: small, dockerfile: Dockerfile, context: toolchain}]
gfx: [gfx90a:xnack+, gfx1100, gfx942]
secrets: TOKEN
workdir: sub
build: [date >app, touch -d 2020-01-01 app, echo the build ended, cp app /usr/local/lib/installed]
gpu-test: |
  test -c /dev/kfd -a -c /dev/dri/renderD128
  cmp app /usr/local/lib/installed
  test "$(date -r app +%Y)" = 2020
  echo "$GFX on $ROCR_VISIBLE_DEVICES, xnack ${HSA_XNACK-unset}, ${#TOKEN} $TOKEN"
  if [ "$GFX" = gfx1100 ]; then
    echo 'Memory access fault by GPU node-1 (Agent handle: 0x55) on address 0x7f00. Reason: Page not present.'
    exit 134
  fi
`+noKernels, files{"sub/file": "", "toolchain/hipcc": scriptedHip, "Dockerfile": smallImage})
	p.env = []string{"TOKEN=" + secret}
	p.withStandInGPUs()

	o := p.run(1).want(grid{"small_gfx90a-xnack-on": "pass", "small_gfx1100": "fail runtime-crash", "small_gfx942": "pass"})
	passed, failed := o.cell("small_gfx90a-xnack-on"), o.cell("small_gfx1100")
	wantEqual(t, "gpu-test", []results.GPUTest{passed.GPUTest, failed.GPUTest, o.cell("small_gfx942").GPUTest},
		[]results.GPUTest{results.GPUTestPassed, results.GPUTestFailed, results.GPUTestNotRun})
	wantIn(t, o.read(passed.Log), "the build ended\n", "gfx90a:xnack+ on 1, xnack 1, 26 ***\n")
	wantIn(t, o.read(failed.Log), "gfx1100 on 0, xnack unset")
	wantIn(t, failed.Evidence, "Memory access fault")
	o.wantNowhere(secret)
	wantEqual(t, "what is left in Podman", p.shell("podman ps -aq; podman images -aq"), "")

	// The build comes from the engine's cache, and the test never does.
	o = p.run(0, "--gfx", "gfx90a:xnack+", "--out", t.TempDir())
	wantIn(t, o.read(o.only("pass").Log), "gfx90a:xnack+ on 1")

	p.env = append(p.env, "PODMAN=false")
	o = p.run(0, "--gfx", "gfx942", "--out", t.TempDir())
	wantIn(t, o.printed, "gpu-test needs Docker or Podman", "no daemon")
}
