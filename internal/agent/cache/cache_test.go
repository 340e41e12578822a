package cache

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const kernel = `#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
__device__ int counter;
__global__ void k(int *x) { *x = counter; }
`

// A HIP compile has four jobs: the device's compiler, its linker, the bundler and the host's compiler.
const deviceJobs, allJobs = 3, 4

func onBothCompilers(t *testing.T, test func(t *testing.T, compiler string)) {
	for _, compiler := range []string{"g++", "clang++-15"} {
		t.Run(compiler, func(t *testing.T) { test(t, compiler) })
	}
}

func TestHitRepeatsWarningsAndDependencies(t *testing.T) {
	onBothCompilers(t, func(t *testing.T, compiler string) {
		c := newContainer(t, files{"a.cpp": "#include \"a.h\"\nint f() { int unused; return 1; }", "a.h": "", "x/.keep": "", "y/.keep": ""})
		c.wantRuns(1, compiler+" -Wall -g -MMD -MP -c a.cpp -o x/a.o")
		made := c.wantRuns(0, compiler+" -Wall -g -MMD -MP -c a.cpp -o y/a.o")
		if !strings.Contains(made["(stderr)"], "unused") || made["y/a.d"] != "y/a.o: a.cpp a.h a.h:" {
			t.Errorf("got the warnings %q and the dependencies %q", made["(stderr)"], made["y/a.d"])
		}
		c.write(files{"elsewhere.h": ""})
		c.wantRuns(0, compiler+" -Wall -g -MMD -MP -c a.cpp -o x/a.o")
	})
}

func TestEveryInputIsSeen(t *testing.T) {
	for name, test := range map[string]struct {
		source string
		change files
	}{
		"edited header":  {"#include <a/b/c/d/e.h>", files{"second/a/b/c/d/e.h": "int changed;"}},
		"hidden header":  {"#include <a/b/c/d/e.h>", files{"first/a/b/c/d/e.h": "#error hidden"}},
		"hidden nearby":  {`#include "a/b/c/d/e.h"`, files{"a/b/c/d/e.h": "#error hidden"}},
		"hidden system":  {"#include <stddef.h>", files{"second/stddef.h": "#error hidden"}},
		"has include":    {"#define HAS(x) __has_include(x)\n#if HAS(<new.h>)\nint found;\n#endif", files{"first/new.h": ""}},
		"assembler file": {`asm(".incb" "in \"data\"");`, files{"data": "new"}},
	} {
		t.Run(name, func(t *testing.T) {
			onBothCompilers(t, func(t *testing.T, compiler string) {
				c := newContainer(t, files{"a.cpp": test.source + "\n", "second/a/b/c/d/e.h": "", "data": "old"})
				line := compiler + " -Ifirst -Isecond -c a.cpp"
				c.wantRuns(1, line)
				c.wantRuns(0, line)
				c.write(test.change)
				c.wantRuns(1, line)
			})
		})
	}
}

func TestLinkToAHeaderDiffersFromItsCopy(t *testing.T) {
	const header = "#pragma once\nint once;\n"
	c := newContainer(t, files{"a.cpp": "#include \"a.h\"\n#include \"b.h\"\n", "a.h": header})
	must(t, os.Symlink("a.h", filepath.Join(c.settings.Source, "b.h")))
	c.compile("clang++-15 -c a.cpp")
	c.write(files{"b.h": header})
	c.wantFailure("clang++-15 -c a.cpp", "redefinition")
}

func TestTimeIsNeverStored(t *testing.T) {
	onBothCompilers(t, func(t *testing.T, compiler string) {
		for _, env := range [][]string{nil, {"TZ=UTC0"}, {"TZ="}} {
			c := newContainer(t, files{"a.cpp": "#define JOIN(a, b) a##b\nint size = sizeof JOIN(__TI, ME__);"})
			c.env = env
			c.wantRuns(1, compiler+" -c a.cpp")
			c.wantRuns(1, compiler+" -c a.cpp")
		}
	})
}

