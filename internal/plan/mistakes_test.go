package plan

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode"
)

type mistake struct {
	config string
	line   int
	want   string
}

var mistakes = []mistake{
	{"rocm: 6.2\ngfz: gfx90a", 2, `unknown key "gfz"; did you mean "gfx"?`},
	{"gpu_test: x", 1, `unknown key "gpu_test"; did you mean "gpu-test"?`},
	{"retry:\n  atempts: 2", 2, `unknown key "atempts"; did you mean "attempts"?`},
	{"rocm:\n- name: a\n  imag: b", 3, `unknown key "imag"; did you mean "image"?`},
	{"jobs: 1\r\n\r\njobs: 2\r\n", 3, `duplicate key "jobs", first on line 1`},
	{"- gfx90a", 1, "expected keys with values"},
	{"jobs: 1\n---\njobs: 2", 3, "a second YAML document"},
	{"jobs: 1\nenv:\n\tA: b", 3, "indent with spaces, not tabs"},
	{"rocm:\n- name:\u00a0a\n  image: b", 3, "replace the no-break space on line 2"},
	{"jobs: 1\ngfx: [gfx90a\nrocm: 6.2\n", 2, `invalid YAML in "gfx: [gfx90a"`},
	{"exclude:\n- gfx: gfx90a\n  rocm: >=6.2\n", 3, "put quotes around"},
	{"jobs: 1\nignore:\n- *.png\n", 3, "put quotes around"},
	{"jobs: 1\nbuild: echo a: b\nfuse: true", 2, "put quotes around"},
	{"jobs: 1\ngfx: *nowhere", 2, "nowhere"},
	{"exclude:\n- rocm: !=6.2", 2, "for a tag; put the value in quotes"},
	{"env:\n  A: {{ b }}", 2, "put quotes around"},
	{"env: {<<: 1}", 1, "a mapping to merge"},
	{"env: {A: caf\xe9}", 1, "save the file as UTF-8"},

	{"gfx:\n- gfx942\n- gfx90aa", 3, `unknown target "gfx90aa"; did you mean "gfx90a"?`},
	{"gfx: MI300Z", 1, `unknown target "MI300Z"; did you mean "MI300`},
	{"gfx: gfx90a:xnak+", 1, `unknown feature "xnak+"; did you mean "xnack+"?`},
	{"gfx: gfx1100:xnack+", 1, "gfx1100 has no xnack feature"},
	{"gfx:\n- gfx942\n- MI300X", 3, `duplicate target "MI300X": it is the same as "gfx942" at gfxmatrix.yaml:2`},
	{"jobs: 1\ngfx: []", 2, "the matrix is empty"},
	{"jobs: 1\nrocm: []", 2, "the matrix is empty"},

	{"rocm: [6.2, hots]", 1, `unknown ROCm release or row "hots"; did you mean "host"?`},
	{"rocm: v6.2", 1, `"v6.2"; did you mean "6.2"?`},
	{"rocm: 6", 1, `"6"; did you mean "6.0"?`},
	{"rocm:\n- 6.2\n- 6.2.0", 3, `duplicate row "6.2.0": it is the same as "6.2"`},
	{"rocm: [{image: a}]", 1, "the row has no name"},
	{"rocm: [{name: a}]", 1, `row "a" needs an image`},
	{`rocm: [{name: "a\nb", image: a}]`, 1, "control character"},
	{"rocm: [{name: a, image: b, path: /c}]", 1, "only one of image, dockerfile and path"},
	{"rocm: [{name: a, image: b, args: {A: b}}]", 1, "no dockerfile"},
	{"rocm: [{name: a, image: b, version: latest}]", 1, `version "latest" is not a release`},
	{"rocm: [{name: 6.2, version: 6.3}]", 1, "its version cannot be 6.3"},
	{"rocm: [{name: a, image: 'b c'}]", 1, `image "b c" is not an address`},
	{"rocm: [{name: a, path: ~/rocm}]", 1, "is not expanded"},
	{"rocm: [{name: a, dockerfile: docker/Dockerfil}]", 1, `did you mean "docker/Dockerfile"?`},
	{"rocm: [{name: a, dockerfile: docker}]", 1, "is not a file"},

	{"axes:\n  backend: []", 2, `axis "backend" has no values`},
	{"axes: {backend: [HIP, HIP]}", 1, `duplicate backend "HIP"`},
	{"axes: {a-b: 1, A_B: 2}", 1, "would both be MATRIX_A_B"},
	{"axes: {gfx: gfx90a}", 1, "has a meaning of its own"},
	{"axes: {a b: 1}", 1, "cannot name an axis"},
	{"axes: {code_object: 5}", 1, `did you mean "code-object"?`},
	{"axes: {code-object: five}", 1, `code-object "five" is not a version`},
	{"axes: {a: [{b: c}]}", 1, "expected one value"},

	{"exclude:\n- gfx: gfx908", 2, `exclude matches nothing: no cell has gfx "gfx908"; did you mean "gfx90a"?`},
	{"exclude:\n- gfx: gfx90a\n  rocm: 6.3", 3, `no cell has rocm "6.3"; did you mean "6.2"?`},
	{"exclude: {rocm: '>7'}", 1, `no cell has rocm ">7"`},
	{"exclude: {rocm: '<six'}", 1, `"<six" is not a range`},
	{"axes: {backend: HIP}\nexclude: {backend: hip}", 2, `no cell has backend "hip"; did you mean "HIP"?`},
	{"axes: {backend: HIP}\nexclude: {bakend: HIP}", 2, `unknown key "bakend"; did you mean "backend"?`},
	{"exclude: {reason: slow}", 1, "would remove every cell"},
	{"exclude: {gfx: }", 1, "gfx has no value"},
	{"jobs: 1\nexclude: {rocm: 6}", 2, "the matrix is empty"},
	{"include: {rocm: 6.4}", 1, "needs gfx too"},
	{"include: {gfx: gfx908}", 1, "needs rocm too"},
	{"include: {rocm: '>7', gfx: gfx90a}", 1, `needs one release in place of ">7"`},
	{"include: {rocm: 6.4, gfx: [gfx90a, gfx942]}", 1, "gfx takes one value in include"},
	{"include:\n- {rocm: 6.4, gfx: gfx942}\n- {rocm: 6.4.0, gfx: MI300X}", 3, `duplicate cell "6.4_gfx942"`},
	{"include:\n- {rocm: 6.4, gfx: gfx942}\n- {rocm: 6.4, gfx: gfx942, flags: ''}", 3, `it is the same as "6.4_gfx942"`},
	{"include: [{}]", 1, "adds nothing"},

	{"gfx: nvidia", 1, `unknown target "nvidia"; write a target`},
	{"gfx: rdna3:xnack+", 1, "gfx1100 has no xnack feature"},
	{"rocm: newest", 1, `unknown ROCm release or row "newest"; write a release`},
	{"exclude: {gfx: rdna4}", 1, `no cell has gfx "rdna4"`},
	{"include: {gfx: rdna4}", 1, "needs rocm too"},
	{"tiers: {pr: some}", 1, "pr: expected all, or a list"},
	{"tiers:\n  pr:", 2, "tier pr has no entries"},
	{"tiers: {pr: [{}]}", 1, "for every cell, write all"},
	{"tiers: {a b: all}", 1, "cannot name a tier"},
	{"rocm: '>=99'", 1, `no release that gfxmatrix knows is in the range ">=99"`},
	{"rocm: '>=six'", 1, `">=six" is not a range`},
	{"tiers: {pr: {gxf: gfx90a}}", 1, `unknown key "gxf"; did you mean "gfx"?`},
	{"test: ! [a, b]", 1, "takes the ! for a tag"},
	{"test: [! 'a b', c]", 1, "takes the ! for a tag"},

	{"known: {cause: compiler-crsh}", 1, `unknown cause "compiler-crsh"; did you mean "compiler-crash"?`},
	{"known: {cause: network}", 1, "cannot be tolerated"},
	{"known: {reason: flaky}", 1, "would tolerate every failure"},
	{"known:\n- gfx: gfx90a\n  match: #error wave64", 3, "match has no value; if it starts with #, put it in quotes"},
	{"known: {gfx: gfx90a, match: ' '}", 1, "match has no value"},
	{"known:\n- gfx: gfx90a\n  cause:", 3, "cause has no value"},
	{"known:\n- match: a\n  rocm: ''", 3, "rocm has no value"},
	{"known: {mach: x}", 1, `did you mean "match"?`},
	{"known: {match: [a, b]}", 1, "takes one value"},
	{`known: {match: "a\nb"}`, 1, "several lines"},
	{"axes: {b: HIP}\nknown: {b: HIPP}", 2, `known matches nothing: no cell has b "HIPP"; did you mean "HIP"?`},
	{"rules: {match: a}", 1, "needs a cause"},
	{"rules: {cause: network}", 1, "either match or regex"},
	{"rules:\n- cause: network\n  regex: a(", 3, "missing closing )"},
	{"rules: {regex: 'a|', cause: network}", 1, "would match every log"},
	{"rules: {match: a, cause: networks}", 1, `did you mean "network"?`},

	{"image: rocm/dev-ubuntu-22.04:6.2", 1, "has a tag"},
	{"variant: completed", 1, `not "completed"; did you mean "complete"?`},
	{"verify: if_built", 1, `not "if_built"; did you mean "if-built"?`},
	{"apt-mirror: mirror.example", 1, "is not an address"},
	{"ca-certs: Makefile", 1, "holds no PEM certificate"},
	{"ca-certs: none.pem", 1, "no such file"},
	{"packages: [git, --force]", 1, `"--force" is not a package`},
	{"packages: git-", 1, `"git-" is not a package`},
	{"setup-files: install_deps.sh", 1, `did you mean "install-deps.sh"?`},
	{"setup-files: '*.txt'", 1, "matches no file"},
	{"workdir: samples/saxy", 1, `did you mean "samples/saxpy"?`},
	{"workdir: Makefile", 1, "is not a folder"},
	{"workdir: ..", 1, "outside the project"},
	{"workdir: docker", 1, `nothing to build: workdir "docker"`},
	{"artifacts: /etc/*", 1, "outside the project"},
	{"artifacts: a/../../*", 1, "outside the project"},
	{"artifacts: '{a,..}/*'", 1, "outside the project"},
	{"artifacts: '{..}/*'", 1, "is not a valid pattern"},
	{"artifacts: 'a['", 1, "is not a valid pattern"},
	{"ignore: '!'", 1, "names no file to keep"},
	{"ignore: ./", 1, "the whole project"},
	{"env: {A-B: c}", 1, `"A-B" is not a variable's name`},
	{"env: [A=b]", 1, `expected keys with values`},
	{"env: {GFX: gfx90a}", 1, "GFX is set by gfxmatrix"},
	{"env:\n  PATH: /opt/bin:${PATH}", 2, "PATH refers to itself, but values are literal"},
	{"secrets: TOKEN=hunter2", 1, `"TOKEN=..." is not a variable's name`},
	{"env: {TOKEN: a}\nsecrets: TOKEN", 2, "also set by env on line 1"},
	{"cmake-args: -DA=b", 1, "there is no CMakeLists.txt"},
	{`cmake-args: -DA="b`, 1, "quotes are closed"},
	{"jobs: 0", 1, `jobs: expected a whole number from 1 to 100000, found "0"`},
	{"timeout: 60", 1, `expected a duration with a unit, such as 90s, 60m or 1h30m, found "60"`},
	{"timeout: -1s", 1, "expected a duration"},
	{"retry: 3", 1, `such as "attempts: ..."`},
	{"fuse: maybe", 1, `fuse: expected true or false, found "maybe"`},
}

