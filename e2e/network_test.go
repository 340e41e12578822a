package e2e_test

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

func downloadProject(t *testing.T, step string, server *moodyServer) *project {
	t.Helper()
	config := oneImage + noKernels + "ca-certs: proxy.pem\n" + step + ": curl -fsS " + server.url + "\n"
	if step != "build" {
		config += "build: 'true'\n"
	}
	return newProject(t, config, files{"proxy.pem": server.goodPEM})
}

func TestBadCertificateTwiceIsFlaky(t *testing.T) {
	engineTest(t)
	o := downloadProject(t, "build", newMoodyServer(t, 2)).run(0)
	cell := o.only("flaky")
	wantEqual(t, "attempts", causes(cell), []results.Cause{results.Network, results.Network, ""})
	wantIn(t, o.read(cell.Attempts[0].Log), "certificate")
	wantIn(t, o.read(cell.Attempts[1].Log), "certificate")
	wantIn(t, o.read(cell.Log), "hello")
}

func TestOutageIsAnErrorAndIsNotReplayed(t *testing.T) {
	for _, step := range []string{"build", "setup"} {
		t.Run(step, func(t *testing.T) {
			engineTest(t)
			server := newMoodyServer(t, 1000)
			p := downloadProject(t, step, server)
			cell := p.run(3).only("error network")
			wantEqual(t, "attempts", len(cell.Attempts), 3)
			wantIn(t, cell.Hint, "ca-certs")

			server.badLeft.Store(0)
			wantEqual(t, "cached", p.run(0).only("pass").Cached, false)
		})
	}
}

func TestSetupIsRetried(t *testing.T) {
	engineTest(t)
	cell := downloadProject(t, "setup", newMoodyServer(t, 1)).run(0).only("flaky")
	wantEqual(t, "first step", cell.Attempts[0].Step, "setup")
}

func TestCertificatesReachEachTool(t *testing.T) {
	engineTest(t)
	server := newMoodyServer(t, 0)
	build := strings.ReplaceAll(`build: |
  python3 -c 'import urllib.request as r; r.urlopen("URL")'
  cmake -P download.cmake
  [[ $(git ls-remote URL 2>&1) == *'not valid'* ]] # It got as far as the answer.
  /usr/lib/apt/apt-helper download-file URL/file /tmp/file
  test -s "$PIP_CERT"
`, "URL", server.url)
	newProject(t, oneImage+noKernels+"ca-certs: proxy.pem\n"+build, files{
		"proxy.pem":      "\uFEFF" + strings.ReplaceAll(server.goodPEM, "\n", "\r\n"),
		"download.cmake": "file(DOWNLOAD " + server.url + " got TLS_VERIFY ON)\nfile(READ got text)\nif(NOT text)\nmessage(FATAL_ERROR empty)\nendif()\n",
	}).run(0).only("pass")
}

// runThroughOutage ends the outage once the run has come to a second attempt.
func runThroughOutage(t *testing.T, p *project, down *outage) results.Cell {
	t.Helper()
	running := p.start("run")
	eventually(t, "a failed attempt", func() bool {
		return p.command("sh", "-c", "ls gfxmatrix-out/logs/*.attempt-2.log").Run() == nil
	})
	down.over.Store(true)
	cell := running.finish(0).only("flaky")
	wantEqual(t, "first cause", cell.Attempts[0].Cause, results.Network)
	return cell
}

const patientRetries = "verify: never\nretry: {attempts: 5, delay: 300ms}\n"

func TestPullIsRetried(t *testing.T) {
	engineTest(t)
	down := &outage{next: httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "localhost"})}
	row := "rocm: [{name: own, image: '" + serve(t, "localhost", down, nil) + "/hip:llvm19'}]\n"
	cell := runThroughOutage(t, newProject(t, row+oneTarget+patientRetries+"build: 'true'", nil), down)
	wantEqual(t, "first step", cell.Attempts[0].Step, "pull")
}

