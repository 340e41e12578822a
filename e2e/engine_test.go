package e2e_test

import (
	"crypto/tls"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"
)

// standInRuntime is a docker or podman that logs its arguments. It lists the user's own Dagger engine, and
// any container that it was told to run. Its exec leads to the tests' engine, through a relay.
const standInRuntime = `#!/bin/bash
here=${0%/*}
echo "${0##*/} $*" >>"$here/calls"
case $1 in
info) echo "$INFO" ;;
ps) echo dagger-engine-v0.18.0; cat "$here/containers" ;;
run) echo "$3" >>"$here/containers" ;;
exec) exec 3<>"/dev/tcp/127.0.0.1/$RELAY_PORT"; cat <&3 & cat >&3; kill $! ;;
image) [[ $3 == */engine:* ]] ;;
esac
`

const dockerWithoutDaemon = "#!/bin/sh\necho 'Cannot connect to the Docker daemon' >&2; exit 1\n"

// withRuntimes puts these programs first on PATH, and names no engine.
func (p *project) withRuntimes(programs files) (tools *project) {
	tools = newProject(p.t, "", programs)
	tools.write(files{"containers": ""})
	p.env = append(p.env, "PATH="+tools.dir+":"+os.Getenv("PATH"), "_EXPERIMENTAL_DAGGER_RUNNER_HOST=")
	return tools
}

func TestOwnEngineLeavesTheUsersAlone(t *testing.T) {
	t.Parallel()
	for program, programs := range map[string]files{
		"docker": {"docker": standInRuntime, "podman": standInRuntime},
		"podman": {"docker": dockerWithoutDaemon, "podman": standInRuntime},
	} {
		t.Run(program, func(t *testing.T) {
			engineTest(t)
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			must(t, err)
			relay(t, listener, engineSocket(t))
			p := newProject(t, oneImage+noKernels+"build: 'true'", nil)
			tools := p.withRuntimes(programs)
			p.env = append(p.env, "INFO={}", "DAGGER_LEAVE_OLD_ENGINE=false", "RELAY_PORT="+strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))

			p.exec(0, "gfxmatrix", "doctor")
			p.run(0).only("pass")
			// Dagger removes the containers whose names start with dagger-engine-.
			wantEqual(t, "containers made", tools.read("containers"), "gfxmatrix-engine-v0.21.7\n")
			calls := tools.read("calls")
			wantIn(t, calls, program+" run --name gfxmatrix-engine-", program+" start gfxmatrix-engine-")
			if strings.Contains(calls, "dagger-engine-") {
				t.Errorf("the user's engine was touched:\n%s", calls)
			}
		})
	}
}

func TestUnusableRuntimesAreNamed(t *testing.T) {
	t.Parallel()
	p := newProject(t, oneImage+"build: 'true'", nil)
	tools := p.withRuntimes(files{"docker": dockerWithoutDaemon, "podman": standInRuntime})
	p.env = append(p.env, "DAGGER_SESSION_PORT=", `INFO={"host": {"security": {"rootless": true}}}`)
	wantIn(t, p.run(3).only("error toolchain").Evidence, "Cannot connect to the Docker daemon", "podman is rootless")

	tools.write(files{"docker": standInRuntime})
	p.env = append(p.env, `INFO={"SecurityOptions": ["name=cgroupns", "name=rootless"]}`)
	wantIn(t, p.exec(3, "gfxmatrix", "doctor"), "docker is rootless")
}

func TestImagesThatCannotBePulled(t *testing.T) {
	engineTest(t)
	untrusted := serve(t, ownAddress, http.NotFoundHandler(), &tls.Config{Certificates: []tls.Certificate{*newCertificate(t)}})
	p := newProject(t, `rocm:
  - {name: good, image: REGISTRY/hip:trixie}
  - {name: typo, image: REGISTRY/hip:trixei}
  - {name: proxied, image: '`+untrusted+`/hip:trixie'}
build: 'true'
`+oneTarget+noKernels, nil)
	wantIn(t, p.exec(0, "gfxmatrix", "doctor", "--rocm", "good"), "hip:trixie@sha256:")
	wantIn(t, p.exec(3, "gfxmatrix", "doctor"), "has no image "+registry+"/hip:trixei", "dagger/ca-certificates")
	o := p.run(3, "--rocm", "typo,proxied").want(grid{"typo_gfx90a": "error toolchain", "proxied_gfx90a": "error network"})
	wantIn(t, o.cell("typo_gfx90a").Hint, "Check its name and its tag")
	wantIn(t, o.cell("proxied_gfx90a").Hint, "dagger/ca-certificates")
}

func TestLocalImageIsUsed(t *testing.T) {
	engineTest(t)
	// The image is made of this machine's own programs, so that it is small.
	image := newProject(t, "", files{"root/bin/hipcc": scriptedHip, "root/edition": "first\n"})
	image.shell(`mkdir -p root/tmp; root=$PWD/root; cd /bin; set -- sh bash cp mv cat
cp -L --parents $(printf '/bin/%s ' "$@") $(ldd "$@" | grep -o '/[^ ]*' | sort -u) "$root"`)
	p := newProject(t, `rocm:
  - {name: own, image: my-rocm:dev}
  - {name: unpushed, image: REGISTRY/hip:unpushed}
  - {name: pulled, image: REGISTRY/hip:llvm19}
build: cat /edition || echo from the registry
`+oneTarget+noKernels, nil)
	p.withStandInGPUs()
	importAs := func(name string) {
		p.shell("tar -C " + image.path("root") + " -c . | podman import --quiet --change ENV=PATH=/bin - " + name)
	}
	importAs("my-rocm:dev")
	p.shell("podman tag my-rocm:dev localhost/copy; podman tag localhost/copy " + registry + "/hip:unpushed " + registry + "/hip:llvm19")

	o := p.run(0)
	wantIn(t, o.read(o.cell("own_gfx90a").Log), "first")
	wantIn(t, o.read(o.cell("unpushed_gfx90a").Log), "first")
	wantIn(t, o.read(o.cell("pulled_gfx90a").Log), "from the registry")
	wantEqual(t, "cached", p.run(0, "--rocm", "own").only("pass").Cached, true)

	image.write(files{"root/edition": "second\n"})
	importAs("my-rocm:dev")
	o = p.run(0, "--rocm", "own")
	wantIn(t, o.read(o.only("pass").Log), "second")
}
