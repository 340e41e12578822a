package e2e_test

import (
	"strings"
	"testing"
)

func TestShellRunsACommandInTheCell(t *testing.T) {
	onBothRunners(t, func(t *testing.T, config string) {
		p := newProject(t, config+"workdir: sub\naxes: {kind: [a, b]}\nenv: {OWN: 'a b'}\nsecrets: TOKEN\nbuild: echo the build; false", files{"sub/file": "of the source\n"})
		p.env = []string{"TOKEN=the token"}
		id := "here_gfx90a_kind-b"
		if strings.HasPrefix(config, oneImage) {
			id = "6.2_gfx90a_kind-b"
		}
		command := p.command("gfxmatrix", "shell", "--cell", id, "--", "sh", "-c", `cat - file; echo $GFX $MATRIX_KIND $OWN $(amdgpu-arch) $TOKEN; echo apart >&2; rm file; exit 7`)
		command.Stdin = strings.NewReader("typed\n")
		printed, _ := command.Output() // The status is checked next.
		wantEqual(t, "status", command.ProcessState.ExitCode(), 7)
		wantEqual(t, "output", string(printed), "typed\nof the source\ngfx90a b a b gfx90a ***\n")
		wantEqual(t, "the user's file", p.read("sub/file"), "of the source\n")
		wantIn(t, p.exec(2, "gfxmatrix", "shell", "--cell", "absent"), "absent")

		wantIn(t, p.exec(2, "gfxmatrix", "shell"), "--cell", "  "+id+"\n")

		needProgram(t, "script")
		terminal := p.command("script", "--quiet", "--return", "--command", "gfxmatrix shell --cell "+id, "/dev/null")
		terminal.Stdin = strings.NewReader("test -t 0 && echo \"flags: $HIPFLAGS\"; exit 5\n")
		printed, _ = terminal.CombinedOutput()
		wantEqual(t, "status on a terminal", terminal.ProcessState.ExitCode(), 5)
		wantIn(t, string(printed), "echo the build; false", "flags: --offload-arch=gfx90a")
	})
}

func TestModuleGivesACellsContainer(t *testing.T) {
	moduleTest(t)
	p := newProject(t, oneImage+noKernels+"workdir: sub\nbuild: 'false'", files{"sub/file": "of the source\n"})
	wantIn(t, p.call(0, "cell", "--id", "6.2_gfx90a", "with-exec", "--args", "sh,-c,cat file; echo $GFX $(rocm_agent_enumerator)", "stdout"),
		"of the source\ngfx90a gfx000 gfx90a\n")
}

func TestRowGetsWhatItsBuildAsksFor(t *testing.T) {
	engineTest(t)
	config := realRow("trixie") + "gfx: [gfx90a, gfx1030]\n" + noKernels
	p := newProject(t, config, files{
		"Makefile": "all:\n\tninja --version\n\tg++ -E version.cpp >/dev/null\n", "version.cpp": "#include <rocprim/rocprim_version.hpp>\n",
	})
	o := p.run(0).want(grid{"trixie_gfx90a": "pass", "trixie_gfx1030": "pass"})
	wantIn(t, strings.Join(o.Rows[0].Notes, "\n"), "packages: [ninja-build, librocprim-dev]")
	wantEqual(t, "attempts", len(o.Cells[0].Attempts), 1)
	p.exec(0, "gfxmatrix", "shell", "--cell", "trixie_gfx90a", "--", "make")

	p.configure(config + "install-missing: false")
	wantIn(t, p.run(1, "--gfx", "gfx90a").only("fail configure-error").Hint, "ninja-build")

	p.configure(config + "build: echo '#include <numa.h>' | g++ -E -")
	wantIn(t, p.run(1, "--gfx", "gfx90a").Cells[0].Hint, "libnuma-dev")
}
