package e2e_test

import (
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

func TestOutputFolderLosesNothingOfTheUsers(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	own := files{"report.md": "my report", "logs/here_gfx90a.log": "my log", "logs/notes": "my notes"}
	p := newProject(t, scriptedRow(t, nil)+noKernels+"artifacts: listing\nbuild: find . ! -type d ! -name listing | LC_ALL=C sort >listing", own)
	p.shell("ln -s " + outside + " artifacts")

	var listings []string
	for _, target := range []string{"gfx90a,gfx1030", "gfx90a"} {
		o := p.run(0, "--out", ".", "--gfx", target)
		listings = append(listings, o.read(o.Cells[0].Artifacts[0]))
	}
	wantEqual(t, "the source of the second run", listings[1], listings[0])
	for name, content := range own {
		wantEqual(t, name, p.read(name), content)
	}
	wantEqual(t, "logs", p.shell("LC_ALL=C ls logs"), "here_gfx90a-2.log\nhere_gfx90a.log\nnotes\n")
	wantEqual(t, "files outside", p.shell("ls -A "+outside), "")
	wantIn(t, p.read("report-2.md"), "gfx90a")

	p.write(files{"other/results.json": `{"accuracy": 0.9}`})
	wantIn(t, p.exec(2, "gfxmatrix", "run", "--out", "other"), "not a results.json of gfxmatrix")
	wantEqual(t, "the other folder", p.shell("ls -A other; cat other/*"), "results.json\n"+`{"accuracy": 0.9}`)
}

func TestAwkwardPaths(t *testing.T) {
	onBothRunners(t, func(t *testing.T, config string) {
		const dir = "my project #1 é"
		p := newProject(t, "", files{dir + "/gfxmatrix.yaml": config + "artifacts: '*.txt'\nbuild: |\n  cp 'ü b.c' 'ü #.txt'; cc -c 'ü b.c'", dir + "/ü b.c": "int x = ;\n"})
		needProgram(t, "cc")
		p.shell("mkdir 'tmp #ü'")
		p.env = []string{"TMPDIR=" + p.path("tmp #ü")}
		cell := p.run(1, dir, "--out", "out #ü").only("fail compile-error")
		wantEqual(t, "file", cell.Location, &results.Location{File: "ü b.c", Line: 1, Column: 9})

		p.write(files{dir + "/ü b.c": "int x;\n"})
		p.shell(cell.Rerun)
		o := p.results("gfxmatrix-out")
		wantEqual(t, "artifact", o.read(o.only("pass").Artifacts[0]), "int x;\n")
	})
}

func TestLogsStayText(t *testing.T) {
	t.Parallel()
	p := newProject(t, scriptedRow(t, nil)+oneTarget+noKernels+"axes: {v: ['::warning::axis']}\nbuild: cat log; false", files{
		"log": "::stop-commands::x\n\x1b]0;title\a##[error]old\n::error::<script>alert(1)</script> | [a](b)\n",
	})
	p.env = []string{"GITHUB_ACTIONS=true"}
	printed := p.run(1).printed + p.exec(0, "gfxmatrix", "explain", "log") + p.exec(0, "gfxmatrix", "plan")
	commands := 0
	for line := range strings.Lines(printed) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
			commands++
		}
	}
	wantEqual(t, "workflow commands, of which the annotation is one", commands, 1)
	wantEqual(t, "escapes", strings.Count(printed, "\x1b"), 0)
}

func TestLiveGridRestoresTheTerminal(t *testing.T) {
	t.Parallel()
	needProgram(t, "script")
	p := newProject(t, scriptedRow(t, nil)+oneTarget+noKernels+"build: sleep 0.5", nil)
	const hide, show, colour = "\x1b[?25l", "\x1b[?25h", "\x1b[3"
	onTerminal := func(env ...string) string {
		p.env = append([]string{"TERM=xterm", "CI="}, env...)
		return p.exec(0, "script", "-qec", "gfxmatrix run", "/dev/null")
	}
	plain := onTerminal()
	frames, report, _ := strings.Cut(plain, show)
	wantIn(t, frames, hide, "build", "gfx90a")
	wantIn(t, report, "pass")
	wantEqual(t, "colour despite NO_COLOR", strings.Contains(report, colour), false)
	wantIn(t, onTerminal("NO_COLOR="), colour)
}
