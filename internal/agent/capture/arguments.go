package capture

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// kind is what an argument means for a reproducer.
type kind int

const (
	ordinary     kind = iota
	preprocessor      // needed only until the source is preprocessed
	output            // names or asks for a file that the command writes, or loads a precompiled header
	stage             // stops the command before the link
	target            // names a GPU target
	library           // -lNAME
	sourceFile        // can be preprocessed
	inputFile         // any other input, such as an object
)

// argument is an option with its values, or a file.
type argument struct {
	words []string
	kind  kind
	// language is that of a source, or the -x that holds for another input.
	language string
}

// These options take the next word as their value.
const (
	preprocessorOptions = " -I -D -U -include -imacros -isystem -iquote -idirafter -iprefix -iwithprefix -iwithprefixbefore" +
		" -cxx-isystem -isystem-after -Xpreprocessor --include --include-directory --define-macro "
	outputOptions = " -o --output -MF -MT -MQ -MJ -include-pch -dependency-file --serialize-diagnostics -dumpbase -dumpdir -Map "
	otherOptions  = " -x -l -L -T -u -z -e -m -B -mllvm -target --param --sysroot -isysroot --config -resource-dir -rpath" +
		" -rpath-link -soname -flavor -plugin -dynamic-linker --offload-arch "
)

func among(list, word string) bool { return strings.Contains(list, " "+word+" ") }

func hasPrefix(word string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

// parse groups the words of a command, after the program's name.
func parse(words []string, program string) []argument {
	var arguments []argument
	language := ""
	for len(words) > 0 {
		group := words[:min(length(words), len(words))]
		words = words[len(group):]
		switch first := group[0]; {
		case strings.HasPrefix(first, "-x") && !linkerName(program):
			language = strings.TrimSuffix(strings.Join(group, "")[len("-x"):], "none")
		case strings.HasPrefix(first, "-"):
			arguments = append(arguments, argument{words: group, kind: kindOf(group)})
		default:
			arguments = append(arguments, fileArgument(first, language, program))
		}
	}
	return arguments
}

func linkerName(program string) bool {
	name := filepath.Base(program)
	return name == "ld" || name == "lld" || hasPrefix(name, "ld.", "lld-")
}

// length counts the words of the argument that words starts with.
func length(words []string) int {
	takesValue := func(word string) bool { return among(preprocessorOptions+outputOptions+otherOptions, word) }
	switch first := words[0]; {
	case strings.HasPrefix(first, "-X") && len(words) > 3 && words[2] == first && (takesValue(words[1]) || !strings.HasPrefix(words[3], "-")):
		return 4 // -Xclang -include -Xclang FILE
	case strings.HasPrefix(first, "-X"), takesValue(first):
		return 2
	default:
		return 1
	}
}

func kindOf(group []string) kind {
	option := group[0]
	if len(group) > 1 && hasPrefix(option, "-Xclang", "-Xarch_") {
		option = group[1]
	}
	switch {
	case among(outputOptions, option), among(" -MD -MMD -MP -v -H -Winvalid-pch -emit-pch ", option),
		hasPrefix(option, "-MF", "-MT", "-MQ", "-Wp,-M", "--output=", "-ftime-trace", "-fcrash-diagnostics", "-Wl,--dependency-file", "-Wl,-Map"),
		strings.HasPrefix(option, "-o") && !hasPrefix(option, "-objc", "-offload", "-opt"):
		return output
	case among(preprocessorOptions, option),
		hasPrefix(option, "-I", "-D", "-U", "-isystem", "-iquote", "-idirafter", "-include", "--include", "-Wp,"):
		return preprocessor
	case among(" -c -S -E -fsyntax-only ", group[0]):
		return stage
	case hasPrefix(option, "--offload-arch", "--amdgpu-target=", "--cuda-gpu-arch=", "--no-offload-arch="):
		return target
	case strings.HasPrefix(option, "-l"):
		return library
	default:
		return ordinary
	}
}

func fileArgument(name, language, program string) argument {
	file := argument{words: []string{name}, kind: inputFile, language: language}
	if language == "" {
		language = languageByEnding(name, program)
	}
	if language = strings.TrimSuffix(language, "-header"); among(" c c++ hip ", language) {
		file.kind, file.language = sourceFile, language
	}
	return file
}

func languageByEnding(name, program string) string {
	program = filepath.Base(program)
	switch ending := filepath.Ext(name); {
	case ending == ".hip":
		return "hip"
	case ending == ".c" && !strings.Contains(program, "++"):
		return "c"
	case !among(" .c .cc .cp .cpp .cxx .c++ .C .CPP .cu ", ending):
		return ""
	case strings.Contains(program, "hipcc"):
		return "hip"
	default:
		return "c++"
	}
}

func links(arguments []argument) bool {
	return !slices.ContainsFunc(arguments, func(a argument) bool { return a.kind == stage })
}

// expandResponseFiles replaces each @FILE with the words in it.
func expandResponseFiles(words []string, dir string) []string {
	const mostFiles = 64 // A file may name itself.
	words = slices.Clone(words)
	for i, files := 0, 0; i < len(words) && files < mostFiles; i++ {
		name, found := strings.CutPrefix(words[i], "@")
		if !found {
			continue
		}
		if content, err := os.ReadFile(absolute(dir, name)); err == nil {
			words = slices.Replace(words, i, i+1, splitWords(string(content))...)
			i, files = i-1, files+1
		}
	}
	return words
}

// splitWords reads quotes and backslashes as gcc and clang do in a response file.
func splitWords(text string) []string {
	var words []string
	var word strings.Builder
	var quote rune
	escaped := false
	for _, r := range strings.TrimPrefix(text, "\uFEFF") + "\n" {
		switch {
		case escaped:
			word.WriteRune(r)
			escaped = false
		case r == '\\':
			escaped = true
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote != 0 || !unicode.IsSpace(r):
			word.WriteRune(r)
		case word.Len() > 0:
			words = append(words, word.String())
			word.Reset()
		}
	}
	return words
}