func TestOtherOutputsAreNotLost(t *testing.T) {
	onBothCompilers(t, func(t *testing.T, compiler string) {
		c := newContainer(t, files{"a.cpp": "int f() { return 1; }"})
		for _, flags := range []string{"-g -gsplit-dwarf", "-fstack-usage", "-Wp,-MD,list.d", "-MD -MT other -MF list", "-S"} {
			c.compile(compiler + " -c a.cpp " + flags)
			c.compile(compiler + " -c a.cpp " + flags)
			c.compile(compiler + " -c a.cpp -o list.o " + flags)
		}
	})
}

func TestPreprocessorDecidesWhetherDefinitionsMatter(t *testing.T) {
	onBothCompilers(t, func(t *testing.T, compiler string) {
		c := newContainer(t, files{"a.cpp": "#if ARCH > 2\nint large;\n#endif\nint n;"})
		c.wantRuns(1, compiler+" -DARCH=1 -c a.cpp")
		c.wantRuns(0, compiler+" -D ARCH=2 -DMORE -c a.cpp")
		c.wantRuns(1, compiler+" -DARCH=3 -c a.cpp")
		c.wantRuns(0, compiler+" -DARCH=4 -c a.cpp")
		c.wantRuns(1, compiler+" -DARCH=1 -g3 -c a.cpp")
		c.wantRuns(1, compiler+" -DARCH=2 -g3 -c a.cpp")

		c.write(files{"a.cpp": "#define N ARCH\n#pragma pack(N)\nstruct s { char c; long l; };\nint size = sizeof(s);"})
		c.wantRuns(1, compiler+" -DARCH=1 -c a.cpp")
		c.wantRuns(1, compiler+" -DARCH=2 -c a.cpp")
	})
}

func TestCellsInOtherFoldersKeepTheirPaths(t *testing.T) {
	onBothCompilers(t, func(t *testing.T, compiler string) {
		for _, test := range []struct {
			source, flags string
			runs          int
		}{
			{"#warning where\nint n;", "-MD", 0},
			{"int n;", "-g -ffile-prefix-map=SRC=.", 0},
			{"const char *here = __FILE__;", "", 1},
			{"char last = __FILE__[sizeof __FILE__ - 8];", "", 1},
			{"char last = __builtin_FILE()[0];", "", 1},
		} {
			cache, line := t.TempDir(), compiler+" -O1 -c SRC/a.cpp "+test.flags
			newCell(t, cache, files{"a.cpp": test.source}).wantRuns(1, line)
			newCell(t, cache, files{"a.cpp": test.source}).wantRuns(test.runs, line)
		}
		cache := t.TempDir()
		for range 2 {
			newCell(t, cache, files{"a.cpp": "int n;"}).compile(compiler + " -g -gz -c a.cpp")
		}
	})
}

func TestHostHalfIsCompiledOnce(t *testing.T) {
	c := newContainer(t, files{"k.hip": kernel + "int f() { int unused; return 0; }"})
	const line = "HIP -O1 -g -Wall -lunused -fdata-sections -MD -c k.hip --offload-arch=%[1]s -DARCH=%[1]s"
	c.wantRuns(allJobs, fmt.Sprintf(line, "gfx90a"))
	made := c.wantRuns(deviceJobs, fmt.Sprintf(line, "gfx1030"))
	if !strings.Contains(made["k.o"], "gfx1030") || strings.Contains(made["k.o"], "gfx90a") || !strings.Contains(made["(stderr)"], "-lunused") {
		t.Errorf("the object is not for gfx1030 alone, or the driver's warning is missing from %q", made["(stderr)"])
	}
	c.wantRuns(0, fmt.Sprintf(line, "gfx90a"))
}

