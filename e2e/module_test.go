package e2e_test

import (
	"crypto/rand"
	"strings"
	"testing"
)

func moduleTest(t *testing.T) {
	t.Helper()
	needProgram(t, "dagger")
	engineTest(t)
}

// call calls the module from a project that is not its own.
func (p *project) call(code int, args ...string) string {
	p.t.Helper()
	return p.exec(code, "dagger", append([]string{"-m", repositoryRoot(p.t), "call"}, args...)...)
}

// report gives the outcome through the module's second function.
func (p *project) report(args ...string) outcome {
	p.t.Helper()
	out := p.t.TempDir()
	printed := p.call(0, append(append([]string{"report"}, args...), "export", "--path", out)...)
	o := p.results(out)
	o.printed = printed
	return o
}

func TestModuleAtTheRootIsGreen(t *testing.T) {
	moduleTest(t)
	p := &project{t: t, dir: repositoryRoot(t)}
	printed, err := p.command("dagger", "call", "matrix").Output()
	must(t, err)
	lines := strings.Split(string(printed), "\n")
	wantEqual(t, "columns", strings.Fields(lines[0])[2:], []string{"gfx90a", "gfx942", "gfx1030", "gfx1100"})
	for i, release := range []string{"6.0.0", "6.0.3", "6.2"} {
		wantEqual(t, "row", strings.Fields(lines[i+1])[0], release)
		wantEqual(t, "passes on "+release, strings.Count(lines[i+1], "pass"), 4)
	}
}

func TestModuleFailsWhenRedAndStillReports(t *testing.T) {
	moduleTest(t)
	p := example(t, "compiler-crash")
	wantIn(t, p.call(1, "matrix"), "✖ crash", "✔ pass", "gone in 6.0.3")
	o := p.report().want(crashGrid)
	wantIn(t, o.read(o.Findings[0].Reproducer+"/repro.sh"), "--offload-arch=gfx90a", "source.hipi")

	elsewhere := newProject(t, "", nil)
	wantIn(t, elsewhere.call(0, "matrix", "--source", p.dir, "--config", p.path("known.yaml"), "--gfx", "MI200"), "known")
	p.call(0, "matrix", "--baseline", o.dir+"/results.json", "--cell", "6.0.0_gfx90a")
	wantIn(t, p.call(1, "matrix", "--rocm", "host"), "cannot reach", "gfxmatrix run")
	wantIn(t, p.call(1, "matrix", "--gfx", "gfx90aa"), `did you mean "gfx90a"`)
}

func TestCommandAndModuleSeeTheSameSource(t *testing.T) {
	moduleTest(t)
	secret := rand.Text()
	config := oneImage + noKernels + "secrets: TOKEN\nca-certs: proxy.pem\n"
	p := newProject(t, config+"build: echo $TOKEN; find . ! -type d | LC_ALL=C sort", files{
		".gitignore": "*.gen\n*.pem\nbuild/\n", "tracked[1].gen": "", "ignored.gen": "", "build/old.o": "", "proxy.pem": newMoodyServer(t, 0).goodPEM,
	})
	library := newProject(t, "", files{"inner.gen": "", ".gitignore": "*.gen"})
	library.shell("git init -q; git add -f .; git commit -qm library")
	p.shell("git init -q; git add .; git add -f 'tracked[1].gen'; git submodule -q add '" + library.dir + "' lib; git commit -qm project; git tag v1.2; touch untracked lib/junk.gen")
	p.env = []string{"TOKEN=" + secret}
	withSecret := []string{"--secret-names", "TOKEN", "--secrets", "env://TOKEN"}

	const want = "***\n./.gitignore\n./.gitmodules\n./gfxmatrix.yaml\n./lib/.gitignore\n./lib/inner.gen\n./lib/unique\n./tracked[1].gen\n./unique\n./untracked\n"
	for _, o := range []outcome{p.run(0), p.report(withSecret...), p.report(append(withSecret, "--source", ".")...)} {
		wantEqual(t, "source", o.read(o.only("pass").Log), want)
		o.wantNowhere(secret)
	}
	wantIn(t, p.call(1, "matrix"), "--secret-names TOKEN")

	p.configure(config + "keep-git: true\nbuild: git describe --tags; git -C lib log --format=%s")
	for _, o := range []outcome{p.run(0), p.report(withSecret...)} {
		wantEqual(t, "with keep-git", o.read(o.only("pass").Log), "v1.2\nlibrary\n")
	}
}