func TestMissingToolsAndPackagesComeFromApt(t *testing.T) {
	engineTest(t)
	mirror := newProject(t, "", files{
		"ninja-build/usr/bin/ninja":  "#!/bin/sh\necho ninja from the mirror\n",
		"ninja-build/DEBIAN/control": "Package: ninja-build\nVersion: 9\nArchitecture: all\nMaintainer: test\nDescription: test\n",
		"libextra/usr/share/extra":   "a file of the package\n",
		"libextra/DEBIAN/control":    "Package: libextra\nVersion: 1\nArchitecture: all\nMaintainer: test\nDescription: test\n",
	})
	mirror.shell(`for name in ninja-build libextra; do
  dpkg-deb --build $name
  { cat $name/DEBIAN/control; echo "Filename: ./$name.deb"; echo "Size: $(wc -c <$name.deb)"; echo "SHA256: $(sha256sum <$name.deb | cut -c-64)"; echo; } >>Packages
done`)
	down := &outage{next: http.FileServer(http.Dir(mirror.dir))}
	p := newProject(t, "rocm: [{name: slim, dockerfile: Dockerfile}]\n"+oneTarget+patientRetries+
		"packages: libextra\nbuild: ninja && cat /usr/share/extra", files{
		"Dockerfile": "FROM REGISTRY/hip:llvm19\nRUN dpkg --purge ninja-build && echo 'Acquire::Retries 0;' >/etc/apt/apt.conf.d/99test && " +
			"echo 'deb [trusted=yes] http://" + serve(t, ownAddress, down, nil) + "/ ./' >/etc/apt/sources.list\n",
	})
	cell := runThroughOutage(t, p, down)
	o := p.results("gfxmatrix-out")
	wantIn(t, o.read(cell.Log), "ninja from the mirror", "a file of the package")
}

func TestReleaseIsInstalledFromAnAptMirror(t *testing.T) {
	engineTest(t)
	down := &outage{next: aptMirror()}
	p := newProject(t, "rocm: 6.0.3\napt-mirror: http://"+serve(t, ownAddress, down, nil)+"/rocm/apt\n"+oneTarget+patientRetries+
		`build: test "$ROCM_VERSION" = 6.0.3 && grep ^6.0.3 "$ROCM_PATH/.info/version"`, nil)
	wantEqual(t, "first step", runThroughOutage(t, p, down).Attempts[0].Step, "install")
}

func TestUnusableImagesCostOnlyTheirRows(t *testing.T) {
	engineTest(t)
	private := serve(t, "localhost", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="private"`)
		w.WriteHeader(http.StatusUnauthorized)
	}), nil)
	o := newProject(t, `rocm:
  - {name: absent, image: REGISTRY/hip:absent}
  - {name: private, image: '`+private+`/hip:llvm19'}
  - {name: dropping, image: '`+serve(t, "localhost", &outage{}, nil)+`/hip:llvm19'}
  - {name: no-bash, dockerfile: no-bash}
  - {name: empty, dockerfile: empty}
  - {name: no-hipcc, dockerfile: no-hipcc}
  - {name: broken, dockerfile: broken}
  - {name: impostor, image: rocm/dev-ubuntu-22.04:6.2, version: 6.4}
  - {name: user, dockerfile: user}
build: touch made
`+oneTarget+noKernels, files{
		"no-bash":  "FROM REGISTRY/hip:llvm19\nRUN rm /usr/bin/bash\n",
		"empty":    "FROM scratch\nCOPY empty /\n",
		"no-hipcc": "FROM REGISTRY/hip:debian\nRUN rm /usr/bin/hipcc /usr/bin/clang++*\n",
		"broken":   "FROM REGISTRY/hip:llvm19\nRUN rm /opt/rocm/llvm\n",
		"user":     "FROM REGISTRY/hip:llvm19\nUSER nobody\n",
	}).run(3).want(grid{
		"absent_gfx90a": "error toolchain", "private_gfx90a": "error toolchain", "dropping_gfx90a": "error network",
		"no-bash_gfx90a": "error toolchain", "empty_gfx90a": "error toolchain", "no-hipcc_gfx90a": "error toolchain",
		"broken_gfx90a": "error toolchain", "impostor_gfx90a": "error toolchain", "user_gfx90a": "pass",
	})
	wantEqual(t, "attempts at an absent image", len(o.cell("absent_gfx90a").Attempts), 1)
	wantEqual(t, "attempts at a private image", len(o.cell("private_gfx90a").Attempts), 1)
	wantIn(t, o.cell("no-bash_gfx90a").Evidence, "has no bash")
	wantIn(t, o.cell("empty_gfx90a").Evidence, "has no bash")
	wantIn(t, o.cell("no-hipcc_gfx90a").Evidence, "has no hipcc")
	wantIn(t, o.cell("impostor_gfx90a").Evidence, "should be ROCm 6.4", "6.2.0")
}