func TestHostHalfThatDiffersIsNotShared(t *testing.T) {
	c := newContainer(t, files{"k.hip": kernel + "int arch = ARCH;"})
	c.wantRuns(allJobs, "HIP -c k.hip --offload-arch=gfx90a -DARCH=1")
	c.wantRuns(allJobs, "HIP -c k.hip --offload-arch=gfx908 -DARCH=2")
	for _, flags := range []string{"-fgpu-rdc", "-flto", "--cuda-device-only", "--cuda-host-only", "--offload-arch=gfx906"} {
		c.compile("HIP -c k.hip -DARCH=1 --offload-arch=gfx90a " + flags)
		c.compile("HIP -c k.hip -DARCH=1 --offload-arch=gfx908 " + flags)
	}
}

func TestDeviceFailureIsTheDriversOwn(t *testing.T) {
	c := newContainer(t, files{"k.hip": kernel + "#ifdef __gfx1030__\n#include \"device.h\"\n#endif", "device.h": ""})
	c.compile("HIP -c k.hip --offload-arch=gfx1030")
	c.write(files{"device.h": "int broken = undeclared;"})
	c.wantFailure("HIP -c k.hip --offload-arch=gfx1030", "undeclared")
	c.wantRuns(deviceJobs, "HIP -c k.hip --offload-arch=gfx90a")
	c.wantFailure("HIP -c k.hip --offload-arch=gfx9999", "gfx9999")
	c.wantFailure("HIP -c k.hip --offload-arch=gfx90a --no-such-flag", "no-such-flag")
}

func TestPlainCodeIsSharedWhateverTheTarget(t *testing.T) {
	c := newContainer(t, files{"a.cpp": "int n;"})
	c.wantRuns(1, "clang++-15 -c a.cpp --offload-arch=gfx90a")
	c.wantRuns(0, "clang++-15 -c a.cpp --offload-arch=gfx1030")
	// This is how hipcc compiles it.
	c.wantRuns(allJobs, "HIP -c -x hip a.cpp --offload-arch=gfx90a")
	c.wantRuns(deviceJobs, "HIP -c -x hip a.cpp --offload-arch=gfx1030")
}

func TestCommandThatLinksIsCached(t *testing.T) {
	onBothCompilers(t, func(t *testing.T, compiler string) {
		c := newContainer(t, files{"a.cpp": "int f(); int main() { return f(); }", "b.cpp": "int f() { return 0; }", "flags": "-O1 '-DA=a b'"})
		c.compile(compiler + " @flags a.cpp b.cpp -o program")
		if made := c.wantRuns(0, compiler+" @flags a.cpp b.cpp -o program"); !strings.HasPrefix(made["program"], elfMagic) {
			t.Error("no program was linked")
		}
		c.wantFailure(compiler+" @flags a.cpp b.cpp -lmissing", "-lmissing")
	})
}

func TestCMakeIdentifiesACompilerOnce(t *testing.T) {
	c := newContainer(t, files{"CMakeFiles/4.0/CompilerIdCXX/id.cpp": "int main() {}"})
	c.settings.Source += "/CMakeFiles/4.0/CompilerIdCXX"
	first := c.outcome("g++ -v id.cpp", c.run)
	before := misses.Load()
	if second := c.outcome("g++ -v id.cpp", c.run); misses.Load() != before || !maps.Equal(first, second) || first["a.out"] == "" {
		t.Errorf("the second command missed the cache, or printed\n%s\nafter\n%s", second["(stderr)"], first["(stderr)"])
	}
}

func TestDriverIsAskedAboutItselfOnce(t *testing.T) {
	c := newContainer(t, files{"flags": "--version"})
	for _, line := range []string{"g++ --version", "gcc --version", "clang++-15 --version", "clang++-15 -print-target-triple", "clang++-15 --print-runtime-dir"} {
		c.wantRuns(1, line)
		if made := c.wantRuns(0, line); made["(stdout)"] == "" {
			t.Errorf("%s printed nothing", line)
		}
	}
	c.compile("g++ @flags")
	c.compile("clang++-15 --target=aarch64-linux-gnu -print-target-triple")
	c.wantFailure("g++ -print-target-triple", "unrecognized")
}