func TestMistakesAreNamed(t *testing.T) {
	for _, m := range mistakes {
		t.Run(m.config, func(t *testing.T) {
			_, err := Load(makeProject(t, m.config), "", Selection{})
			expectError(t, err, fmt.Sprintf("gfxmatrix.yaml:%d: ", m.line), m.want)
		})
	}
}

func TestALongMistakeKeepsItsRemedy(t *testing.T) {
	_, err := Load(makeProject(t, "gfx: gfx90a"+strings.Repeat("a", 100_000)), "", Selection{})
	expectError(t, err, "gfxmatrix.yaml:1: unknown target", `did you mean "gfx90a"?`)
	if err != nil && len(err.Error()) > 600 {
		t.Errorf("the message has %d bytes", len(err.Error()))
	}
}

// FuzzLoad wants any file to give either a plan, or one harmless line that names the file.
func FuzzLoad(f *testing.F) {
	f.Add(readFile(f, release1))
	f.Add(`env: {"a\n::error::\e[2J": [b]}`)
	f.Add(`include: {"a\rb": }`)
	for _, m := range mistakes {
		f.Add(m.config)
	}
	dir := makeProject(f, "")
	namesFile := regexp.MustCompile(`^gfxmatrix\.yaml[: ]`)
	f.Fuzz(func(t *testing.T, config string) {
		p, err := Load(files{defaultFile: config}.writeTo(t, dir), "", Selection{})
		if err == nil {
			expectSafeIDs(t, p)
		} else if !namesFile.MatchString(err.Error()) || strings.ContainsFunc(err.Error(), unicode.IsControl) {
			t.Errorf("got the error %q", err)
		}
	})
}
