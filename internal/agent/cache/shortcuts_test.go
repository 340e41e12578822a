package cache

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// forgetJobs removes the entries of a driver's jobs. Only a whole command's entry, which is stored last, stays.
func (c *cell) forgetJobs() {
	c.t.Helper()
	for _, entry := range newestFirst(filepath.Join(string(storeIn(c.settings.Dir)), "keys"))[1:] {
		must(c.t, os.Remove(entry.path))
	}
}

func TestWholeCommandIsFoundWithoutItsJobs(t *testing.T) {
	source := kernel + "#ifdef __HIP_DEVICE_COMPILE__\n#include <device.h>\n#else\n#include <host.h>\n#endif\n[[deprecated]] void old();\nvoid f() { old(); }"
	const line = "HIP -c k.hip -MD -Ifirst -Isecond -lunused @flags"
	for _, change := range []files{{"second/device.h": "#warning new"}, {"first/host.h": "#warning new"}, {"flags": "--offload-arch=gfx908"}} {
		c := newContainer(t, files{"k.hip": source, "second/device.h": "", "second/host.h": "", "flags": "--offload-arch=gfx90a"})
		c.wantRuns(allJobs, line)
		c.forgetJobs()
		if made := c.wantRuns(0, line); strings.Count(made["(stderr)"], "'old' is deprecated") != 2 || made["k.d"] == "" {
			t.Errorf("got the warnings %q and the dependencies %q", made["(stderr)"], made["k.d"])
		}
		c.write(change)
		c.wantRuns(allJobs, line)
	}
}

func TestWholeCommandDependsOnWhatTheDriverReads(t *testing.T) {
	c := newContainer(t, files{"k.hip": kernel + "int n = VALUE;", "own.cfg": "-DVALUE=1"})
	const line = "HIP --config ./own.cfg -c k.hip --offload-arch=gfx90a"
	c.compile(line)
	c.write(files{"own.cfg": "-DVALUE=undeclared"})
	c.wantFailure(line, "undeclared")
}

func TestWarningThatQuotesAMacroIsNotShared(t *testing.T) {
	onBothCompilers(t, func(t *testing.T, compiler string) {
		c := newContainer(t, files{"a.cpp": "#if ARCH == 1\n#define CALL old() // one\n#else\n#define CALL old() // two\n#endif\n[[deprecated]] int old();\nint n = CALL;"})
		c.compile(compiler + " -DARCH=1 -c a.cpp")
		c.compile(compiler + " -DARCH=2 -c a.cpp")
	})
}

func TestCMakeTrialIsFoundUnderOtherRandomNames(t *testing.T) {
	c := newContainer(t, nil)
	root := c.settings.Source
	trial := func(name, source, line string, wantMisses int) {
		t.Helper()
		c.settings.Source = root + "/CMakeFiles/CMakeScratch/TryCompile-" + name
		c.write(files{"src.cpp": source, "CMakeFiles/cmTC_" + name + ".dir/.keep": ""})
		line += " -MD -o CMakeFiles/cmTC_" + name + ".dir/src.o -c SRC/src.cpp"
		if !strings.Contains(line, " -v") {
			c.wantRuns(wantMisses, line)
			return
		}
		// What -v prints holds the names of temporary files, so it differs between any two compiles.
		before := misses.Load()
		made := c.outcome(line, c.run)
		if got := int(misses.Load() - before); got != wantMisses || !strings.Contains(made["(stderr)"], "#include <...> search starts here") ||
			!strings.Contains(made["(stderr)"], "cmTC_"+name) || !strings.HasPrefix(made["CMakeFiles/cmTC_"+name+".dir/src.o"], elfMagic) {
			t.Errorf("%s: %d misses, want %d; it printed\n%s", line, got, wantMisses, made["(stderr)"])
		}
	}
	trial("aaaaa", "#warning here\n", "g++", 1)
	trial("bbbbb", "#warning here\n", "g++", 0)
	trial("ccccc", "const char *here = __FILE__;", "g++", 1)
	trial("ddddd", "const char *here = __FILE__;", "g++", 1)
	trial("eeeee", "", "g++ -v", 1)
	trial("fffff", "", "g++ -v", 0)
	trial("ggggg", kernel, "HIP -v --offload-arch=gfx90a -x hip", allJobs)
	trial("hhhhh", kernel, "HIP -v --offload-arch=gfx90a -x hip", 0)
	trial("iiiii", kernel, "HIP -v --offload-arch=gfx908 -x hip", deviceJobs)
}

