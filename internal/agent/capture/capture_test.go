package capture

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

// fakeClang lists two device jobs for -###, and otherwise prints its arguments.
const fakeClang = `#!/bin/sh
case $* in
*-###) echo ' "clang" "-cc1" "-fcuda-is-device" "-target-cpu" "gfx90a" "-target-feature" "-xnack" "-target-feature" "+sramecc"
 "clang" "-cc1" "-fcuda-is-device" "-target-cpu" "gfx1100"
 "clang" "-cc1" "-target-cpu" "x86-64"' >&2 ;;
*fragile*-dD*) kill -SEGV $$ ;;
*) echo "$*" ;;
esac
`

const backendError = "fatal error: error in backend: unsupported libcall legalization\n"

// save captures a crashed command in a project with the given files.
func save(t *testing.T, command string, files map[string]string) (saved Command, read func(string) string) {
	t.Helper()
	project, dir := t.TempDir(), filepath.Join(t.TempDir(), "0")
	compiler := filepath.Join(t.TempDir(), "clang++")
	if err := os.WriteFile(compiler, []byte(fakeClang), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		name = filepath.Join(project, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	failed := job.Command{Args: strings.Fields(compiler + " " + command), Dir: project, Output: backendError, Exit: job.Exit{Code: 1}}
	if !Save(failed, exec.Command(compiler), dir) {
		t.Fatal("nothing was saved")
	}
	read = func(name string) string {
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(string(content))
	}
	if err := json.Unmarshal([]byte(read(CommandFile)), &saved); err != nil {
		t.Fatal(err)
	}
	return saved, read
}

func line(command Command) string {
	var words []string
	for _, a := range command.Arguments {
		if words = append(words, a.Words...); a.Source != nil {
			words = append(words, "<"+a.Source.Language+">")
		}
	}
	return strings.Join(words, " ")
}

func want[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestSourceIsPreprocessedForEachSide(t *testing.T) {
	saved, read := save(t, "--offload-arch=native -O2 @flags -Xclang -include-pch -Xclang h.pch -Xclang -include -Xclang h.h "+
		"-MD -MF k.d -save-temps -mllvm -global-isel -o k.o -c -x hip k.cpp", map[string]string{"flags": "\uFEFF-I 'a b'\r\n-DN=\\\"1\\\"\r\n"})
	want(t, "command", line(saved), "--offload-arch=native -O2 -save-temps=obj -mllvm -global-isel -c <hip>")
	want(t, "targets", saved.Targets, []string{"gfx90a:sramecc+:xnack-", "gfx1100"})
	want(t, "links", saved.Links, false)
	source := saved.Arguments[len(saved.Arguments)-1].Source
	const options = `-O2 -I a b -DN="1" -Xclang -include -Xclang h.h -mllvm -global-isel -w -x hip k.cpp `
	want(t, "host", read(source.Host), options+"--offload-arch=native --cuda-host-only -dD -E")
	want(t, "device", read(source.Device["gfx1100"]), options+"--offload-arch=gfx1100 --cuda-device-only -dD -E")
}

func TestLinkKeepsTheProjectsInputs(t *testing.T) {
	saved, read := save(t, "-fgpu-rdc a/k.o b/k.o -Lout -lmine -lm -Wl,--version-script=names,-soname,libx.so -o libx.so main.c", map[string]string{
		"a/k.o": "A", "b/k.o": "B", "out/libmine.a": "archive", "names": "{}", "libx.so": "old",
	})
	want(t, "command", line(saved),
		"-fgpu-rdc inputs/k.o inputs/1-k.o -Lout inputs/libmine.a -lm -Wl,--version-script=inputs/names,-soname,libx.so <c++>")
	want(t, "links", saved.Links, true)
	want(t, "second object", read("inputs/1-k.o"), "B")
}

func TestOnlyCrashesAreSavedAndEachOnce(t *testing.T) {
	dump := func(address, function string) string {
		return "Stack dump:\n0.\tProgram arguments: clang " + address + ".hip\n #0 0x" + address + " " + function + "() (libLLVM.so+0x12)\n"
	}
	parent := t.TempDir()
	for i, c := range []struct {
		output string
		code   int
		saved  bool
	}{
		{"k.hip:1:1: error: unknown type name 'x'\n", 1, false},
		{"clang: error: unable to execute command: Killed\nclang: error: clang frontend command failed due to signal\n", 254, false},
		{"", 137, false},
		{"", 139, true},
		{backendError, 1, true},
		{"k.hip:2:2: warning: unused\n" + backendError, 1, false},
		{"error in backend: Cannot select: 0x55: f32 = fadd\n", 70, true},
		{"error in backend: Cannot select: 0x66: f32 = fadd\n", 70, false},
		{"error in backend: Cannot select: 0x66: f64 = fadd\n", 70, true},
		{dump("7f01", "parse"), 1, true},
		{dump("7f02", "parse"), 1, false},
		{dump("7f03", "emit"), 1, true},
	} {
		failed := job.Command{Args: []string{"/usr/bin/ld"}, Output: c.output, Exit: job.Exit{Code: c.code}}
		want(t, c.output, Save(failed, exec.Command("ld"), filepath.Join(parent, string(rune('a'+i)))), c.saved)
	}
}

func TestLoopPragmasKeepTheValuesOfMacros(t *testing.T) {
	var got strings.Builder
	err := expandPragmas(&got, strings.NewReader("# 1 \"<built-in>\"\n#define N 2\n# 1 \"k\"\n"+
		"#define TILE (N*N4)\n#pragma unroll TILE\n#undef N\n#pragma clang loop unroll_count(N)\nint N;"))
	want(t, "error", err, nil)
	want(t, "text", got.String(), "# 1 \"<built-in>\"\n# 1 \"k\"\n\n#pragma unroll (2*N4)\n\n#pragma clang loop unroll_count(N)\nint N;")
}

func TestCrashOfThePreprocessorKeepsTheMacros(t *testing.T) {
	saved, read := save(t, "-DA -D B=x=y -UC -c fragile.cpp", nil)
	want(t, "source", read(saved.Arguments[1].Source.Host),
		"#define A 1\n#define B x=y\n#undef C\n-DA -D B=x=y -UC -w -x c++ fragile.cpp -frewrite-includes -Xclang -disable-pragma-debug-crash -E")
}
