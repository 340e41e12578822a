package cmdline

import (
	"path/filepath"
	"slices"
	"strings"
)

// Kind says what an argument is for.
type Kind int

// The kinds of argument.
const (
	OtherOption        Kind = iota
	PreprocessorOption      // -I, -D, -include: needed only until the source is preprocessed
	OutputOption            // -o, -MF, -v: names or asks for something that the command writes
	ModeOption              // -c, -S, -E: stops the command before the link
	TargetOption            // --offload-arch and its relatives: adds or removes a HIP target
	LanguageOption          // -x
	LibraryOption           // -l
	LinkerOption            // -L, -Wl: has no effect on a compile
	File                    // a source or an input of the linker; "-" is standard input
)

// Argument is a file, or an option together with its value.
type Argument struct {
	// Words are the argument as it was written.
	Words []string
	Kind  Kind
	// Name and Value are the same however an option was written: "-o" and "a.o" for both -oa.o and
	// -o a.o, "--offload-arch" and "gfx90a" for --offload-arch=gfx90a. A file has only a Value.
	Name, Value string
	// Language is the one in which a file is compiled, as -x spells it. It is empty for an input of the linker.
	Language string
}

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}

var (
	preprocessorOptions = set(`-I -D -U -include -imacros -isystem -iquote -idirafter -iprefix -iwithprefix -iwithprefixbefore
		-cxx-isystem -isystem-after -Xpreprocessor --include --include-directory --define-macro --undefine-macro`)
	outputOptions = set(`-o --output -MF -MT -MQ -MJ -dependency-file --serialize-diagnostics -dumpbase -dumpbase-ext -dumpdir -aux-info -Map`)
	// otherValueOptions take the next word as their value, as do the two sets above and the options that start with -X.
	otherValueOptions = set(`-x --language -l -L -T -u -z -e -B -mllvm -target --param --sysroot -isysroot --config -resource-dir
		-rpath -include-pch -ivfsoverlay -imultilib -main-file-name -wrapper -specs -arch -gcc-toolchain --offload-arch -working-directory`)
	linkerValueOptions = set(`-m -h -y -R -rpath-link -soname --soname -flavor -plugin -plugin-opt -dynamic-linker --dynamic-linker
		--version-script -version-script --dynamic-list --script --entry --defsym --wrap --undefined --exclude-libs --dependency-file`)
	// joinedOptions may have their value in the same word, with nothing in between.
	joinedOptions = []string{"-MF", "-MT", "-MQ", "-MJ", "-isystem", "-iquote", "-idirafter", "-imacros", "-include",
		"-Wl,", "-Wp,", "-I", "-D", "-U", "-L", "-B", "-l", "-o", "-x"}
	// notJoined start like a joined option, but are options of their own.
	notJoined = []string{"-objc", "-object", "-offload", "-opt-", "-opaque-", "-include-pch", "-isystem-after"}
	longNames = map[string]string{"--output": "-o", "--language": "-x", "--compile": "-c", "--assemble": "-S", "--preprocess": "-E",
		"--target": "-target", "--amdgpu-target": "--offload-arch", "--cuda-gpu-arch": "--offload-arch", "--no-cuda-gpu-arch": "--no-offload-arch"}
)

// Group pairs the options of a command with their values. args start with the program, and response
// files are not expanded.
func Group(args []string) []Argument {
	if len(args) == 0 {
		return nil
	}
	program, words := filepath.Base(args[0]), args[1:]
	linker := isLinker(program)
	arguments := make([]Argument, 0, len(words))
	language := "none"
	for len(words) > 0 {
		n := min(wordCount(words, linker), len(words))
		a := readArgument(words[:n:n], linker)
		words = words[n:]
		switch {
		case a.Kind == LanguageOption:
			language = a.Value
		case a.Kind == File && language != "none":
			a.Language = language
		case a.Kind == File && !linker:
			a.Language = languageOf(a.Value, program)
		}
		arguments = append(arguments, a)
	}
	return arguments
}

// isLinker recognises ld, ld.lld, lld-17, x86_64-linux-gnu-ld.bfd and the like.
func isLinker(program string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(program, func(r rune) bool { return r == '-' || r == '.' }), func(part string) bool {
		return part == "ld" || part == "lld" || part == "amdlld" || part == "mold"
	})
}