// fakeHipcc adds the flags in a file and a variable, and reports its call as the shim in front of clang does.
const fakeHipcc = `#!/bin/sh
read -r flags <flags
printf '\036clang\037\036' >&2
printf '%s\037' clang++ $flags $HIPCC_COMPILE_FLAGS_APPEND "$@" >&2
printf '\036\036' >&2
case $flags in *warn*) echo a warning ;; *look*) test -e "$2" || true ;; esac
`

func TestHipccRunsOnceForEachSetOfFlags(t *testing.T) {
	c := newContainer(t, files{"hipcc": fakeHipcc, "flags": "-O3\n"})
	must(t, os.Chmod(filepath.Join(c.settings.Source, "hipcc"), 0o755))
	want := func(wantMisses int, line, call string) {
		t.Helper()
		before := misses.Load()
		got, ok := TranslateHipcc(c.command("./hipcc " + line))
		if !ok {
			got.Args = nil
		}
		if missed := int(misses.Load() - before); missed != wantMisses || !slices.Equal(got.Args, strings.Fields(call)) {
			t.Errorf("%s: got %q after %d dry runs, want %q after %d", line, got.Args, missed, call, wantMisses)
		}
	}
	want(1, "-c a.hip -o a.o -MF a.d", "clang++ -O3 -c a.hip -o a.o -MF a.d")
	want(0, "-c src/b.hip -o b.hip.o -MF b.d", "clang++ -O3 -c src/b.hip -o b.hip.o -MF b.d")
	want(1, "-c b.c -o b.o -MF b.d", "clang++ -O3 -c b.c -o b.o -MF b.d")
	want(1, "-c a.hip -DA", "clang++ -O3 -c a.hip -DA")
	want(1, "-c a.hip -DB", "clang++ -O3 -c a.hip -DB")
	c.env = []string{"HIPCC_COMPILE_FLAGS_APPEND=-g"}
	want(1, "-c a.hip -DB", "clang++ -O3 -g -c a.hip -DB")
	c.write(files{"flags": "-O1\n"})
	want(1, "-c a.hip -DB", "clang++ -O1 -g -c a.hip -DB")

	for _, line := range []string{"a.hip", "-c a.hip b.hip", "-c a.hip lib.a", "-c a.hip @more", "-c a.hip -DA=$HOME", "--version"} {
		want(0, line, "")
	}
	c.env, c.settings.Secrets = []string{`TOKEN=a&"secret`}, []string{"TOKEN"}
	for _, flags := range []string{"-warn", "-look", `-DTOKEN=a&"secret`} {
		c.write(files{"flags": flags + "\n"})
		want(1, "-c a.hip", "")
	}
}

func TestCompilerIsComparedByContent(t *testing.T) {
	c := newContainer(t, files{"a.c": "int n;"})
	assembler, err := exec.LookPath("as")
	must(t, err)
	tools := t.TempDir()
	must(t, os.WriteFile(tools+"/as", []byte("#!/bin/sh\n#echo broken >&2; exit 1\nexec "+assembler+" \"$@\"\n"), 0o755))
	line := "gcc -c a.c -B" + tools
	c.wantRuns(1, line)
	c.wantRuns(0, line)
	rewrite(t, tools+"/as", "#echo", " echo")
	c.wantFailure(line, "broken")
}
