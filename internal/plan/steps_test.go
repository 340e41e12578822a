package plan

import (
	"os/exec"
	"strings"
	"testing"
)

func TestEachItemOfAStepMustSucceed(t *testing.T) {
	for items, want := range map[string]string{
		`["false && echo built", "echo next"]`:                          "failed",
		`["true && echo built", "echo next"]`:                           "built next",
		`["! true", "echo next"]`:                                       "failed",
		`["! false # fine", "# a comment", "echo next"]`:                "next",
		`["{ false && true; }", "echo next"]`:                           "failed",
		`["false && true;", "echo next"]`:                               "failed",
		`["false || true", "echo next"]`:                                "next",
		`["false && true; echo same", "echo next"]`:                     "same next",
		`["cd / && export A=b", "echo $PWD$A"]`:                         "/b",
		`["for i in 1 2; do", "echo $i", "done", "echo next"]`:          "1 2 next",
		`["if true; then", "false && true", "fi", "echo next"]`:         "failed",
		`["if false; then", "true", "else", "echo no", "fi", "echo x"]`: "no x",
		`["false &&", "echo a", "echo next"]`:                           "failed",
		`["true && echo a \\", "b", "echo next"]`:                       "a b next",
		`["cat <<E && false && true", "text", "E", "echo next"]`:        "text failed",
		`["set +e", "false && true", "echo $?"]`:                        "1",
		`["sleep 0 && true &", "wait", "echo next"]`:                    "next",
		`["false && true", "echo next; echo $((echo a); (echo b))"]`:    "failed",
	} {
		out, err := exec.Command("bash", "-e", "-o", "pipefail", "-c", planOf(t, "build: "+items).Builds[0].Script).CombinedOutput()
		if err != nil {
			out = append(out, " failed"...)
		}
		expect(t, items, strings.Join(strings.Fields(string(out)), " "), want)
	}
}

func TestACommandIsReadAsTyped(t *testing.T) {
	for typed, want := range map[string]string{
		`! grep -q spill build.log`:       `! grep -q spill build.log`,
		`!  true`:                         `!  true`,
		`&check ! grep é x # why`:         `! grep é x`,
		"\n- ! a\n- ! b":                  "! a\n(exit $?)\n! b",
		`[é, ! a]`:                        "é\n! a",
		`! './my app'`:                    `! './my app'`,
		`! [ -s errors.txt ]`:             `! [ -s errors.txt ]`,
		`[ ! -s errors.txt ]`:             `[ ! -s errors.txt ]`,
		`[ $GFX = gfx90a ]`:               `[ $GFX = gfx90a ]`,
		"\n- make\n- [ -x app ] # built":  "make\n[ -x app ] # built",
		`[[ -x app ]]`:                    `[[ -x app ]]`,
		`grep -q ' #pragma' a.h`:          `grep -q ' #pragma' a.h`,
		`! grep "a #b" x # why`:           `! grep "a #b" x # why`,
		"cmake . \\\n  -DA=b \\\n  -DC=d": "cmake . \\\n-DA=b \\\n-DC=d",
		"cmake .\n  -DA=b\n\n  make":      "cmake . -DA=b\nmake",
		`[ make -j2 check ]`:              `make -j2 check`,
		`[ ! grep -q x log ]`:             `! grep -q x log`,
		`make # it's quick`:               `make`,
		`"! a"`:                           `! a`,
		`!!str a`:                         `a`,
		"|\n  ! a # b\n":                  "! a # b\n",
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			p := planOf(t, strings.ReplaceAll("\ufeff# é\ntest: "+typed, "\n", lineEnd))
			expect(t, typed, p.Test, want)
			expect(t, "notes", p.Notes, nil)
		}
	}
	expect(t, "any other value", planOf(t, "env: {A: ! b}").Rows[0].Env["A"], "! b")
}

func TestNotes(t *testing.T) {
	const named = "rocm: [{name: mine, image: a}]\n"
	for config, want := range map[string]string{
		named + "variant: complete":                       "gfxmatrix.yaml:2: variant does nothing for mine",
		named + "image: a/b":                              "gfxmatrix.yaml:2: image does nothing for mine",
		"rocm: host\napt-mirror: http://m.example":        "gfxmatrix.yaml:2: apt-mirror does nothing for host",
		"build: make\ncmake-args: -DA=b":                  "gfxmatrix.yaml:2: cmake-args does nothing, since build is set",
		"build: a\nrocm: {name: 6.4, cmake-args: -DA}":    "gfxmatrix.yaml:2: cmake-args does nothing",
		"known:\n- match: warning #177 # old":             `gfxmatrix.yaml:2: YAML reads "#177 # old" as a comment, so match is only "warning"`,
		"known:\n- match: warning # old\n- match: 'a #b'": "",
		"build: make\npreset: a":                          "gfxmatrix.yaml:2: preset does nothing",
		"setup-files: Makefile":                           "gfxmatrix.yaml:1: setup-files does nothing",
		"test:\n  echo start\n  ctest\n  ls":              "gfxmatrix.yaml:2: YAML joins the lines of test into one command",
		"build: [hipcc -Wl,-s a.hip]":                     `gfxmatrix.yaml:1: YAML starts a new item of build at the comma before "-s a.hip"`,
		"rocm: [6.0, 6.2]\nimage: a/dev-ubuntu-24.04":     "gfxmatrix.yaml:2: ROCm 6.0 is not known to exist for Ubuntu 24.04, so that row uses a/dev-ubuntu-22.04:6.0",
		"rocm: [7.2, 7.10, 7.14]":                         "ROCm 7.10 is a preview from TheRock",
		"rocm: [6.4, host]\nimage: a/b\nvariant: plain":   "",
	} {
		if got := planOf(t, config).Notes; len(got) > 1 || (len(got) == 0) != (want == "") || !strings.HasPrefix(strings.Join(got, ""), want) {
			t.Errorf("%q gave the notes %q, want one that starts with %q", config, got, want)
		}
	}
}