func takesValue(option string, linker bool) bool {
	if linker && (option == "-x" || option == "-X") {
		return false
	}
	return preprocessorOptions[option] || outputOptions[option] || otherValueOptions[option] ||
		linker && linkerValueOptions[option] || strings.HasPrefix(option, "-X")
}

// wordCount counts the words of the argument with which words start.
func wordCount(words []string, linker bool) int {
	switch first := words[0]; {
	case !takesValue(first, linker):
		return 1
	case strings.HasPrefix(first, "-X") && len(words) > 3 && words[2] == first && strings.HasPrefix(words[1], "-") &&
		(takesValue(words[1], first == "-Xlinker") || first != "-Xlinker" && !strings.HasPrefix(words[3], "-")):
		return 4 // -Xclang -include -Xclang FILE
	default:
		return 2
	}
}

func readArgument(words []string, linker bool) Argument {
	a := Argument{Words: words, Name: words[0]}
	if a.Name == "-" || !strings.HasPrefix(a.Name, "-") {
		return Argument{Words: words, Kind: File, Value: words[0]}
	}
	joined := slices.IndexFunc(joinedOptions, func(name string) bool { return strings.HasPrefix(a.Name, name) })
	switch {
	case len(words) > 1:
		a.Value = words[1]
	case joined >= 0 && !hasPrefix(a.Name, notJoined...):
		a.Name, a.Value = joinedOptions[joined], a.Name[len(joinedOptions[joined]):]
	default:
		a.Name, a.Value, _ = strings.Cut(a.Name, "=")
	}
	if short, found := longNames[a.Name]; found {
		a.Name = short
	}
	if a.Kind = kindOf(a); linker && (a.Kind == ModeOption || a.Kind == LanguageOption || a.Kind == PreprocessorOption) {
		a.Kind = OtherOption // -E, -S and -x mean other things to a linker.
	}
	return a
}

func kindOf(a Argument) Kind {
	switch name := a.Name; {
	case name == "-Xclang" || strings.HasPrefix(name, "-Xarch_"):
		if passed := readArgument([]string{a.Value}, false).Kind; passed == OutputOption || passed == PreprocessorOption {
			return passed
		}
		return OtherOption
	case outputOptions[name], slices.Contains([]string{"-MD", "-MMD", "-MP", "-v", "-H"}, name),
		hasPrefix(name, "-ftime-trace", "-fcrash-diagnostics"),
		name == "-Wp," && strings.HasPrefix(a.Value, "-M"), name == "-Wl," && hasPrefix(a.Value, "--dependency-file", "-Map"):
		return OutputOption
	case preprocessorOptions[name], name == "-Wp,":
		return PreprocessorOption
	case modeOptions[name] != "":
		return ModeOption
	case name == "--offload-arch", name == "--no-offload-arch":
		return TargetOption
	case name == "-x":
		return LanguageOption
	case name == "-l":
		return LibraryOption
	case hasPrefix(name, "-Wl,", "-L", "-Xlinker", "--hip-link", "-shared", "--rtlib", "-rtlib", "-unwindlib", "--unwindlib", "-fuse-ld", "-rdynamic"):
		return LinkerOption
	default:
		return OtherOption
	}
}

// languageOf returns the language that a compiler assumes from a file's name.
func languageOf(name, program string) string {
	switch filepath.Ext(name) {
	case ".hip":
		return "hip"
	case ".c":
		if strings.Contains(program, "++") {
			return "c++"
		}
		return "c"
	case ".cc", ".cp", ".cpp", ".cxx", ".c++", ".C", ".CPP":
		if strings.HasPrefix(program, "hipcc") {
			return "hip"
		}
		return "c++"
	case ".cu":
		if strings.HasPrefix(program, "hipcc") {
			return "hip"
		}
		return "cuda"
	default:
		return otherLanguages[filepath.Ext(name)]
	}
}

var otherLanguages = map[string]string{
	".cl": "cl", ".clcpp": "clcpp", ".s": "assembler", ".S": "assembler-with-cpp", ".ll": "ir",
	".i": "cpp-output", ".ii": "c++-cpp-output", ".hipi": "hip-cpp-output", ".cppm": "c++-module", ".ixx": "c++-module",
	".h": "c-header", ".hh": "c++-header", ".hpp": "c++-header", ".hxx": "c++-header", ".H": "c++-header",
	".f": "f95", ".f90": "f95", ".F": "f95-cpp-input", ".F90": "f95-cpp-input",
}

func hasPrefix(word string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}
