package crash

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/gfxmatrix/gfxmatrix/internal/runner/secrets"
)

// Suspect is a command that failed in a build whose compiler crashed, as capture.sh saved it.
type Suspect struct {
	dir string
	// compile is a clang job or a driver's command line; link is the device link, if that failed.
	compile, link []string
	// input is the index of the source file in compile.
	input int
	// Original is the path of that file as the build knew it.
	Original string
}

var sourceEndings = []string{".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".cu", ".hip"}

// Read loads the suspect that capture.sh left in dir.
func Read(dir string) (Suspect, error) {
	s := Suspect{dir: dir, compile: readWords(dir, "command"), link: readWords(dir, "link")}
	s.input = slices.IndexFunc(s.compile, func(word string) bool { return slices.Contains(sourceEndings, path.Ext(word)) })
	if s.clangJob() {
		s.input = len(s.compile) - 1
	}
	if s.input < 1 {
		return s, errors.New("the command has no source file")
	}
	s.Original = s.compile[s.input]
	folder, err := os.ReadFile(filepath.Join(dir, "folder"))
	if !path.IsAbs(s.Original) {
		s.Original = path.Join(strings.TrimSuffix(string(folder), "\n"), s.Original)
	}
	return s, err
}

// readWords gives none for a file that is absent.
func readWords(dir, name string) []string {
	content, _ := os.ReadFile(filepath.Join(dir, name))
	words := strings.Split(string(content), "\x00")
	return words[:len(words)-1]
}

func (s Suspect) clangJob() bool { return len(s.compile) > 1 && s.compile[1] == "-cc1" }

// Write makes a folder with the script and the preprocessed source, and returns its path.
func (s Suspect) Write(masker *secrets.Masker) (string, error) {
	dir := filepath.Join(s.dir, "reproducer")
	source := filepath.Join(dir, s.sourceName())
	if err := os.Mkdir(dir, 0o755); err != nil {
		return "", err
	}
	if err := os.Rename(filepath.Join(s.dir, "source"), source); err != nil {
		return "", err
	}
	if err := masker.MaskFile(source); err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, Script), []byte(s.script(masker.Mask)), 0o755)
}

const oldHead = `#!/bin/sh
# Runs the compiler command that crashed, on the preprocessed source beside this script.
# Set COMPILER to try another build of the compiler, or SOURCE to try another file.
set -e
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT
`

// Options that only the preprocessor needs, or that name files of the project.
var (
	droppedWithValue = []string{
		"-o", "-x", "-I", "-D", "-U", "-include", "-imacros", "-include-pch", "-isystem", "-iquote", "-idirafter",
		"-internal-isystem", "-internal-externc-isystem", "-c-isystem", "-cxx-isystem", "-objc-isystem", "-objcxx-isystem",
		"-MF", "-MT", "-MQ", "-dependency-file", "-header-include-file", "-fcuda-include-gpubinary", "-split-dwarf-output",
	}
	droppedPrefixes = []string{
		"-I", "-D", "-U", "-isystem", "-MD", "-MMD", "-MP", "-sys-header-deps", "-header-include-", "-Werror",
		"-fdebug-compilation-dir=", "-fcoverage-compilation-dir=",
	}
)

// language is what the source was compiled as.
func (s Suspect) language() string {
	if i := slices.Index(s.compile, "-x"); i >= 0 && i < s.input {
		return s.compile[i+1]
	}
	switch {
	case strings.Contains(path.Base(s.compile[0]), "hipcc"):
		return "hip"
	case path.Ext(s.compile[s.input]) == ".c" && !strings.Contains(s.compile[0], "++"):
		return "c"
	default:
		return "c++"
	}
}

func (s Suspect) sourceName() string {
	switch s.language() {
	case "hip":
		return "source.hipi"
	case "c":
		return "source.i"
	default:
		return "source.ii"
	}
}

func (s Suspect) script(mask func(string) string) string {
	quote := func(word string) string { return shellescape.Quote(mask(word)) }
	compile := []string{`"$compiler"`}
	var object string
	for i := 1; i < len(s.compile); i++ {
		word := s.compile[i]
		switch {
		case slices.Contains(droppedWithValue, word) && i+1 < len(s.compile):
			if i++; word == "-o" {
				object = s.compile[i]
			}
		case i == s.input, slices.ContainsFunc(droppedPrefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) }):
		default:
			compile = append(compile, quote(word))
		}
	}
	if !s.clangJob() && !slices.Contains(compile, "-c") {
		compile = append(compile, "-c")
	}
	preprocessed := strings.TrimPrefix(s.language()+"-cpp-output", "c-")
	compile = append(compile, `-o "$out/source.o"`, "-x "+quote(preprocessed), `"$source"`)

	script := oldHead +
		"compiler=${COMPILER:-" + quote(s.compile[0]) + "}\n" +
		`source=${SOURCE:-$(dirname "$0")/` + s.sourceName() + "}\n" + wrap(compile)
	var link []string
	for i, word := range s.link {
		switch {
		case word == object:
			link = append(link, `"$out/source.o"`)
		case i > 0 && s.link[i-1] == "-o":
			link = append(link, `"$out/source.out"`)
		default:
			link = append(link, quote(word))
		}
	}
	return script + wrap(link)
}
