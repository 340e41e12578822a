package cmdline

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"
)

func folderWith(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// describe writes a command as its mode, sources (with * for a GPU), <inputs, >output and targets.
func describe(c Command, dir string) string {
	parts := []string{string(c.Mode)}
	for _, s := range c.Sources {
		parts = append(parts, s.Path+map[bool]string{true: "*"}[s.Device])
	}
	for _, input := range c.Inputs {
		parts = append(parts, "<"+input)
	}
	if c.Output != "" {
		parts = append(parts, ">"+c.Output)
	}
	if c.Stdin {
		parts = append(parts, "stdin")
	}
	return strings.ReplaceAll(strings.Join(append(parts, c.Targets...), " "), dir+"/", "./")
}

func TestParse(t *testing.T) {
	dir := folderWith(t, map[string]string{"kernel.inc": "", "k.a": "", "flags": `--offload-arch=gfx90a @more`, "more": `-c "my file.hip"`})
	for command, want := range map[string]string{
		"clang++ --offload-arch=gfx90a,gfx1100 -c a.hip -o a.c": "compile ./a.hip* >./a.c gfx90a gfx1100",
		"clang++ -x hip a.cpp -x none b.cpp c.o -I include":     "link ./a.cpp* ./b.cpp <./c.o",
		"hipcc a.cpp b.c c.cu -x c++ d.cpp -oapp":               "link ./a.cpp* ./b.c ./c.cu* ./d.cpp >./app",
		"clang -xhip --cuda-host-only -c /x/../a.cu":            "compile /a.cu",
		"clang --offload-host-only --offload-host-device a.hip": "link ./a.hip*",
		"clang -x hip -c kernel.inc --unknown value":            "compile ./kernel.inc*",
		"clang @flags": "compile ./my file.hip* gfx90a",

		"clang --target=amdgcn-amd-amdhsa -mcpu=gfx906 -mcpu=gfx908 -c a.cl":       "compile ./a.cl* gfx908",
		"clang -fopenmp --offload-arch=gfx90a -c a.c":                              "compile ./a.c* gfx90a",
		"clang -fopenmp -fopenmp-targets=amdgcn -Xopenmp-target -march=gfx90a a.c": "link ./a.c* gfx90a",
		"clang -fopenmp -c a.c":                                                     "compile ./a.c",
		"clang --offload-arch=gfx90a -c a.cpp":                                      "compile ./a.cpp gfx90a",
		"hipcc --amdgpu-target=gfx906,gfx90a --no-offload-arch=gfx906 a.o":          "link <./a.o gfx90a",
		"clang --offload-arch=gfx906 --no-offload-arch=all --offload-arch=gfx9 a.o": "link <./a.o gfx9",
		"clang --offload-arch=gfx906 --offload-arch=gfx906 a.o":                     "link <./a.o gfx906",

		"g++ -march=native -include b.cpp -MF d.c -c a.cpp": "compile ./a.cpp",
		"clang -Xclang -include -Xclang pch.hip -c a.cpp":   "compile ./a.cpp",
		"cc -S -c a.c --output=-":                           "assemble ./a.c >-",
		"cc -c -E a.c":                                      "preprocess ./a.c",
		"cc -MD -c a.c":                                     "compile ./a.c",
		"cc -x c -c -":                                      "compile stdin",
		"cc -x c -c /dev/null -o /dev/null":                 "compile /dev/null >/dev/null",
		"g++ pch.hpp":                                       "compile ./pch.hpp",
		"cc -v":                                             "query",
		"cc -### a.c":                                       "query ./a.c",
		"cc -print-file-name=libc.a":                        "query",
		"cc a.o libx.so.1 -Wl,--whole-archive,k.a -Wl,-soname,l.so":               "link <./a.o <./libx.so.1 <./k.a",
		"ld.lld -m elf_x86_64 -E -x a.o -soname l.so --print-gc-sections -o l.so": "link <./a.o >./l.so",
	} {
		if got := describe(Parse(strings.Fields(command), dir), dir); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestAnOptionIsTheSameHoweverItIsWritten(t *testing.T) {
	for _, spellings := range [][]string{
		{"-o a.o", "-oa.o", "--output=a.o", "--output a.o"},
		{"-D A=1", "-DA=1"},
		{"-x hip", "-xhip", "--language=hip"},
		{"-isystem include", "-isysteminclude"},
		{"--offload-arch=gfx90a", "--amdgpu-target=gfx90a", "--cuda-gpu-arch=gfx90a"},
	} {
		var read []string
		for _, spelling := range spellings {
			for _, a := range Group(strings.Fields("cc " + spelling)) {
				read = append(read, fmt.Sprint(a.Kind, " ", a.Name, " ", a.Value))
			}
		}
		if len(slices.Compact(slices.Clone(read))) != 1 {
			t.Errorf("%q are read as %q", spellings, read)
		}
	}
}

func TestExpand(t *testing.T) {
	dir := folderWith(t, map[string]string{
		"quotes":  `-DA="b c" 'd\'e' f\ g "" -I"h"i`,
		"windows": "\uFEFF-c\r\na.c\r\n",
		"twice":   "@windows @windows",
		"loop":    "-g @loop",
	})
	if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string][]string{
		"quotes":  {"-DA=b c", "d'e", "f g", "", "-Ihi"},
		"twice":   {"-c", "a.c", "-c", "a.c"},
		"loop":    {"-g", "@loop"},
		"missing": {"@missing"},
		"pipe":    {"@pipe"},
	} {
		if got := Expand([]string{"@" + name}, dir); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestSplitUndoesAnyQuoting(t *testing.T) {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, `'`, `\'`)
	escapeSpace := strings.NewReplacer(" ", `\ `, "\n", "\\\n")
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("a-é \n\\\"'")))).Draw(t, "words")
		var text strings.Builder
		for _, word := range words {
			quote := rapid.SampledFrom([]string{`"`, `'`, ""}).Draw(t, "quote")
			if quote == "" && word != "" {
				text.WriteString(escapeSpace.Replace(escape.Replace(word)))
			} else {
				quote = (quote + `"`)[:1]
				text.WriteString(quote + escape.Replace(word) + quote)
			}
			text.WriteString(rapid.SampledFrom([]string{" ", "\r\n", " \t "}).Draw(t, "space"))
		}
		if got := Split(text.String()); !slices.Equal(got, words) {
			t.Fatalf("%q: got %q, want %q", text.String(), got, words)
		}
	})
}

// FuzzResponseFile checks that a command means the same in a response file, and that no word is lost.
func FuzzResponseFile(f *testing.F) {
	for _, seed := range []string{`-c "a b.hip" -o`, `-Xclang -include -Xclang x -x hip - -Wl,a,,`, `'open \`, "-Xclang -Xclang -Xarch_ -Xclang"} {
		f.Add(seed)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		if strings.ContainsAny(text, "@\uFEFF") {
			return
		}
		if err := os.WriteFile(filepath.Join(dir, "args"), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		fromFile, direct := Parse([]string{"hipcc", "@args"}, dir), Parse(append([]string{"hipcc"}, Split(text)...), dir)
		if describe(fromFile, dir) != describe(direct, dir) || !slices.Equal(fromFile.Words(), Split(text)) {
			t.Errorf("%q is read as %+v, and its words as %+v", text, fromFile, direct)
		}
	})
}