func TestSecretsStayOut(t *testing.T) {
	const secret = "a-secret-value"
	c := newContainer(t, files{"a.cpp": "int n;", "b.cpp": `const char *token = "` + secret + `";`})
	c.env, c.settings.Secrets = []string{"TOKEN=" + secret}, []string{"TOKEN"}
	for _, flags := range []string{"a.cpp", "a.cpp -DTOKEN=" + secret, "b.cpp"} {
		c.compile("g++ -c " + flags)
	}
	for _, file := range newestFirst(c.settings.Dir) {
		if data, _ := os.ReadFile(file.path); bytes.Contains(data, []byte(secret)) {
			t.Errorf("%s holds the secret", file.path)
		}
	}
}

func TestDamagedCacheIsAMiss(t *testing.T) {
	c := newContainer(t, files{"a.cpp": "int n;"})
	c.compile("g++ -MD -c a.cpp")
	for _, file := range newestFirst(c.settings.Dir) {
		if name := filepath.Base(file.path); name != "format" && name != "hashes" {
			must(t, os.Truncate(file.path, file.Size()/2))
			c.wantRuns(1, "g++ -MD -c a.cpp")
		}
	}
}

func TestSeededEditsChangeNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	c := newContainer(t, files{
		"k.hip":            kernel + "#include <a/b/c/d.h>\n#ifdef __HIP_DEVICE_COMPILE__\n#include \"device.h\"\n#endif\n",
		"a.cpp":            "#include <a/b/c/d.h>\n#if __has_include(<more.h>)\n#include <more.h>\n#endif\n",
		"second/a/b/c/d.h": "", "device.h": "",
	})
	for i := range 12 {
		name := pick("first/a/b/c/d.h", "second/a/b/c/d.h", "device.h", "first/more.h", "unused.h")
		c.write(files{name: pick("", "// a comment", "#warning look", "#ifdef __gfx908__\n#error no\n#endif", "int arch = ARCH;", fmt.Sprintf("int n%d;", i))})
		if strings.HasPrefix(name, "first/") && random.IntN(3) == 0 {
			must(t, os.Remove(filepath.Join(c.settings.Source, name)))
		}
		flags := " -MD -Ifirst -Isecond -DARCH=" + pick("1", "2")
		c.compile("HIP -c k.hip --offload-arch=" + pick("gfx90a", "gfx908") + flags)
		c.compile("g++ -c a.cpp" + flags)
	}
}

func TestWaiterGoesOnWhenTheHolderIsGone(t *testing.T) {
	s := storeIn(t.TempDir())
	first, second, other := s.lock("key", []string{"-DA"}), s.lock("key", nil), s.lock("other", nil)
	if defines, busy := second.holder(); !busy || fmt.Sprint(defines) != "[-DA]" || other.busy {
		t.Fatalf("the key is busy: %v, with %v; another key is busy: %v", busy, defines, other.busy)
	}
	// A killed holder closes its file and leaves it behind.
	must(t, first.file.Close())
	second.wait()
	if !s.lock("key", nil).held {
		t.Error("the lock is not free")
	}
}

func TestTrimKeepsWhatWasUsedLast(t *testing.T) {
	s := storeIn(t.TempDir())
	used, unused := s.write([]byte("used")), s.write([]byte("unused"))
	for age, blob := range []string{unused, used} {
		then := time.Now().Add(-time.Duration(age+1) * time.Hour)
		must(t, os.Chtimes(s.path("blobs", blob), then, then))
	}
	s.touch("key", entry{Output: used})
	s.trim(4096)
	_, keptUsed := s.read(used)
	if _, keptUnused := s.read(unused); !keptUsed || keptUnused {
		t.Errorf("kept the used blob: %v, and the unused one: %v", keptUsed, keptUnused)
	}
}
