package crash

import (
	"path"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

const scriptHead = `#!/bin/sh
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

	script := scriptHead +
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

// wrap writes a command over lines that a person can read.
func wrap(words []string) string {
	const width = 96
	var command strings.Builder
	column := 0
	for i, word := range words {
		switch {
		case i == 0:
		case column+len(word) > width:
			command.WriteString(" \\\n  ")
			column = 2
		default:
			command.WriteByte(' ')
		}
		command.WriteString(word)
		column += len(word) + 1
	}
	if len(words) > 0 {
		command.WriteByte('\n')
	}
	return command.String()
}
